"""Every way of finding words in symbols, with its settings, behind one interface."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar, Literal, NamedTuple

from unwritten.errors import InputError
from unwritten.progress import Advance, ignore
from unwritten.settings import Settings
from unwritten.words.collocations import find_words
from unwritten.words.dpseg import Chain, Hyperparameters
from unwritten.words.text import Segmentation, Strings, Text


class Run(NamedTuple):
    seed: int = 0
    jobs: int | None = None
    device: str = "cpu"
    advance: Advance = ignore
    """A method advances by 1 in all."""


@dataclass(frozen=True)
class Method(Settings, ABC):
    takes_lessons: ClassVar[bool] = False
    needs_translations: ClassVar[bool] = False

    def check_translated(self, translated: bool) -> None:
        if self.needs_translations and not translated:
            raise InputError(
                f"{self.name} needs translations: a corpus that has them, or for a text file "
                "--translations FILE. The default method needs none."
            )

    @abstractmethod
    def segment(self, text: Text, run: Run) -> Segmentation:
        """`text` has at least one symbol."""


@dataclass(frozen=True)
class Collocations(Method):
    name, takes_lessons = "collocations", True
    sweeps: int = 30

    def segment(self, text: Text, run: Run) -> Segmentation:
        return Segmentation(
            find_words(text, sweeps=self.sweeps, seed=run.seed, jobs=run.jobs, advance=run.advance)
        )


@dataclass(frozen=True)
class Dpseg(Method):
    """`alpha0` and `word_end` default to the values that Goldwater et al. give for each model."""

    name, choices, chances = "dpseg", {"ngram": (1, 2)}, ("word_end",)
    sweeps: int = 2000
    ngram: int = 2
    alpha0: float | None = None
    alpha1: float = 100.0
    word_end: float | None = None

    def segment(self, text: Text, run: Run) -> Segmentation:
        alpha0, word_end = (3000, 0.2) if self.ngram == 2 else (20, 0.5)
        settings = Hyperparameters(
            self.ngram == 2, self.alpha0 or alpha0, self.alpha1, self.word_end or word_end
        )
        chain = Chain(Strings(text.pieces()).sequences(), settings, run.seed)
        return Segmentation(chain.anneal(self.sweeps, run.advance).astype(float))


@dataclass(frozen=True)
class Attention(Method):
    name, needs_translations = "attention", True
    choices: ClassVar = {"combine": ("vote", "confidence")}
    runs: int = 4
    epochs: int = 8
    combine: Literal["vote", "confidence"] = "vote"

    def segment(self, text: Text, run: Run) -> Segmentation:
        # Only this method waits for PyTorch to load.
        from unwritten.speech.encoder import torch_device
        from unwritten.words.attention import attend, join_languages

        attended = {
            language: attend(
                text,
                translations,
                runs=self.runs,
                epochs=self.epochs,
                seed=run.seed,
                jobs=run.jobs,
                device=torch_device(run.device),
                advance=lambda amount: run.advance(amount / self.runs / len(text.translations)),
            )
            for language, translations in text.translations.items()
        }
        return join_languages(text, attended, self.combine)


METHODS: dict[str, type[Method]] = {kind.name: kind for kind in (Collocations, Dpseg, Attention)}
