"""Studies of public corpora through a live service, with the corpus's labels for a coder."""

import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import click
import numpy as np
import polars as pl

from benchmarks.corpora import DEFAULT_FOLDER
from tests.planted import answers_for
from tests.serving import Client, ids_of, serving


def ready(_context: click.Context, _option: click.Parameter, folder: Path) -> Path:
    if not any(folder.glob("*.parquet")):
        raise click.BadParameter(f"{folder} has no corpora. Run `python -m benchmarks.corpora`.")
    return folder


corpora_option = click.option(
    "--corpora",
    type=click.Path(file_okay=False, path_type=Path),
    envvar="NUCLEATE_CORPORA",
    default=DEFAULT_FOLDER,
    callback=ready,
    help="The folder that `python -m benchmarks.corpora` filled.",
)


@contextmanager
def fresh_service():
    with tempfile.TemporaryDirectory() as folder, serving(Path(folder) / "data") as server:
        yield server


def wait_until_idle(api: Client) -> None:
    deadline = time.monotonic() + api.patience
    while jobs := api.get("/v1/jobs")["items"]:
        assert time.monotonic() < deadline, jobs
        time.sleep(0.2)


def rows_of(batch: dict) -> np.ndarray:
    """For a corpus whose ids are its row numbers."""
    return np.array(ids_of(batch), int)


def vectors_of(api: Client, corpus: str, stronger: bool = False) -> np.ndarray:
    """In the order of the rows, for a corpus whose ids are its row numbers."""
    table = api.table(f"{corpus}/vectors", stronger=stronger).sort(pl.col("document_id").cast(int))
    return np.vstack(table["vector"].to_numpy()).astype(np.float32)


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
