"""The record of corrections, which only grows, and of the exports that edits are compared with."""

import sqlite3
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from typing import NamedTuple

import msgspec

from unwritten.corpus.corrections import Change, Correction, Place
from unwritten.errors import InputError
from unwritten.project.database import dump

_read_place = msgspec.json.Decoder(Place).decode
_read_change = msgspec.json.Decoder(Change).decode


class Action(NamedTuple):
    """One thing that a person did."""

    id: int
    kind: str
    who: str
    created: str
    undone: bool
    corrections: list[Correction]


class Log:
    def __init__(
        self, db: sqlite3.Connection, transaction: Callable[[], AbstractContextManager[None]]
    ) -> None:
        self._db, self._transaction = db, transaction

    def _read(self, condition: str, *values: object) -> list[Correction]:
        rows = self._db.execute(
            "SELECT place, change, corrections.id FROM corrections JOIN actions "
            f"ON actions.id = action WHERE {condition} ORDER BY corrections.id",
            values,
        )
        return [Correction(_read_place(at), _read_change(change), id_) for at, change, id_ in rows]

    def corrections(self) -> list[Correction]:
        """All that are in force, the oldest first."""
        return self._read("NOT undone")

    def actions(self, count: int) -> list[Action]:
        """The latest first, undone ones too."""
        rows = self._db.execute(
            "SELECT * FROM actions ORDER BY id DESC LIMIT ?", (count,)
        ).fetchall()
        return [
            Action(id_, kind, who, created, bool(undone), self._read("action = ?", id_))
            for id_, kind, who, created, undone in rows
        ]

    def add(self, kind: str, who: str, corrections: Iterable[Correction]) -> int:
        """Saves them as one action, and returns its id."""
        created = datetime.now(UTC).isoformat(timespec="seconds")
        with self._transaction():
            (action,) = self._db.execute(
                "INSERT INTO actions VALUES (NULL, ?, ?, ?, 0) RETURNING id", (kind, who, created)
            ).fetchone()
            self._db.executemany(
                "INSERT INTO corrections VALUES (NULL, ?, ?, ?)",
                ((action, dump(one.place), dump(one.change)) for one in corrections),
            )
        return int(action)

    def set_undone(self, action: int, undone: bool) -> None:
        with self._transaction():
            update = "UPDATE actions SET undone = ? WHERE id = ?"
            if not self._db.execute(update, (undone, action)).rowcount:
                raise InputError(
                    f"There is no correction {action}. An exclusion may have removed it."
                )

    def save_exports(self, exports: Mapping[str, Sequence[tuple[Place, bytes]]]) -> None:
        """By stamp, each utterance of an exported file."""
        with self._transaction():
            self._db.executemany("DELETE FROM exported WHERE stamp = ?", zip(exports))
            self._db.executemany(
                "INSERT INTO exported VALUES (?, ?, ?)",
                ((stamp, dump(at), data) for stamp, rows in exports.items() for at, data in rows),
            )

    def exported(self, stamp: str) -> list[tuple[Place, bytes]]:
        rows = self._db.execute("SELECT place, data FROM exported WHERE stamp = ?", (stamp,))
        return [(_read_place(place), data) for place, data in rows]

    def places(self) -> set[Place]:
        """Everywhere that anything here speaks of, undone or not."""
        rows = self._db.execute("SELECT place FROM corrections UNION SELECT place FROM exported")
        return {_read_place(place) for (place,) in rows}

    def purge(self, places: set[Place]) -> None:
        """Deletes for good all that speaks of these places."""
        if not places:
            return
        with self._transaction():
            for table in ("corrections", "exported"):
                rows = self._db.execute(f"SELECT rowid, place FROM {table}").fetchall()
                self._db.executemany(
                    f"DELETE FROM {table} WHERE rowid = ?",
                    ((row,) for row, place in rows if _read_place(place) in places),
                )
            self._db.execute("DELETE FROM actions WHERE id NOT IN (SELECT action FROM corrections)")
