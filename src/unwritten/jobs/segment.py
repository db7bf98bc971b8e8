"""`segment`: words in unspaced text or symbols, and a bilingual lexicon."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import pairwise
from pathlib import Path

import msgspec
import numpy as np

from unwritten.corpus import Problem
from unwritten.corpus.drafting import draft_orthography
from unwritten.corpus.lines import Letters, Line, Names, Symbol
from unwritten.corpus.orthography import Orthography
from unwritten.errors import InputError
from unwritten.formats.profile import read_profile
from unwritten.formats.reading.settings import named_project, read_settings
from unwritten.formats.sentences import Sentence, read_lessons, read_sentences
from unwritten.formats.text import read_bytes
from unwritten.formats.writing.output import check_outputs, write_files
from unwritten.jobs.corpus_setup import chosen_languages
from unwritten.jobs.text_lexicon import TextEntry, TextLexicon
from unwritten.lexicon.bilingual import Link
from unwritten.lexicon.links import translation_words
from unwritten.progress import Progress, silent
from unwritten.project.models import model_bytes, read_model
from unwritten.settings import choose
from unwritten.words.learned import Learned, learn
from unwritten.words.segmenters import METHODS, Method, Run
from unwritten.words.text import Attended, Chances, Segmentation, Text

MOST_CHARACTERS = 2_000_000
_CHARACTERS_TO_DRAFT_FROM = 50_000


@dataclass(frozen=True, slots=True)
class Segmented:
    lines: list[str]
    lexicon: list[TextEntry]
    """The most confident first."""
    links: Mapping[str, list[list[tuple[int, int]]]]
    """By language and line: places of a word and of its translation, counting by spaces."""
    alternatives: Mapping[str, list[str]]
    """From `attention`: the lines by each language alone, by `vote` and by `confidence`."""
    files: tuple[Path, ...]
    problems: tuple[Problem, ...]


@dataclass(frozen=True)
class _Saved:
    orthography: Orthography | None
    """None for symbols that spaces separate."""
    learned: Learned


def segment(
    source: Path | str,
    output: Path | str | None = None,
    *,
    method: str | Method = "collocations",
    symbols: bool = False,
    joiner: str = "",
    translations: Sequence[Path | str] = (),
    translation: str | Sequence[str] | None = None,
    learn_from: Sequence[Path | str] | Path | str = (),
    keep_spaces: bool = False,
    model: Path | str | None = None,
    save_model: Path | str | None = None,
    profile: Path | str | None = None,
    work: Path | str | None = None,
    force: bool = False,
    seed: int = 0,
    jobs: int | None = None,
    device: str = "auto",
    progress: Progress = silent,
) -> Segmented:
    """Puts spaces between the words of a text file's lines, or of a corpus's transcriptions.

    Writes `output`, with the lexicon and the word links beside it; without it, writes none.
    `method` is a name, or one of `unwritten.words.segmenters` with its settings.
    `translations` are files, and `translation` chooses among languages. Raises `InputError`.
    """
    source, chosen = Path(source), choose(METHODS, method)
    parallel, teachers = _paths(translations), _paths(learn_from)
    _check_options(chosen, taught=bool(teachers), applied=bool(model), keep_spaces=keep_spaces)
    targets = _targets(output, save_model)
    inputs = [source, *parallel, *teachers, *(Path(p) for p in (model, profile) if p)]
    _check_targets(targets, inputs, force)
    project = named_project(work)
    read = read_sentences(source, parallel, project)
    sentences, problems = read.all, list(read.problems)
    languages = chosen_languages(source, (s.translations for s in sentences), translation)
    _check_size(source, sentences)
    saved = _load(Path(model), symbols) if model else None
    spelling: Letters | Names
    if symbols:
        spelling = Names(sorted({name for s in sentences for name in s.text.split()}), joiner)
    elif saved and saved.orthography:
        spelling = Letters(saved.orthography)
    else:
        own = read_profile(Path(profile)) if profile else read_settings(project).orthography
        spelling = Letters(own or _drafted(sentences, keep_spaces))
    if keep_spaces:
        lines, starts = _as_spaced(sentences, spelling)
    else:
        lines = [spelling.line(sentence.text) for sentence in sentences]
    text = Text(
        [[line.symbols[a:b] for a, b in pairwise(line.breaks)] for line in lines],
        {
            tag: [translation_words(s.translations.get(tag, "")) for s in sentences]
            for tag in languages
        },
        [lesson for path in teachers for lesson in _lessons(path, spelling)],
    )
    if not text.pieces():
        raise InputError(f"{source} has no letters to segment. Give one utterance on each line.")
    if keep_spaces:
        found = Segmentation(starts)
    elif saved:
        found = Segmentation(saved.learned.segment(text))
    else:
        chosen.check_translated(bool(languages))
        found = chosen.segment(text, Run(seed, jobs, device, progress("Finding words", 1)))
    problems += (Problem(str(source), remark) for remark in found.remarks)

    def spaced(chances: Chances) -> list[str]:
        places = _word_starts(text, chances)
        return [
            " ".join(line.words(own, joiner * symbols))
            for line, own in zip(lines, places, strict=True)
        ]

    written = [sentence.text for sentence in sentences] if keep_spaces else spaced(found.chances)
    lexicon = TextLexicon(sentences, written, spelling)
    for tag, words in text.translations.items():
        attended = found.attended.get(tag)
        links = attended and list(_attended_links(text, lines, found.chances, attended))
        lexicon.add(tag, words, links)
    entries, files = lexicon.entries(), {}
    if output:
        files[targets["text"]] = "".join(f"{line}\n" for line in written).encode()
        files[targets["lexicon"]] = lexicon.table(entries)
        if languages or targets["links"].exists():
            files[targets["links"]] = lexicon.links_table()
    if save_model:
        orthography = spelling.orthography if isinstance(spelling, Letters) else None
        files[targets["model"]] = model_bytes(
            saved or _Saved(orthography, learn(text, found.chances))
        )
    write_files(files, force=force, inputs=inputs)
    alone = {name: spaced(chances) for name, chances in found.alternatives.items()}
    return Segmented(written, entries, lexicon.links, alone, tuple(files), tuple(problems))


def _check_options(method: Method, *, taught: bool, applied: bool, keep_spaces: bool) -> None:
    if taught and (applied or keep_spaces or not method.takes_lessons):
        raise InputError(
            "--learn-from goes with the default method, and not with --model or --keep-spaces."
        )
    if keep_spaces and applied:
        raise InputError("--keep-spaces segments nothing, so it takes no --model.")


def _check_size(source: Path, sentences: Sequence[Sentence]) -> None:
    if (size := sum(len(sentence.text) for sentence in sentences)) > MOST_CHARACTERS:
        raise InputError(
            f"{source} has {size:,} characters, and the limit is {MOST_CHARACTERS:,}. Train on a "
            "part with --save-model, and segment the other parts with --model."
        )


def _lessons(path: Path, spelling: Letters | Names) -> list[list[list[Symbol]]]:
    if not (lessons := list(filter(None, map(spelling.spaced, read_lessons(path))))):
        raise InputError(f"{path} has no words to learn from. Affixes do not count.")
    return lessons


def _paths(given: Sequence[Path | str] | Path | str) -> list[Path]:
    return [Path(given)] if isinstance(given, Path | str) else [Path(path) for path in given]


def _targets(output: Path | str | None, model: Path | str | None) -> dict[str, Path]:
    targets = {"model": Path(model)} if model else {}
    if output:
        text = targets["text"] = Path(output)
        targets |= {kind: text.parent / f"{text.stem}.{kind}.tsv" for kind in ("lexicon", "links")}
    return targets


def _check_targets(targets: Mapping[str, Path], inputs: Sequence[Path], force: bool) -> None:
    """Before the long part."""
    paths = [path.resolve() for path in targets.values()]
    if len(set(paths)) < len(paths):
        raise InputError(f"{targets['model']} is one of the other outputs. Give it its own name.")
    for folder in filter(Path.is_dir, inputs):
        if inside := [path for path in paths if path.is_relative_to(folder.resolve())]:
            raise InputError(f"{inside[0]} is in {folder}, which is only read. Write elsewhere.")
    check_outputs(targets.values(), force=force, inputs=inputs)


def _load(path: Path, symbols: bool) -> _Saved:
    try:
        saved = read_model(read_bytes(path), _Saved)
    except msgspec.DecodeError as error:
        raise InputError(f"{path} is not a model. Make one with segment --save-model.") from error
    if symbols != (saved.orthography is None):
        hint = "without" if symbols else "with"
        raise InputError(f"{path} was trained {hint} --symbols, and must be applied {hint} it.")
    return saved


def _drafted(sentences: Sequence[Sentence], keep_spaces: bool) -> Orthography:
    """Spaces that are to be ignored do not shape the draft either."""
    texts = [s.text if keep_spaces else "".join(s.text.split()) for s in sentences]
    step = 1 + sum(map(len, texts)) // _CHARACTERS_TO_DRAFT_FROM
    return draft_orthography(texts[::step])


def _as_spaced(
    sentences: Sequence[Sentence], spelling: Letters | Names
) -> tuple[list[Line], Chances]:
    lines, starts = [], []
    for sentence in sentences:
        words = spelling.spaced(sentence.text)
        symbols = [symbol for word in words for symbol in word]
        lines.append(Line([], symbols, sorted({0, len(symbols)})))
        starts += [place == 0 for word in words for place in range(len(word))]
    return lines, np.array(starts, float)


def _word_starts(text: Text, chances: Chances) -> Iterator[list[int]]:
    for first, last in pairwise(text.sentence_offsets().tolist()):
        yield np.flatnonzero(chances[first:last] > 0.5).tolist()


def _attended_links(
    text: Text, lines: Sequence[Line], chances: Chances, attended: Attended
) -> Iterator[Link]:
    """A word's link is to what most of its symbols attend to, and as strong as they are sure."""
    firsts = text.sentence_offsets()
    for number, (line, starts) in enumerate(zip(lines, _word_starts(text, chances), strict=True)):
        if line.symbols and attended.places[firsts[number]] >= 0:
            for place, (a, b) in enumerate(pairwise(firsts[number] + line.word_edges(starts))):
                position = int(np.bincount(attended.places[a:b]).argmax())
                yield Link(number, place, position, 1 - float(attended.entropy[a:b].mean()))
