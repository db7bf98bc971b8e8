"""Which tier is a transcription and which a translation, in which language and for whom.

Where the evidence is thin, a tier is rather left unused than taken for the language.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from dataclasses import dataclass, field, replace

from unwritten.corpus.characters import composed
from unwritten.formats.document import MACHINE_PREFIX, Annotation, Document, DocumentTier
from unwritten.formats.own_work import is_in_units
from unwritten.formats.reading.findings import Findings, TierUse
from unwritten.formats.reading.languages import UNKNOWN, language_of, language_tag, wider_language
from unwritten.formats.reading.settings import AUTO, TierSetting
from unwritten.formats.reading.tier_names import (
    VAGUE,
    is_phonetic,
    language_in_name,
    role_in_name,
    speaker_in_name,
)

_STRONGEST_FIRST = ("settings", "format", "name", "type", "structure", "text")
_NOBODY = frozenset({"unk", "unknown", "n/a", "?", "??", "???", "-", "***"})
# Pauses and missing text, as DoReCo, forced aligners and SayMore mark them.
PAUSE = re.compile(r"<p:>|<eps>|<sil>|SIL|sil|sp")
IGNORED = re.compile(r"%ignore%|%junk%")
_NO_TEXT = re.compile(rf"{PAUSE.pattern}|{IGNORED.pattern}|\*{{3,}}|")
_ENOUGH_WORDS = 30
"""With fewer, a translation might not be recognised as one."""


def words_of(annotation: Annotation) -> str | None:
    """An annotation's text on one line, or None where it only marks that there is none."""
    text = " ".join(annotation.text.split())
    return None if _NO_TEXT.fullmatch(text) else text


def known_speaker(name: str | None) -> str | None:
    name = composed(name or "").replace("\u00a0", " ").strip()
    return name if name and name.casefold() not in _NOBODY else None


@dataclass(slots=True, eq=False)
class ReadTier:
    """A tier and what it is taken for."""

    tier: DocumentTier
    texts: list[str] = field(default_factory=list)
    role: str = "unknown"
    basis: str = ""
    language: str | None = None
    speaker: str | None = None
    doubt: str | None = None

    def take(self, role: str, basis: str, doubt: str | None = None) -> None:
        self.role, self.basis, self.doubt = role, basis, doubt


def _by_labels(read: ReadTier, setting: TierSetting, studied: str) -> None:
    """What the user, the format, the tier's name and its type say, in that order."""
    tier = read.tier
    named, typed = role_in_name(tier.name), role_in_name(tier.kind)
    language = language_in_name(tier.name, codes=False)
    if tier.name.startswith(MACHINE_PREFIX) or is_in_units(tier.language):
        read.take("machine", "name")
    elif setting.role != AUTO:
        read.take(setting.role, "settings")
    elif named in ("exclude", "private"):
        read.take(named, "name")
    elif tier.role:
        read.take(tier.role, "format")
    elif tier.points:
        read.take("note", "structure")
    elif named == "transcription" and typed == "translation":
        read.take("unknown", "", "its name says transcription and its type says translation")
    elif named and named != VAGUE:
        read.take(named, "name")
    elif typed and typed not in (VAGUE, "transcription"):
        read.take(typed, "type")
    elif language:
        read.take("transcription" if language == studied else "translation", "name")
    elif typed == "transcription":
        read.take(typed, "type")


def _repeats(read: ReadTier, parent: ReadTier) -> bool:
    """Whether a tier only cuts its parent's text into smaller parts."""
    words = {word for text in read.texts for word in text.casefold().split()}
    parents = {word for text in parent.texts for word in text.casefold().split()}
    return len(words & parents) > 0.7 * len(words)


def _by_content(read: ReadTier, tiers: dict[str, ReadTier], format: str, studied: str) -> None:
    """For a tier whose labels say little or nothing."""
    tier = read.tier
    parent = tiers.get(tier.parent or "")
    vague = VAGUE in (role_in_name(tier.name), role_in_name(tier.kind))
    language = read.language or language_of(read.texts)
    sentences = any(" " in text for text in read.texts)
    explained = any(
        other.role in ("translation", "words", "morphemes") and other.tier.parent == tier.name
        for other in tiers.values()
    )
    if parent and parent.role not in ("transcription", "note", "unknown"):
        read.take("note", "structure")
    elif not any(character.isalpha() for text in read.texts for character in text):
        return
    elif parent and parent.texts and _repeats(read, parent):
        read.take("note", "text")
    elif format == "table" and not vague:
        read.doubt = "its heading does not say what it holds" if sentences else None
    elif language and language != studied and wider_language(language.partition("-")[0]):
        doubt = f"taken as a translation, since it reads like one (language: {language})"
        read.take("translation", "text", None if read.language else doubt)
    elif parent and parent.role == "transcription":
        read.doubt = "its name does not say what it holds" if sentences else None
    elif read.language or language or explained or vague:
        read.take("transcription", "structure")
    elif format in ("srt", "vtt"):
        read.doubt = "subtitles may be a transcription or a translation"
    elif sentences and sum(len(text.split()) for text in read.texts) >= _ENOUGH_WORDS:
        doubt = "taken as a transcription, since it reads like no language of wider use"
        read.take("transcription", "text", doubt)
    else:
        read.doubt = "its name does not say whether it is a transcription or a translation"


def _timed(read: ReadTier) -> list[tuple[float, float]]:
    annotations = (a for a in read.tier.annotations if words_of(a))
    return sorted((a.start, a.end) for a in annotations if a.start is not None and a.end)


