"""What people have decided about entries, and which of today's clusters each decision is about."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple, cast

from unwritten.corpus.characters import composed
from unwritten.corpus.corrections import Correction, Decided, NotSaid, Said
from unwritten.corpus.entries import Status


@dataclass
class Decision:
    status: Status = "guess"
    spelling: str = ""
    glosses: dict[str, str] = field(default_factory=dict)
    """By language."""

    def __bool__(self) -> bool:
        return self.status != "guess" or bool(self.spelling or self.glosses)


class Decisions:
    """The latest word on each entry that any correction names."""

    def __init__(self, corrections: Iterable[Correction]) -> None:
        self.by_entry: dict[str, Decision] = {}
        self.merged: dict[str, str] = {}
        for _, change, _ in corrections:
            if isinstance(change, Said | NotSaid | Decided):
                decision = self.by_entry.setdefault(self.resolve(change.entry), Decision())
                if isinstance(change, Decided):
                    self._decide(decision, change)

    def resolve(self, entry: str) -> str:
        """The entry that it has been merged into, or itself."""
        while entry in self.merged:
            entry = self.merged[entry]
        return entry

    def spelled(self, spelling: str) -> str | None:
        """An entry that a person has written just so."""
        wanted = composed(spelling.strip())
        standing = ((id_, d) for id_, d in self.by_entry.items() if d.status != "rejected")
        return next((id_ for id_, d in standing if wanted and composed(d.spelling) == wanted), None)

    def _decide(self, decision: Decision, change: Decided) -> None:
        if change.field == "status":
            decision.status = cast(Status, change.value)
        elif change.field == "spelling":
            decision.spelling = change.value
        elif change.field == "gloss" and change.value:
            decision.glosses[change.language] = change.value
        elif change.field == "gloss":
            decision.glosses.pop(change.language, None)
        elif change.field == "merged into":
            entry, into = self.resolve(change.entry), self.resolve(change.value)
            if entry != into:
                self.merged[entry] = into
                kept = self.by_entry.setdefault(into, Decision())
                kept.spelling = kept.spelling or decision.spelling
                kept.glosses = decision.glosses | kept.glosses
                if (kept.status, decision.status) == ("guess", "accepted"):
                    kept.status = "accepted"
                del self.by_entry[entry]


class Witness(NamedTuple):
    """An example that ties an entry to the machine's clusters."""

    entry: str
    then: str
    """The entry's cluster that held it when it was chosen; empty if it came from elsewhere."""
    now: str | None
    """The cluster that holds it today: empty for none, and None while its audio is away."""
    confirmed: bool


def cluster_names(
    witnesses: Iterable[Witness], decided: Collection[str], clusters: Collection[str]
) -> dict[str, str]:
    """The entry for each cluster that does not simply go by its own id.

    The examples from each of an entry's former clusters claim the one that most of them are in
    today, or the heir to its id if any is in that. Confirmed examples speak for the others.
    """
    groups: dict[tuple[str, str], list[Witness]] = defaultdict(list)
    for witness in witnesses:
        groups[witness.entry, witness.then].append(witness)
    claims = [claim for group in groups.values() if (claim := _claim(group))]
    names = {cluster: entry for _, cluster, entry in sorted(claims) if cluster in clusters}
    tied = {entry for entry, then in groups if then}
    for cluster in sorted(id_ for id_ in decided if id_ in clusters and id_ not in names):
        name = cluster
        # It may have inherited the id of an entry whose examples have gone elsewhere.
        while cluster in tied and (name in decided or name in clusters):
            name += "b"
        names[cluster] = name
    return names


def _claim(group: Sequence[Witness]) -> tuple[tuple[bool, bool, int], str, str] | None:
    """Its strength, the cluster and the entry."""
    entry, then = group[0].entry, group[0].then
    if not (heard := [witness for witness in group if witness.now is not None]):
        return ((False, True, 0), then, entry) if then else None
    heard = [witness for witness in heard if witness.confirmed] or heard
    votes: Mapping[str, int] = Counter(witness.now for witness in heard if witness.now)
    best = max(votes, key=lambda cluster: (votes[cluster], cluster == then), default="")
    if not best or 2 * votes[best] <= len(heard):
        best = then
    if not votes.get(best) or (not then and votes[best] < 2):
        return None
    return (heard[0].confirmed and bool(then), best == then, votes[best]), best, entry
