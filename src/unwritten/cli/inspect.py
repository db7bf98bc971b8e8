"""`unwritten inspect`."""

import textwrap
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from json import dumps
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from unwritten.cli.shared import Channel, CorpusPath, Json, Quiet, progress_bars

if TYPE_CHECKING:
    from unwritten.jobs.inspect import Inspection

_MOST_ROWS = 40


def command(
    corpus: CorpusPath,
    work: Annotated[
        Path | None,
        typer.Option(
            "--output", "-o", metavar="WORK", help="Keep guesses in WORK/corpus.toml, to correct."
        ),
    ] = None,
    channel: Channel = None,
    json: Json = False,
    quiet: Quiet = False,
) -> None:
    """Show what is understood of a corpus, and every problem, before any long run."""
    import msgspec

    from unwritten.jobs.inspect import inspect

    with progress_bars(quiet or json) as progress:
        found = inspect(corpus, work, channel=channel, progress=progress)
    if json:
        print(dumps(msgspec.to_builtins(found), indent=2))  # In ASCII, which any console keeps.
        return
    if not quiet:
        print("\n".join(_summary(found)))
    if found.problems or not quiet:
        print(f"\nProblems: {len(found.problems) or 'none'}")
    for problem in found.problems:
        print(f"  {problem}")
    if not quiet:
        where = f"in {work / 'corpus.toml'}" if work else "in WORK/corpus.toml: add -o WORK"
        print(f"\nAny guess can be corrected {where}")


def _duration(seconds: float) -> str:
    if seconds >= 3600:
        return f"{seconds / 3600:,.2f} hours"
    return f"{seconds / 60:.1f} minutes" if seconds >= 120 else f"{seconds:.1f} seconds"


def _counts(counts: Mapping[str, int]) -> str:
    # The no-break space keeps each count on the line of what it counts.
    return ", ".join(f"{name}\u00a0{count:,}" for name, count in counts.items() if count)


def _overview(found: "Inspection") -> dict[str, str]:
    unused = Counter(m.role for m in found.media if m.role not in ("speech", "respeaking"))
    excluded = sum(medium.excluded_seconds for medium in found.media)
    kinds = {
        "transcribed": found.transcribed,
        "without audio": found.without_audio,
        "overlapped": found.overlapped,
    }
    return {
        "Language": "not named" if found.language == "und" else found.language,
        "Recordings": f"{found.recordings:,}, {_duration(found.seconds)}",
        "Not used": _counts(unused),
        "Excluded spans": _duration(excluded) if excluded else "",
        "Utterances": ", ".join(filter(None, (f"{found.utterances:,}", _counts(kinds)))),
        "Translations": _counts(found.translated) or "none",
        "Speakers": _counts({**found.utterances_by_speaker, "(unknown)": found.without_speaker}),
        "Words": f"{found.tokens:,} tokens, {found.types:,} types" if found.tokens else "",
        "Dictionary": f"{found.known_words:,} entries" if found.known_words else "",
        "Graphemes": _counts(found.graphemes),
        "Tones": _counts(found.tones),
    }


def _table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> Iterator[str]:
    from rich.cells import cell_len

    body = [[" ".join(cell.split()) for cell in row] for row in rows]
    if not body:
        return
    shown = [header, *body[:_MOST_ROWS]]
    widths = [max(map(cell_len, column)) for column in zip(*shown, strict=True)]
    yield ""
    for row in shown:
        cells = (c + " " * (width - cell_len(c)) for c, width in zip(row, widths, strict=True))
        yield "  ".join(cells).rstrip()
    if len(body) > _MOST_ROWS:
        yield f"and {len(body) - _MOST_ROWS:,} more: --json lists all"


def _tier_rows(found: "Inspection") -> Iterator[Sequence[str]]:
    """Tiers that are alike in many files take one row, and those that are used come first."""
    alike = defaultdict(list)
    for tier in found.tiers:
        role = f"{tier.role}?" if tier.doubt else tier.role
        alike[tier.name, role, tier.language or "", tier.speaker or ""].append(tier)
    for key in sorted(alike, key=lambda key: not key[1].startswith(("trans", "unknown?", "excl"))):
        tiers = alike[key]
        files = tiers[0].file if len(tiers) == 1 else f"{len(tiers):,} files"
        yield *key, f"{sum(tier.annotations for tier in tiers):,}", files


def _pairing_rows(found: "Inspection") -> Iterator[Sequence[str]]:
    for pairing in sorted(found.pairings, key=lambda pairing: not pairing.guessed):
        offset = f", offset {pairing.offset:g} s" if pairing.offset else ""
        guessed = " (guessed from its name)" if pairing.guessed else ""
        yield pairing.file, f"{pairing.medium or 'none'}{offset}{guessed}"


def _summary(found: "Inspection") -> Iterator[str]:
    for label, text in _overview(found).items():
        if text:
            lines = textwrap.fill(
                text, 100, initial_indent=f"{label:<16}", subsequent_indent=" " * 16
            )
            yield lines.replace("\u00a0", " ")
    yield from _table(
        ("Tier", "Role", "Language", "Speaker", "Annotations", "In"), _tier_rows(found)
    )
    yield from _table(("Annotation file", "Medium"), _pairing_rows(found))
    special = (m for m in found.media if m.role not in ("speech", "unusable"))
    yield from _table(
        ("Medium", "Role", "Of"), ((m.file, m.role, m.original or "") for m in special)
    )
