"""Saving what a person does on the page, listing it, and undoing it."""

from typing import Annotated, Literal

from fastapi import APIRouter, Response
from msgspec import Meta, Struct

from unwritten.corpus import Example
from unwritten.corpus import corrections as said
from unwritten.corpus.corrections import WORDS, Correction
from unwritten.errors import InputError
from unwritten.jobs.correcting import Draft
from unwritten.project import Project
from unwritten.project.decisions import Decision
from unwritten.project.log import Action
from unwritten.project.placement import own_text
from unwritten.review_page.entries import Count
from unwritten.review_page.session import Body, Current, Data, View, as_json, decoded

router = APIRouter()

Line = Annotated[str, Meta(max_length=1000)]
Language = Annotated[str, Meta(pattern=r"\A\w[\w -]{0,40}\Z")]
EntryId = Annotated[str, Meta(pattern=r"\A\w{0,40}\Z")]
"""Empty for a new entry: the same one in all the steps of a request."""

_DESCRIPTIONS_SHOWN = 3


class ChangedMeanwhileError(InputError):
    def __init__(self, now: str) -> None:
        super().__init__(
            f"Someone has meanwhile changed this to “{now}”. In your text, press Enter to replace "
            "theirs, or Esc to keep it."
        )
        self.now = now


class Step(Struct, tag_field="do", tag=str.lower, forbid_unknown_fields=True):
    pass


class Boundary(Step):
    tier: str
    utterance: str
    time: float | None = None
    was: float | None = None


class Mark(Step):
    tier: str
    at: Example
    label: Line | None = None


class Erase(Step):
    tier: str
    at: Example


class Type(Step):
    utterance: str
    language: Language | None
    text: str
    seen: str
    """What the page showed, so that another tab's text is not replaced unseen."""


class Confirm(Step):
    entry: EntryId
    at: Example


class Deny(Step):
    entry: EntryId
    at: Example


class Status(Step):
    entry: EntryId
    status: Literal["guess", "accepted", "rejected"]


class Write(Step):
    """An entry's gloss, or with no language its spelling."""

    entry: EntryId
    language: Language | None
    text: Line
    seen: str


class Merge(Step):
    entry: EntryId
    into: EntryId


class Split(Step):
    entry: EntryId
    examples: Annotated[list[Example], Meta(min_length=1)]


class Settle(Step):
    corrections: list[int]
    keep: bool


AnyStep = Boundary | Mark | Erase | Type | Confirm | Deny | Status | Write | Merge | Split | Settle


class Steps(Struct):
    steps: Annotated[list[AnyStep], Meta(min_length=1)]
    who: Line = ""


class _Taking:
    """Takes the steps of one request."""

    def __init__(self, draft: Draft, tiers: list[str]) -> None:
        self.draft, self.tiers, self.new = draft, tiers, ""

    def entry(self, id_: str) -> str:
        if not id_:
            self.new = self.new or self.draft.new_entry()
        return self.draft.overlay.decisions.resolve(id_ or self.new)

    def take(self, step: AnyStep) -> None:
        draft, overlay = self.draft, self.draft.overlay
        if isinstance(step, Boundary | Mark | Erase) and step.tier not in (*self.tiers, WORDS):
            raise InputError(f"There is no tier {step.tier!r}. Load the page again.")
        match step:
            case Boundary():
                draft.edge(step.tier, step.utterance, step.time, step.was)
            case Mark(tier, at, str(label)) if tier == WORDS and label.strip(" ?"):
                self.new = draft.name(at, label.strip())
            case Mark():
                typed = step.label if step.label is None else step.label.strip() or said.UNKNOWN
                draft.mark(step.tier, step.at, typed)
            case Erase():
                draft.blank(step.tier, step.at)
            case Type():
                draft.text(step.utterance, step.language, step.text)
                _check_seen(step, own_text(overlay.utterance(step.utterance), step.language))
            case Confirm():
                draft.confirm(self.entry(step.entry), step.at)
            case Deny():
                draft.deny(self.entry(step.entry), step.at)
            case Status():
                draft.decide(self.entry(step.entry), "status", step.status)
            case Write(entry, language, text):
                now = overlay.decisions.by_entry.get(entry := self.entry(entry), Decision())
                _check_seen(step, now.glosses.get(language, "") if language else now.spelling)
                draft.decide(entry, "gloss" if language else "spelling", text, language or "")
            case Merge():
                draft.merge(step.entry, step.into)
            case Split():
                self.new = draft.split(step.entry, step.examples)
            case Settle():
                open_ = [c for c in overlay.conflicts if c.correction.id in step.corrections]
                draft.settle(open_, step.keep)


