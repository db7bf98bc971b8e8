"""The connection to `project.sqlite`: its version, its transactions and its small facts."""

import sqlite3
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import resources
from pathlib import Path
from typing import Self, TypeVar

import msgspec

from unwritten.errors import InputError

_STEPS = ("schema.sql", "schema-2.sql")
"""Each takes the database from one version to the next."""

SCHEMA_VERSION = len(_STEPS)
DATABASE = "project.sqlite"
LOCK_WAIT_SECONDS = 120

_MENDS = {
    sqlite3.SQLITE_FULL: "Free some space on its disk",
    sqlite3.SQLITE_IOERR: "Check that its disk is there and has room",
    sqlite3.SQLITE_CANTOPEN: "Check that its folder can be written to and has room",
    sqlite3.SQLITE_READONLY: "Copy the project to a place that can be written to",
    sqlite3.SQLITE_BUSY: "Wait until the other command on this project has ended",
}

T = TypeVar("T")


class UnsavedError(InputError):
    """The disk took none of a transaction. All that was saved before is whole."""


def dump(value: object) -> str:
    return msgspec.json.encode(value, enc_hook=str).decode()


def load(data: str, kind: type[T]) -> T:
    return msgspec.json.decode(data, type=kind, dec_hook=lambda cls, text: cls(text))


def _statements(version: int) -> list[str]:
    """Those that bring a database of `version` up to date."""
    files = (resources.files(__package__).joinpath(name) for name in _STEPS[version:])
    return [statement for file in files for statement in file.read_text("utf-8").split(";")]


class Database:
    """Opens the file, and migrates it if it is of an older version."""

    def __init__(self, folder: Path | str, *, create: bool = False) -> None:
        self.folder, self._transactions = Path(folder), 0
        path = self.folder / DATABASE
        if create:
            self.folder.mkdir(parents=True, exist_ok=True)
        elif not path.is_file():
            raise InputError(
                f"{self.folder} is not a project: it has no {DATABASE}. "
                f"Make one with: unwritten discover CORPUS -o {self.folder}"
            )
        try:
            self._db = sqlite3.connect(
                path, timeout=LOCK_WAIT_SECONDS, isolation_level=None, check_same_thread=False
            )
            self._db.execute("PRAGMA foreign_keys = ON")
            # Rows derived from excluded audio must not linger in free pages.
            self._db.execute("PRAGMA secure_delete = ON")
            # A long transaction then shuts readers out only while it commits.
            self._db.execute("PRAGMA cache_spill = OFF")
            if self._version() < SCHEMA_VERSION:
                self._migrate()
        except sqlite3.DatabaseError as error:
            raise InputError(f"{path} cannot be opened ({error}). Restore a backup.") from error
        if (version := self._version()) > SCHEMA_VERSION:
            self._db.close()
            raise InputError(
                f"{path} has format {version}, and this version of unwritten reads up to "
                f"{SCHEMA_VERSION}. Upgrade unwritten; the project was left untouched."
            )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        self._db.close()

    def _version(self) -> int:
        return int(self._db.execute("PRAGMA user_version").fetchone()[0])

    def _migrate(self) -> None:
        try:
            with self.transaction():
                # Another command may have got here first.
                if (version := self._version()) < SCHEMA_VERSION:
                    for statement in _statements(version):
                        self._db.execute(statement)
                    self._db.execute(f"PRAGMA user_version = {SCHEMA_VERSION}")
                if version == 0:
                    self.set_fact("uuid", uuid.uuid4())
        except UnsavedError:
            if not (version := self._version()):
                raise
            # An older project on an archive's disk can still be read: its new tables are empty.
            for statement in _statements(version):
                self._db.execute(statement.replace("CREATE TABLE", "CREATE TEMP TABLE"))
            self._db.execute("PRAGMA query_only = ON")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """All that is written inside is saved together or not at all. May be nested."""
        if self._db.in_transaction:
            yield
            return
        try:
            self._db.execute("BEGIN IMMEDIATE")
            with self._db:
                yield
        except sqlite3.OperationalError as error:
            if (mend := _MENDS.get(error.sqlite_errorcode & 0xFF)) is None:
                raise
            raise UnsavedError(
                f"{self.folder / DATABASE} could not be saved ({error}), and is as it was before. "
                f"{mend}, and try again."
            ) from error
        finally:
            self._transactions += 1

    @contextmanager
    def reading(self) -> Iterator[None]:
        """All that is read inside is of one moment, whatever other commands save meanwhile."""
        if self._db.in_transaction:
            yield
            return
        self._db.execute("BEGIN")
        with self._db:
            yield

    def saves_seen(self) -> int:
        """Changes whenever another connection has saved anything."""
        return int(self._db.execute("PRAGMA data_version").fetchone()[0])

    def _moment(self) -> tuple[int, int, int]:
        """Changes whenever anything may have: through this connection or another, or undone."""
        return self.saves_seen(), self._db.total_changes, self._transactions

    def fact(self, name: str, kind: type[T]) -> T | None:
        """A small named value that belongs to the project as a whole."""
        row = self._db.execute("SELECT data FROM facts WHERE name = ?", (name,)).fetchone()
        return load(row[0], kind) if row else None

    def set_fact(self, name: str, value: object) -> None:
        with self.transaction():
            self._db.execute("REPLACE INTO facts VALUES (?, ?)", (name, dump(value)))

    @property
    def uuid(self) -> uuid.UUID:
        """Made once with the project: the namespace for GUIDs in exports."""
        return uuid.UUID(self.fact("uuid", str))
