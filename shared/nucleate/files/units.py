"""Split documents into paragraphs or sentences that keep a link to them."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import partial, reduce
from pathlib import Path
from typing import Any, Literal

import polars as pl
import sentencex

from nucleate.problems import counted

Unit = Literal["document", "paragraph", "sentence"]
PARENT, OFFSET = "parent_id", "parent_offset"
# Common abbreviations at which the library would end a sentence.
ABBREVIATIONS = {"fr": re.compile(r"\bMM?\.[ \xa0]$"), "ru": re.compile(r"\bт\. ?[ек]\. $")}


def sentences(text: str, language: str = "en") -> list[str]:
    pieces = sentencex.segment(language, text)
    if language in ABBREVIATIONS:
        pieces = reduce(partial(_mended, ABBREVIATIONS[language]), pieces, list[str]())
    return [sentence for piece in pieces if (sentence := piece.strip())]


def _mended(ending: re.Pattern[str], pieces: list[str], piece: str) -> list[str]:
    pieces.append(pieces.pop() + piece if pieces and ending.search(pieces[-1]) else piece)
    return pieces


def paragraphs(text: str) -> list[str]:
    """Blank lines end them; in a text without any, line ends do."""
    pieces = re.split(r"\n\s*\n", text)
    pieces = pieces if len(pieces) > 1 else text.split("\n")
    return [paragraph for piece in pieces if (paragraph := piece.strip())]


def write_units(
    slices: Iterable[pl.DataFrame], unit: Unit, target: Path, language: Callable[[str], str]
) -> list[str]:
    """As JSON Lines. The id of the third unit of document 7 is 7#3; its metadata is inherited.

    `language` names that of a text. Gives the notes.
    """

    def split(text: str) -> list[str]:
        return sentences(text, language(text)) if unit == "sentence" else paragraphs(text)

    texts = unbroken = 0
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
            counts = units["row"].unique_counts()
            texts, unbroken = texts + len(counts), unbroken + int((counts == 1).sum())
    if unit != "paragraph" or not unbroken:
        return []
    return [
        f"No line break was found in {unbroken:,} of {counted(texts, 'text')}, so each of those is "
        "one paragraph. For smaller units, choose sentences, or import the texts with their breaks."
    ]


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
