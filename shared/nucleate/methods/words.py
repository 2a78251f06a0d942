"""TF-IDF over the beginnings of words, which serve as stems in any language.

It is in Polars, since scikit-learn's vectorizer tokenizes in Python and holds every count at once.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from nucleate.methods.arrays import Floats

STEM_LENGTH = 5
MAX_TERMS = 100_000
SLICE_BYTES = 20_000_000
UNSPACED = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]"
TOKEN = rf"{UNSPACED}|[\w--{UNSPACED}]{{2,}}|[!?\p{{Extended_Pictographic}}]"


@dataclass(frozen=True)
class Vocabulary:
    terms: pl.Series
    rarity: Floats

    @classmethod
    def fit(cls, texts: pl.Series) -> tuple[Self, csr_array]:
        """The commonest terms that are in two texts or more, and the texts' rows."""
        parts = [_Counts.of(some) for some in text_slices(texts)]
        kept = (
            pl.concat(part.usage() for part in parts)
            .group_by("term")
            .agg(pl.sum("len"))
            .filter(pl.col("len") >= 2)
            .sort(["len", "term"], descending=[True, False])
            .head(MAX_TERMS)
        )
        rarity = 1 + np.log((1 + len(texts)) / (1 + kept["len"].to_numpy()))
        fitted = cls(kept["term"], rarity.astype(np.float32))
        return fitted, vstack([fitted._weighted(part) for part in parts], format="csr")

    def transform(self, texts: pl.Series) -> csr_array:
        """Rows of unit length, with logarithmic counts."""
        parts = (self._weighted(_Counts.of(some)) for some in text_slices(texts))
        return vstack(list(parts), format="csr")

    def _weighted(self, part: _Counts) -> csr_array:
        known = self.terms.to_frame("term").with_row_index("column")
        found = part.terms.to_frame("term").join(known, "term", "left", maintain_order="left")
        cells = part.counts.tocoo()
        column = found["column"].cast(pl.Int32).fill_null(-1).to_numpy()[cells.col]
        row, count, column = (one[column >= 0] for one in (cells.row, cells.data, column))
        weights = (1 + np.log(count, dtype=np.float64)) * self.rarity[column]
        weights /= np.sqrt(np.bincount(row, weights**2))[row]
        shape = part.counts.shape[0], len(self.terms)
        return csr_array((weights.astype(np.float32), (row, column)), shape=shape)


@dataclass(frozen=True)
class _Counts:
    """How often each of some texts uses each of their `terms`."""

    terms: pl.Series
    counts: csr_array

    @classmethod
    def of(cls, texts: pl.Series) -> Self:
        tokens = _tokens(texts)
        terms = tokens["term"].unique()
        columns = tokens["term"].cast(pl.Enum(terms)).to_physical()
        cells = tuple(one.cast(pl.Int32).to_numpy() for one in (tokens["row"], columns))
        ones = np.ones(len(tokens), np.int32)
        return cls(terms, csr_array((ones, cells), shape=(len(texts), len(terms))))

    def usage(self) -> pl.DataFrame:
        texts = np.bincount(self.counts.indices, minlength=len(self.terms))
        return pl.DataFrame({"term": self.terms, "len": texts})


def whole_word(term: str, texts: pl.Series) -> str:
    """The commonest word of these texts that the term stands for."""
    words = _words(texts)["term"]
    commonest = words.filter(words.str.head(STEM_LENGTH) == term).mode().sort()
    return str(commonest[0]) if len(commonest) else term


def _words(texts: pl.Series) -> pl.DataFrame:
    found = texts.str.to_lowercase().str.extract_all(TOKEN)
    return found.to_frame("term").with_row_index("row").explode("term").drop_nulls()


def _tokens(texts: pl.Series) -> pl.DataFrame:
    """row, term. Scripts without spaces give each character and each pair of them."""
    term = pl.col("term")
    tokens = _words(texts).with_columns(term.str.head(STEM_LENGTH))
    if texts.str.contains(UNSPACED).any():
        unspaced = term.str.contains(UNSPACED)
        is_pair = unspaced & unspaced.shift(-1) & (pl.col("row") == pl.col("row").shift(-1))
        pairs = tokens.select("row", term=pl.when(is_pair).then(term + term.shift(-1)))
        tokens = pl.concat([tokens, pairs.drop_nulls()])
    return tokens


def text_slices(texts: pl.Series, size: int = SLICE_BYTES) -> Iterator[pl.Series]:
    ends = np.cumsum(texts.str.len_bytes().to_numpy(), dtype=np.int64) // size
    cuts = [0, *(np.flatnonzero(np.diff(ends)) + 1).tolist(), len(texts)]
    return (texts[start:stop] for start, stop in pairwise(cuts))
