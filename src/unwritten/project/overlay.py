"""The machine's results with people's corrections laid over them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from unwritten.corpus import Entry, Example, Gloss, Span, Tier
from unwritten.corpus.corrections import (
    UNKNOWN,
    WORDS,
    NotSaid,
    Said,
)
from unwritten.project.decisions import Decision, Witness, cluster_names
from unwritten.project.placement import Placement
from unwritten.project.retiming import Piece, replay, respelled, same_token

GLOSSES, DRAFTS = "glosses", "transcription"
_EXAMPLES_KEPT = 8


class Token(NamedTuple):
    utterance: str
    piece: Piece

    @property
    def example(self) -> Example:
        return Example(self.utterance, self.piece.start, self.piece.end)

    @property
    def confirmed(self) -> bool:
        return isinstance(self.piece.vouched, Said)


class Overlay(Placement):
    """Tiers and the lexicon. Each part is worked out when it is first asked for."""

    @cached_property
    def _edited_words(self) -> dict[str, list[Piece]]:
        """Where nobody has vouched for it, a word still has the machine's label."""

        def settled(piece: Piece) -> Piece:
            if not (piece.denied or piece.vouched):
                return piece
            denied = tuple(map(self.decisions.resolve, piece.denied))
            if not isinstance(piece.vouched, Said):
                return piece._replace(denied=denied) if denied else piece
            if (entry := self.decisions.resolve(piece.label)) in denied:
                return Piece(piece.start, piece.end, UNKNOWN, denied=denied)
            return piece._replace(label=entry, denied=denied)

        return {
            id_: list(map(settled, self.guesses.replayed(id_, corrections)))
            for id_, corrections in self.edits.get(WORDS, {}).items()
        }

    def _witnesses(self) -> Iterator[Witness]:
        resolve = self.decisions.resolve
        for id_, pieces in self._edited_words.items():
            for piece in pieces:
                if isinstance(said := piece.vouched, Said):
                    now = self.guesses.cluster_at(id_, piece)
                    if resolve(said.owner) == piece.label:
                        yield Witness(said.owner, said.cluster, now, True)
                    else:  # Taking an example from a cluster is no claim to the rest of it.
                        yield Witness(said.entry, "", "" if now == said.cluster else now, True)
        for owner, cluster, utterance, span in dict.fromkeys(
            (decided.owner, decided.cluster, utterance, span)
            for decided, utterance, span in self._anchors
            if decided.cluster
        ):
            if utterance is None:
                yield Witness(owner, cluster, None, False)
                continue
            word = same_token(self._edited_words.get(utterance, ()), span)
            if not (word and (resolve(owner) in word.denied or isinstance(word.vouched, Said))):
                yield Witness(owner, cluster, self.guesses.cluster_at(utterance, span), False)

    @cached_property
    def witnesses(self) -> list[Witness]:
        return list(self._witnesses())

    @cached_property
    def owners(self) -> dict[str, str]:
        """As `names`, before any merge."""
        decided = {*self.decisions.by_entry, *self.decisions.merged}
        decided |= {anchor.owner for anchor, *_ in self._anchors}
        return cluster_names(self.witnesses, decided, self.guesses.clusters) if decided else {}

    @cached_property
    def names(self) -> dict[str, str]:
        """The entry for each cluster that does not simply go by its own id."""
        return {cluster: self.decisions.resolve(owner) for cluster, owner in self.owners.items()}

    def _named(self, piece: Piece) -> Piece:
        if isinstance(piece.vouched, Said):
            return piece
        label = self.names.get(piece.label, piece.label)
        label = UNKNOWN if label in piece.denied else label
        return piece if label == piece.label else piece._replace(label=label)

    def words(self, utterance: str) -> list[Piece]:
        pieces = self._edited_words.get(utterance)
        if pieces is None:
            pieces = [Piece(*span) for span in self.guesses.words.get(utterance, ())]
        return list(map(self._named, pieces))

    def pieces(self, tier: str, utterance: str, machine: Sequence[Span]) -> list[Piece]:
        """One utterance on one tier, given the machine's spans for it."""
        if tier == WORDS:
            return self.words(utterance)
        if tier == GLOSSES and self._reworded(utterance):
            machine = list(self._glosses(utterance, machine))
        corrections = self.edits.get(tier, {}).get(utterance, [])
        if tier == DRAFTS and machine and (typed := self.texts.get(utterance, {}).get(None)):
            before = replay(tier, machine, (c for c in corrections if c.id < typed.id))
            machine = respelled([piece.span for piece in before], self.typed(utterance)[None])
            corrections = [correction for correction in corrections if correction.id > typed.id]
        return replay(tier, machine, corrections)

    def tier(self, name: str, machine: Tier) -> dict[str, list[Span]]:
        ids = self.guesses.utterances if name == GLOSSES else [*machine, *self.edits.get(name, {})]
        corrected = ((id_, self.pieces(name, id_, machine.get(id_, ()))) for id_ in ids)
        return {id_: [piece.span for piece in pieces] for id_, pieces in corrected if pieces}

    def _reworded(self, utterance: str) -> bool:
        guessed = self.guesses.words.get(utterance, ())
        return utterance in self._edited_words or any(span.label in self.names for span in guessed)

    def _glosses(self, utterance: str, machine: Sequence[Span]) -> Iterator[Span]:
        """A gloss goes where its word goes, and a typed one replaces it."""
        for word in self.words(utterance):
            decision = self.decisions.by_entry.get(word.label) or Decision()
            cluster = self.guesses.cluster_at(utterance, word)
            if decision.status == "rejected":
                continue
            if decision.glosses:
                yield Span(word.start, word.end, next(iter(decision.glosses.values())), 1.0)
            elif self.names.get(cluster, cluster) == word.label and (
                gloss := same_token(machine, word)
            ):
                yield gloss._replace(start=word.start, end=word.end)

    @cached_property
    def _clusters_of(self) -> dict[str, list[str]]:
        clusters = defaultdict(list)
        for cluster, entry in self.names.items():
            clusters[entry].append(cluster)
        return clusters

    @cached_property
    def _edited_tokens(self) -> dict[str, list[Token]]:
        tokens = defaultdict(list)
        for utterance in self._edited_words:
            for piece in self.words(utterance):
                tokens[piece.label].append(Token(utterance, piece))
        return tokens

    def clusters_of(self, entry: str) -> list[str]:
        """The machine's clusters that make up the entry, the largest first."""
        own = [entry] if entry in self.guesses.clusters and entry not in self.names else []
        clusters = self._clusters_of.get(entry, own)
        return sorted(clusters, key=lambda cluster: -len(self.guesses.clusters[cluster]))

    def tokens(self, entry: str) -> list[Token]:
        """Everywhere that it is said: the confirmed places first, and then the clearest."""
        tokens, clearest = list(self._edited_tokens.get(entry, ())), dict[Example, int]()
        for cluster in self.clusters_of(entry):
            tokens += (
                Token(utterance, Piece(span.start, span.end, entry, span.confidence))
                for utterance, span in self.guesses.clusters[cluster]
                if utterance not in self._edited_words
            )
            if guessed := self.guesses.lexicon.get(cluster):
                clearest |= {example: n for n, example in enumerate(guessed.examples)}
        return sorted(
            tokens,
            key=lambda t: (
                not t.confirmed,
                clearest.get(t.example, _EXAMPLES_KEPT),
                -(t.piece.confidence or 0),
            ),
        )

    def denied(self, entry: str) -> list[Example]:
        """The places of which a person's last word is that they are no examples of the entry."""
        latest = {
            Example(utterance, place.start, place.end): isinstance(change, NotSaid)
            for utterance, corrections in self.edits.get(WORDS, {}).items()
            for place, change, _ in corrections
            if isinstance(change, Said | NotSaid) and self.decisions.resolve(change.entry) == entry
        }
        return [example for example, denied in latest.items() if denied]

    @cached_property
    def _replaced(self) -> Counter[str]:
        """How many of each cluster's words lie in utterances that have been corrected."""
        words = self.guesses.words
        return Counter(span.label for id_ in self._edited_words for span in words.get(id_, ()))

    def entry(self, id_: str) -> Entry | None:
        """None for a word that does not recur and that nobody has said anything of."""
        guesses, clusters = self.guesses, self.clusters_of(id_)
        edited, decision = self._edited_tokens.get(id_, ()), self.decisions.by_entry.get(id_)
        count = len(edited) + sum(len(guesses.clusters[c]) - self._replaced[c] for c in clusters)
        confirmed = [token.example for token in edited if token.confirmed]
        guessed = list(filter(None, map(guesses.lexicon.get, clusters)))
        if id_ == UNKNOWN or not (decision or confirmed or (guessed and count)):
            return None
        decision, heard = decision or Decision(), {token.example for token in edited}
        clearest = (
            example
            for entry in guessed
            for example in entry.examples
            if example.utterance not in self._edited_words or example in heard
        )
        examples = list(dict.fromkeys([*confirmed, *clearest])) or self._other_examples(id_)
        speakers = {guesses.utterances[token.utterance].speaker for token in edited}
        speakers = speakers.union(*(guesses.speakers[cluster] for cluster in clusters))
        return replace(
            guessed[0] if guessed else Entry(id_, "", 0, 0, 1.0),
            id=id_,
            count=count,
            speakers=len(speakers - {None}),
            examples=tuple(examples[: max(len(confirmed), _EXAMPLES_KEPT)]),
            glosses=_glosses(decision.glosses, guessed),
            typed_spelling=decision.spelling,
            status=decision.status,
            confirmed=len(confirmed),
        )

    def _other_examples(self, entry: str) -> list[Example]:
        """An entry whose words have all been cut otherwise keeps those that it was decided on."""
        anchors = (
            Example(utterance, span.start, span.end)
            for decided, utterance, span in self._anchors
            if utterance and self.decisions.resolve(decided.entry) == entry
        )
        return [token.example for token in self.tokens(entry)] or list(dict.fromkeys(anchors))

    @cached_property
    def lexicon(self) -> dict[str, Entry]:
        """By id, the most confident first, rejected entries too."""
        changed = {*self.decisions.by_entry, *self.names, *self.names.values()}
        for id_, pieces in self._edited_words.items():
            before = {span[:3] for span in self.guesses.words.get(id_, ())}
            changed.update(label for *_, label in before ^ {piece[:3] for piece in pieces})
        entries = [entry for id_, entry in self.guesses.lexicon.items() if id_ not in changed]
        entries += filter(None, map(self.entry, sorted(changed)))
        return {entry.id: entry for entry in sorted(entries, key=lambda entry: -entry.confidence)}


def _glosses(typed: Mapping[str, str], guessed: Sequence[Entry]) -> tuple[Gloss, ...]:
    if not typed and len(guessed) == 1:
        return guessed[0].glosses
    glosses = {(tag, text): Gloss(tag, text, 1.0, typed=True) for tag, text in typed.items()}
    for entry in guessed:
        for gloss in entry.glosses:
            glosses.setdefault((gloss.language, gloss.text), gloss)
    return tuple(glosses.values())
