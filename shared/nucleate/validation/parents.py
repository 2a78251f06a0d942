"""Sentences or paragraphs, and the documents that they are of."""

import numpy as np
import polars as pl

from nucleate.files.units import PARENT
from nucleate.methods.arrays import Rows
from nucleate.problems import Refused
from nucleate.store.documents import Documents


def parents_of(units: Documents, count: int) -> tuple[Documents, Rows]:
    """The documents, and the row among them of each of the first `count` units."""
    if (whole := units.parent) is None:
        raise Refused(
            "The study's corpus is not one of sentences or paragraphs.", "Leave out `unit`."
        )
    rows = units.column(PARENT)[:count].replace_strict(whole.ids, np.arange(len(whole)))
    return whole, rows.to_numpy()


def of_whole_documents(judgements: pl.DataFrame, parents: Rows) -> pl.DataFrame:
    """A yes if any unit is one, and a no if all are.

    A document has no answer until each of its units has. Else a yes would count sooner than a no.
    """

    def any_of(name: str) -> pl.Expr:
        said = pl.col(name)
        return (
            pl.when(said.is_null().any())
            .then(None)
            .when((said == "yes").any())
            .then(pl.lit("yes"))
            .when((said == "no").all())
            .then(pl.lit("no"))
            .when((said == "unsure").any())
            .then(pl.lit("unsure"))
            .otherwise(pl.lit("skipped"))
            .cast(judgements.schema[name])
        )

    is_yes, checked = pl.col("first") == "yes", pl.col("checked")
    return (
        judgements.with_columns(row=parents[judgements["row"].to_numpy()].astype(np.int64))
        .group_by("row")
        .agg(
            answer=any_of("answer"),
            first=any_of("first"),
            checked=pl.when(is_yes.any()).then((is_yes & checked).any()).otherwise(checked.all()),
        )
        .sort("row")
    )
