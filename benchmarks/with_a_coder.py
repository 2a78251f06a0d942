"""The study with a coder of Markus et al., simulated: 284 texts read in all."""

from functools import partial

import click
import numpy as np

from benchmarks.embedded import embedded
from benchmarks.first_paper import THREE
from benchmarks.replaying import Task, each_run, row
from benchmarks.studies import corpora_option

READ = 284
SET_UPS = [
    ("strata", "svm", "sentences", 2),
    ("strata", "naive_bayes", "sentences", 2),
    ("auto", "ridge", "windows", 2),
    ("auto", "ridge", "windows", 12),
]


def study(strategy, classifier, rounds, task, run):
    pool = task.pool(run, 0.8)
    replay = task.replay(pool, run, classifier)
    replay.label(task.keyword_start(pool, run))
    for left in range(rounds, 0, -1):
        replay.round(strategy, (READ - len(replay.read)) // left)
    return replay.f1(task.truth, ~pool)


@click.command(help=__doc__)
@corpora_option
@click.option("--runs", default=30)
def main(corpora, runs):
    poolings = {pooling for _, _, pooling, _ in SET_UPS}
    tasks = {p: Task(embedded(corpora, "newsgroups", pooling=p), THREE) for p in poolings}
    row("Strategy", "Classifier", "Rounds", *THREE, "Largest standard error")
    for strategy, classifier, pooling, rounds in SET_UPS:
        f1 = each_run(tasks[pooling], partial(study, strategy, classifier, rounds), runs)
        row(strategy, classifier, rounds, *f1.mean(0), f1.std(0, ddof=1).max() / np.sqrt(runs))


if __name__ == "__main__":
    main()
