"""Examples: labelled texts from outside the corpus. They train the model and count nowhere else."""

from collections.abc import Sequence
from dataclasses import dataclass

from sqlalchemy import Connection, select

from nucleate.store.database import from_row
from nucleate.store.tables import examples
from nucleate.studies.study import Study


@dataclass(frozen=True)
class PastedExample:
    """`number` counts a study's examples from 1."""

    number: int
    text: str
    source: str | None


def store_examples(tx: Connection, study: Study, new: Sequence[PastedExample]) -> None:
    if new:
        tx.execute(examples.insert(), [{"study_id": study.id, **vars(one)} for one in new])


def all_examples(tx: Connection, study: Study) -> list[PastedExample]:
    own = select(examples).filter_by(study_id=study.id).order_by(examples.c.number)
    return [from_row(PastedExample, row) for row in tx.execute(own)]
