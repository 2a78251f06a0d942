"""`nucleate embed`, `nucleate predict` and `nucleate simulate`: their options."""

from pathlib import Path
from typing import Any

import click
lazy from pydantic import ValidationError
lazy from pydantic_core import ErrorDetails

from nucleate.cli.options import Output, all_of
lazy from nucleate.cli import predicting, standalone
lazy from nucleate.files.table import Layout
lazy from nucleate.models.simulations import NewSimulation

existing_file = click.Path(exists=True, dir_okay=False, path_type=Path)
LAYOUT_OPTIONS = [
    click.argument("file", type=existing_file),
    click.option("--text-column", multiple=True, default=["text"], help="Repeat to join several."),
    click.option("--id-column", help="By default the column named id, if any."),
    click.option("--number-rows", is_flag=True, help="Use 1, 2, 3, ... as ids."),
    click.option("--encoding", default="utf-8", show_default=True),
    click.option("--separator", help="By default found from the file."),
    click.option("--sheet", help="Of a workbook, or the object of an .RData file."),
    click.option("--time-zone", help="Of R's times that name none, like Europe/Berlin."),
    click.option("--raw-text", is_flag=True, help="Keep HTML, escapes and lists in texts."),
    click.option("--header/--no-header", default=True, help="Without, columns are 1, 2, ..."),
]
FILE_OPTIONS = [
    *LAYOUT_OPTIONS,
    click.option("--encoder", help="A sentence-transformers model; by default by language."),
    click.option(
        "--pooling", type=click.Choice(["windows", "sentences", "truncate"]), default="windows"
    ),
]


def _source(options: dict[str, Any], *outputs: Path | None) -> standalone.Source:
    file, layout = _file(options, *outputs)
    return standalone.Source(file, layout, options.pop("encoder"), options.pop("pooling"))


def _file(options: dict[str, Any], *outputs: Path | None) -> tuple[Path, Layout]:
    """Takes the file's options out of `options`."""
    same = ("id_column", "number_rows", "encoding", "sheet", "time_zone", "header", "raw_text")
    layout = Layout(
        text_columns=list(options.pop("text_column")),
        separator=(options.pop("separator") or "").replace("tab", "\t") or None,
        vector_column=options.pop("vector_column", None),
        **{name: options.pop(name) for name in same},
    )
    file = options.pop("file")
    if any(path and path.exists() and path.samefile(file) for path in outputs):
        raise click.UsageError(f"That would overwrite {file}. Choose another name for the output.")
    return file, layout


@click.command()
@all_of(FILE_OPTIONS)
@click.option("--output", "-o", type=Output(".parquet"), required=True, help="A Parquet file.")
def embed(output: Path, **options: Any) -> None:
    """Write FILE's documents with their vectors, ready to import. It needs no server."""
    standalone.embed(_source(options, output), output)


@click.command()
@click.argument("model", type=existing_file)
@all_of(LAYOUT_OPTIONS)
@click.option("--vector-column", help="Vectors from the encoder that the model's corpus had.")
@click.option(
    "--encoder",
    type=click.Path(exists=True, file_okay=False),
    help="A copy of the encoder's folder, if the corpus named a folder.",
)
@click.option(
    "--output",
    "-o",
    type=Output(".csv", ".jsonl", ".parquet"),
    required=True,
    help="A CSV, JSON Lines or Parquet file.",
)
def predict(model: Path, encoder: str | None, output: Path, **options: Any) -> None:
    """Classify FILE with MODEL, a study's or a validation's model.zip. It needs no server."""
    predicting.predict(model, *_file(options, output), encoder, output)


@click.command()
@all_of(FILE_OPTIONS)
@click.option("--vector-column", help="Vectors computed before, as by `nucleate embed`.")
@click.option("--label-column", help="The true categories; by default the column named label.")
@click.option(
    "--concept",
    "concepts",
    multiple=True,
    help="A category to study; repeat it. By default all. Without a label column, a column of 1/0.",
)
@click.option(
    "--strategy",
    "strategies",
    multiple=True,
    help="Such as strata, margin or find; repeat it. [auto, random]",
)
@click.option("--classifier", help="Such as svm or naive_bayes. [ridge]")
@click.option("--class-weights/--no-class-weights", default=True, help="Of svm and naive_bayes.")
@click.option("--examples", type=int, help="To start with, of each concept and of none. [10]")
@click.option("--random-start", type=int, help="Random documents to start with as well. [0]")
@click.option("--rounds", type=int, help="[10]")
@click.option("--size", type=int, help="Of each batch. [20]")
@click.option("--runs", type=int, help="Each has its own start and held-out texts. [5]")
@click.option("--test-share", type=float, help="Held out to score on. [0.3]")
@click.option("--coder-error", type=float, help="Share of positives missed, and made up. [0]")
@click.option("--machine-prefix", help="A machine's scores are in the columns PREFIX CONCEPT.")
@click.option("--machine-share", type=float, help="Of the corpus, that it may read. [0.2]")
@click.option("--seed", type=int, help="[0]")
@click.option(
    "--plot", type=Output(".png", ".svg", ".pdf"), default="curves.png", show_default=True
)
@click.option("--table", type=Output(".csv"), help="A CSV file for every round's figures.")
def simulate(plot: Path, table: Path | None, **options: Any) -> None:
    """Replay a labelled FILE with several strategies, from equal starts."""
    source = _source(options, plot, table)
    try:
        request = NewSimulation(**{k: v for k, v in options.items() if v not in (None, ())})
    except ValidationError as error:
        raise click.UsageError(" ".join(map(_in_words, error.errors()))) from None
    standalone.show(standalone.simulate(source, request), plot, table)


def _in_words(fault: ErrorDetails) -> str:
    """With the option's name in place of the request's field."""
    options = {one.name: one.opts[0] for one in click.get_current_context().command.params}
    option = options.get(str(fault["loc"][0])) if fault["loc"] else "the options"
    return f"Invalid value for {option}: {fault['msg'].removeprefix('Value error, ')}."
