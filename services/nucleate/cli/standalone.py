"""Commands on a single file. They run the service's own jobs, in a folder that is then removed."""

import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import asdict, dataclass
from pathlib import Path

import click
import numpy as np
import polars as pl
from pydantic import TypeAdapter
from tqdm import tqdm

from nucleate.api.context import Service
from nucleate.cli.embedded import embedded_service
from nucleate.cli.options import whole
from nucleate.cli.scratch import scratch_folder
from nucleate.cli.settings import read_settings
from nucleate.encoders.choice import Pooling
from nucleate.files.export import export
from nucleate.files.formats import letting_go
from nucleate.files.table import Layout
from nucleate.jobs.table import ACTIVE, Job, get_job
from nucleate.models.simulations import NewSimulation, Simulation
from nucleate.problems import Problem, Refused
from nucleate.reports.charts import curves_chart
from nucleate.snapshots.corpus import CorpusSnapshot
from nucleate.store.accounts import FIRST_LAB
from nucleate.store.corpora import Corpus, create_corpus
from nucleate.tasks.payloads import Simulate
from nucleate.tasks.uploads import receive
from nucleate.training.gold_labels import read_gold_labels

SHOWN_ROUNDS = 6


@dataclass(frozen=True)
class Source:
    file: Path
    layout: Layout
    encoder: str | None
    pooling: Pooling


def _with_import[T](source: Source, work: Callable[[Service, str, str], T]) -> T:
    """`work` gets a service of its own, with the ids of the new corpus and of its job.

    What it has mapped goes with its frame, before the folder does.
    """
    with (
        scratch_folder() as folder,
        embedded_service(folder, read_settings().alone()) as service,
        letting_go(),
    ):
        name = source.file.name
        with service.store.database.write() as tx, source.file.open("rb") as content:
            corpus_id = create_corpus(tx, FIRST_LAB, name, source.encoder, source.pooling)
            job = receive(service.store.folder, corpus_id, content, name, source.layout)
            job_id = service.dispatcher.table.submit(tx, FIRST_LAB, job).id
        try:
            return work(service, corpus_id, job_id)
        except Problem as problem:  # even a cleared frame keeps its function's closure
            raise problem.with_traceback(None) from None


def _watch(service: Service, job_id: str, doing: str) -> Iterator[Job]:
    shape = "{l_bar}{bar}| {elapsed}<{remaining}"
    with tqdm(desc=doing, total=1.0, bar_format=shape, disable=None) as bar:
        while True:
            with service.store.database.read() as tx:
                job = get_job(tx, job_id)
            bar.update(job.progress - bar.n)
            if job.state in ("failed", "cancelled"):
                raise job.problem()
            yield job
            if job.state not in ACTIVE:
                return
            time.sleep(0.1)


def embed(source: Source, output: Path) -> None:
    def write(service: Service, corpus_id: str, job_id: str) -> Corpus:
        deque(_watch(service, job_id, "Embedding"), 0)
        with service.store.database.read() as tx:
            done = CorpusSnapshot(tx, service.store.folder, corpus_id)
            corpus, documents, vectors = done.corpus, done.documents, done.vectors
        if "vector" in corpus.columns:
            raise Refused(f'{source.file} has a column "vector" already.', "Rename or remove it.")
        slices = (
            documents.table(rows).with_columns(vector=some)
            for rows, some in vectors.slices(0, len(documents), 20_000)
        )
        with whole(output) as target:
            target.writelines(export(slices, "parquet", verbatim=True))
        return corpus

    corpus = _with_import(source, write)
    click.echo(
        f"{output} has {corpus.documents:,} documents. Import it with vector_column=vector, into a "
        f"corpus with encoder={corpus.encoder} and pooling={source.pooling}."
    )


def simulate(source: Source, request: NewSimulation) -> Simulation:
    def replay(service: Service, corpus_id: str, job_id: str) -> Simulation:
        store, gold = service.store, None
        for _ in _watch(service, job_id, "Embedding"):
            # A wrong column should be told now, and not after an hour of embedding.
            with store.database.read() as tx:
                documents = CorpusSnapshot(tx, store.folder, corpus_id).documents
            if gold is None and len(documents):
                gold = read_gold_labels(documents, len(documents), request)
        with store.database.write() as tx:
            job = Simulate(subject=corpus_id, request=request)
            job_id = service.dispatcher.table.submit(tx, FIRST_LAB, job).id
        [done] = deque(_watch(service, job_id, "Simulating"), 1)
        return TypeAdapter(Simulation).validate_python(done.result)

    return _with_import(source, replay)


def show(simulation: Simulation, plot: Path, table: Path | None) -> None:
    points = pl.json_normalize([asdict(point) for point in simulation.items])
    positives = ", ".join(f"{name} {count:,}" for name, count in simulation.positives.items())
    click.echo(f"{simulation.documents:,} labelled documents: {positives}.")
    click.echo(
        f"F1 on held-out texts, with the 95% interval of the mean of {simulation.runs} runs:"
    )
    rounds = np.linspace(0, simulation.items[-1].round, SHOWN_ROUNDS).round()
    cells = [
        (p.round, p.labels, p.strategy, f"{p.f1.estimate:.3f} ({p.f1.lower:.2f}-{p.f1.upper:.2f})")
        for p in simulation.items
        if p.round in rounds
    ]
    long = pl.DataFrame(cells, ["round", "texts read", "strategy", "f1"], orient="row")
    long = long.with_columns(pl.max("texts read").over("round"))
    with pl.Config(tbl_formatting="ASCII_MARKDOWN", tbl_cols=-1, tbl_width_chars=400) as shown:
        shown.set_tbl_hide_column_data_types().set_tbl_hide_dataframe_shape()
        click.echo(long.pivot("strategy", index=["round", "texts read"], values="f1"))
    if len(simulation.positives) > 1:
        click.echo("That is the mean over the concepts. Choose them with --concept. In the end:")
        for last in (p for p in simulation.items if p.round == rounds[-1]):
            each = ", ".join(f"{name} {f1:.2f}" for name, f1 in last.concepts.items())
            click.echo(f"  {last.strategy}: {each}")
    plot.write_bytes(curves_chart(simulation, plot.suffix[1:].lower()))
    click.echo(f"The curves are in {plot}.")
    if table:
        table.write_bytes(b"".join(export([points], "csv", verbatim=False)))
