"""What every writer is given, and what it gives back."""

import zlib
from collections import UserDict
from collections.abc import Collection, Mapping, MutableMapping
from dataclasses import dataclass, field
from pathlib import Path
from uuid import UUID, uuid5

from unwritten.corpus import Corpus, Entry, Problem, Tier, Utterance
from unwritten.corpus.corrections import Place
from unwritten.formats.dictionary import Pronunciations
from unwritten.formats.writing.pseudonyms import Pseudonyms
from unwritten.progress import Progress, silent


@dataclass(frozen=True, slots=True)
class Contents:
    """A project's results, and where and how they are to be written."""

    corpus: Corpus
    tiers: Mapping[str, Tier]
    lexicon: tuple[Entry, ...]
    namespace: UUID
    created: str
    """When the newest result was made. It dates the files, so that equal results export alike."""
    folder: Path
    """Absolute."""
    clips: int = 1
    """How many examples of each entry a dictionary holds as audio."""
    pseudonyms: Pseudonyms | None = None
    """Set in an export for sharing, whose writers must hide names and paths in what they copy."""
    progress: Progress = silent
    pronunciations: Pronunciations = field(default_factory=dict)
    imported: Collection[str] = ()
    """The digests of edited tiers whose edits have become corrections."""

    def guid(self, *names: str) -> str:
        """The same for the same names in every export of the project."""
        return str(uuid5(self.namespace, "\n".join(names)))

    def utterances_by_recording(self) -> dict[str | None, list[Utterance]]:
        """In time order, with a list for every recording."""
        grouped: dict[str | None, list[Utterance]] = {r.id: [] for r in self.corpus.recordings}
        for utterance in sorted(self.corpus.utterances, key=lambda utterance: utterance.start):
            grouped[utterance.recording].append(utterance)
        return grouped


class Packed(UserDict[Path, bytes]):
    """Held compressed, since the ELAN files of many hours would fill the memory."""

    def __setitem__(self, path: Path, data: bytes) -> None:
        self.data[path] = zlib.compress(data, 1)

    def __getitem__(self, path: Path) -> bytes:
        return zlib.decompress(self.data[path])


@dataclass(frozen=True, slots=True)
class Rendered:
    """Files that are ready to be written, and what could not go into them."""

    files: MutableMapping[Path, bytes] = field(default_factory=Packed)
    """By their path within the export's folder."""
    problems: list[Problem] = field(default_factory=list)
    stamped: dict[str, list[tuple[Place, bytes]]] = field(default_factory=dict)
    """For each stamp, its file's utterances, which `import` will compare the file with."""
