"""A run's words and entries, joined to those that the project already has."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import replace

from unwritten.corpus import Corpus, Entry, Span, Tier
from unwritten.lexicon.identity import Placed, inherited_ids
from unwritten.project import Project

_LAST_ID = "last word id"


def _placed(corpus: Corpus, words: Tier) -> Placed:
    sound = {r.id: (r.fingerprint, r.channel) for r in corpus.recordings}
    placed: dict[Hashable, list[Span]] = defaultdict(list)
    for utterance in corpus.utterances:
        placed[sound[utterance.recording or ""]] += words.get(utterance.id, ())
    return placed


def lasting_ids(
    project: Project, corpus: Corpus, words: Tier, own: dict[str, str]
) -> dict[str, str]:
    """An id for each label of `words`: the one in `own`, that of its place before, or a new one.

    No id is ever given out twice, so one that is gone never comes to mean another word.
    """
    with project.transaction():
        ids = own
        if not own and (old := project.machine_tier("words")):
            before = replace(
                corpus, recordings=project.recordings(), utterances=project.utterances()
            )
            ids = inherited_ids(_placed(before, old), _placed(corpus, words))
        last = project.fact(_LAST_ID, int) or 0
        counts = Counter(span.label for spans in words.values() for span in spans)
        new = [label for label, _ in counts.most_common() if label not in ids]
        project.set_fact(_LAST_ID, last + len(new))
    return ids | {label: f"w{number}" for number, label in enumerate(new, last + 1)}


def save_lexicon(project: Project, entries: Sequence[Entry], words: Tier) -> None:
    """Entries that are heard in recordings outside this run stay, and those tokens count."""
    everywhere = project.machine_tier("words")
    counts = Counter(span.label for spans in everywhere.values() for span in spans)
    elsewhere = everywhere.keys() - words
    kept = {
        entry.id: replace(entry, examples=examples)
        for entry in project.machine_lexicon()
        if (examples := tuple(e for e in entry.examples if e.utterance in elsewhere))
    }
    merged = kept | {entry.id: entry for entry in entries}
    project.save_lexicon(
        replace(e, count=counts[e.id]) for e in merged.values() if counts[e.id] > 1
    )
