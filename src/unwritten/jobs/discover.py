"""`discover`: sounds, words and a glossed lexicon from audio, and translations where present."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Literal

import numpy as np

from unwritten.corpus import Corpus, Entry, Problem, Span, Tier
from unwritten.defaults import DEFAULT_ENCODER, DEFAULT_UNITS, DEFAULT_WHISPER
from unwritten.errors import InputError
from unwritten.jobs.corpus_setup import open_corpus
from unwritten.jobs.framing import Framing
from unwritten.jobs.listening import choose_extractor, listen
from unwritten.jobs.oral_translations import check_languages, with_drafts
from unwritten.jobs.report import write_report
from unwritten.jobs.sync import follow_corpus, register
from unwritten.lexicon.clustering import embed_words, group_words
from unwritten.lexicon.entries import Token, gloss_tier, make_entries
from unwritten.lexicon.glossing import gloss_types
from unwritten.lexicon.identity import Placed, inherited_ids
from unwritten.parallel import one_thread_each
from unwritten.progress import Progress, silent
from unwritten.project import Project
from unwritten.project.cache import Cache
from unwritten.settings import choose
from unwritten.speech.features import BASE_RATE, Perceptual
from unwritten.speech.stretches import Stretch, Stretches, as_tier
from unwritten.terms.discovery import DTW_THRESHOLD, discover_terms
from unwritten.units.hmm import Units, check_count, find_units
from unwritten.words import segmenters
from unwritten.words.from_speech import Boundaries, find_boundaries
from unwritten.words.from_units import boundaries_in_units

METHODS = ("ensemble", "utd", *segmenters.METHODS)
LEAST_SPEECH_SECONDS = 30

_SPEECH_SECONDS_A_UNIT = 0.5


@dataclass(frozen=True, slots=True)
class Discovery:
    """What a run found. The tiers and the lexicon are in the project at `work`."""

    work: Path
    report: Path
    recordings: int
    encoded: int
    """How many of the recordings were not in the cache."""
    utterances: int
    seconds: float
    speech_seconds: float
    speakers: tuple[str, ...]
    """The named ones."""
    units: int
    words: int
    lexicon: tuple[Entry, ...]
    languages: tuple[str, ...]
    problems: tuple[Problem, ...]


def discover(
    corpus: Path | str,
    work: Path | str,
    *,
    method: str | segmenters.Method = METHODS[0],
    units: int = DEFAULT_UNITS,
    translation: str | Sequence[str] | None = None,
    draft_translations: bool = False,
    whisper: str = DEFAULT_WHISPER,
    channel: int | None = None,
    features: Literal["encoder", "mfcc"] = "encoder",
    encoder: str = DEFAULT_ENCODER,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    audio: bool = True,
    anonymous: bool = False,
    progress: Progress = silent,
) -> Discovery:
    """Writes the tiers `speech`, `units`, `words` and `glosses`, a lexicon and a report to `work`.

    `translation` names the languages to gloss in; the default is all. `audio` and `anonymous`
    are the report's. Transcriptions are never looked at. Raises `InputError` on bad input.
    """
    if isinstance(method, str) and method not in METHODS:
        raise InputError(f"There is no method {method!r}. Choose from: {', '.join(METHODS)}.")
    check_count(units)
    given = open_corpus(Path(corpus), Path(work), channel=channel)
    translated = check_languages(given, translation, draft_translations)
    segmenter = None if method in METHODS[:2] else choose(segmenters.METHODS, method)
    if segmenter:
        segmenter.check_translated(translated)
    with Project(work, create=True) as project, one_thread_each():
        follow_corpus(project, given)
        extractor = choose_extractor(features, encoder, device)
        kinds = [extractor, Perceptual()] if method == "utd" else [extractor]
        heard = listen(given, Cache(project.folder), kinds, jobs=jobs, progress=progress)
        stretches = heard.speech_stretches()
        _check_enough(heard.corpus, stretches, units)
        model = whisper if draft_translations else None
        utterances, languages, problems = with_drafts(
            project, heard.corpus, translation, model, device, progress
        )
        unwritten = {u.id: replace(u, transcription=None) for u in utterances}
        stretches = [Stretch(unwritten[u.id], span) for u, span in stretches]
        advance = progress("Finding sounds", 3)
        framing = Framing(heard, extractor)
        projection = framing.fit_projection()
        advance(1)
        speech = framing.frames(stretches, projection, BASE_RATE)
        advance(1)
        found = find_units(speech, speech.frames, units, seed=seed)
        sounds = _unit_spans(speech, found)
        advance(1)
        if method == "utd":
            tokens = _terms(Framing(heard, Perceptual()), stretches, sounds, seed, jobs)
        else:
            if segmenter:
                segmenter.check_translated(bool(languages))
                run = segmenters.Run(seed, jobs, device, progress("Finding word boundaries", 1))
                boundaries = boundaries_in_units(speech, found, languages, segmenter, run)
            else:
                boundaries = find_boundaries(speech, seed=seed, jobs=jobs, progress=progress)
            tokens = _group_words(speech, sounds, boundaries, jobs, progress)
        advance = progress("Making the lexicon and the report", 2)
        source = {"features": extractor.name, "projection": projection.version}
        named = segmenter.name if segmenter else str(method)
        with project.transaction():
            tokens = _with_lasting_ids(project, heard.corpus, tokens)
            words = as_tier([Stretch(token.utterance, token.span) for token in tokens])
            entries = make_entries(tokens, gloss_types(words, utterances, languages))
            glosses = gloss_tier(words, utterances, entries, languages)
            register(project, heard.corpus)
            inputs: list[int] = []
            for name, tier, made_by, settings in (
                ("speech", as_tier(stretches), "silero", {}),
                ("units", as_tier(sounds), "hmm", source | {"units": units}),
                ("words", words, named, source | (asdict(segmenter) if segmenter else {})),
                ("glosses", glosses, "word-alignment", {"translation": languages}),
            ):
                result = project.save_tier(
                    name,
                    tier,
                    recordings=heard.corpus.recordings,
                    method=made_by,
                    settings=settings,
                    seed=seed,
                    inputs=inputs,
                )
                inputs = [result]
            _save_lexicon(project, entries, words)
        advance(1)
        report = write_report(project, audio=audio, anonymous=anonymous, jobs=jobs)
        advance(1)
        return Discovery(
            project.folder,
            report,
            len(heard.corpus.recordings),
            heard.encoded,
            len(heard.corpus.utterances),
            sum(recording.duration or 0 for recording in heard.corpus.recordings),
            sum(span.duration for _, span in stretches),
            tuple(sorted({u.speaker for u in heard.corpus.utterances if u.speaker})),
            len({span.label for _, span in sounds}),
            len(tokens),
            project.lexicon(),
            tuple(languages),
            (*heard.corpus.problems, *problems),
        )


def _check_enough(corpus: Corpus, stretches: Sequence[Stretch], units: int) -> None:
    seconds = sum(span.duration for utterance, span in stretches if not utterance.overlapped)
    needed = max(LEAST_SPEECH_SECONDS, units * _SPEECH_SECONDS_A_UNIT)
    if seconds < needed:
        raise InputError(
            f"{corpus.path} has {seconds:.0f} s of speech by one person at a time, which is too "
            f"little to learn {units} units from. Add recordings: {needed:.0f} s is the least, "
            "and a useful lexicon takes 20 minutes or more."
            + "".join(f"\n  {problem}" for problem in corpus.problems)
        )


def _unit_spans(speech: Stretches, units: Units) -> list[Stretch]:
    labels, fit, shifts = units
    starts = speech.changes(labels)
    confidence = np.add.reduceat(fit, starts) / np.diff(starts, append=len(fit))
    names = [f"u{label + 1}" for label in labels[starts].tolist()]
    return speech.spans(starts, names, confidence, shifts[starts])


def _group_words(
    speech: Stretches,
    sounds: Sequence[Stretch],
    boundaries: Boundaries,
    jobs: int | None,
    progress: Progress,
) -> list[Token]:
    starts, confidence, shifts = boundaries
    advance = progress("Grouping words", 1)
    types = group_words(embed_words(speech, starts), speech.trusted[starts], jobs=jobs)
    both_ends = np.sqrt(confidence * np.append(confidence[1:], 1))
    words = speech.spans(starts, list(map(str, types.labels.tolist())), both_ends, shifts)
    units = as_tier(sounds)
    advance(1)
    return [
        Token(utterance, span, _spelling(span, units[utterance.id]), typicality)
        for (utterance, span), typicality in zip(words, types.typicality.tolist(), strict=True)
    ]


def _terms(
    framing: Framing,
    stretches: Sequence[Stretch],
    sounds: Sequence[Stretch],
    seed: int,
    jobs: int | None,
) -> list[Token]:
    """Only the segments that recur, which cover a small part of the speech."""
    speech = framing.frames(stretches, framing.cepstra_for_matching(), BASE_RATE)
    terms, units, tokens = (
        discover_terms(speech, DTW_THRESHOLD, seed=seed, jobs=jobs),
        as_tier(sounds),
        [],
    )
    for first, last, cluster, similarity in zip(
        *(column.tolist() for column in terms), strict=True
    ):
        utterance = speech.stretches[speech.owner[first]].utterance
        span = speech.span(first, last, str(cluster), round(similarity, 3))
        tokens.append(Token(utterance, span, _spelling(span, units[utterance.id]), similarity))
    return tokens


def _spelling(word: Span, units: Sequence[Span]) -> str:
    near = units[max(0, bisect_left(units, (word.start,)) - 1) : bisect_left(units, (word.end,))]
    return " ".join(u.label for u in near if 2 * u.overlap(word) >= min(u.duration, word.duration))


def _placed(corpus: Corpus, words: Tier) -> Placed:
    sound = {r.id: (r.fingerprint, r.channel) for r in corpus.recordings}
    placed: dict[Hashable, list[Span]] = defaultdict(list)
    for utterance in corpus.utterances:
        placed[sound[utterance.recording or ""]] += words.get(utterance.id, ())
    return placed


def _with_lasting_ids(project: Project, corpus: Corpus, tokens: Sequence[Token]) -> list[Token]:
    """No id is ever given out twice, so one that is gone never comes to mean another word."""
    old = project.tier("words")
    new = as_tier([Stretch(token.utterance, token.span) for token in tokens])
    ids = inherited_ids(_placed(project.corpus(), old), _placed(corpus, new)) if old else {}
    last = project.fact("last word id", int) or 0
    for label, _ in Counter(token.span.label for token in tokens).most_common():
        if label not in ids:
            ids[label] = f"w{(last := last + 1)}"
    project.set_fact("last word id", last)
    return [t._replace(span=t.span._replace(label=ids[t.span.label])) for t in tokens]


def _save_lexicon(project: Project, entries: Sequence[Entry], words: Tier) -> None:
    """Entries that are heard in recordings outside this run stay, and those tokens count."""
    everywhere = project.tier("words")
    counts = Counter(span.label for spans in everywhere.values() for span in spans)
    elsewhere = everywhere.keys() - words
    kept = {
        entry.id: replace(entry, examples=examples)
        for entry in project.lexicon()
        if (examples := tuple(e for e in entry.examples if e.utterance in elsewhere))
    }
    merged = kept | {entry.id: entry for entry in entries}
    project.save_lexicon(
        replace(e, count=counts[e.id]) for e in merged.values() if counts[e.id] > 1
    )
