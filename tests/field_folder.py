"""Builds small folders such as a linguist brings home."""

import wave
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from xml.sax.saxutils import escape, quoteattr

from unwritten.corpus import Corpus

FRENCH = (
    "le chien est dans la maison et il ne dort pas",
    "elle a vu les enfants qui sont sur la route avec un panier",
)
LANGUAGE = ("kyéma yeékirá ikóó wó adí", "mósωngώsώ ngá pórá yá nω yé")


@dataclass
class Tier:
    """Rows are (start, end, text). With a parent, they are texts for its rows."""

    name: str
    rows: Sequence
    kind: str = "default-lt"
    speaker: str = ""
    parent: str = ""


def lines(*texts: str) -> list[tuple[float, float, str]]:
    """One text in 1-2 s, the next in 3-4 s, and so on."""
    return [(2 * n + 1, 2 * n + 2, text) for n, text in enumerate(texts)]


def write(path: Path, text: str = "") -> Path:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode())
    return path


def wav(path: Path, seconds: float = 6.0, channels: int = 1) -> Path:
    with wave.open(str(write(path)), "wb") as file:
        file.setparams((channels, 2, 8000, 0, "NONE", ""))
        file.writeframes(b"\1\0" * channels * round(8000 * seconds))
    return path


def eaf(path: Path, *tiers: Tier, media: Sequence[str | tuple[str, int]] = ()) -> Path:
    """A medium is a URL, or a URL and its TIME_ORIGIN."""
    header = slots = body = ""
    for medium in media:
        url, origin = (medium, 0) if isinstance(medium, str) else medium
        header += f'<MEDIA_DESCRIPTOR MEDIA_URL={quoteattr(url)} TIME_ORIGIN="{origin}"/>'
    numbers = {tier.name: number for number, tier in enumerate(tiers)}
    for number, tier in enumerate(tiers):
        body += (
            f"<TIER TIER_ID={quoteattr(tier.name)} LINGUISTIC_TYPE_REF={quoteattr(tier.kind)} "
            f"PARTICIPANT={quoteattr(tier.speaker)} PARENT_REF={quoteattr(tier.parent)}>"
        )
        for n, row in enumerate(tier.rows):
            id_ = f"a{number}-{n}"
            if tier.parent:
                tag, text = "REF_ANNOTATION", row
                place = f'ANNOTATION_REF="a{numbers[tier.parent]}-{n}"'
            else:
                tag, text = "ALIGNABLE_ANNOTATION", row[2]
                place = f'TIME_SLOT_REF1="{id_}s" TIME_SLOT_REF2="{id_}e"'
                for edge, time in zip("se", row, strict=False):
                    slots += f'<TIME_SLOT TIME_SLOT_ID="{id_}{edge}" TIME_VALUE="{time * 1000}"/>'
            body += (
                f'<ANNOTATION><{tag} ANNOTATION_ID="{id_}" {place}>'
                f"<ANNOTATION_VALUE>{escape(text)}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
            )
        body += "</TIER>"
    return write(
        path,
        f"<ANNOTATION_DOCUMENT><HEADER>{header}</HEADER><TIME_ORDER>{slots}</TIME_ORDER>{body}"
        "</ANNOTATION_DOCUMENT>",
    )


def ids(corpus: Corpus) -> list[str]:
    return [recording.id for recording in corpus.recordings]


def said(corpus: Corpus) -> str:
    """All problems as one text."""
    return "\n".join(map(str, corpus.problems))
