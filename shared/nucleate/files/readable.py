"""A column of texts as a person reads them, where a program wrote pieces, HTML or escapes."""

import ast
import html
import json
import re
import warnings
from collections.abc import Callable
from typing import Any

import polars as pl

from nucleate.files.markup import BLOCKS, html_text
from nucleate.files.table import KEEP_RAW, Table, as_text, name_key
from nucleate.problems import quoted

SAMPLE, FEWEST = 2_000, 3
INLINE = "a|b|i|u|em|strong|span|br|img|li|font|sub|sup|code|html|body"
TAG = rf"(?i)</?({BLOCKS}|{INLINE})(\s[^<>]*)?/?>"
WRAPPED = rf"(?is)^<(!doctype|html|body|span|{BLOCKS})\b.*</\w+>$"
STRUCTURE = rf"(?i)</({BLOCKS}|li)>|<br\s*/?>|<a\s[^<>]*href="
ENTITY = r"&(amp|lt|gt|quot|apos|nbsp|#\d{1,7}|#x[0-9a-fA-F]{1,6});"
TWITTER = {
    *("id_str", "tweet_id", "status_id", "retweet_count", "is_retweet", "screen_name"),
    *("edit_history_tweet_ids", "author_id", "in_reply_to_status_id", "in_reply_to_user_id"),
}
PARAGRAPHS = {"paragraph", "p", "heading", "header", "title"}


class Readable:
    """What kind of column it is follows from its first texts, so that all are read alike."""

    def __init__(self, table: Table, position: str) -> None:
        self._table, self._name = table, quoted(table.names[int(position)])
        self._is_judged = self._is_html = False
        self._has_lists = table.has_lists
        self._is_escaped = any(name_key(n).rpartition(".")[2] in TWITTER for n in table.names)

    def __call__(self, texts: pl.Series) -> pl.Series:
        if not self._is_judged and len(sample := texts.filter(texts != "").head(SAMPLE)):
            self._judge(sample)
        if self._has_lists:
            said = "Lists in the column {} were joined into texts."
            texts = self._changed(texts, texts.str.starts_with("["), _joined, said)
        if self._is_html:
            said = "The column {} holds HTML, of which only the text was kept."
            return self._changed(texts, texts.str.contains("[<&]"), _without_markup, said)
        if self._is_escaped:
            said = "Escapes like &amp; in the column {} were read as their characters."
            return self._changed(texts, texts.str.contains(ENTITY), _unescaped, said)
        return texts

    def _judge(self, sample: pl.Series) -> None:
        def count(pattern: str) -> int:
            return int(sample.str.contains(pattern).sum())

        self._is_judged, half = True, len(sample) / 2
        self._has_lists |= count(r"""(?s)^\[["'].*["']\]$""") > half
        self._has_lists |= count(r"""(?s)^\[.*\{["']type["']: ?["']\w+["'], ?["']text["']""") > 0
        wrapped = count(WRAPPED)
        self._is_html = wrapped > half or (count(STRUCTURE) > half and len(sample) >= FEWEST)
        if count(ENTITY) > 1 and not self._is_escaped:
            bare = sample.str.replace_all(ENTITY, "").str.contains("[&<>]")
            self._is_escaped = not bare.any()
        if wrapped and not self._is_html:
            self._table.note(
                f"Some texts in the column {self._name} are HTML. They were kept as they are, "
                "since most are not."
            )

    def _changed(
        self, texts: pl.Series, chosen: pl.Series, change: Callable[[str], str], said: str
    ) -> pl.Series:
        old = texts.filter(chosen).to_list()
        if (new := [change(text) for text in old]) == old:
            return texts
        self._table.note(f"{said.format(self._name)} {KEEP_RAW}")
        tidy = [as_text(text).replace("\0", "").strip() for text in new]
        return texts.clone().scatter(chosen.arg_true(), tidy)


def _without_markup(text: str) -> str:
    return html_text(text) if re.search(TAG, text) else html.unescape(text)


def _unescaped(text: str) -> str:
    return re.sub(ENTITY, lambda entity: html.unescape(entity[0]), text)


def _joined(text: str) -> str:
    """Telegram's pieces run on, words are spaced, and paragraphs get a blank line."""
    if (items := _list_in(text)) is None:
        return text
    items = [item for item in items if item is not None]
    pieces: list[Any] = [item.get("text") if isinstance(item, dict) else item for item in items]
    if not all(isinstance(piece, str) for piece in pieces):
        return text
    kinds = {str(item["type"]) for item in items if isinstance(item, dict) and "type" in item}
    if kinds and kinds.isdisjoint(PARAGRAPHS):
        return "".join(pieces)
    are_words = all(len(piece) < 30 and " " not in piece for piece in pieces)
    return (" " if are_words else "\n\n").join(filter(None, map(str.strip, pieces)))


def _list_in(text: str) -> list[Any] | None:
    """As JSON has it, or as pandas writes one to a CSV file."""
    readers: list[Callable[[str], Any]] = [json.loads, ast.literal_eval]
    for read in readers:
        try:
            with warnings.catch_warnings(action="ignore", category=SyntaxWarning):
                value = read(text)
        except ValueError, SyntaxError, TypeError, RecursionError, MemoryError:
            continue
        return value if isinstance(value, list) else None
    return None
