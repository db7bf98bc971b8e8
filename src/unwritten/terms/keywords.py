"""Turns a method's evidence into chances, by trying it on translations that it has not seen."""

from collections import Counter
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from unwritten.progress import Advance, ignore
from unwritten.speech.stretches import Mask
from unwritten.terms.task import Learned, Places, Task

Reals = NDArray[np.float64]

FOLDS = 5
_ENOUGH_HELD_OUT = 800
_MOST_STOP_WORDS, _SHARE_OF_A_STOP_WORD = 40, 0.1


class Trial(NamedTuple):
    """Keywords for translated utterances that were held out, the surest first."""

    chances: Reals
    right: Mask
    words: int
    """How many there were to find."""
    utterances: int

    def threshold(self, precision: float) -> float:
        """The lowest chance at which `precision` holds, after adding one miss for caution."""
        reached = np.cumsum(self.right) / (2 + np.arange(len(self.right))) >= precision
        return float(self.chances[reached].min(initial=np.inf)) if precision else 0.0


class Glossing(NamedTuple):
    """What a method has learned, and how far that can be trusted."""

    learned: Learned
    stop_words: list[int]
    chance: Callable[[Reals], Reals]
    """From a candidate's evidence."""
    trial: Trial

    def keywords(self, task: Task, candidates: Places, precision: float) -> Places:
        """Those that `precision` allows. Their evidence is a chance."""
        found = _best_places(task, candidates, self.stop_words)
        chances = self.chance(found.evidence)
        kept = chances >= self.trial.threshold(precision)
        return found._replace(evidence=chances[:, None]).take(kept)


def _best_places(task: Task, found: Places, stop_words: list[int]) -> Places:
    """Each word once in an utterance."""
    order = np.argsort(-found.evidence[:, 0], kind="stable")
    keys = (task.speech.owner[found.first] * len(task.vocabulary) + found.word)[order]
    best = order[np.unique(keys, return_index=True)[1]]
    return found.take(best[~np.isin(found.word[best], stop_words)])


def _stop_words(task: Task) -> list[int]:
    """Words in so many sentences that finding them says nothing."""
    sentences = {task.sentence[n]: task.numbered[n] for n in np.flatnonzero(task.translated)}
    counts = Counter(word for words in sentences.values() for word in set(words.tolist()))
    least = max(10, _SHARE_OF_A_STOP_WORD * len(sentences))
    return [word for word, count in counts.most_common(_MOST_STOP_WORDS) if count > least]


def _calibrated(evidence: Reals, right: Mask) -> Callable[[Reals], Reals]:
    if right.all() or not right.any():
        return lambda rows: np.full(len(rows), (right.sum() + 0.5) / (len(right) + 2))
    model = make_pipeline(
        FunctionTransformer(lambda rows: np.hstack([rows, np.log(abs(rows) + 0.01)])),
        StandardScaler(),
        LogisticRegression(solver="newton-cholesky"),
    ).fit(evidence, right)
    return lambda rows: expit(model.decision_function(rows)) if len(rows) else np.zeros(0)


def learn_glossing(
    task: Task, learn: Callable[[Mask], Learned], advance: Advance = ignore
) -> Glossing:
    """`learn` is given the utterances whose translations it may use. Advances by 1 in all."""
    stop, owner = _stop_words(task), task.speech.owner
    sentences = np.random.default_rng(task.seed).permutation(
        np.unique(task.sentence[task.teachers])
    )
    share = _ENOUGH_HELD_OUT / task.teachers.sum()
    folds = np.array_split(sentences, FOLDS)[: int(np.ceil(share * FOLDS))]
    tried, held = [], np.zeros(len(task.speech), bool)
    for fold in folds:
        withheld = np.isin(task.sentence, fold)
        tried.append(_best_places(task, learn(task.teachers & ~withheld).keywords(withheld), stop))
        held |= withheld
        advance(1 / (len(folds) + 1))
    final = learn(task.translated)
    advance(1 / (len(folds) + 1))
    size = len(task.vocabulary)
    truth = np.unique(np.concatenate([n * size + task.numbered[n] for n in np.flatnonzero(held)]))
    word, first, _, evidence = Places.joined(tried)
    right = np.isin(owner[first] * size + word, truth)
    chance = _calibrated(evidence, right)
    order = np.argsort(-(chances := chance(evidence)), kind="stable")
    wanted = np.count_nonzero(~np.isin(truth % size, stop))
    trial = Trial(chances[order], right[order], int(wanted), int(held.sum()))
    return Glossing(final, stop, chance, trial)
