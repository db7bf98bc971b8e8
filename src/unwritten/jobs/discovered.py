"""What `discover` found as tiers and entries, joined to those that the project already has."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from itertools import chain, count
from typing import NamedTuple

from unwritten.corpus import Corpus, Entry, Span, Tier, Utterance
from unwritten.jobs.discoverer import Discoverer, Found
from unwritten.lexicon.entries import Token, gloss_tier, make_entries
from unwritten.lexicon.glossing import gloss_types
from unwritten.lexicon.identity import Placed, inherited_ids
from unwritten.project import Project
from unwritten.speech.stretches import Stretch, as_tier
from unwritten.units.describing import Description, approximate_ipa

_LAST_ID = "last word id"


def _placed(corpus: Corpus, words: Tier) -> Placed:
    sound = {r.id: (r.fingerprint, r.channel) for r in corpus.recordings}
    placed: dict[Hashable, list[Span]] = defaultdict(list)
    for utterance in corpus.utterances:
        placed[sound[utterance.recording or ""]] += words.get(utterance.id, ())
    return placed


class Assembled(NamedTuple):
    tiers: dict[str, Tier]
    entries: list[Entry]
    ids: list[str]
    """That of each of the vocabulary's types."""
    numbers: range
    """Those of the new ids. None is ever given out twice, so none comes to mean another word."""

    def claim_ids(self, project: Project) -> bool:
        """In the transaction that saves it. False if another run has taken them meanwhile."""
        if free := self.numbers.start == _next_id(project):
            project.set_fact(_LAST_ID, self.numbers.stop - 1)
        return free


def _next_id(project: Project) -> int:
    return 1 + (project.fact(_LAST_ID, int) or 0)


def _lasting_ids(
    project: Project, corpus: Corpus, words: Tier, own: dict[str, str]
) -> tuple[dict[str, str], range]:
    """An id for each label of `words`: the one in `own`, that of its place before, or a new one."""
    with project.reading():
        ids, first = own, _next_id(project)
        if not own and (old := project.machine_tier("words")):
            before = replace(
                corpus, recordings=project.recordings(), utterances=project.utterances()
            )
            ids = inherited_ids(_placed(before, old), _placed(corpus, words))
    counts = Counter(span.label for spans in words.values() for span in spans)
    new = [label for label, _ in counts.most_common() if label not in ids]
    named = {label: f"w{number}" for number, label in enumerate(new, first)}
    return ids | named, range(first, first + len(new))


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


def assemble(
    project: Project,
    corpus: Corpus,
    found: Sequence[Found],
    utterances: Sequence[Utterance],
    languages: Sequence[str],
    descriptions: Mapping[str, Description],
    trained: Discoverer | None,
    jobs: int | None,
) -> Assembled:
    """Tiers and entries for `corpus`. Writes nothing."""
    own, singles = {u.id for u in corpus.utterances}, map("only {}".format, count())

    def tier(pieces: Sequence[Stretch]) -> Tier:
        return {id_: spans for id_, spans in as_tier(pieces).items() if id_ in own}

    def labelled(token: Token, label: str) -> Token:
        return token._replace(span=token.span._replace(label=label))

    tokens = [token for part in found for token in part.words]
    tokens = [labelled(t, next(singles)) if t.span.label == "-1" else t for t in tokens]
    earlier = {str(number): id_ for number, id_ in enumerate(trained.ids if trained else ()) if id_}
    ids, new = _lasting_ids(project, corpus, tier([Stretch(*t[:2]) for t in tokens]), earlier)
    tokens = [labelled(token, ids[token.span.label]) for token in tokens if token.span.label in ids]
    words = tier([Stretch(*token[:2]) for token in tokens])
    entries = [
        replace(entry, ipa=approximate_ipa(entry.form.split(), descriptions))
        for entry in make_entries(tokens, gloss_types(words, utterances, languages, jobs), own)
    ]
    if earlier:  # A few new words say less of an entry than all that it was learned from.
        entries = list(
            {entry.id: entry for entry in (*entries, *project.machine_lexicon())}.values()
        )
    tiers = {
        "units": tier(list(chain.from_iterable(part.units for part in found))),
        "words": words,
        "glosses": gloss_tier(words, utterances, entries, languages),
        "spellings": tier([Stretch(*labelled(t, t.spelling)[:2]) for t in tokens if t.spelling]),
        "word-boundaries": tier([point for part in found for point in part.boundaries]),
    }
    types = range(len(trained.vocabulary.means) if trained else 0)
    return Assembled(tiers, entries, [ids.get(str(number), "") for number in types], new)


def save_found(
    project: Project,
    corpus: Corpus,
    tiers: Mapping[str, Tier],
    made_by: Mapping[str, tuple[str, Mapping[str, object]]],
    seed: int,
) -> None:
    """Each of `made_by` is made from the one before it. The others come with the words."""
    inputs: list[int] = []
    for name, tier in tiers.items():
        if tier or name in made_by or name in project.tier_names():
            method, settings = made_by.get(name, made_by["words"])
            result = project.save_tier(
                name,
                tier,
                recordings=corpus.recordings,
                method=method,
                settings=settings,
                seed=seed,
                inputs=inputs,
            )
            inputs = inputs if name == "glosses" or name not in made_by else [result]
