"""Withdraw labels and exclude coders, by further entries of the log."""

from collections.abc import Collection
from datetime import MAXYEAR, MINYEAR, UTC, date, datetime, time
from typing import Annotated, Self

import polars as pl
from pydantic import AwareDatetime, Field, field_validator, model_validator
from sqlalchemy import Connection, select

from nucleate.coding.assignments import ask_again, fulfil, reassign, slot, team_of, update
from nucleate.coding.batches import release
from nucleate.coding.requeueing import requeue_entries
from nucleate.labels.log import append, exclusions, history, unwithdrawn
from nucleate.problems import Conflict, Refused, quoted
from nucleate.store.accounts import Account
from nucleate.store.documents import Documents
from nucleate.store.tables import assignments
from nucleate.studies.requests import MAX_ITEMS, MAX_LABELS, Body, Id, Name, Note
from nucleate.studies.study import Study, get_study


class Withdrawal(Body):
    """Withdraws the labels that meet all of the conditions given."""

    entries: Annotated[
        list[Annotated[int, Field(ge=1, le=2**31 - 1)]] | None,
        Field(min_length=1, max_length=MAX_LABELS // 2, description="Numbers in the label log."),
    ] = None
    document_id: Id | None = None
    batch_id: Id | None = None
    import_id: Id | None = None
    coder: Name | None = None
    concept: Name | None = None
    reason: Note | None = None

    @model_validator(mode="after")
    def _is_bounded(self) -> Self:
        if not (self.entries or self.document_id or self.batch_id or self.import_id):
            raise ValueError("give entries, document_id, batch_id or import_id")
        return self


class Exclusion(Body):
    coder: Name
    excluded: Annotated[bool, Field(description="False takes the coder back.")] = True
    since: Annotated[
        date | AwareDatetime | None,
        Field(description="A day in UTC; by default all their answers."),
    ] = None
    reason: Note | None = None

    @field_validator("since")
    @classmethod
    def _exists_in_every_zone(cls, since: date | None) -> date | None:
        if isinstance(since, datetime) and not MINYEAR < since.year < MAXYEAR:
            raise ValueError(f"give a year from {MINYEAR + 1} to {MAXYEAR - 1}")
        return since


def withdraw(
    tx: Connection, study: Study, documents: Documents, account: Account, request: Withdrawal
) -> int:
    same = request.model_dump(include={"batch_id", "import_id", "coder"}, exclude_none=True)
    if request.document_id is not None:
        [same["row"]] = documents.rows_of([request.document_id])
    if request.concept:
        same["concept"] = study.number_of(request.concept)
    some = {"number": request.entries} if request.entries else {}
    undone = unwithdrawn(tx, study, "number", "validation_id", **same, **some)
    if undone.is_empty():
        raise Conflict(
            "No label that is still in force meets these conditions.", "See the label log."
        )
    is_whole_batch = len(same) == 1 and not request.entries
    if request.batch_id and is_whole_batch and not undone["validation_id"].count():
        release(tx, study, request.batch_id)
    return withdraw_entries(tx, study, account, set(undone["number"]), request.reason)


def withdraw_entries(
    tx: Connection,
    study: Study,
    account: Account,
    numbers: Collection[int],
    reason: str | None,
    keeps_keys: bool = False,
) -> int:
    some = set(numbers) if len(numbers) <= MAX_ITEMS else range(min(numbers), max(numbers) + 1)
    about = "number", "row", "example", "concept", "validation_id"
    log = history(tx, study, *about, "batch_id", "assignment_id", number=some)
    undone = log.filter(pl.col("number").is_in(numbers))
    entries = undone.select(about).rename({"number": "withdraws"}).to_dicts()
    count = append(
        tx, study, account, (e | {"kind": "withdrawal", "comment": reason} for e in entries)
    )
    # A half-filled row keeps its key. It gets a new one, so that the same answers count again.
    keys, batch_ids = set(undone["assignment_id"]), set(undone["batch_id"].drop_nulls())
    for one in tx.execute(
        select(assignments).where(slot.batch_id.in_(batch_ids), slot.state == "out")
    ).all():
        if one.id in keys and not keeps_keys:
            update(tx, slot.id == one.id, state="outdated")
            ask_again(tx, one, coder=one.coder, named=one.named)
    requeue_entries(tx, study, undone)
    return count


def exclude(
    tx: Connection, study: Study, _: Documents, account: Account, request: Exclusion
) -> int:
    """Returns how many items went back to the queue."""
    coder, since = request.coder, request.since
    if coder not in team_of(tx, study) and history(tx, study, "number", coder=coder).is_empty():
        raise Refused(f"The study has no coder {quoted(coder)}.", "Give the name as in the log.")
    if not request.excluded and coder not in exclusions(tx, study):
        raise Conflict(f"{quoted(coder)} is not excluded.", "Nothing needs to be done.")
    if since and not isinstance(since, datetime):
        since = datetime.combine(since, time(), UTC)
    kind = "exclusion" if request.excluded else "inclusion"
    change = {"kind": kind, "coder": coder, "since": since, "comment": request.reason}
    append(tx, study, account, [change])
    study = get_study(tx, study.id)
    theirs = unwithdrawn(tx, study, "batch_id", "row", "assignment_id", coder=coder)
    if request.excluded:
        reassign(tx, study, coder, None, None)
    else:  # what they answered meanwhile is not asked again
        given_up = select(assignments).filter_by(study_id=study.id, coder=coder, state="void")
        keys = set(theirs["assignment_id"])
        for one in tx.execute(given_up).all():
            if one.id in keys:
                fulfil(tx, one.batch_id, [(one.row, coder, one.id)])
    return requeue_entries(tx, study, theirs)
