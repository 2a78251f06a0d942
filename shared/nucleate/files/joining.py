"""Several tables with the same columns, as one."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace

import polars as pl

from nucleate.files.table import PLACE, SLICE_CHARACTERS, Reading, Table, name_key, naming
from nucleate.problems import Refused, listed, quoted

FEWEST_ROWS = 2_000  # the first slice is what a preview shows, and what markup is judged by

type Key = tuple[str, int]  # a name may repeat


def joined_table(parts: Mapping[str, Callable[[], Table]]) -> Table:
    """Each part is opened for its columns and again for its rows, so that one is held at a time."""
    heads = {}
    for name, open_part in parts.items():
        with naming(quoted(name)):
            heads[name] = replace(open_part(), slices=[])
    (first_name, first), *_ = heads.items()
    columns: dict[Key, str] = {}
    for name, head in heads.items():
        columns |= {key: own for key, own in _keys(head).items() if key not in columns}
        differing = [key for key, _ in _keys(head).keys() ^ _keys(first).keys() if key]
        if differing and not (head.is_export and first.is_export):
            raise Refused(
                f"Only one of {quoted(first_name)} and {quoted(name)} has the columns "
                f"{listed(sorted(differing), 10)}.",
                "Pack only tables with the same columns, or import them one by one.",
            )
    has_file = ("file", 0) in columns
    reading = Reading()
    notes = [f"The {len(parts):,} files were joined in the order of their names."]

    def slices() -> Iterator[pl.DataFrame]:
        before = 0
        for name, open_part in parts.items():
            reading.begin(name, 1 / len(parts))
            with naming(quoted(name)):
                table = open_part()
                own = {key: pl.col(str(k)) for k, key in enumerate(_keys(table))}
                cells = [own.get(key, pl.lit("")) for key in columns]
                cells += [] if has_file else [pl.lit(name)]
                for rows in table.slices:
                    places = pl.int_range(before + 1, before + 1 + len(rows)).alias(PLACE)
                    before += len(rows)
                    yield rows.select(places, *(c.alias(str(k)) for k, c in enumerate(cells)))
            notes.extend(f"{name}: {note}" for note in table.notes)

    return replace(
        first,
        columns=[*columns.values(), *([] if has_file else ["file"])],
        slices=_gathered(slices()),
        place="joined row",
        notes=notes,
        reading=reading,
        id=first.id if all(head.id == first.id for head in heads.values()) else None,
        has_lists=any(head.has_lists for head in heads.values()),
    )


def _gathered(slices: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    held, length, size = [], 0, 0.0
    for rows in slices:
        held.append(rows)
        length, size = length + len(rows), size + rows.estimated_size()
        if length >= FEWEST_ROWS or size > SLICE_CHARACTERS:
            yield pl.concat(held, how="vertical_relaxed", rechunk=True)
            held, length, size = [], 0, 0.0
    if held:
        yield pl.concat(held, how="vertical_relaxed", rechunk=True)


def _keys(table: Table) -> dict[Key, str]:
    seen, keys = Counter[str](), {}
    for name in table.names:
        keys[name_key(name), seen[name_key(name)]] = name
        seen[name_key(name)] += 1
    return keys
