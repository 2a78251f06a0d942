"""Formats with typed columns: Parquet, R, SPSS and Stata."""

import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import polars as pl
import pyarrow.parquet as pq

from nucleate.files.table import (
    MOST_BYTES_READ_WHOLE,
    MOST_UNPACKED_BYTES,
    PLACE,
    SLICE_CHARACTERS,
    SLICE_ROWS,
    Layout,
    Table,
    as_text,
    check_size,
    name_key,
    slices_of,
)
from nucleate.problems import Refused


def read_parquet(path: Path, layout: Layout) -> Table:
    file = pq.ParquetFile(path)
    size = sum(file.metadata.row_group(k).total_byte_size for k in range(file.num_row_groups))
    check_size(size, MOST_UNPACKED_BYTES)
    rows = min(SLICE_ROWS, 1 + SLICE_CHARACTERS * file.metadata.num_rows // (size + 1))
    vectors = name_key(layout.vector_column or "")

    def slices() -> Iterator[pl.DataFrame]:
        first = 1
        for batch in file.iter_batches(rows):
            columns = [pl.Series(PLACE, range(first, first + len(batch)))]
            for k, name in enumerate(batch.schema.names):
                values = pl.Series(str(k), batch.column(k))
                columns.append(values if name_key(name) == vectors else _text_column(values))
            first += len(batch)
            yield pl.DataFrame(columns)

    return Table(file.schema_arrow.names, slices())


def _text_column(values: pl.Series) -> pl.Series:
    if values.dtype.is_integer() or values.dtype in (pl.String, pl.Categorical):
        return values.cast(pl.String).fill_null("")
    return pl.Series(values.name, map(as_text, values.to_list()), pl.String)


# The readers below need pandas, which takes a second to import, so each imports its own library.


def read_rds(path: Path, layout: Layout) -> Table:
    import rdata
    from rdata.conversion import DEFAULT_CLASS_MAP

    def moments(unit: str) -> Any:
        def convert(numbers: Any, _attributes: Any) -> Any:
            scale = {"D": 86_400_000, "s": 1_000}[unit]
            times = pl.Series(numbers.tolist(), dtype=pl.Float64).fill_nan(None) * scale
            return times.cast(pl.Int64).cast(pl.Datetime("ms")).to_numpy()

        return convert

    def long_integers(numbers: Any, _attributes: Any) -> Any:
        """bit64 keeps the bits of an integer in a double, and the least one stands for NA."""
        integers = pl.Series(numbers.view("int64").tolist())
        return integers.set(integers == -(2**63), None).cast(pl.String).to_numpy()

    check_size(path.stat().st_size, MOST_BYTES_READ_WHOLE, "Save it as Parquet or CSV.")
    classes: dict[str | bytes, Any] = {
        "Date": moments("D"),
        "POSIXct": moments("s"),
        "integer64": long_integers,
    }
    with warnings.catch_warnings(action="ignore"):  # it warns of each class that it passes over
        frame = rdata.read_rds(
            path,
            constructor_dict={**DEFAULT_CLASS_MAP, **classes},
            default_encoding=layout.encoding,
        )
    if not hasattr(frame, "columns"):
        raise Refused("The R object is not a data frame.", "Save one with saveRDS(data.frame(x)).")
    return _pandas_table(frame.columns, [frame])


def read_spss(path: Path, layout: Layout) -> Table:
    import pyreadstat

    return _readstat_table(pyreadstat.read_sav, path, layout)


def read_stata(path: Path, layout: Layout) -> Table:
    import pyreadstat

    return _readstat_table(pyreadstat.read_dta, path, layout)


def _readstat_table(read: Any, path: Path, layout: Layout) -> Table:
    import pyreadstat

    encoding = None if layout.encoding == Layout.encoding else layout.encoding  # files name theirs
    _, about = read(str(path), metadataonly=True, encoding=encoding)
    chunks = pyreadstat.read_file_in_chunks(
        read, str(path), SLICE_ROWS, apply_value_formats=True, encoding=encoding
    )
    return _pandas_table(about.column_names, (frame for frame, _ in chunks))


def _pandas_table(columns: Iterable[Any], frames: Iterable[Any]) -> Table:
    rows = (
        [as_text(value) for value in row]
        for frame in frames
        for row in frame.astype(object).where(frame.notna(), None).to_numpy().tolist()
    )
    return Table([str(name) for name in columns], slices_of(enumerate(rows, 1)))
