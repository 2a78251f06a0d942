"""Formats with typed columns: Parquet, SPSS and Stata."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq
lazy import pyreadstat

from nucleate.files.table import (
    MAX_UNPACKED_BYTES,
    PLACE,
    SLICE_CHARACTERS,
    SLICE_ROWS,
    Layout,
    Reading,
    Table,
    as_text,
    check_size,
    name_key,
    slices_of,
)


def read_parquet(path: Path, layout: Layout) -> Table:
    file = pq.ParquetFile(path)
    size = sum(file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups))
    check_size(size, MAX_UNPACKED_BYTES)
    rows = min(SLICE_ROWS, 1 + SLICE_CHARACTERS * file.metadata.num_rows // (size + 1))
    vectors = name_key(layout.vector_column or "")
    reading = Reading()
    reading.begin("", 1)

    def slices() -> Iterator[pl.DataFrame]:
        first = 1
        for batch in file.iter_batches(rows):
            columns = [pl.Series(PLACE, range(first, first + len(batch)))]
            for k, name in enumerate(batch.schema.names):
                values = pl.Series(str(k), batch.column(k))
                columns.append(values if name_key(name) == vectors else _text_column(values))
            first += len(batch)
            reading.advance(first / file.metadata.num_rows)
            yield pl.DataFrame(columns)

    return Table(file.schema_arrow.names, slices(), reading=reading, has_lists=True)


def _text_column(values: pl.Series) -> pl.Series:
    if values.dtype.is_integer() or values.dtype in (pl.String, pl.Categorical):
        return values.cast(pl.String).fill_null("")
    return pl.Series(values.name, map(as_text, values.to_list()), pl.String)


def read_spss(path: Path, layout: Layout) -> Table:
    return _readstat_table(pyreadstat.read_sav, path, layout)


def read_stata(path: Path, layout: Layout) -> Table:
    return _readstat_table(pyreadstat.read_dta, path, layout)


def _readstat_table(read: Any, path: Path, layout: Layout) -> Table:
    encoding = None if layout.encoding == Layout.encoding else layout.encoding  # files name theirs
    _, about = read(str(path), metadataonly=True, encoding=encoding)
    chunks = pyreadstat.read_file_in_chunks(
        read, str(path), SLICE_ROWS, apply_value_formats=True, encoding=encoding
    )
    rows = (
        [as_text(value) for value in row]
        for frame, _ in chunks
        for row in frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    )
    return Table(about.column_names, slices_of(enumerate(rows, 1)))
