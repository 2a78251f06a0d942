"""The queue of labels that coders left in doubt, and the lead's decisions."""

from dataclasses import dataclass
from typing import Annotated, Literal

import polars as pl
from pydantic import Field
from sqlalchemy import Connection

from nucleate.coding.answers import add_labels
from nucleate.coding.batches import validated_rows
from nucleate.labels.log import counting
from nucleate.labels.views import all_logs, coders_answers, current_labels
from nucleate.labels.votes import latest_answers
from nucleate.problems import Conflict, listed
from nucleate.store.accounts import Account
from nucleate.store.documents import Documents
from nucleate.studies.items import Item, items_of
from nucleate.studies.requests import MAX_LABELS, Answer, Body, Id, NewLabel, NewLabels, Note
from nucleate.studies.study import Study


class Decision(Body):
    document_id: Id
    answers: Annotated[dict[str, Literal["yes", "no", "unsure"]], Field(min_length=1)]
    comment: Note | None = None


class Decisions(Body):
    decisions: Annotated[list[Decision], Field(min_length=1, max_length=MAX_LABELS)]
    batch_id: Annotated[Id | None, Field(description="As the queue gives it.")] = None


@dataclass(frozen=True)
class Vote:
    coder: str
    answer: Answer
    comment: str | None


@dataclass(frozen=True)
class Dispute(Item):
    """`current` is the label that counts until it is decided."""

    concept: str
    current: Answer
    votes: list[Vote]
    batch_id: str | None
    validation_id: str | None


@dataclass(frozen=True)
class Decided(Item):
    """Withdrawing its `entries` reopens it."""

    answers: dict[str, Answer]
    decided_by: str
    entries: list[int]
    validation_id: str | None


def one_question(study: Study) -> list[str]:
    """The columns that tell one question from another. Exclusive concepts make a single choice."""
    return ["validation_id", "row", *([] if study.exclusive else ["concept"])]


def disputes(tx: Connection, study: Study) -> pl.DataFrame:
    """Labels without a decision, on which coders differ or one is unsure."""
    in_doubt = ((pl.col("yes") > 0) & (pl.col("no") > 0)) | (pl.col("unsure") > 0)
    return pl.concat(
        current_labels(tx, study, validation_id)
        .filter(in_doubt, ~pl.col("adjudicated"), pl.col("concept").is_in(study.active))
        .with_columns(validation_id=pl.lit(validation_id, pl.String))
        for validation_id in all_logs(tx, study)
    )


def shown(tx: Connection, study: Study, documents: Documents, queue: pl.DataFrame) -> list[Dispute]:
    """Some of the disputes, with their votes."""
    found = []
    for (log,), own in queue.partition_by("validation_id", as_dict=True).items():
        given = coders_answers(tx, study, log, "comment", "batch_id", row=set(own["row"]))
        votes = (
            given.sort("number")
            .group_by("row", "concept")
            .agg(pl.struct("coder", "answer", "comment").alias("votes"), pl.last("batch_id"))
        )
        own = own.join(votes.collect(), on=["row", "concept"], maintain_order="left")
        found += [
            Dispute(
                **item,
                concept=study.names[row["concept"]],
                current=row["answer"],
                votes=[Vote(**vote) for vote in row["votes"]],
                batch_id=row["batch_id"],
                validation_id=log,
            )
            for row, item in zip(
                own.to_dicts(), items_of(documents, own["row"].to_numpy()), strict=True
            )
        ]
    return found


def decisions(tx: Connection, study: Study) -> pl.DataFrame:
    """Those that are in force, the latest first."""
    columns = "validation_id", "row", "concept", "answer", "coder", "number"
    log = counting(tx, study, *columns, kind="adjudication")
    answers = pl.struct("concept", "answer").alias("answers")
    own = log.group_by(one_question(study)).agg(answers, pl.last("coder"), entries="number")
    return own.sort(pl.col("entries").list.last(), descending=True)


def decided(study: Study, documents: Documents, some: pl.DataFrame) -> list[Decided]:
    items = items_of(documents, some["row"].to_numpy())
    return [
        Decided(
            **item,
            answers=latest_answers(study, (one.values() for one in row["answers"])),
            decided_by=row["coder"],
            entries=row["entries"],
            validation_id=row["validation_id"],
        )
        for row, item in zip(some.to_dicts(), items, strict=True)
    ]


def decide(
    tx: Connection, study: Study, documents: Documents, account: Account, request: Decisions
) -> int:
    if request.batch_id is None:
        ids = [decision.document_id for decision in request.decisions]
        apart = validated_rows(tx, study) - set(
            counting(tx, study, "row", validation_id=None)["row"]
        )
        if sampled := [
            id_ for id_, row in zip(ids, documents.rows_of(ids), strict=True) if row in apart
        ]:
            raise Conflict(
                f"The document {listed(sampled, 5)} was coded for a validation, whose labels must "
                "never train.",
                "Send the decision with the batch_id that the queue gives.",
            )
    labels = [NewLabel(**decision.model_dump()) for decision in request.decisions]
    new = NewLabels(labels=labels, batch_id=request.batch_id)
    return add_labels(tx, study, documents, account, new, "adjudication")
