"""Which media are used: copies are left out, and the user's exclusions reach all they should."""

from collections import defaultdict
from pathlib import Path

from unwritten.corpus import Problem
from unwritten.corpus.characters import composed
from unwritten.errors import InputError
from unwritten.formats.reading.files import SETTINGS_FILE, folded, is_medium, is_video
from unwritten.formats.reading.findings import ALL, Findings, Medium
from unwritten.formats.reading.pairing import best_first, exact, session_name
from unwritten.formats.reading.segments import Timeline, shifted
from unwritten.formats.reading.settings import AUTO, RecordingSetting

_SAME_LENGTH_SECONDS = 0.25


def _differ(one: Path, other: Path) -> bool:
    """Whether two files of one name are not the same recording after all."""
    from unwritten.speech.audio import UnusableAudioError, probe  # Most corpora never need it.

    try:
        gap = abs((probe(one).seconds or 0) - (probe(other).seconds or 0))
    except UnusableAudioError:
        return True
    # A camera is seldom started together with the recorder.
    return gap > _SAME_LENGTH_SECONDS and not (is_video(one) or is_video(other))


def mark_copies(findings: Findings) -> None:
    """Of x.wav, x.mp3 and x.mp4 in one folder, one is used: the annotated, or else the best."""
    groups = defaultdict(list)
    for path, medium in findings.media.items():
        if medium.role == "speech":
            groups[path.parent, folded(path.stem).removesuffix("_standardaudio")].append(path)
    for paths in groups.values():
        if len(paths) > 1:
            media = [findings.media[path] for path in best_first(paths)]
            original = max(media, key=lambda medium: bool(medium.sources or medium.in_table))
            for medium in media:
                if medium is not original and not _differ(original.path, medium.path):
                    medium.become_copy(original)


def _apply(setting: RecordingSetting, medium: Medium) -> None:
    if setting.role == "oral-translation":
        medium.in_use()[0].role = setting.role
    elif setting.role != AUTO:
        medium.role, medium.original = setting.role, None
    if setting.channel or setting.channel_speakers:
        medium.channel, medium.channel_speakers = setting.channel, setting.channel_speakers
    medium.speaker = setting.speaker or medium.speaker
    medium.excluded += [ALL] if setting.exclude is True else setting.excluded_spans()


def apply_settings(findings: Findings, channel: int | None) -> None:
    """Raises `InputError` for an exclusion that names nothing, since a typo would defeat it."""
    settings = findings.settings
    unmatched = set(settings.recordings)
    for medium in findings.media.values():
        medium.channel = channel
        for name in settings.sections_for(medium.name) if settings.recordings else ():
            unmatched.discard(name)
            _apply(settings.recordings[name], medium)
    sessions = {session_name(path.stem) for path in findings.media} if unmatched else set()
    for name in sorted(unmatched):
        setting, path = settings.recordings[name], exact(name, findings.files.root)
        message = (
            f"no recording has that name. Give its path within {findings.files.root} as inspect "
            "shows it, or remove the section."
        )
        if path and path in findings.media:
            _apply(setting, findings.media[path])
        elif path and is_medium(path) and session_name(path.stem) not in sessions:
            continue  # It is there, but this run reads another part of the folder.
        elif setting.exclude or setting.role == "oral-translation":
            raise InputError(f'{settings.path}: [recordings."{name}"]: {message}')
        else:
            findings.problems.append(Problem(SETTINGS_FILE, message, f'[recordings."{name}"]'))


def report_idle_tier_settings(findings: Findings) -> None:
    """A misspelt name would leave in use what the user means to hold back."""
    seen = {composed(tier.name) for tier in findings.tiers}
    own = (item for file in findings.settings.files.values() for item in file.tiers.items())
    for name, setting in (*findings.settings.tiers.items(), *own):
        if setting.role in ("exclude", "private") and composed(name) not in seen:
            message = "no file has a tier of that name, so this holds nothing back"
            findings.problems.append(Problem(SETTINGS_FILE, message, f'[tiers."{name}"]'))


def _follow_source(medium: Medium, source: Medium, shift: float, said: Timeline) -> None:
    """A respeaking says the same as its source, so shares its exclusions and its translations."""
    if source.role == "excluded" or (source.excluded and not medium.rendered_spans):
        medium.role = "excluded"
        return
    own_segments = {(s.start, s.end): s for s in medium.segments}
    for own, rendered in medium.rendered_spans:
        rendered = shifted(rendered, shift)
        if any(rendered.overlap(hole) for hole in source.excluded):
            medium.excluded.append(own or ALL)
        elif len(matches := said.matches(rendered)) == 1 and matches[0].translations:
            key = (own.start, own.end) if own else (0.0, None)
            if key in own_segments and matches[0].span.duration < 1.25 * rendered.duration:
                segment = own_segments[key]
                segment.translations = matches[0].translations | segment.translations


def spread_exclusions(findings: Findings) -> None:
    """What is excluded in a copy is so in its original, and in whatever repeats that."""
    media = findings.media.values()
    for medium in media:
        original, shift = medium.in_use()
        if original is not medium:
            original.excluded += (shifted(span, shift) for span in medium.excluded)
    timelines: dict[Medium, Timeline] = {}
    for medium in sorted(media, key=lambda medium: medium.role == "respeaking"):
        if medium.role == "respeaking" and medium.renders:
            source, shift = medium.renders.in_use()
            if source not in timelines:
                timelines[source] = Timeline(source.segments)
            _follow_source(medium, source, shift, timelines[source])
        if medium.role in ("speech", "respeaking") and ALL in medium.excluded:
            medium.role = "excluded"
