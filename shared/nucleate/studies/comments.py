"""What coders wrote beside their answers, and why they skipped."""

from dataclasses import dataclass
from datetime import datetime

import polars as pl
from sqlalchemy import Connection

from nucleate.store.documents import Documents
from nucleate.studies.items import Item, items_of
from nucleate.studies.log import entry, read_log, standing
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Comment(Item):
    coder: str
    comment: str
    skipped: bool
    created_at: datetime


def comments(tx: Connection, study: Study, documents: Documents) -> list[Comment]:
    """The latest first."""
    written = (
        standing(tx, study)
        & (entry.kind == "answer")
        & entry.comment.is_not(None)
        & (entry.row >= 0)
    )
    log = read_log(tx, study, written, "row", "coder", "comment", "answer", "created_at")
    log = log.reverse().unique(["row", "coder", "comment"], keep="first", maintain_order=True)
    about = log.select("coder", "comment", "created_at", skipped=pl.col("answer") == "skipped")
    shown = zip(items_of(documents, log["row"].to_numpy()), about.to_dicts(), strict=True)
    return [Comment(**item, **own) for item, own in shown]
