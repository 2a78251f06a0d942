"""A made-up corpus whose concepts are known. It brings its vectors, so it needs no encoder."""

import numpy as np
import polars as pl

CONCEPTS = ["Red", "Blue"]


def planted(size=1500, shares=(0.04, 0.06), seed=0, noise=0.22):
    """The column `truth` is a concept's name or "none"."""
    rng = np.random.default_rng(seed)
    kinds = rng.choice(3, size, p=[*shares, 1 - sum(shares)])
    centres = np.random.default_rng(0).normal(size=(22, 32)) / np.sqrt(32)
    topics = np.where(kinds < 2, kinds, rng.integers(2, 22, size))
    vectors = centres[topics] + noise * rng.normal(size=(size, 32))
    return pl.DataFrame(
        {
            "id": [f"{seed}-{row:05}" for row in range(size)],
            "text": [" ".join(f"w{w}" for w in rng.integers(300, size=8)) for _ in range(size)],
            "year": rng.integers(2000, 2004, size),
            "truth": np.array([*CONCEPTS, "none"])[kinds],
            "vector": vectors.astype(np.float32),
        }
    )


def answers_for(documents, ids, concepts=CONCEPTS):
    """What a faultless coder answers."""
    truth = dict(documents.select("id", "truth").rows())
    return {k: {name: "yes" if truth[k] == name else "no" for name in concepts} for k in ids}


def nucleus(documents, each=5, concepts=CONCEPTS):
    ids = [k for name in concepts for k in documents.filter(truth=name)["id"][:each]]
    return answers_for(documents, ids, concepts)


def f1(called, true):
    return 2 * np.sum(called & true) / (np.sum(called) + np.sum(true))