def _same_speech(one: ReadTier, other: ReadTier) -> bool:
    """Whether two tiers are about the same words, and not about two people's."""
    if one.speaker and other.speaker and one.speaker.casefold() != other.speaker.casefold():
        return False
    few, many = sorted((_timed(one), _timed(other)), key=len)
    if not many:
        return True
    # Someone who says `mhm` during another's turns does not start when they do.
    starts = [start for start, _ in many]
    shared = sum(bisect_right(starts, t + 0.1) > bisect_right(starts, t - 0.1) for t, _ in few)
    return shared > len(few) / 2 or one.tier.name == other.tier.parent


def _settle_rivals(tiers: list[ReadTier], studied: str) -> None:
    """Of tiers that claim to transcribe the same speech, at most one is kept."""
    claims = [read for read in tiers if read.role == "transcription" and read.texts]
    wider = {read: language_of(read.texts) not in (None, studied) for read in claims}

    def strength(read: ReadTier) -> tuple[bool, bool, bool, int]:
        basis = _STRONGEST_FIRST.index(read.basis)
        return read.basis != "settings", is_phonetic(read.tier.name), wider[read], basis

    # Taken beforehand, since a tier that ties with its rival loses its basis.
    strengths = {read: strength(read) for read in claims}
    kept: list[ReadTier] = []
    for read in sorted(claims, key=strengths.__getitem__):
        rival = next((other for other in kept if _same_speech(other, read)), None)
        if rival is None:
            kept.append(read)
        elif wider[read] and not wider[rival] and read.basis != "settings":
            read.take("translation", "text", "taken as a translation, since it reads like one")
        elif strengths[read] == strengths[rival] and read.basis in ("type", "structure", "text"):
            for one, other in ((read, rival), (rival, read)):
                one.take("unknown", "", f"either it or {other.tier.name!r} is the transcription")
        else:
            read.take("note", "structure", f"not used, as {rival.tier.name!r} transcribes the same")
    for read in kept:
        if wider[read] and read.basis == "type":
            language = language_of(read.texts)
            read.doubt = f"taken as a transcription by its type, but its language seems {language}"


def _under_private(read: ReadTier, tiers: dict[str, ReadTier]) -> bool:
    """A translation of a private tier gives away as much as the tier does."""
    for _ in tiers:
        if (parent := tiers.get(read.tier.parent or "")) is None:
            break
        if (read := parent).role in ("private", "exclude"):
            return True
    return False


def _name_speakers(tiers: list[ReadTier]) -> None:
    """Transcription tiers that take turns are different people, named or not."""
    nameless = [r for r in tiers if r.role == "transcription" and r.texts and not r.speaker]
    if len(nameless) > 1:
        for read in nameless:
            read.speaker = speaker_in_name(read.tier.name)


def read_tiers(document: Document, file: str, findings: Findings) -> list[ReadTier]:
    """Decides what each of a document's tiers is, and notes that in `findings`."""
    settings = findings.settings
    studied = UNKNOWN if settings.language == AUTO else language_tag(settings.language)
    tiers = {}
    for tier in document.tiers:
        setting = settings.tier(file, tier.name)
        read = tiers[tier.name] = ReadTier(tier, [*filter(None, map(words_of, tier.annotations))])
        language = language_tag(tier.language if setting.language == AUTO else setting.language)
        read.language = None if language == UNKNOWN else language
        speaker = tier.speaker or tier.name.partition("@")[2]
        read.speaker = known_speaker(speaker if setting.speaker == AUTO else setting.speaker)
        _by_labels(read, setting, studied)
    for read in tiers.values():
        parent = tiers.get(read.tier.parent or "")
        if read.role not in ("machine", "exclude") and _under_private(read, tiers):
            read.take("private", "structure")
        elif read.role == "unknown" and not read.doubt:
            _by_content(read, tiers, document.format, studied)
        elif read.role == "translation" and read.basis != "settings" and parent:
            read.role = "gloss" if parent.role in ("words", "morphemes") else read.role
    listed = list(tiers.values())
    _settle_rivals(listed, studied)
    _name_speakers(listed)
    for read in listed:
        if read.role == "translation" and not read.language:
            # A code in a name can mislead: Toolbox's `fr` is often the free Russian translation.
            read.language = (
                language_in_name(read.tier.name, codes=False) if len(read.tier.name) > 3 else None
            ) or (language_of(read.texts) or language_in_name(read.tier.name, codes=True))
        elif read.role == "transcription" and read.language:
            findings.languages[read.language] += 1
        count = sum(bool(annotation.text.strip()) for annotation in read.tier.annotations)
        findings.tiers.append(
            TierUse(
                file,
                read.tier.name,
                read.role,
                count,
                read.language,
                settings.speaker(read.speaker),
                read.basis,
                read.doubt,
            )
        )
    return listed


def share_languages(findings: Findings) -> None:
    """A translation too short to tell takes the one language that tiers of its name are in."""
    translations = [(n, use) for n, use in enumerate(findings.tiers) if use.role == "translation"]
    told = defaultdict(set)
    for _, use in translations:
        if use.language:
            told[use.name.partition("@")[0]].add(use.language)
    by_file = {}
    for n, use in translations:
        if not use.language and len(languages := told[use.name.partition("@")[0]]) == 1:
            (by_file[use.file],) = languages
            findings.tiers[n] = replace(use, language=by_file[use.file])
    heard = (segment for medium in findings.media.values() for segment in medium.segments)
    for segment in (*heard, *findings.without_audio):
        if segment.file in by_file and UNKNOWN in segment.translations:
            text = segment.translations.pop(UNKNOWN)
            segment.translations.setdefault(by_file[segment.file], text)
