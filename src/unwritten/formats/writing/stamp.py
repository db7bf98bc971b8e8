"""The stamp in an exported ELAN or Praat file, which tells whether a tier was edited since.

A stamp is its version, then a digest of each tier as it was exported, with spaces between.
"""

import hashlib
import json
import unicodedata
from collections.abc import Callable, Collection, Iterable
from pathlib import Path
from typing import NamedTuple

from unwritten.errors import InputError
from unwritten.formats.document import MACHINE_PREFIX

STAMP = f"{MACHINE_PREFIX}stamp"
"""The name of the header property (ELAN) or tier (Praat) that holds the stamp."""

IMPORTED = "imported tiers"
"""The project's fact that lists the digests of edited tiers which `import` has read."""

_VERSION = "v1"
_DIGEST_BYTES = 8


class TierDigest(NamedTuple):
    name: str
    digest: str


def digest_tier(name: str, annotations: Iterable[tuple[str, str, str]]) -> TierDigest:
    """From the start, end and text of each annotation.

    Leaves out what saving the file can change by itself: order, spacing and composed accents.
    """
    rows = sorted((start, end, " ".join(text.split())) for start, end, text in annotations)
    content = unicodedata.normalize("NFC", json.dumps([name, rows], ensure_ascii=False))
    return TierDigest(
        name, hashlib.blake2b(content.encode(), digest_size=_DIGEST_BYTES).hexdigest()
    )


def make_stamp(tiers: Iterable[TierDigest]) -> str:
    return " ".join([_VERSION, *sorted(tier.digest for tier in tiers)])


def is_machine(tier: str) -> bool:
    return tier.startswith(MACHINE_PREFIX)


def _edited(tiers: Iterable[TierDigest], stamp: str, imported: Collection[str]) -> list[str]:
    stamped = set(stamp.split())
    return [name for name, digest in tiers if digest not in stamped and digest not in imported]


def refuse_machine_edits(
    path: Path, tiers: Iterable[TierDigest], stamp: str, imported: Collection[str]
) -> None:
    """Raises `InputError` if replacing the machine tiers loses an edit."""
    if name := next(filter(is_machine, _edited(tiers, stamp, imported)), None):
        raise edited_tier_error(path, name, "has been edited since it was exported or imported")


def refuse_edited_files(
    paths: Iterable[Path],
    read_stamp: Callable[[Path], tuple[str, list[TierDigest]]],
    imported: Collection[str],
) -> None:
    """Raises `InputError` if overwriting a file loses an edit."""
    for path in paths:
        try:
            stamp, tiers = read_stamp(path)
        except InputError:
            continue  # A file that is not even of this format is no export.
        edited = _edited(tiers, stamp, imported)
        # Nor is one with no stamp and no machine tier, and --force speaks for it.
        if edited and (stamp or any(map(is_machine, edited))):
            raise InputError(
                f"{path}: tier {edited[0]!r}: has been edited since it was exported, and "
                "exporting again would lose the edits, so --force does not overwrite it. Take them "
                "in with unwritten import, move the file away, or export to another folder."
            )


def edited_tier_error(path: Path, tier: str, cause: str) -> InputError:
    return InputError(
        f"{path}: tier {tier!r}: {cause}, and replacing it would lose that work. To keep the tier "
        f"as your own, take {MACHINE_PREFIX!r} off its name; to let it go, delete it. "
        "unwritten import takes in edits to its times and labels."
    )
