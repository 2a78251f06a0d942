"""The tables of a study's labels, keyed by the user's ids and the concepts' names."""

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.files.export import Export
from nucleate.labels.examples import all_examples
from nucleate.labels.log import history, unwithdrawn
from nucleate.labels.training_set import training_set
from nucleate.labels.views import all_logs, coders_answers, current_labels, example_labels
from nucleate.labels.votes import VOTES, is_decision
from nucleate.methods.arrays import Rows
from nucleate.store.database import Database
from nucleate.store.documents import Documents
from nucleate.studies.study import Study


def label_log(database: Database, study: Study, documents: Documents) -> Export:
    """Entries never change, so each part is read only when it is asked for."""

    def take(positions: Rows) -> pl.DataFrame:
        span = range(int(positions[0]) + 1, int(positions[-1]) + 2) if len(positions) else range(0)
        with database.read() as tx:
            log = named(history(tx, study, number=span), study, documents)
        return log.select("number", pl.exclude("number"))

    return Export(study.log_length, take)


def labels(tx: Connection, study: Study, documents: Documents) -> Export:
    pasted = example_labels(tx, study).sort("example", descending=True, maintain_order=True)
    current = pl.concat([pasted, current_labels(tx, study)], how="diagonal")
    shown = current["row", "example", "concept", "answer", *VOTES, "adjudicated"]
    return Export.of(named(shown, study, documents))


def answers_that_count(tx: Connection, study: Study, documents: Documents) -> Export:
    """Each coder's latest on documents, in training and in the validations."""
    about = "comment", "seconds", "validation_id", "created_at"
    own = pl.concat(
        coders_answers(tx, study, log, *about).filter(
            pl.col("validation_id").eq_missing(pl.lit(log, pl.String)), ~is_decision
        )
        for log in all_logs(tx, study)
    )
    shown = own.sort("number", "concept").select(
        "row", "concept", "coder", "answer", "second_look", *about, example=None
    )
    return Export.of(named(shown.collect(), study, documents).drop("example"))


def pasted_examples(tx: Connection, study: Study) -> Export:
    """Without those whose labels were all withdrawn."""
    kept = set(unwithdrawn(tx, study, "example", origin=["example", "import"])["example"])
    schema = {"example": pl.Int64(), "text": pl.String(), "source": pl.String()}
    rows = [
        (one.number, one.text, one.source) for one in all_examples(tx, study) if one.number in kept
    ]
    return Export.of(pl.DataFrame(rows, schema, orient="row"))


def training_labels(tx: Connection, study: Study, documents: Documents) -> Export:
    training = training_set(tx, study, current_labels(tx, study), documents.originals)
    pasted = pl.Series("example", [one.number for one in training.examples], pl.Int64)
    texts = pl.concat([pasted.to_frame(), pl.DataFrame({"row": training.rows})], how="diagonal")
    texts = texts.with_columns(text=pl.Series(training.texts(documents), dtype=pl.String))
    position, concept = np.nonzero(~np.isnan(training.targets))
    table = texts[position].with_columns(
        concept=concept, label=training.targets[position, concept] == 1
    )
    return Export.of(named(table, study, documents))


def named(table: pl.DataFrame, study: Study, documents: Documents) -> pl.DataFrame:
    return table.with_columns(concept=pl.Series(study.names).gather(table["concept"])).select(
        documents.ids.gather(table["row"]).alias("document_id"),
        "example",
        pl.exclude("row", "example"),
    )
