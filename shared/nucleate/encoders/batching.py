"""Texts in batches of about the same number of tokens, so that little is spent on padding."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import batched, chain
from typing import NamedTuple

import numpy as np

from nucleate.encoders.card import Card
from nucleate.methods.arrays import Floats, Rows

SLICE = 2_048  # texts; the next slice is tokenized while a model reads this one


class Batch(NamedTuple):
    rows: Rows
    ids: Rows
    mask: Rows


class Batcher:
    def __init__(self, card: Card) -> None:
        self.padding, self.tokenizer = card.padding, card.new_tokenizer()
        self.tokenizer.enable_truncation(card.max_tokens)

    def batches(self, texts: Sequence[str], tokens: int) -> Iterator[Batch]:
        def tokenize(rows: Sequence[int]) -> list[Batch]:
            encodings = self.tokenizer.encode_batch_fast([texts[row] for row in rows])
            return list(self._padded(np.array(rows), [one.ids for one in encodings], tokens))

        longest_first = sorted(range(len(texts)), key=lambda row: -len(texts[row]))
        with ThreadPoolExecutor(1) as thread:
            slices = batched(longest_first, SLICE, strict=False)
            yield from chain.from_iterable(thread.map(tokenize, slices, buffersize=1))

    def _padded(self, rows: Rows, tokens: list[list[int]], budget: int) -> Iterator[Batch]:
        lengths = np.array([len(ids) for ids in tokens])
        waiting = np.argsort(-lengths, kind="stable")
        while len(waiting):
            width = max(1, lengths[waiting[0]])
            own, waiting = np.split(waiting, [max(1, budget // width)])
            mask = np.arange(width) < lengths[own, None]
            ids = np.full(mask.shape, self.padding, np.int64)
            ids[mask] = [token for k in own for token in tokens[k]]
            yield Batch(rows[own], ids, mask.astype(np.int64))


def in_order(rows: Sequence[Rows], vectors: Floats) -> Floats:
    """The vectors of consecutive batches, in the order of the texts."""
    return vectors[np.argsort(np.concatenate(rows))]
