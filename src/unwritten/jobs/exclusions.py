"""Takes out of a project all that came from audio that has since been excluded."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from math import inf
from pathlib import Path

from unwritten.corpus import Corpus, Recording, Span
from unwritten.corpus.timeline import subtract, touches
from unwritten.formats.reading.settings import Settings
from unwritten.project import Project
from unwritten.project.cache import PROJECTIONS, Cache, audio_key
from unwritten.project.facts import OWN_FILES
from unwritten.project.store import REPORT
from unwritten.speech.audio import UnusableAudioError, fingerprint

DRAFTED_TRANSLATIONS, TRANSLATION_SPANS, KEYWORDS = (
    "drafted-translations",
    "translation-spans",
    "keywords",
)
_EVERYTHING = Span(-inf, inf)


def _kept_back(settings: Settings, recording: str, channel: int | None) -> list[Span]:
    """What corpus.toml excludes of a recording that is known by its id alone."""
    holes = []
    for section in settings.sections_for(recording.removesuffix(f"#{channel}")):
        setting = settings.recordings[section]
        whole = setting.exclude is True or setting.role == "oral-translation"
        holes += [_EVERYTHING] if whole else setting.excluded_spans()
    return holes


def excludes_more(settings: Settings, recording: Recording) -> bool:
    """Whether corpus.toml keeps back any of a stored recording that was heard."""
    return bool(subtract(_kept_back(settings, recording.id, recording.channel), recording.excluded))


def purge_corrections(project: Project, corpus: Corpus, settings: Settings) -> None:
    """Deletes what people have said of excluded speech, under any name that its file has had."""
    if not (places := project.log.places()):
        return
    stored = project.recordings()
    names = {(place.sound, place.recording, place.channel, Path(place.path)) for place in places}
    names |= {(r.fingerprint or "", r.id, r.channel, r.path) for r in stored}
    by_path = defaultdict(list, {path: [_EVERYTHING] for path in corpus.withheld})
    for recording in corpus.recordings:
        by_path[recording.path] += recording.excluded
    holes: dict[str, list[Span]] = defaultdict(list)
    for sound, name, channel, path in names:
        holes[sound] += [*_kept_back(settings, name, channel), *by_path.get(path, ())]
    # A file may have been renamed and excluded since any command last heard it.
    present = {r.fingerprint for r in stored if r.path.exists()}
    if any(place.sound not in present for place in places):
        for path in by_path.keys() - {path for *_, path in names}:
            with suppress(UnusableAudioError):
                if by_path[path]:
                    holes[fingerprint(path)] += by_path[path]
    project.log.purge({p for p in places if touches(p.start, p.end, holes[p.sound])})


def apply_exclusions(project: Project, corpus: Corpus, settings: Settings) -> None:
    """Purges what came from newly excluded audio, and notes tiers that have become private."""
    current = {(recording.path, recording.channel): recording for recording in corpus.recordings}
    by_path = {recording.path: recording for recording in corpus.recordings}
    withheld = set(corpus.withheld)
    forgotten, refreshed = [], []
    for old in project.recordings():
        new = current.get((old.path, old.channel)) or by_path.get(old.path)
        # A recording that has moved or gone is known by its name alone.
        more = subtract(new.excluded, old.excluded) if new else excludes_more(settings, old)
        if more or old.path in withheld:
            forgotten.append(old)
        elif new and new.sources != old.sources:
            refreshed.append(replace(old, sources=new.sources))
    purge_corrections(project, corpus, settings)
    withdrawn = _drafts_withdrawn(project, corpus)
    purge = bool(forgotten) or withdrawn
    if purge:
        # Files first: were this cut short, the database would still call for the purge.
        for name in (REPORT, *(project.fact(OWN_FILES, list[str]) or ())):
            (project.folder / Path(name).name).unlink(missing_ok=True)
        sounds = [recording.fingerprint for recording in forgotten if recording.fingerprint]
        Cache(project.folder).purge([PROJECTIONS, *sounds])
    if purge or refreshed:
        with project.transaction():
            project.save_recordings(refreshed)
            if purge:
                _forget(project, forgotten, drafts=withdrawn)
    _purge_unfinished(project, corpus)


def _drafts_withdrawn(project: Project, corpus: Corpus) -> bool:
    """Whether an oral translation that was written down is no longer offered."""
    if DRAFTED_TRANSLATIONS not in project.tier_names() or project.header().path != corpus.path:
        return False
    lost = set(project.header().renditions) - set(corpus.renditions)
    return any(rendition.role == "oral-translation" for rendition in lost)


def _forget(project: Project, recordings: Sequence[Recording], *, drafts: bool) -> None:
    project.remove_recordings([recording.id for recording in recordings])
    header = project.header()
    withheld = dict.fromkeys([*header.withheld, *(recording.path for recording in recordings)])
    project.set_fact("corpus", replace(header, withheld=tuple(withheld)))
    project.remove_models()
    project.mark_all_stale()  # Every model has heard that audio.
    # Any gloss or spelling may come from the text of what is now excluded.
    tainted = (
        "glosses",
        "spellings",
        KEYWORDS,
        *((DRAFTED_TRANSLATIONS, TRANSLATION_SPANS) if drafts else ()),
    )
    for name in project.tier_names():
        if name.startswith(tainted):
            project.remove_tier(name)
    words = project.machine_tier("words")
    counts = Counter(span.label for spans in words.values() for span in spans)
    project.save_lexicon(
        replace(
            entry,
            count=counts[entry.id],
            examples=tuple(e for e in entry.examples if e.utterance in words),
            glosses=(),
            spelling="",
        )
        for entry in project.machine_lexicon()
        if counts[entry.id] > 1
    )


def _purge_unfinished(project: Project, corpus: Corpus) -> None:
    """A run that stopped early leaves features of audio that the database never heard of."""
    cache = Cache(project.folder)
    strays = cache.audio_keys() - set(map(audio_key, project.recordings()))
    in_part = [recording for recording in corpus.recordings if recording.excluded]
    sounds = {}
    for path in {*corpus.withheld, *(r.path for r in in_part)} if strays else ():
        with suppress(UnusableAudioError):
            sounds[path] = fingerprint(path)
    strays -= {audio_key(replace(r, fingerprint=sounds.get(r.path))) for r in in_part}
    if tainted := [key for key in strays if key.startswith(tuple(sounds.values()))]:
        cache.purge([PROJECTIONS, *tainted])
