"""Split documents into paragraphs or sentences that keep a link to them."""

import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Literal

import polars as pl
import sentencex

Unit = Literal["document", "paragraph", "sentence"]
PARENT, OFFSET = "parent_id", "parent_offset"


def sentences(text: str) -> list[str]:
    return [sentence for piece in sentencex.segment("en", text) if (sentence := piece.strip())]


def paragraphs(text: str) -> list[str]:
    """Blank lines end them; in a text without any, line ends do."""
    pieces = re.split(r"\n\s*\n", text)
    pieces = pieces if len(pieces) > 1 else text.split("\n")
    return [paragraph for piece in pieces if (paragraph := piece.strip())]


def write_units(slices: Iterable[pl.DataFrame], unit: Unit, target: Path) -> None:
    """As JSON Lines. The id of the third unit of document 7 is 7#3; its metadata is inherited."""
    split = sentences if unit == "sentence" else paragraphs
    with target.open("wb") as file:
        for documents in slices:
            found = [
                (row, f"{id_}#{number}", piece, offset)
                for row, (id_, text) in enumerate(documents["id", "text"].rows())
                for number, (piece, offset) in enumerate(_located(text, split(text)), 1)
            ]
            schema = {"row": pl.Int64(), "id": pl.String(), "text": pl.String(), OFFSET: pl.Int64()}
            units = pl.DataFrame(found, schema, orient="row")
            inherited = documents.drop("text").rename(inherited_name)[units["row"]]
            units.drop("row").hstack(inherited).write_ndjson(file)


def inherited_name(name: str) -> str:
    """What the units call a column of their documents."""
    return (
        PARENT
        if name == "id"
        else f"original_{name}"
        if name.casefold() in (PARENT, OFFSET)
        else name
    )


def _located(text: str, pieces: list[str]) -> Iterator[tuple[str, int]]:
    end = 0
    for piece in pieces:
        start = max(end, text.find(piece, end))
        end = start + len(piece)
        yield piece, start


def in_context(unit: Mapping[str, Any], document: str) -> tuple[str, str]:
    start = int(unit[OFFSET])
    return document[:start], document[start + len(unit["text"]) :]
