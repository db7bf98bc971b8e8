"""The machine's words and lexicon, as corrections need them."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from unwritten.corpus import Entry, Recording, Span, Tier, Utterance
from unwritten.corpus.corrections import WORDS, Correction
from unwritten.project.homes import Homes
from unwritten.project.retiming import Piece, replay, same_token


class Guesses:
    """What the machine has made, indexed. It serves any number of overlays."""

    def __init__(
        self,
        recordings: Sequence[Recording],
        utterances: Sequence[Utterance],
        words: Tier,
        lexicon: Sequence[Entry],
    ) -> None:
        self.homes = Homes(recordings, utterances)
        self.utterances = {utterance.id: utterance for utterance in utterances}
        self.words, self.lexicon = words, {entry.id: entry for entry in lexicon}
        self._replayed: dict[str, tuple[Sequence[Correction], list[Piece]]] = {}

    @cached_property
    def clusters(self) -> dict[str, list[tuple[str, Span]]]:
        clusters = defaultdict(list)
        for utterance, spans in self.words.items():
            for span in spans:
                clusters[span.label].append((utterance, span))
        return dict(clusters)

    @cached_property
    def speakers(self) -> dict[str, set[str | None]]:
        """Of each cluster."""
        return {
            cluster: {self.utterances[id_].speaker for id_, _ in words}
            for cluster, words in self.clusters.items()
        }

    def replayed(self, utterance: str, corrections: Sequence[Correction]) -> list[Piece]:
        """Its words. Remembered, since one more correction changes only one utterance."""
        last = self._replayed.get(utterance)
        if last is None or last[0] != corrections:
            pieces = replay(WORDS, self.words.get(utterance, ()), corrections)
            self._replayed[utterance] = last = corrections, pieces
        return last[1]

    def cluster_at(self, utterance: str, span: Span | Piece) -> str:
        token = same_token(self.words.get(utterance, ()), span)
        return token.label if token else ""
