"""The encoder alone, beside fastembed and sentence-transformers' ONNX and OpenVINO back ends.

These cannot share an environment. Give each one's Python, as in `fastembed=/path/to/python`.
"""

import json
import subprocess
import tempfile
import time
from pathlib import Path

import click
import numpy as np
import openvino as ov
import polars as pl
import torch

from benchmarks.embedded import CACHE
from benchmarks.replaying import row
from benchmarks.studies import corpora_option
from nucleate.encoders.choice import ENGLISH, Hardware
from nucleate.encoders.encoder import load_encoder
from nucleate.encoders.hub import locate

LAYERS, WIDTH, MAX_TOKENS = 6, 384, 256
PEER = """
import json, sys, time
name, texts = sys.argv[1], json.load(open(sys.argv[2]))
if name == "fastembed":
    from fastembed import TextEmbedding
    from fastembed.common.model_description import ModelSource, PoolingType
    TextEmbedding.add_custom_model(
        "peer", PoolingType.MEAN, True, ModelSource(hf="Xenova/all-MiniLM-L6-v2"), 384
    )
    model = TextEmbedding("peer")
    model.model.tokenizer.enable_truncation(256)
    model.model.tokenizer.enable_padding()
    encode = lambda texts, size: list(model.embed(sorted(texts, key=len), batch_size=size))
else:
    from sentence_transformers import SentenceTransformer
    model = SentenceTransformer(sys.argv[3], backend=name)
    encode = lambda texts, size: model.encode(texts, batch_size=size)
seconds = []
for size in (8, 32):
    encode(texts[:32], size)
    start = time.perf_counter()
    encode(texts, size)
    seconds.append(time.perf_counter() - start)
print(min(seconds))
"""


def matrix_rate():
    """Operations a second, of large products in bfloat16 where the processor has it."""
    has_bfloat16 = "BF16" in ov.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES")
    kind, rates = torch.bfloat16 if has_bfloat16 else torch.float32, []
    for _ in range(4):
        square, start = torch.ones(3072, 3072, dtype=kind), time.perf_counter()
        square @ square
        rates.append(2 * 3072**3 / (time.perf_counter() - start))
    return max(rates)


@click.command(help=__doc__)
@corpora_option
@click.argument("peers", nargs=-1)
def main(corpora, peers):
    folder, revision = locate(ENGLISH, None)
    encoder, rate = load_encoder(ENGLISH, revision, None, Hardware(CACHE)), matrix_rate()
    pythons = dict(peer.split("=") for peer in peers)
    row("Texts", "Nucleate (s)", *pythons, f"Share of {rate / 1e9:.0f} GFLOPS")
    for name, count in [("bbc_news", 250), ("goemotions", 3_000)]:
        texts = pl.read_parquet(corpora / f"{name}.parquet")["text"].sample(count, seed=0).to_list()
        encoder.embed(texts[:32], "truncate")
        start = time.perf_counter()
        encoder.embed(texts, "truncate")
        ours = time.perf_counter() - start
        tokens = np.minimum([len(one) for one in encoder.tokenizer.encode_batch(texts)], MAX_TOKENS)
        work = LAYERS * np.sum(24 * WIDTH**2 * tokens + 4 * WIDTH * tokens**2)
        with tempfile.TemporaryDirectory() as scratch:
            (file := Path(scratch) / "texts.json").write_text(json.dumps(texts))
            runs = ([python, "-c", PEER, peer, file, folder] for peer, python in pythons.items())
            theirs = [float(subprocess.check_output(run).split()[-1]) for run in runs]
        row(name, ours, *theirs, f"{work / ours / rate:.0%}")


if __name__ == "__main__":
    main()
