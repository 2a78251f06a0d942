"""Studies of public corpora through a live service, with the corpus's labels for a coder."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

import click
import polars as pl

from tests.planted import answers_for
from tests.serving import ids_of, serving

corpora_option = click.option(
    "--corpora",
    type=click.Path(exists=True, path_type=Path),
    envvar="NUCLEATE_CORPORA",
    required=True,
)


@contextmanager
def fresh_service():
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder) / "data") as server:
        yield server


def labelled(corpora, name):
    table = pl.read_parquet(corpora / f"{name}.parquet")
    return table.select("id", "text", truth="label").cast(pl.String)


def search_nucleus(api, study, truth, concept, examples=10):
    """Read the hits of a search by the concept until enough are examples. Gives the reads."""
    read = found = 0
    while found < examples and read < 100:
        search = api.post(f"{study}/searches", concept=concept, size=examples - found)
        answers = answers_for(truth, ids_of(search), [concept])
        api.label(study, answers, search_id=search["id"])
        read += len(answers)
        found += sum(answer[concept] == "yes" for answer in answers.values())
    return read
