"""Ids that last: a new type takes the id of the old one that was spoken in the same places."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence

from unwritten.corpus import Span

Placed = Mapping[Hashable, Sequence[Span]]
"""Labelled words for each piece of audio, under a key that outlasts renaming and recutting."""

_LEAST_SHARE = 0.2


def _milliseconds(words: Placed) -> Counter[str]:
    total: Counter[str] = Counter()
    for spans in words.values():
        for span in spans:
            total[span.label] += round(span.duration * 1000)
    return total


def _meetings(old: Sequence[Span], new: Sequence[Span]) -> Iterator[tuple[Span, Span]]:
    ordered, first = sorted(old), 0
    for span in sorted(new):
        while first < len(ordered) and ordered[first].end <= span.start:
            first += 1
        for index in range(first, len(ordered)):
            if ordered[index].start >= span.end:
                break
            yield ordered[index], span


def inherited_ids(old: Placed, new: Placed) -> dict[str, str]:
    """The old label for each new one that has a clear forebear, one to one.

    When a type splits, its larger part keeps the id; when types merge, the larger gives it.
    """
    shared: Counter[tuple[str, str]] = Counter()
    for key, spans in new.items():
        for before, after in _meetings(old.get(key, ()), spans):
            shared[before.label, after.label] += round(before.overlap(after) * 1000)
    # Only audio that both runs covered can show two types to be the same or different.
    old_length = _milliseconds({key: spans for key, spans in old.items() if key in new})
    new_length = _milliseconds({key: spans for key, spans in new.items() if key in old})
    heirs: dict[str, str] = {}
    given = set()
    for (old_label, new_label), common in shared.most_common():
        enough = common >= _LEAST_SHARE * max(old_length[old_label], new_length[new_label])
        if enough and new_label not in heirs and old_label not in given:
            heirs[new_label] = old_label
            given.add(old_label)
    return heirs
