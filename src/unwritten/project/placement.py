"""Corrections sorted out by today's utterances, and the texts that people have typed for those."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from unwritten.corpus import Span, Utterance
from unwritten.corpus.corrections import (
    Correction,
    Decided,
    Text,
    text_digest,
    tiers_of,
)
from unwritten.project.decisions import Decisions
from unwritten.project.guesses import Guesses
from unwritten.project.homes import Conflict, in_force


def own_text(utterance: Utterance, language: str | None) -> str:
    return (utterance.translations.get(language) if language else utterance.transcription) or ""


class Placement:
    def __init__(self, guesses: Guesses, corrections: Sequence[Correction]) -> None:
        self.guesses, self.corrections = guesses, list(in_force(corrections))
        self.decisions = Decisions(self.corrections)
        self.conflicts: list[Conflict] = []
        self.edits: dict[str, dict[str, list[Correction]]] = defaultdict(dict)
        """By tier and utterance."""
        self.texts: dict[str, dict[str | None, Correction]] = defaultdict(dict)
        """By utterance and language."""
        self._anchors: list[tuple[Decided, str | None, Span]] = []
        for correction in self.corrections:
            self._place(correction)
        for id_, texts in self.texts.items():
            utterance = guesses.utterances[id_]
            for language, correction in texts.items():
                text = correction.change
                assert isinstance(text, Text)
                own = text_digest(own_text(utterance, language))
                if own not in (text.was, text_digest(text.text)):
                    self.conflicts.append(Conflict(correction, utterance, "new text"))

    def _place(self, correction: Correction) -> None:
        place, change, _ = correction
        home = self.guesses.homes.find(place)
        if isinstance(change, Decided):
            heard = home and home.conflict != "new sound"
            self._anchors.append(
                (change, home.utterance.id if home and heard else None, place.span)
            )
        elif home:
            if home.conflict:
                self.conflicts.append(Conflict(correction, home.utterance, home.conflict))
            if isinstance(change, Text) and not home.conflict:
                self.texts[home.utterance.id][change.language] = correction
            elif home.fits:
                for tier in tiers_of(change):
                    self.edits[tier].setdefault(home.utterance.id, []).append(correction)

    def touched(self) -> set[str]:
        """The utterances in which a person has corrected or confirmed anything."""
        recut = (conflict.utterance.id for conflict in self.conflicts)
        return {*self.texts, *recut, *(id_ for tier in self.edits.values() for id_ in tier)}

    def typed(self, utterance: str) -> dict[str | None, str]:
        """By language, or None for the transcription."""
        changes = (correction.change for correction in self.texts.get(utterance, {}).values())
        return {change.language: change.text for change in changes if isinstance(change, Text)}

    def utterance(self, id_: str) -> Utterance:
        utterance = self.guesses.utterances[id_]
        if not (typed := self.typed(id_)):
            return utterance
        translations = {**utterance.translations, **{tag: typed[tag] for tag in typed if tag}}
        return replace(
            utterance,
            transcription=typed.get(None, utterance.transcription) or None,
            translations={tag: text for tag, text in translations.items() if text},
        )

    def utterances(self) -> tuple[Utterance, ...]:
        return tuple(map(self.utterance, self.guesses.utterances))
