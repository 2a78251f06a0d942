"""Embedding on a GPU, against sentence-transformers in half precision at its best batch size."""

import statistics
import tempfile
import time
from functools import partial
from pathlib import Path

import click
import numpy as np
import pyarrow.parquet as pq
import torch
from sentence_transformers import SentenceTransformer

from benchmarks.replaying import row
from benchmarks.studies import corpora_option
from nucleate.embedding.chunks import CHUNK_BYTES
from nucleate.embedding.priority import MAX_DOCUMENTS
from nucleate.encoders.batching import runs
from nucleate.encoders.choice import ENGLISH, STRONGER, Hardware
from nucleate.encoders.encoder import load_encoder
from nucleate.encoders.hub import locate
from nucleate.methods.arrays import unit

SAMPLES = {"newsgroups": 5_000, "nyt_cap": 25_000, "bbc_news": 2_000, "goemotions": 25_000}
BATCH_SIZES = 64, 128, 256, 512, 1024, 2048


def texts_of(path: Path, size: int | None) -> list[str]:
    """Without repeats, which Nucleate would embed only once."""
    texts = pq.read_table(path)["text"].to_pylist()
    texts = list(dict.fromkeys(text for text in texts if text.strip()))
    return [texts[k] for k in np.random.default_rng(0).permutation(len(texts))[:size]]


def chunks_of(texts: list[str]) -> list[list[str]]:
    least = CHUNK_BYTES // MAX_DOCUMENTS
    sizes = np.array([max(least, len(text.encode())) for text in texts])
    return [texts[run] for run in runs(sizes, CHUNK_BYTES)]


def seconds(embed, calls: list[list[str]]) -> float:
    start = time.perf_counter()
    for texts in calls:
        embed(texts)
    return time.perf_counter() - start


def their_vectors(model, prompt: str, batch_size: int, texts: list[str]) -> np.ndarray:
    """Fetched at the end, which is quicker than its default of waiting for every batch."""
    vectors = model.encode(texts, prompt=prompt, batch_size=batch_size, convert_to_tensor=True)
    return vectors.float().cpu().numpy()


def best_batch_size(embed, calls: list[list[str]]) -> int:
    """The better of two tries counts, since a new shape of batch can be slow the first time."""
    return min(BATCH_SIZES * 2, key=lambda size: seconds(partial(embed, size), calls))


@click.command(help=__doc__)
@corpora_option
@click.option("--encoder", "encoders", multiple=True, default=[ENGLISH, STRONGER[ENGLISH]])
@click.option("--corpus", "names", multiple=True, default=list(SAMPLES), show_default=True)
@click.option("--size", type=click.IntRange(1), help="Texts of each corpus, if not the usual.")
@click.option("--runs", "repeats", type=click.IntRange(1), default=3, show_default=True)
def main(corpora: Path, encoders, names, size: int | None, repeats: int) -> None:
    if not torch.cuda.is_available():
        raise click.ClickException("This benchmark needs a CUDA GPU, and torch finds none.")
    print(f"{torch.cuda.get_device_name()}, torch {torch.__version__}; texts a second")
    row("Encoder", "Corpus", "Calls", "Best batch", "Theirs", "Ours", "Ratio", "Windows", "Cosine")
    for name in encoders:
        folder, revision = locate(name, None)
        ours = load_encoder(name, revision, "half", Hardware(Path(tempfile.gettempdir()), "cuda"))
        model = SentenceTransformer(str(folder), device="cuda").half()
        theirs = partial(their_vectors, model, ours.card.document_prompt)
        truncated, windows = (partial(ours.embed, pooling=how) for how in ("truncate", "windows"))
        for corpus in names:
            texts = texts_of(corpora / f"{corpus}.parquet", size or SAMPLES.get(corpus))
            cosine = np.vecdot(truncated(texts), unit(theirs(128, texts))).min()
            for calls in ([texts], chunks_of(texts)):
                best = best_batch_size(theirs, calls)
                ways = partial(theirs, best), truncated, windows
                turns = [[seconds(way, calls) for way in ways] for _ in range(repeats)]
                rates = [len(texts) / statistics.median(own) for own in zip(*turns, strict=True)]
                their_rate, our_rate, in_windows = (f"{rate:,.0f}" for rate in rates)
                about = Path(name).name, corpus, len(calls), best
                ratio = f"{rates[1] / rates[0]:.1f}"
                row(*about, their_rate, our_rate, ratio, in_windows, f"{cosine:.5f}")


if __name__ == "__main__":
    main()
