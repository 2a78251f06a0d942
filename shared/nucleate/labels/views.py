"""What the log says now. A view of the training log never has a validation's labels."""

from collections.abc import Callable
from datetime import datetime
from functools import lru_cache, partial
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sqlalchemy import Connection, select

from nucleate.labels.log import counting, history
from nucleate.labels.votes import VOTE_COLUMNS, aggregate, answer, is_decision, latest_votes, votes
from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.store.tables import assignments, batches, validations
from nucleate.studies.study import Study

MAX_NEW = 5_000  # entries, beyond which the whole log is read anew
is_of_batch = is_decision | pl.col("batch_id").is_not_null()


class _Known(NamedTuple):
    """A view as of an entry of the log. Its time tells it from one that was rolled back."""

    number: int
    created_at: datetime
    table: pl.DataFrame


@lru_cache(maxsize=64)
def _known(study_id: str, codebook_version: int, *view: str | None) -> list[_Known]:
    """A place for the latest that this process has worked out."""
    return []


def all_logs(tx: Connection, study: Study) -> list[str | None]:
    """The validations' ids, the latest first, and None for the training log."""
    own = select(validations.c.id).filter_by(study_id=study.id)
    return [*tx.scalars(own.order_by(validations.c.number.desc())), None]


def _followed(
    tx: Connection, study: Study, read: Callable[..., pl.DataFrame], order: str, *view: str | None
) -> pl.DataFrame:
    """The log only grows, so only the documents with new entries are `read` again."""
    place = _known(study.id, study.codebook_version, *view)
    known = next((one for one in place if 0 <= study.log_length - one.number < MAX_NEW), None)
    span = range(known.number if known else study.log_length, study.log_length + 1)
    log = history(tx, study, "row", "kind", "created_at", number=span)
    changes_team = log["kind"][1:].is_in(["exclusion", "inclusion"]).any()
    if not known or changes_team or log["created_at"][0] != known.created_at:
        table = read()
    elif rows := set(log["row"][1:].drop_nulls()):
        table = known.table.filter(~pl.col("row").is_in(rows)).merge_sorted(read(row=rows), order)
    else:
        table = known.table
    if len(log) and all(one.number <= study.log_length for one in place):
        place[:] = [_Known(study.log_length, log["created_at"][-1], table)]
    return table


def current_labels(tx: Connection, study: Study, validation_id: str | None = None) -> pl.DataFrame:
    """Of documents: row, concept, answer, the votes (yes, no, unsure), adjudicated and meaning."""

    def read(**values: Any) -> pl.DataFrame:
        return aggregate(coders_answers(tx, study, validation_id, **values))

    return _followed(tx, study, read, "row", "labels", validation_id)


def all_entries(tx: Connection, study: Study, validation_id: str | None) -> pl.DataFrame:
    """All that count on documents: their votes' columns, their batch and their seconds."""
    columns = *VOTE_COLUMNS, "batch_id", "seconds"
    read = partial(counting, tx, study, *columns, validation_id=validation_id)
    return _followed(tx, study, read, "number", "entries", validation_id)


def example_labels(tx: Connection, study: Study) -> pl.DataFrame:
    """The same of the pasted examples, with `example` in place of `row`."""
    entries = counting(tx, study, "example", *VOTE_COLUMNS, of_examples=True)
    entries = entries.with_columns(row="example").drop("example")
    return aggregate(latest_votes(entries, study)).rename({"row": "example"})


def coders_answers(
    tx: Connection, study: Study, validation_id: str | None, *more: str, **values: Any
) -> pl.LazyFrame:
    """Each coder's answers that count, and the adjudications.

    A validation's second coding of a training answer comes with that answer.
    """
    columns = dict.fromkeys([*VOTE_COLUMNS, "batch_id", *more])
    entries = counting(tx, study, *columns, validation_id=validation_id, **values)
    if validation_id and (rows := rechecked_rows(tx, validation_id) & set(entries["row"])):
        trained = counting(tx, study, *columns, validation_id=None, row=rows).filter(is_of_batch)
        entries = pl.concat([trained, entries]).sort("number")
    return latest_votes(entries, study)


def batch_entries(tx: Connection, study: Study) -> pl.DataFrame:
    """The training answers that were given in batches, and the adjudications."""
    return all_entries(tx, study, None).filter(is_of_batch)


def rechecked_rows(tx: Connection, validation_id: str) -> set[int]:
    """The documents whose training answers a validation has chosen for second coding."""
    own = select(assignments.c.row).join(batches).where(batches.c.validation_id == validation_id)
    return set(tx.scalars(own.where(assignments.c.first_coder.is_not(None))))


def first_answers(entries: pl.DataFrame, study: Study, concept: int) -> pl.DataFrame:
    """What each coder said first under the concept's present meaning, for agreement."""
    is_current = pl.col("codebook_version") >= study.concepts[concept].meanings[-1]
    own = votes(
        entries.filter(is_current, ~is_decision, pl.col("second_look").ne_missing(True)),
        study,
        "first",
    )
    return own.filter(concept=concept).collect()


def as_targets(labels: pl.DataFrame, documents: int, concepts: int) -> Floats:
    """Shaped (documents, concepts): 1 or 0 where a document itself has a yes or no, else NaN."""
    own = labels.filter(answer.is_in(["yes", "no"]), pl.col("row") < documents)
    targets = np.full((documents, concepts), np.nan, np.float32)
    targets[own["row"].to_numpy(), own["concept"].to_numpy()] = (own["answer"] == "yes").to_numpy()
    return targets


def answered(labels: pl.DataFrame, originals: Rows, concepts: int) -> Mask:
    """Shaped (documents, concepts): whether the document or a copy of it has any answer."""
    labels = labels.filter(pl.col("row") < len(originals))
    mask = np.zeros((len(originals), concepts), bool)
    mask[originals[labels["row"].to_numpy()], labels["concept"].to_numpy()] = True
    return mask[originals]
