"""Segmented text against a reference that differs only in its spaces."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

from unwritten.scoring.counts import Counts


@dataclass(frozen=True, slots=True)
class TextScores:
    inner_boundary: Counts
    boundary: Counts
    """With both edges of each line, which are always right."""
    token: Counts
    type: Counts

    def __str__(self) -> str:
        return (
            f"inner boundary {self.inner_boundary.f:.1f}, with edges {self.boundary.f:.1f}, "
            f"token {self.token.f:.1f}, type {self.type.f:.1f}"
        )


def _shared(found: Iterable[object], reference: Iterable[object]) -> Counts:
    ours, theirs = set(found), set(reference)
    return Counts(len(ours & theirs), len(ours), len(theirs))


def score_text(found: Iterable[str], reference: Iterable[str]) -> TextScores:
    """Line for line. Raises `ValueError` where a pair has other letters."""
    inner = boundary = token = Counts()
    our_types: set[str] = set()
    their_types: set[str] = set()
    for ours, theirs in zip(map(str.split, found), map(str.split, reference), strict=True):
        if "".join(ours) != "".join(theirs):
            raise ValueError(f"{' '.join(ours)!r} is no segmentation of {' '.join(theirs)!r}")
        if theirs:
            cut, true = (list(accumulate(map(len, words), initial=0)) for words in (ours, theirs))
            inner += _shared(cut[1:-1], true[1:-1])
            boundary += _shared(cut, true)
            token += _shared(pairwise(cut), pairwise(true))
            our_types.update(ours)
            their_types.update(theirs)
    return TextScores(inner, boundary, token, _shared(our_types, their_types))
