"""All that a coder is shown and may send. None of it tells an item's id, or why it was drawn."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated, Any, Self

from pydantic import Field, model_validator
from sqlalchemy import Connection, Select, select

from nucleate.coding.answers import Given, add_under_keys
from nucleate.coding.assignments import Assignment, hand_back, left_for, slot, take
from nucleate.coding.undo import withdraw_entries
from nucleate.files.units import PARENT, in_context
from nucleate.labels.log import counting, exclusions, is_counting, unwithdrawn
from nucleate.labels.votes import latest_answers
from nucleate.problems import Forbidden, Missing, Refused, listed
from nucleate.store.accounts import Account
from nucleate.store.documents import Documents
from nucleate.store.tables import assignments
from nucleate.studies.requests import Answer, Answers, Body, Id, Note, Query, Seconds
from nucleate.studies.study import Study


class NextItems(Body):
    size: Annotated[int, Field(ge=1, le=200)] = 1


class Retraction(Body):
    key: Id


class NewAnswer(Body):
    """Answer every concept, or give the reason to `skip`. Answering again corrects an answer."""

    key: Id
    answers: Answers | None = None
    skip: Query | None = None
    comment: Note | None = None
    seconds: Seconds | None = None
    codebook_version: Annotated[
        int | None, Field(ge=1, description="By default the one that came with the item.")
    ] = None

    @model_validator(mode="after")
    def _answers_or_skips(self) -> Self:
        if (self.answers is None) == (self.skip is None):
            raise ValueError("give either answers or skip")
        return self


@dataclass(frozen=True)
class Definition:
    name: str
    definition: str


@dataclass(frozen=True)
class Codebook:
    version: int
    exclusive: bool
    concepts: list[Definition]


@dataclass(frozen=True)
class BlindItem:
    """`before` and `after` are the rest of its document, where the study shows context."""

    key: str
    text: str
    metadata: dict[str, str | None]
    before: str | None
    after: str | None


@dataclass(frozen=True)
class Assigned:
    """`left` counts the further items that this coder could get."""

    codebook: Codebook
    items: list[BlindItem]
    left: int


@dataclass(frozen=True)
class AnsweredItem(BlindItem):
    answers: dict[str, Answer]
    comment: str | None
    answered_at: datetime


def codebook_of(study: Study) -> Codebook:
    active = (study.concepts[k] for k in study.active)
    concepts = [Definition(concept.name, concept.definition) for concept in active]
    return Codebook(study.codebook_version, study.exclusive, concepts)


def reserve_items(tx: Connection, study: Study, coder: Account, size: int) -> list[Assignment]:
    if coder.name in exclusions(tx, study):
        cause = "You are not coding for this study at present."
        raise Forbidden(cause, "Ask the study's lead.", code="coder-excluded")
    return take(tx, study, coder.name, size)


def assigned(
    tx: Connection, study: Study, documents: Documents, coder: Account, own: list[Assignment]
) -> Assigned:
    items = [blind(study, documents, one) for one in own]
    return Assigned(codebook_of(study), items, left_for(tx, study, coder.name))


def add_answer(tx: Connection, study: Study, _: Documents, coder: Account, new: NewAnswer) -> int:
    """It is stored even if the item has gone to another, or the coder is excluded."""
    one = _own_item(tx, study, coder, new.key)
    version = new.codebook_version or one.codebook_version
    asked = study.asked_at(version)
    answers = new.answers or dict.fromkeys((study.names[k] for k in asked), "skipped")
    unanswered = set(asked) - set(map(study.number_of, answers))
    if unanswered and not (study.exclusive and "yes" in answers.values()):
        raise Refused(
            f"There is no answer for {listed(study.names[k] for k in sorted(unanswered))}.",
            "Answer yes, no or unsure for every concept, or skip the item.",
        )
    comment = "\n".join(filter(None, [new.skip, new.comment])) or None
    given = Given(one.row, new.key, answers, coder.name, comment, new.seconds)
    return add_under_keys(tx, study, coder, [(one, version, given)])[0]


def retract(tx: Connection, study: Study, _: Documents, coder: Account, request: Retraction) -> int:
    """Withdraw what the coder answered under a key, and give them the item again."""
    one = _own_item(tx, study, coder, request.key)
    given = unwithdrawn(tx, study, "number", row=one.row, coder=coder.name, assignment_id=one.id)
    if given.is_empty():
        return 0
    if one.state == "answered":
        hand_back(tx, study, one)
    return withdraw_entries(tx, study, coder, set(given["number"]), None, keeps_keys=True)


def _own_item(tx: Connection, study: Study, coder: Account, key: str) -> Assignment:
    own = select(assignments).filter_by(id=key, study_id=study.id, coder=coder.name)
    if (one := tx.execute(own).first()) is None or one.codebook_version is None:
        raise Missing("item of yours with the key", key)
    return one


def own_answers(tx: Connection, study: Study, coder: Account) -> Select[Any]:
    """Those that count. Only what they got through a key, not what was entered in their name."""
    own = select(assignments).filter_by(study_id=study.id, coder=coder.name, state="answered")
    same = {"row": slot.row, "coder": coder.name, "batch_id": slot.batch_id, "kind": "answer"}
    first = ~slot.second_look & is_counting(tx, study, second_look=None, **same)
    again = slot.second_look & is_counting(tx, study, second_look=True, **same)
    own = own.where(slot.codebook_version.is_not(None), first | again)
    return own.order_by(slot.answered_at.desc())


def answered_item(
    tx: Connection, study: Study, documents: Documents, one: Assignment
) -> AnsweredItem:
    own = {"row": one.row, "batch_id": one.batch_id, "coder": one.coder, "kind": "answer"}
    own["second_look"] = one.second_look or None
    given = counting(tx, study, "concept", "answer", "comment", **own)
    return AnsweredItem(
        **vars(blind(study, documents, one)),
        answers=latest_answers(study, given["concept", "answer"].rows()),
        comment=given["comment"][-1],
        answered_at=one.answered_at,
    )


def blind(study: Study, documents: Documents, one: Assignment) -> BlindItem:
    row = documents.record(one.row)
    before = after = None
    if study.team.context and (parent := documents.parent):
        before, after = in_context(row, parent.texts[parent.rows_of([row[PARENT]])[0]])
    shown = {name: row[name] for name in study.team.shown}
    return BlindItem(one.id, row["text"], shown, before, after)