def _check_seen(step: Type | Write, now: str) -> None:
    if now not in (step.seen, step.text.strip()):
        raise ChangedMeanwhileError(now)


@router.post("/corrections")
def correct(session: Current, body: Body) -> Response:
    """Answers only once the steps are on disk."""
    request = decoded(body, Steps)
    kind = type(request.steps[-1]).__name__.lower()
    tiers = list(session.view().tiers)
    with session.correcting(request.who.strip(), kind) as draft:
        taking = _Taking(draft, tiers)
        for step in request.steps:
            taking.take(step)
    return as_json({"action": draft.action, "entry": taking.new})


class Undo(Struct):
    action: Annotated[int, Meta(ge=0, le=2**62)]
    undone: bool


@router.post("/undo")
def undo(session: Current, body: Body) -> Response:
    request = decoded(body, Undo)
    with Project(session.work) as project:
        project.log.set_undone(request.action, request.undone)
    return as_json({})


def describe(correction: Correction) -> str:
    """In a few words; none for what only ties an entry to its examples."""
    place, change, _ = correction
    at = f"{place.start:.2f}–{place.end:.2f} s"
    match change:
        case said.Edge(tier, None, was):
            return f"Removed the boundary at {was:.2f} s on {tier}"
        case said.Edge(tier, time, was):
            how = "Added a boundary at" if was is None else f"Moved a boundary from {was:.2f} to"
            return f"{how} {time:.2f} s on {tier}"
        case said.Mark(tier, label):
            return f"Marked {at} on {tier}" + (f" as “{label}”" if label else " as one word")
        case said.Blank(tier):
            return f"Erased {at} on {tier}"
        case said.Said(entry):
            return f"Confirmed {at} as {entry}"
        case said.NotSaid(entry):
            return f"Rejected {at} as {entry}"
        case said.Text(language, text):
            return f"{f'Translated ({language})' if language else 'Transcribed'}: “{text}”"
        case said.Settled(_, keep):
            return "Kept a correction in a conflict" if keep else "Replaced or gave up a correction"
        case said.Decided(entry, _, _, field, value, language):
            return {
                "": "",
                "status": f"Set {entry} to {value}",
                "spelling": f"Spelled {entry} “{value}”",
                "gloss": f"Glossed {entry} “{value}” ({language})",
                "merged into": f"Merged {entry} into {value}",
            }[field]


def _listed(view: View, action: Action) -> Data:
    told = [correction for correction in action.corrections if describe(correction)]
    descriptions = list(dict.fromkeys(map(describe, told)))
    place = (told or action.corrections)[0].place
    home = view.overlay.guesses.homes.find(place)
    return {
        "id": action.id,
        "imported": action.kind == "import",
        "who": action.who,
        "when": action.created,
        "undone": action.undone,
        "descriptions": descriptions[:_DESCRIPTIONS_SHOWN],
        "more": max(0, len(descriptions) - _DESCRIPTIONS_SHOWN),
        "recording": place.recording,
        "at": home and Example(home.utterance.id, place.start, place.end),
    }


@router.get("/history")
def history(session: Current, count: Count = 100) -> Response:
    view = session.view()
    with Project(session.work) as project, project.reading():
        return as_json([_listed(view, action) for action in project.log.actions(count)])
