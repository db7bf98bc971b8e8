"""`project.sqlite`: the corpus as it was analysed, tiers, the lexicon, and what made them."""

import json
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from importlib import metadata
from typing import Any, TypeVar

from unwritten.corpus import Corpus, Entry, Recording, Span, Tier, Utterance
from unwritten.corpus.corrections import WORDS
from unwritten.errors import InputError
from unwritten.project.database import DATABASE, SCHEMA_VERSION, Database, dump, load
from unwritten.project.guesses import Guesses
from unwritten.project.log import Log
from unwritten.project.overlay import Overlay

__all__ = ["DATABASE", "REPORT", "SCHEMA_VERSION", "Project", "Result"]

REPORT = "report.html"

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Result:
    """What made a tier for some recordings."""

    id: int
    tier: str
    method: str
    settings: dict[str, Any]
    seed: int
    version: str
    created: str
    inputs: tuple[int, ...]
    recordings: int
    """How many recordings still have their tier from this result."""
    stale: int
    """For how many of those an input has changed since."""


class Project(Database):
    """An open project folder. Use it as a context manager.

    `corpus`, `tier` and `lexicon` have people's corrections laid over them. What a method made is
    stored apart, and is what `utterances`, `machine_tier` and `machine_lexicon` give.
    """

    _overlaid: tuple[object, Overlay | None] = None, None

    @property
    def log(self) -> Log:
        return Log(self._db, self.transaction)

    def guesses(self) -> Guesses:
        with self.reading():
            return Guesses(
                self.recordings(),
                self.utterances(),
                self.machine_tier(WORDS),
                self.machine_lexicon(),
            )

    def overlay(self) -> Overlay | None:
        """The corrections, placed on today's results. None if there are none."""
        with self.reading():
            if (moment := self._moment()) != self._overlaid[0]:
                corrections = self.log.corrections()
                overlay = Overlay(self.guesses(), corrections) if corrections else None
                self._overlaid = moment, overlay
            return self._overlaid[1]

    def results_state(self) -> tuple[int, ...]:
        """Changes with what the machine has made, and not with corrections."""
        return tuple(
            hash(self._db.execute(query).fetchone())
            for query in (
                "SELECT max(id) FROM results",
                "SELECT count(*), total(stale) FROM coverage",
                "SELECT CAST(group_concat(data) AS BLOB) FROM recordings",
                "SELECT CAST(group_concat(data) AS BLOB) FROM utterances",
            )
        )

    def _all(self, table: str, kind: type[T]) -> tuple[T, ...]:
        rows = self._db.execute(f"SELECT data FROM {table} ORDER BY rowid")
        return tuple(load(data, kind) for (data,) in rows)

    def header(self) -> Corpus:
        """The corpus less its recordings and utterances. Raises `InputError` if there is none."""
        header = self.fact("corpus", Corpus)
        if header is None:
            raise InputError(
                f"{self.folder} has no results yet. Run: unwritten discover CORPUS -o {self.folder}"
            )
        return header

    def corpus(self) -> Corpus:
        """Every recording that was analysed, with its utterances as they were cut."""
        with self.reading():
            overlay = self.overlay()
            utterances = overlay.utterances() if overlay else self.utterances()
            return replace(self.header(), recordings=self.recordings(), utterances=utterances)

    def utterances(self) -> tuple[Utterance, ...]:
        return self._all("utterances", Utterance)

    def recordings(self) -> tuple[Recording, ...]:
        return self._all("recordings", Recording)

    def save_corpus(self, corpus: Corpus) -> None:
        """Adds or updates the corpus's recordings and their utterances. Others stay.

        Where a recording's utterances have changed its tiers become stale, and those of an
        utterance that is gone are deleted.
        """
        with self.transaction():
            covered = {recording.id for recording in corpus.recordings}
            before = {(u.recording, dump(u)) for u in self.utterances() if u.recording in covered}
            changed = before ^ {(u.recording, dump(u)) for u in corpus.utterances}
            self._db.executemany(
                "UPDATE coverage SET stale = 1 WHERE recording = ?", {row[:1] for row in changed}
            )
            self.set_fact("corpus", replace(corpus, recordings=(), utterances=()))
            self.save_recordings(corpus.recordings)
            self._db.executemany(
                "DELETE FROM utterances WHERE recording = ?", ((r.id,) for r in corpus.recordings)
            )
            self._db.executemany(
                "INSERT INTO utterances VALUES (?, ?, ?)",
                ((u.id, u.recording, dump(u)) for u in corpus.utterances),
            )
            self._db.execute(
                "DELETE FROM spans WHERE NOT EXISTS (SELECT 1 FROM utterances u "
                "WHERE u.id = spans.utterance AND u.recording = spans.recording)"
            )

    def save_recordings(self, recordings: Iterable[Recording]) -> None:
        self._db.executemany(
            "INSERT INTO recordings VALUES (?, ?) ON CONFLICT DO UPDATE SET data = excluded.data",
            ((recording.id, dump(recording)) for recording in recordings),
        )

    def remove_recordings(self, ids: Collection[str]) -> None:
        """Deletes recordings with their utterances and tiers."""
        self._db.executemany("DELETE FROM recordings WHERE id = ?", ((id_,) for id_ in ids))

    def remove_utterances(self, ids: Collection[str]) -> None:
        """Their spans go when a corpus is next saved."""
        self._db.executemany("DELETE FROM utterances WHERE id = ?", ((id_,) for id_ in ids))

    def remove_tier(self, name: str) -> None:
        self._db.execute("DELETE FROM coverage WHERE tier = ?", (name,))

    def mark_all_stale(self) -> None:
        self._db.execute("UPDATE coverage SET stale = 1")

    def tier_names(self) -> list[str]:
        """In the order in which they were made."""
        rows = self._db.execute("SELECT tier FROM coverage GROUP BY tier ORDER BY min(result)")
        return [name for (name,) in rows]

    def tier(self, name: str, label: str | None = None) -> dict[str, list[Span]]:
        """A tier's spans by utterance, or those with `label`; empty if there is no such tier."""
        with self.reading():
            if name not in self.tier_names() or (overlay := self.overlay()) is None:
                return self.machine_tier(name, label)
            tier = overlay.tier(name, self.machine_tier(name))
        wanted = ((id_, [s for s in tier[id_] if label in (None, s.label)]) for id_ in tier)
        return {id_: spans for id_, spans in wanted if spans}

    def machine_tier(
        self, name: str, label: str | None = None, *, recording: str | None = None
    ) -> dict[str, list[Span]]:
        """As `tier`, with no corrections. `recording` is the id of the only one to read."""
        # Times, labels and confidences recur, and one object for each saves most of the memory.
        tier, same = defaultdict(list), dict[Any, Any]().setdefault
        for utterance, start, end, text, sure in self._db.execute(
            "SELECT utterance, start, end, label, confidence FROM spans WHERE tier = ?1 "
            f"AND (?2 IS NULL OR label = ?2) AND {'recording = ?3' if recording else '?3 IS NULL'} "
            "ORDER BY rowid",
            (name, label, recording),
        ):
            span = Span(same(start, start), same(end, end), same(text, text), same(sure, sure))
            tier[utterance].append(span)
        return dict(tier)

    def save_tier(
        self,
        name: str,
        tier: Tier,
        *,
        recordings: Sequence[Recording],
        method: str,
        settings: Mapping[str, object],
        seed: int,
        inputs: Sequence[int] = (),
    ) -> int:
        """Replaces the tier for `recordings` alone, and marks what was made from it as stale.

        `inputs` are the ids of the results that this one was made from. Returns its own id.
        """
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with self.transaction():
            (result,) = self._db.execute(
                "INSERT INTO results VALUES (NULL, ?, ?, ?, ?, ?, ?) RETURNING id",
                (name, method, dump(settings), seed, metadata.version("unwritten"), created),
            ).fetchone()
            self._db.executemany(
                "INSERT INTO result_inputs VALUES (?, ?)", ((result, id_) for id_ in inputs)
            )
            covered = [(recording.id, name) for recording in recordings]
            self._db.executemany(
                """
                WITH RECURSIVE dependants(id) AS (
                    SELECT result FROM coverage WHERE recording = ?1 AND tier = ?2
                    UNION SELECT result FROM result_inputs JOIN dependants ON input = id
                )
                UPDATE coverage SET stale = 1 WHERE recording = ?1 AND result IN dependants
                """,
                covered,
            )
            self._db.executemany("DELETE FROM coverage WHERE recording = ? AND tier = ?", covered)
            self._db.executemany(
                "INSERT INTO coverage VALUES (?, ?, ?, ?, 0)",
                ((r.id, name, result, r.fingerprint) for r in recordings),
            )
            recording_of = dict(self._db.execute("SELECT id, recording FROM utterances"))
            self._db.executemany(
                "INSERT INTO spans VALUES (?, ?, ?, ?, ?, ?, ?)",
                (
                    (recording_of[utterance], name, utterance, *span)
                    for utterance, spans in tier.items()
                    for span in spans
                ),
            )
        return int(result)

    def results(self) -> list[Result]:
        """The results that still give some recording its tier, oldest first."""
        inputs = defaultdict(list)
        for result, input_ in self._db.execute("SELECT result, input FROM result_inputs"):
            inputs[result].append(input_)
        rows = self._db.execute(
            "SELECT results.*, count(*), sum(stale) FROM results JOIN coverage ON result = id "
            "GROUP BY id ORDER BY id"
        )
        return [
            Result(id_, tier, method, json.loads(settings), seed, version, created,
                   tuple(inputs[id_]), recordings, stale)
            for id_, tier, method, settings, seed, version, created, recordings, stale in rows
        ]  # fmt: skip

    def lexicon(self) -> tuple[Entry, ...]:
        """Entries that nobody has rejected, the most confident first."""
        if (overlay := self.overlay()) is None:
            return self.machine_lexicon()
        return tuple(entry for entry in overlay.lexicon.values() if entry.status != "rejected")

    def machine_lexicon(self) -> tuple[Entry, ...]:
        return self._all("entries", Entry)

    def save_lexicon(self, entries: Iterable[Entry]) -> None:
        """Replaces the machine's whole lexicon."""
        ranked = sorted(map(Entry.as_guessed, entries), key=lambda entry: -entry.confidence)
        with self.transaction():
            self._db.execute("DELETE FROM entries")
            self._db.executemany(
                "INSERT INTO entries VALUES (?, ?)", ((e.id, dump(e)) for e in ranked)
            )

    def model(self, name: str) -> bytes | None:
        """A trained model, as the method that made it wrote it."""
        row = self._db.execute("SELECT data FROM models WHERE name = ?", (name,)).fetchone()
        return row[0] if row else None

    def save_model(self, name: str, data: bytes) -> None:
        self._db.execute("REPLACE INTO models VALUES (?, ?)", (name, data))

    def remove_model(self, name: str) -> None:
        self._db.execute("DELETE FROM models WHERE name = ?", (name,))

    def remove_models(self) -> None:
        self._db.execute("DELETE FROM models")
