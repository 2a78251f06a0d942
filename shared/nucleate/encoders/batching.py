"""Texts in batches of about the same number of tokens, so that little is spent on padding."""

import re
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, chain
from typing import NamedTuple

import numpy as np

from nucleate.encoders.card import Card
from nucleate.methods.arrays import Floats, Rows

SLICE = 2_048  # texts; the next slice is tokenized while a model reads this one
PACKED_SLICE = 200_000  # characters; few, since the GPU is idle until the first slice is ready
TOKEN_CHARACTERS = 6  # more than a token of prose has on average
WORD_END = re.compile(r"\S ")
THREADS = 2  # one turns its tokens into arrays, which holds the GIL, while the other tokenizes


class Batch(NamedTuple):
    rows: Rows
    ids: Rows
    mask: Rows


class Packed(NamedTuple):
    """The tokens of some texts, end to end."""

    rows: Rows
    ids: Rows
    lengths: Rows


class Batcher:
    def __init__(self, card: Card) -> None:
        self.padding, self.max_tokens = card.padding, card.max_tokens
        self.tokenizer = card.new_tokenizer()
        self.tokenizer.enable_truncation(card.max_tokens)

    def batches(self, texts: Sequence[str], tokens: int) -> Iterator[Batch]:
        longest_first = sorted(range(len(texts)), key=lambda row: -len(texts[row]))
        slices = map(np.array, batched(longest_first, SLICE, strict=False))
        for rows, ids, lengths in self._tokenized(texts, slices):
            starts, waiting = np.cumsum(lengths) - lengths, np.argsort(-lengths, kind="stable")
            while len(waiting):
                width = max(1, lengths[waiting[0]])
                own, waiting = np.split(waiting, [max(1, tokens // width)])
                mask = np.arange(width) < lengths[own, None]
                padded = np.full(mask.shape, self.padding, np.int64)
                padded[mask] = ids[(starts[own, None] + np.arange(width))[mask]]
                yield Batch(rows[own], padded, mask.astype(np.int64))

    def packed(self, texts: Sequence[str], tokens: int) -> Iterator[Packed]:
        """Batches without any padding, in the order of the texts."""
        sizes = np.minimum([len(text) for text in texts], TOKEN_CHARACTERS * self.max_tokens)
        slices = (np.arange(run.start, run.stop) for run in runs(sizes, PACKED_SLICE))
        for rows, ids, lengths in self._tokenized(texts, slices):
            starts = np.cumulative_sum(lengths, include_initial=True)
            for run in runs(lengths, tokens):
                yield Packed(rows[run], ids[starts[run.start] : starts[run.stop]], lengths[run])

    def _tokenized(self, texts: Sequence[str], slices: Iterable[Rows]) -> Iterator[Packed]:
        def tokenize(rows: Rows) -> Packed:
            tokens = self._ids([texts[row] for row in rows.tolist()])
            lengths = np.fromiter(map(len, tokens), np.int64, len(tokens))
            return Packed(rows, np.fromiter(chain.from_iterable(tokens), np.int64), lengths)

        with ThreadPoolExecutor(THREADS) as threads:
            yield from threads.map(tokenize, slices, buffersize=THREADS)

    def _ids(self, texts: list[str]) -> list[list[int]]:
        """A tokenizer reads all of a text before it truncates, so it first gets only the start."""
        reach = TOKEN_CHARACTERS * self.max_tokens
        starts = [text if len(text) <= reach else _up_to_a_space(text, reach) for text in texts]
        tokens = [one.ids for one in self.tokenizer.encode_batch_fast(starts)]
        short = [
            k
            for k, start in enumerate(starts)
            if len(start) < len(texts[k]) and len(tokens[k]) < self.max_tokens
        ]
        again = self.tokenizer.encode_batch_fast([texts[k] for k in short])
        for k, whole in zip(short, again, strict=True):
            tokens[k] = whole.ids
        return tokens


def _up_to_a_space(text: str, least: int) -> str:
    """A cut within a word, or within a run of spaces, would change the tokens before it."""
    return text[: end.start() + 1] if (end := WORD_END.search(text, least)) else text


def runs(sizes: Rows, most: int) -> Iterator[slice]:
    """Consecutive items whose sizes add up to at most `most`, or a single larger one."""
    before, start = np.cumulative_sum(sizes, include_initial=True), 0
    while start < len(sizes):
        stop = max(start + 1, int(np.searchsorted(before, before[start] + most, "right")) - 1)
        yield slice(start, stop)
        start = stop


def in_order(rows: Sequence[Rows], vectors: Floats) -> Floats:
    """The vectors of consecutive batches, in the order of the texts."""
    return vectors[np.argsort(np.concatenate(rows))]
