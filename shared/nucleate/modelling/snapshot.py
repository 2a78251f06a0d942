"""A study as it stands at one moment, with all that a job computes from."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.methods.arrays import Floats
from nucleate.methods.strategies import batch_seed
from nucleate.modelling.prepared import PreparedCorpus
from nucleate.store.access import Store
from nucleate.store.folder import Folder
from nucleate.studies.answers import pasted_texts
from nucleate.studies.batches import next_number
from nucleate.studies.labels import TrainingSet, current_labels, training_set
from nucleate.studies.study import get_study


class Snapshot(PreparedCorpus):
    def __init__(self, tx: Connection, folder: Folder, study_id: str) -> None:
        self.study = get_study(tx, study_id)
        super().__init__(tx, folder, self.study.corpus_id)

    @cached_property
    def batch_number(self) -> int:
        return next_number(self.tx, self.study)

    @property
    def batch_seed(self) -> int:
        return batch_seed(self.study.seed, self.batch_number)

    @cached_property
    def labels(self) -> pl.DataFrame:
        return current_labels(self.tx, self.study)

    @cached_property
    def training(self) -> TrainingSet:
        return training_set(self.labels, self.documents.originals, self.study)

    @property
    def last_labelled(self) -> int:
        return int(self.training.rows.max(initial=0))

    def nucleus(self, concept: int) -> Floats:
        """The vectors of the concept's examples, or of its description while it has none."""
        rows = self.training.rows[self.training.targets[:, concept] == 1]
        if not len(rows):
            return self.encoded([self.study.concepts[concept].description], as_query=True)
        return np.vstack(
            [
                self.encoded(pasted_texts(self.tx, self.study, rows)),
                self.vectors.take(rows[rows >= 0]),
            ]
        )


@contextmanager
def snapshot(store: Store, study_id: str) -> Iterator[Snapshot]:
    with store.database.read() as tx:
        yield Snapshot(tx, store.folder, study_id)
