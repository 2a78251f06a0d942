"""The protocol of Weeber et al. (2021), with the default learner: macro F1 by labels."""

from functools import partial

import click
import numpy as np
import polars as pl

from benchmarks.embedded import embedded
from benchmarks.replaying import Task, each_run, row
from benchmarks.studies import corpora_option

COUNTS = (246, 713, 1_499)  # 10%, 29% and 61% of 2,458
CLASSES = {
    "newsgroups": {
        "Gun politics": ["talk.politics.guns"],
        "Middle East politics": ["talk.politics.mideast"],
        "Religion": ["soc.religion.christian", "talk.religion.misc", "alt.atheism"],
    },
    "nyt_cap": {
        "Civil rights": ["Civil Rights"],
        "Law and crime": ["Law and Crime"],
        "Government operations": ["Government Operations"],
    },
}
FRAMES = {
    "Conflict": ["conflict"],
    "Resolution": ["resolution"],
    "Economic consequences": ["economic"],
    "Human interest": ["human_interest"],
    "Morality": ["moral"],
}


def curve(strategy, start, batch, shown, task, run):
    pool, scores = task.pool(run, 0.8), []
    replay = task.replay(pool, run)
    replay.round("random", start)
    for labels in shown:
        for _ in range((labels - len(replay.read)) // batch):
            replay.round(strategy, batch)
        scores.append(replay.f1(task.truth, ~pool).mean())
    return scores


def whole_pool(task, run):
    replay = task.replay(pool := task.pool(run, 0.8), run)
    replay.label(np.flatnonzero(pool))
    return replay.f1(task.truth, ~pool).mean()


def compare(name, task, start, batch, shown, runs):
    row(name, *shown, "Whole pool")
    whole = each_run(task, whole_pool, runs)
    for strategy, first, size in [
        ("random", start, batch),
        ("margin", start, batch),
        ("auto", 0, 20),
    ]:
        f1 = each_run(task, partial(curve, strategy, first, size, shown), runs)
        error = (f1 - whole[:, None]).std(0, ddof=1).max() / np.sqrt(runs)
        row(f"{strategy}, after {first} random", *f1.mean(0), whole.mean(), f"± {error:.3f}")


@click.command(help=__doc__)
@corpora_option
@click.option("--runs", default=20)
def main(corpora, runs):
    for name, classes in CLASSES.items():
        table = embedded(corpora, name)
        parts = zip(classes.values(), COUNTS, strict=True)
        cut = pl.concat(
            table.filter(pl.col("label").is_in(own)).sample(n, seed=0) for own, n in parts
        )
        compare(name, Task(cut, classes), 160, 40, [160, 240, 320, 400, 560], runs)
    articles = Task(embedded(corpora, "climate_frames"), FRAMES)
    compare("climate_frames", articles, 40, 20, [40, 80, 120, 160, 240], runs)


if __name__ == "__main__":
    main()
