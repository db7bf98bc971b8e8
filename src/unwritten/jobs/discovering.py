"""`discover`'s methods: each learns on a sample of the corpus, and covers all of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from unwritten.corpus import Tier, Utterance
from unwritten.jobs.batches import dealt, in_batches
from unwritten.jobs.discoverer import (
    Discoverer,
    Found,
    UnitModel,
    as_found,
    units_within,
    with_taught_words,
)
from unwritten.jobs.framing import Framing
from unwritten.jobs.hearing import Ears, shipped_listener
from unwritten.jobs.lessons import graphemes
from unwritten.lexicon.clustering import embed_words, word_frames
from unwritten.lexicon.entries import Token
from unwritten.lexicon.types import find_types
from unwritten.parallel import spread
from unwritten.progress import Progress
from unwritten.speech.encoder import torch_device
from unwritten.speech.features import BASE_RATE, Perceptual
from unwritten.speech.stretches import Stretch, Stretches, as_tier
from unwritten.terms.discovery import DTW_THRESHOLD, discover_terms
from unwritten.units.describing import Description, describe_units
from unwritten.words import segmenters
from unwritten.words.from_speech import learn_finder
from unwritten.words.from_units import boundaries_in_units
from unwritten.words.lessons import Lessons

LEARNING_SECONDS = 9000
"""Of speech. More costs memory, and adds little."""

_SECONDS_AT_ONCE = 900


@dataclass(frozen=True)
class Run:
    ears: Ears
    seed: int
    jobs: int | None
    device: str
    progress: Progress

    def apply(self, model: Discoverer, utterances: Sequence[Utterance]) -> list[Found]:
        batches = in_batches(utterances, _SECONDS_AT_ONCE)
        advance = self.progress("Applying what was learned", len(batches))
        self.ears.measure_speakers(self.jobs)
        return spread(partial(model.apply, self.ears, self.device), batches, self.jobs, advance)

    def learn(
        self,
        utterances: Sequence[Utterance],
        method: str | segmenters.Method,
        unit_method: str,
        count: int,
        languages: Sequence[str],
        lessons: Lessons,
        given: Tier,
    ) -> tuple[list[Found], dict[str, Description], Discoverer | None]:
        """`given` are the words of `lessons` that are to stand as they are.

        Only the default method can be applied to other speech, so the others learn on all of it.
        """
        ears, seed, jobs, device = self.ears, self.seed, self.jobs, torch_device(self.device)
        sample = self._sample(utterances, lessons) if method == "ensemble" else utterances
        advance = self.progress("Finding sounds", 3)
        listener, projection = shipped_listener(ears.sound.extractor), ears.sound.fit_projection()
        advance(1)
        speech, heard = ears.sense(sample, listener, projection, jobs, device)
        advance(1)
        unit_model = UnitModel.learn(unit_method, speech, heard, count, seed)
        units = unit_model.find(speech, heard)
        sounds = units.spans(speech)
        descriptions = describe_units(speech, heard.phones, listener.phones, as_tier(sounds))
        advance(1)
        if method == "utd":
            return [Found(sounds, self._terms(speech, sounds), [])], descriptions, None
        if isinstance(method, segmenters.Method):
            run = segmenters.Run(seed, jobs, device, self.progress("Finding word boundaries", 1))
            finder, boundaries = None, boundaries_in_units(speech, units, languages, method, run)
        else:
            finder, boundaries = learn_finder(
                speech,
                heard,
                lessons,
                languages,
                seed=seed,
                jobs=jobs,
                device=device,
                progress=self.progress,
            )
        advance = self.progress("Grouping words", 1)
        spelling = ears.heard.corpus.orthography
        known = sorted({word.label for words in given.values() for word in words})
        typed = {"".join(graphemes(word, spelling)): word for word in reversed(known)}
        spelled = [typed.get(word, word) for word in boundaries.spellings or ()]
        boundaries = with_taught_words(speech, boundaries._replace(spellings=spelled), given)
        # A speller that chooses the boundaries too is good enough to tell the user's words apart.
        told_apart = set(known if finder and finder.least is None else ())
        keys = [word if word in told_apart else "" for word in boundaries.spellings or ()]
        frames = word_frames(speech, heard.phones)
        centre = frames[speech.trusted].mean(axis=0)
        vectors = embed_words(frames, boundaries.starts, centre)
        types, vocabulary = find_types(vectors, speech.trusted[boundaries.starts], keys, jobs)
        found = [as_found(speech, sounds, boundaries, types, bool(finder and finder.calibration))]
        advance(1)
        if finder is None:
            return found, descriptions, None
        name = ears.sound.extractor.name
        model = Discoverer(
            name, projection, unit_model, descriptions, finder, centre, vocabulary, typed
        )
        del speech, heard, frames, vectors
        learned = {utterance.id for utterance in sample}
        if rest := [utterance for utterance in utterances if utterance.id not in learned]:
            found += self.apply(model, rest)
        return found, descriptions, model

    def _sample(self, utterances: Sequence[Utterance], lessons: Lessons) -> Sequence[Utterance]:
        """Utterances from all over the corpus, and every one that has a lesson."""
        seconds = [self.ears.heard.seconds_spoken(u.id) for u in utterances]
        chosen = set(dealt(seconds, LEARNING_SECONDS, self.seed)[0])
        taught = {*lessons.words, *lessons.boundaries, *lessons.unbroken}
        return [u for n, u in enumerate(utterances) if n in chosen or u.id in taught]

    def _terms(self, found_in: Stretches, sounds: Sequence[Stretch]) -> list[Token]:
        """Only the segments that recur, which cover a small part of the speech."""
        framing = Framing(self.ears.heard, Perceptual())
        speech = framing.frames(found_in.stretches, framing.cepstra_for_matching(), BASE_RATE)
        terms = discover_terms(speech, DTW_THRESHOLD, seed=self.seed, jobs=self.jobs)
        units, tokens = as_tier(sounds), []
        for first, last, cluster, similarity in zip(*(c.tolist() for c in terms), strict=True):
            utterance = speech.stretches[speech.owner[first]].utterance
            span = speech.span(first, last, str(cluster), round(similarity, 3))
            tokens.append(
                Token(utterance, span, units_within(span, units[utterance.id]), similarity)
            )
        return tokens
