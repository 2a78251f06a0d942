"""The record of a fine-tuned transformer."""

from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import Field
from sqlalchemy import Connection, select

from nucleate.methods.model import Model
from nucleate.problems import Conflict, Missing
from nucleate.store.database import from_row
from nucleate.store.folder import Folder
from nucleate.store.tables import models, now, tunings, validations
from nucleate.studies.log import is_stale
from nucleate.studies.requests import Body, Query
from nucleate.studies.study import Study

ROBERTA, LONGFORMER = "FacebookAI/roberta-base", "allenai/longformer-base-4096"
MODERNBERT = "answerdotai/ModernBERT-base"


class NewTuning(Body):
    model: Annotated[Query, Field(description="A transformer on the hub, or a folder.")] = ROBERTA
    epochs: Annotated[
        int | None, Field(ge=1, le=100, description="By default enough for 150 steps, 3 to 20.")
    ] = None
    learning_rate: Annotated[float, Field(gt=0, le=0.1)] = 3e-5
    batch_size: Annotated[int, Field(ge=1, le=256)] = 16
    most_tokens: Annotated[
        int | None,
        Field(ge=8, le=16_384, description="Of each text; by default the model's, up to 4,096."),
    ] = None
    class_weights: bool = True


@dataclass(frozen=True)
class Tuning:
    """Trained on so many `labels`, from the first `log_length` entries of the label log."""

    id: str
    request: dict[str, Any]
    revision: str
    log_length: int
    codebook_version: int
    labels: int
    cuts: list[float | None]
    documents: int
    device: str
    seconds: float
    created_at: datetime
    deleted_at: datetime | None

    def model(self, study: Study) -> Model:
        """It only turns log-odds into calls: the weights are in the tuning's folder."""
        nothing, cuts = np.zeros(0, np.float32), np.array(self.cuts, np.float32)
        return Model(nothing, np.zeros(0, np.int64), nothing, nothing, cuts, study.exclusive)

    def scores(self, folder: Folder) -> Path:
        return folder.tuning(self.id) / "scores.npy"


def all_tunings(tx: Connection, study: Study) -> list[Tuning]:
    own = select(tunings).filter_by(study_id=study.id).order_by(tunings.c.created_at)
    return [from_row(Tuning, row) for row in tx.execute(own)]


def get_tuning(tx: Connection, study: Study, tuning_id: str) -> Tuning:
    own = select(tunings).filter_by(id=tuning_id, study_id=study.id, deleted_at=None)
    if (row := tx.execute(own).first()) is None:
        raise Missing("tuning", tuning_id)
    return from_row(Tuning, row)


def usable_tuning(tx: Connection, study: Study) -> Tuning:
    """The latest, unless it learnt what no longer holds: a validation could not then be trusted."""
    remedy = f"Fine-tune with POST {study.url}/tunings, or choose another classifier."
    kept = [tuning for tuning in all_tunings(tx, study) if not tuning.deleted_at]
    if not kept:
        raise Conflict("The study's classifier is `tuned`, but it has no tuned model.", remedy)
    latest = kept[-1]
    if latest.codebook_version < study.asked_since or len(latest.cuts) < len(study.concepts):
        raise Conflict("The concepts have changed since the model was tuned.", remedy)
    if is_stale(tx, study, latest.log_length):
        raise Conflict("Labels that the tuned model learnt from have been undone.", remedy)
    return latest


def give_up(tx: Connection, tuning: Tuning) -> None:
    """Its record stays, since batches name it."""
    frozen = (
        select(validations.c.id).join(models).where(models.c.classifier == f"tuned {tuning.id}")
    )
    if tx.execute(frozen).first():
        raise Conflict("A validation has frozen this model.", "Keep it, or delete the study.")
    tx.execute(tunings.update().filter_by(id=tuning.id).values(deleted_at=now()))
