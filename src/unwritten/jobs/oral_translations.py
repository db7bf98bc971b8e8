"""Spoken translations, written down by a machine and kept apart from the user's own."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from unwritten.corpus import Corpus, Problem, Recording, Span, Utterance
from unwritten.errors import InputError
from unwritten.formats.reading.languages import language_tag
from unwritten.jobs.corpus_setup import chosen_languages, language_names
from unwritten.jobs.corrected import with_corrected_text
from unwritten.jobs.exclusions import DRAFTED_TRANSLATIONS
from unwritten.jobs.results import save_tiers
from unwritten.jobs.sync import register
from unwritten.progress import Progress
from unwritten.project import Project
from unwritten.speech.audio import RATE, Samples, UnusableAudioError, decode, levelled
from unwritten.speech.encoder import torch_device

_SHARE_IN_COMMON = 0.5


class Translated(NamedTuple):
    utterances: list[Utterance]
    """With drafts where the user has no translation into that language."""
    languages: list[str]
    problems: list[Problem]


def check_languages(corpus: Corpus, asked: str | Sequence[str] | None, draft: bool) -> bool:
    """Refuses before the long part what cannot work. Says whether there may be translations."""
    if any(rendition.role == "oral-translation" for rendition in corpus.renditions):
        return True
    if draft:
        raise InputError(
            f"{corpus.path} has no oral translations to draft from. See how its files were "
            f"understood with: unwritten inspect {corpus.path}"
        )
    return bool(chosen_languages(corpus.path, (u.translations for u in corpus.utterances), asked))


def _clips(corpus: Corpus, problems: list[Problem]) -> list[tuple[str, Span, Samples]]:
    """Each oral translation, with the recording and the span that it renders."""
    from unwritten.speech.recogniser import LONGEST_SECONDS

    sources, by_medium, clips = {r.id: r for r in corpus.recordings}, defaultdict(list), []
    for rendition in corpus.renditions:
        if rendition.role == "oral-translation":
            by_medium[rendition.medium].append(rendition)
    for medium, renditions in by_medium.items():
        try:
            if (source := sources.get(renditions[0].source or "")) is None:
                raise UnusableAudioError("is linked to no recording that was heard")
            path = (corpus.path if corpus.path.is_dir() else corpus.path.parent) / medium
            samples = levelled(decode(Recording(medium, path)).samples)
        except UnusableAudioError as error:
            problems.append(Problem(medium, f"not drafted: {error}"))
            continue
        for rendition in renditions:
            own, rendered = rendition.span, rendition.source_span or Span(0, source.duration or 0)
            clip = samples[round(own.start * RATE) : round(own.end * RATE)] if own else samples
            if len(clip) > LONGEST_SECONDS * RATE:
                problems.append(
                    Problem(medium, f"not drafted: a piece is over {LONGEST_SECONDS} s")
                )
            elif len(clip) and not any(map(rendered.overlap, source.excluded)):
                with suppress(UnusableAudioError):  # Whisper makes up words for silence.
                    clips.append((source.id, rendered, levelled(clip.copy())))
    return sorted(clips, key=lambda clip: clip[:2])


def _draft(
    project: Project,
    corpus: Corpus,
    model: str,
    language: str | None,
    device: str,
    progress: Progress,
) -> list[Problem]:
    from unwritten.speech.recogniser import write_down

    problems: list[Problem] = []
    if not (clips := _clips(corpus, problems)):
        causes = "".join(f"\n  {problem}" for problem in problems[:20])
        raise InputError(f"{corpus.path} has no oral translation that can be drafted.{causes}")
    advance = progress("Writing down oral translations", len(clips))
    texts, language = write_down(
        [c[2] for c in clips], model, language, torch_device(device), advance
    )
    written, tier = defaultdict(list), {}
    for (recording, span, _), text in zip(clips, texts, strict=True):
        written[recording].append(span._replace(label=text))
    for utterance in corpus.utterances:
        whole = Span(utterance.start, utterance.end or 0)
        if text := " ".join(
            span.label
            for span in written[utterance.recording or ""]
            if span.overlap(whole) > _SHARE_IN_COMMON * min(span.duration, whole.duration)
        ).strip():
            tier[utterance.id] = [whole._replace(label=text)]
    settings = {"model": model, "language": language}
    with project.transaction():
        register(project, corpus)
        tiers = {DRAFTED_TRANSLATIONS: tier}
        save_tiers(project, corpus, tiers, method="whisper", settings=settings, seed=0)
    return problems


def with_drafts(
    project: Project,
    corpus: Corpus,
    asked: str | Sequence[str] | None,
    whisper: str | None,
    device: str,
    progress: Progress,
) -> Translated:
    """`corpus` has been heard. A `whisper` model makes new drafts; otherwise stored ones serve."""
    problems = []
    if whisper:
        language = next(map(language_tag, language_names(asked or ())), None)
        problems = _draft(project, corpus, whisper, language, device, progress)
    utterances = list(with_corrected_text(project, corpus).utterances)
    drafts = project.tier(DRAFTED_TRANSLATIONS)
    if results := [result for result in project.results() if result.tier == DRAFTED_TRANSLATIONS]:
        tag = results[-1].settings["language"]
        utterances = [
            replace(u, translations={tag: drafts[u.id][0].label, **u.translations})
            if u.id in drafts
            else u
            for u in utterances
        ]
    languages = chosen_languages(corpus.path, (u.translations for u in utterances), asked)
    return Translated(utterances, languages, problems)
