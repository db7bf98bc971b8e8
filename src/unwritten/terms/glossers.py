"""Every way of finding translation words in speech, with its settings, behind one interface."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import astuple, dataclass
from functools import partial
from typing import ClassVar

from unwritten.settings import Settings
from unwritten.speech.stretches import Mask
from unwritten.terms import prototypes
from unwritten.terms.discovery import DTW_THRESHOLD, discover_terms
from unwritten.terms.moments import Moments
from unwritten.terms.task import Learned, Task
from unwritten.terms.utd_align import AlignedTerms
from unwritten.terms.voting import Voting


@dataclass(frozen=True)
class Glosser(Settings, ABC):
    features: ClassVar[str] = "plp"
    """What it works on unless it is told otherwise."""
    portable: ClassVar[bool] = False
    """Whether what it learns is `Portable`, so that it may learn on a sample."""

    @abstractmethod
    def listen(self, task: Task) -> Callable[[Mask], Learned]:
        """Does what needs no translation, and gives a way to learn from some utterances'."""


@dataclass(frozen=True)
class Votes(Glosser):
    name, features, portable = "votes", "encoder", True

    def listen(self, task: Task) -> Callable[[Mask], Learned]:
        return partial(Voting, Moments(task))


@dataclass(frozen=True)
class UtdAlign(Glosser):
    name, shares = "utd-align", ("dtw_threshold",)
    dtw_threshold: float = DTW_THRESHOLD

    def listen(self, task: Task) -> Callable[[Mask], Learned]:
        terms = discover_terms(task.speech, self.dtw_threshold, seed=task.seed, jobs=task.jobs)
        return partial(AlignedTerms, task, terms)


@dataclass(frozen=True)
class Prototypes(Glosser):
    name, shares = "prototypes", ("subcluster_threshold", "match_share", "match_threshold")
    least_segment: float = 0.3
    subcluster_threshold: float = 0.75
    match_share: float = 1.0
    match_threshold: float = 0.6

    def listen(self, task: Task) -> Callable[[Mask], Learned]:
        return partial(prototypes.Prototypes, task, prototypes.Settings(*astuple(self)))


METHODS: dict[str, type[Glosser]] = {kind.name: kind for kind in (Votes, Prototypes, UtdAlign)}
