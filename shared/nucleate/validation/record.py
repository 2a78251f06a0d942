"""The record of a validation, and the file that freezes its model's view of the corpus."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, load_file, save, save_file
from sqlalchemy import Connection, Row, select

from nucleate.labels.log import stale_lengths
from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.sample_design import Design
from nucleate.problems import Missing
from nucleate.store.database import from_row
from nucleate.store.folder import Folder
from nucleate.store.tables import batch_items, batches, corpora, validations
from nucleate.studies.study import Study


@dataclass(frozen=True)
class ValidationRecord:
    """A validation of the corpus's first `documents`, and not of the `uncovered` later ones.

    It is `stale` if a label that its model learnt from was undone, or a concept's meaning changed.
    Its answers follow the meanings of the codebook's `meanings_version`. With `second_look`, second
    coding may be by the first coder.
    """

    id: str
    number: int
    request: dict[str, Any]
    double_coding: bool
    second_look: bool
    model_id: str
    log_length: int
    codebook_version: int
    meanings_version: int
    documents: int
    uncovered: int
    size: int
    batch_ids: list[str]
    machines: list[dict[str, Any]]
    stale: bool
    created_at: datetime


@dataclass(frozen=True)
class Frozen:
    """What a validation froze. `groups` are those of near copies, and `coded` the training labels.

    Those `known` were answered in batches. A file of format 0002 does not say which. It is only
    of the documents `covered`, if there is such a mask. With `parents`, the document of each unit,
    all but the `logits` is of those documents.
    """

    logits: Floats
    probabilities: Floats
    predicted: Mask
    coded: Floats
    groups: Rows
    strata: Rows
    shares: Floats
    known: Mask | None = None
    machines: Floats | None = None  # their scores, shaped (machines, documents, concepts)
    covered: Mask | None = None
    parents: Rows | None = None


def freeze(folder: Folder, validation_id: str, frozen: Frozen) -> None:
    with folder.creating(folder.frozen(validation_id)) as draft:
        arrays = {
            name: np.ascontiguousarray(array)
            for name, array in vars(frozen).items()
            if array is not None
        }
        save_file({"calls": arrays.pop("predicted"), **arrays}, draft)


@lru_cache(maxsize=4)
def read_frozen(path: Path) -> Frozen:
    arrays = load_file(path)
    return Frozen(predicted=arrays.pop("calls"), **arrays)


def design_of(tx: Connection, validation_id: str, frozen: Frozen) -> Design:
    """With the strata that top-ups have added."""
    if (stored := tx.scalar(select(validations.c.design).filter_by(id=validation_id))) is None:
        return Design(frozen.strata, frozen.shares)
    added, strata = load(stored), frozen.strata.copy()
    strata[strata < 0] = added["strata"]
    return Design(strata, added["shares"])


def extend_design(tx: Connection, validation_id: str, frozen: Frozen, design: Design) -> None:
    added = {"strata": design.strata[frozen.strata < 0].astype(np.int32), "shares": design.shares}
    tx.execute(validations.update().filter_by(id=validation_id).values(design=save(added)))


def sample_of(tx: Connection, validation_id: str) -> Rows:
    query = select(batch_items.c.row).join(batches).where(batches.c.validation_id == validation_id)
    return np.array(tx.scalars(query.order_by(batch_items.c.row)).all(), np.int64)


def validation_record(tx: Connection, study: Study, row: Row[Any]) -> ValidationRecord:
    own = select(batches.c.id).filter_by(validation_id=row.id).order_by(batches.c.number)
    documents = tx.scalars(select(corpora.c.documents).filter_by(id=study.corpus_id)).one()
    redefined = any(c.meanings[0] <= row.codebook_version < c.meanings[-1] for c in study.concepts)
    return from_row(
        ValidationRecord,
        row,
        uncovered=documents - row.documents,
        size=len(sample_of(tx, row.id)),
        batch_ids=list(tx.scalars(own)),
        stale=redefined or bool(stale_lengths(tx, study, [row.log_length])),
    )


def get_validation(tx: Connection, study: Study, validation_id: str) -> ValidationRecord:
    row = tx.execute(select(validations).filter_by(id=validation_id, study_id=study.id)).first()
    if row is None:
        raise Missing("validation", validation_id)
    return validation_record(tx, study, row)


def all_validations(tx: Connection, study: Study) -> list[ValidationRecord]:
    rows = tx.execute(select(validations).filter_by(study_id=study.id).order_by("number")).all()
    return [validation_record(tx, study, row) for row in rows]
