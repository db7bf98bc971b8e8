"""Tiers as ZeroSpeech alignments, and words as a class file for its term discovery scorer."""

import re
from collections import defaultdict
from pathlib import Path

from unwritten.corpus import Problem, Span
from unwritten.corpus.corrections import UNKNOWN
from unwritten.formats.writing.contents import Contents, Rendered
from unwritten.formats.writing.names import UniqueNames

_SPACE = re.compile(r"\s+")


def render(contents: Contents) -> Rendered:
    """`<tier>.txt` with lines of `utterance start end label`, and `words.class`."""
    rendered = Rendered()
    ids = [utterance.id for utterance in contents.corpus.utterances]
    names = UniqueNames(ids)
    keys = {id_: names.claim(_SPACE.sub("_", id_)) if _SPACE.search(id_) else id_ for id_ in ids}
    if changed := [id_ for id_ in ids if keys[id_] != id_]:
        message = (
            f"the format allows no spaces in ids, so {len(changed)} are written with "
            f"underscores, as {changed[0]!r} is in {keys[changed[0]]!r}"
        )
        rendered.problems.append(Problem(str(contents.folder), message))
    for name, tier in contents.tiers.items():
        tokens = [
            (_place(keys[id_], span), _SPACE.sub("_", span.label.strip()) or "_")
            for id_ in ids
            for span in tier.get(id_, ())
        ]
        lines = "".join(f"{place} {label}\n" for place, label in tokens)
        rendered.files[Path(f"{name}.txt")] = lines.encode()
        if name == "words":
            rendered.files[Path("words.class")] = _classes(tokens).encode()
    return rendered


def _place(utterance: str, span: Span) -> str:
    return f"{utterance} {span.start:.4f} {span.end:.4f}"


def _classes(tokens: list[tuple[str, str]]) -> str:
    """Every word is in a class, if only its own: the scorer counts what is left out as missed."""
    places = defaultdict(list)
    for place, label in tokens:
        places[label, place if label == UNKNOWN else ""].append(f"{place}\n")
    return "".join(
        f"Class {number} {label}\n{''.join(members)}\n"
        for number, ((label, _), members) in enumerate(places.items(), 1)
    )
