"""Tab-separated tables that are safe to open in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from unwritten.corpus import Corpus, Entry, Example, Tier
from unwritten.formats.formulas import inert
from unwritten.formats.writing.contents import Contents, Rendered

Cell = str | int | float | None

_TIER_HEADER = ("utterance", "recording", "start", "end", "label", "confidence")


def table_bytes(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> bytes:
    """A UTF-8 table. Numbers stay numbers, None is an empty cell, and text cannot be a formula."""
    table = io.TextIOWrapper(data := io.BytesIO(), "utf-8", newline="")
    writer = csv.writer(table, dialect="excel-tab", lineterminator="\n")
    writer.writerow(map(_safe, header))
    writer.writerows(map(_safe, row) for row in rows)
    table.flush()
    return data.getvalue()


def _safe(cell: Cell) -> Cell:
    # The csv module leaves a lone carriage return unquoted, where it would start a new row.
    return inert(cell).replace("\r\n", "\n").replace("\r", "\n") if isinstance(cell, str) else cell


def examples_cell(examples: Iterable[Example]) -> str:
    return "; ".join(f"{e.utterance}@{e.start:.3f}-{e.end:.3f}" for e in examples)


def render(contents: Contents) -> Rendered:
    """A table for each tier, and one for the lexicon."""
    files = {
        Path(f"{name}.tsv"): table_bytes(_TIER_HEADER, _tier_rows(contents.corpus, tier))
        for name, tier in contents.tiers.items()
    }
    return Rendered({**files, Path("lexicon.tsv"): _lexicon_table(contents.lexicon)})


def _tier_rows(corpus: Corpus, tier: Tier) -> Iterator[Sequence[Cell]]:
    for utterance in corpus.utterances:
        for start, end, label, confidence in tier.get(utterance.id, ()):
            sureness = None if confidence is None else round(confidence, 4)
            yield utterance.id, utterance.recording, round(start, 6), round(end, 6), label, sureness


def _lexicon_table(lexicon: Sequence[Entry]) -> bytes:
    languages = sorted({gloss.language for entry in lexicon for gloss in entry.glosses})
    header = ["id", "form", "count", "speakers", "confidence"]
    for language in languages:
        header += [f"gloss_{language}", f"gloss_{language}_confidence", f"other_glosses_{language}"]
    header += ["examples", "spelling", "guessed_spelling", "status", "guessed_ipa"]
    return table_bytes(header, (_entry_row(entry, languages) for entry in lexicon))


def _entry_row(entry: Entry, languages: Sequence[str]) -> list[Cell]:
    row: list[Cell] = [entry.id, entry.form, entry.count, entry.speakers or None]
    row.append(round(entry.confidence, 4))
    for language in languages:
        if ranked := [gloss for gloss in entry.glosses if gloss.language == language]:
            others = "; ".join(f"{gloss.text} ({gloss.confidence:.2f})" for gloss in ranked[1:])
            row += [ranked[0].text, round(ranked[0].confidence, 4), others]
        else:
            row += [None, None, None]
    examples = examples_cell(entry.examples)
    return [*row, examples, entry.typed_spelling, entry.spelling, entry.status, entry.ipa]
