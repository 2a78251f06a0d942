"""The public corpora with their vectors, which are kept in the user's cache between runs."""

import hashlib

import numpy as np
import polars as pl

from nucleate.cli.settings import Settings
from nucleate.encoders.choice import ENGLISH, Hardware
from nucleate.encoders.encoder import load_encoder
from nucleate.encoders.hub import locate

CACHE = Settings().model_cache


def embed(texts, encoder=ENGLISH, pooling="windows"):
    model = load_encoder(encoder, locate(encoder, None)[1], None, Hardware(CACHE))
    parts = [model.embed(texts[k : k + 2000], pooling) for k in range(0, len(texts), 2000)]
    return np.vstack(parts)


def kept(texts, encoder, pooling):
    digest = hashlib.sha256(repr((encoder, pooling, texts)).encode()).hexdigest()
    if not (path := CACHE / "benchmarks" / f"{digest[:12]}.npy").exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        np.save(path, embed(texts, encoder, pooling))
    return np.load(path)


def embedded(corpora, name, encoder=ENGLISH, pooling="windows"):
    """The distinct texts that are not empty, with the columns `labels` (a list) and `vector`."""
    text = pl.col("text")
    table = pl.read_parquet(corpora / f"{name}.parquet").with_columns(text.str.strip_chars())
    table = table.filter(text != "", text.is_first_distinct())
    vectors = kept(table["text"].to_list(), encoder, pooling)
    return table.with_columns(labels=pl.concat_list("^labels?$"), vector=vectors)
