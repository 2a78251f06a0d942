"""`nucleate predict`: classify a file with a downloaded model."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import cast

import click
import numpy as np
import polars as pl
from tqdm import tqdm

from nucleate.cli.options import whole
from nucleate.cli.scratch import scratch_folder
from nucleate.cli.settings import read_settings
from nucleate.embedding.work import Encoders
from nucleate.encoders.choice import Encoding, Hardware
from nucleate.files.documents import Existing, convert
from nucleate.files.export import Format, export
from nucleate.files.formats import letting_go
from nucleate.files.table import Layout
from nucleate.methods.arrays import Floats, Rows
from nucleate.models.manifest import Manifest
from nucleate.models.portable import Portable, read_portable
from nucleate.problems import Refused, counted, listed
from nucleate.store.documents import Documents
lazy from nucleate.training.transformer import Transformer

SLICE = 512
type Scorer = Callable[[Rows, pl.Series], Floats]


def predict(model: Path, file: Path, layout: Layout, encoder: str | None, output: Path) -> None:
    with scratch_folder() as folder, letting_go():
        _predict(model, file, layout, encoder, output, folder)


def _predict(
    model: Path, file: Path, layout: Layout, encoder: str | None, output: Path, scratch: Path
) -> None:
    """What it has mapped goes with its frame, before the folder does."""
    portable = read_portable(model, scratch / "transformer")
    manifest, hardware = portable.manifest, read_settings().hardware
    if manifest.needs_vectors and not manifest.encoder and not layout.vector_column:
        raise Refused(
            "This model's corpus had supplied vectors and no encoder, so the file needs vectors.",
            f"Give each text its {manifest.dimensions} numbers from the same model, and name their "
            "column with --vector-column.",
        )
    part, vectors = scratch / "documents.arrow", scratch / "vectors.f32"
    nothing = Existing(pl.Series(dtype=pl.String), [])
    read = convert(file, file.name, layout, nothing, part, vectors)
    documents, supplied = Documents([part], read.columns), None
    if read.dimensions and manifest.needs_vectors:
        if read.dimensions != manifest.dimensions:
            raise Refused(
                f"The file's vectors have {read.dimensions} numbers, and those that the model "
                f"learnt from had {manifest.dimensions}.",
                "Make them with the encoder that the model's corpus had.",
            )
        supplied = np.memmap(vectors, "<f4", "r").reshape(-1, read.dimensions)
    _check_names(portable, documents, file)
    if manifest.reads == "text":
        score = _by_transformer(scratch / "transformer", hardware)
    else:
        score = _by_classifier(portable, supplied, encoder, Encoders(hardware))
    form = cast(Format, output.suffix[1:].lower())
    with whole(output) as target:
        target.writelines(export(_classified(portable, documents, score), form, verbatim=False))
    for note in [*read.notes, *_notes(manifest)]:
        click.echo(note, err=True)
    click.echo(f"{output} has predictions for {counted(read.documents - read.empty, 'document')}.")


def _check_names(portable: Portable, documents: Documents, file: Path) -> None:
    no_logits = np.zeros((0, len(portable.manifest.concepts)), np.float32)
    added = portable.columns(no_logits, pl.Series(dtype=pl.Boolean))
    if taken := [column.name for column in added if column.name in documents.columns]:
        raise Refused(f"{file} has the columns {listed(taken)} already.", "Rename or remove them.")


def _by_transformer(folder: Path, hardware: Hardware) -> Scorer:
    transformer = Transformer(folder, hardware)
    return lambda _, texts: transformer.logits(texts.to_list())


def _by_classifier(
    portable: Portable, supplied: Floats | None, folder: str | None, encoders: Encoders
) -> Scorer:
    first, stronger = portable.manifest.encoder, portable.manifest.stronger
    first = replace(first, encoder=folder) if first and folder else first
    is_folder = first and (first.encoder.startswith(("/", ".")) or "\\" in first.encoder)
    if first and is_folder and supplied is None and not Path(first.encoder).is_dir():
        raise Refused(
            f"The model's encoder is the folder {first.encoder}, which is not on this machine.",
            "Copy it from the server, and name the copy with --encoder.",
        )

    def embed(encoding: Encoding | None, texts: pl.Series) -> Floats:
        if encoding is None:
            return np.zeros((len(texts), 0), np.float32)
        return encoders.embed(encoding, texts.to_list())

    def score(rows: Rows, texts: pl.Series) -> Floats:
        vectors = embed(first, texts) if supplied is None else np.asarray(supplied[rows])
        return portable.logits(texts, vectors, embed(stronger, texts))

    return score


def _classified(portable: Portable, documents: Documents, score: Scorer) -> Iterator[pl.DataFrame]:
    with tqdm(desc="Classifying", total=len(documents), unit=" texts", disable=None) as bar:
        for start in range(0, len(documents), SLICE):
            table = documents.table(rows := np.arange(start, min(start + SLICE, len(documents))))
            texts = table["text"]
            yield table.hstack(portable.columns(score(rows, texts), texts != ""))
            bar.update(len(rows))


def _notes(manifest: Manifest) -> Iterator[str]:
    yield from manifest.notes
    if manifest.unit != "document":
        yield f"The model learnt from {manifest.unit}s, so each row should be one."
    yield "A count of predictions is not a prevalence. A validation of these texts gives that."
