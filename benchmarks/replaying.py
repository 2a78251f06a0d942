"""Tasks cut from the public corpora, replayed in process with the product's own simulation."""

import multiprocessing
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.embedded import embed, kept
from benchmarks.keywords import keyword_hits, keyword_start
from nucleate.classifiers.registry import CLASSIFIERS
from nucleate.encoders.choice import ENGLISH, STRONGER
from nucleate.methods.copies import near_copies
from nucleate.methods.features import fit_space
from nucleate.methods.joining import Joiner
from nucleate.training.replay import Material, Replay


@dataclass
class Task:
    """`concepts` gives each name the corpus's labels that belong to it.

    With `stronger`, the stronger encoder has read every text too.
    """

    table: pl.DataFrame
    concepts: dict[str, list[str]]
    encoder: str = ENGLISH
    stronger: bool = False

    @cached_property
    def truth(self):
        labels = self.table["labels"].list
        own = (labels.eval(pl.element().is_in(v)).list.any() for v in self.concepts.values())
        return np.column_stack(list(own))

    @cached_property
    def material(self):
        texts, vectors = self.table["text"], self.table["vector"].to_numpy()
        names, rows = list(self.concepts), np.arange(len(texts))
        named = embed(names, self.encoder)
        joiner, dense, both = None, vectors.copy(), named
        if self.stronger:
            second = STRONGER[self.encoder], "opening"
            joiner = Joiner.fit(vectors, theirs := kept(texts.to_list(), *second))
            dense = joiner.join(np.hstack([vectors, theirs]))
            both = np.hstack([named, embed(names, *second)])
        space, features = fit_space(texts, dense, joiner)
        described = space.transform(pl.Series(names), both)
        groups = near_copies(texts, rows)
        return Material(features, vectors, rows >= 0, rows, groups, described, named)

    def pool(self, run, share):
        """What may be drawn; the rest is held out. Near copies stay on one side."""
        drawn = np.random.default_rng([run, 5]).random(len(self.table)) < share
        return drawn[self.material.groups]

    def replay(self, pool, run, classifier="ridge", answers=None):
        answers = self.truth if answers is None else answers
        return Replay(
            self.material,
            answers,
            pool,
            self.truth.sum(1).max() <= 1,
            run,
            CLASSIFIERS[classifier](),
        )

    @cached_property
    def keyword_hits(self):
        return keyword_hits(self.table["text"], self.truth)

    def keyword_start(self, pool, run):
        return keyword_start(self.keyword_hits, self.truth, pool, run)


def each_run(task, work, runs):
    """`work(task, run)` on every core, as an array with the runs first."""
    _shared[:] = [task, work, task.material, task.truth]
    start = partial(threadpool_limits, 1)
    with multiprocessing.get_context("fork").Pool(initializer=start) as workers:
        return np.array(workers.map(_run, range(runs), 1))


_shared = []


def _run(run):
    return _shared[1](_shared[0], run)


def row(*cells):
    shown = (f"{cell:.3f}" if isinstance(cell, float) else str(cell) for cell in cells)
    print(f"| {' | '.join(shown)} |", flush=True)
