"""Corpora of any size, mixed from public texts so that none is a copy of another."""

import numpy as np
import polars as pl

from nucleate.methods.arrays import unit

CONCEPTS, DIMENSIONS, TOPICS = ["One", "Two", "Three"], 384, 100


def generated(corpora, count, kind, dimensions=DIMENSIONS, seed=0):
    """Short texts join parts of two tweets; long ones are 16 sentences of news, about 2 kB.

    The vectors are made up: a topic's centre and noise. `truth` names three of 100 topics.
    """
    rng = np.random.default_rng(seed)
    if kind == "short":
        tweets = pl.read_parquet(corpora / "tweets_100k.parquet")["text"].str.split(" ")
        pieces, each = tweets.list.head(7).list.join(" "), 2
    else:
        news = pl.read_parquet(corpora / "bbc_news.parquet")["text"]
        pieces, each = news.str.split(". ").explode().drop_nulls(), 16
    parts = [pl.lit(pieces.gather(rng.integers(len(pieces), size=count))) for _ in range(each)]
    topics = rng.integers(TOPICS, size=count)
    table = pl.select(
        id=pl.int_range(seed * 10**7, seed * 10**7 + count).cast(pl.String),
        text=pl.concat_str(parts, separator=" " if kind == "short" else ". "),
        year=rng.integers(2010, 2020, count),
        truth=pl.Series([*CONCEPTS, "none"]).gather(np.minimum(topics, len(CONCEPTS))),
    )
    if not dimensions:
        return table
    centres = np.random.default_rng(0).standard_normal((TOPICS, dimensions), np.float32)
    vectors = rng.standard_normal((count, dimensions), np.float32)
    vectors += 0.25 * centres[topics]
    return table.with_columns(vector=unit(vectors))
