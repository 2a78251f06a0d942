"""How often a corrected logit's intervals hold the slopes that coding everything would give."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import click
import numpy as np
import polars as pl
from scipy.stats import gmean
from sklearn.linear_model import LogisticRegression

from benchmarks.honest_intervals import train
from benchmarks.replaying import row
from benchmarks.studies import corpora_option, fresh_service, rows_of
from benchmarks.tasks import TASKS, SplitTask, load_task
from tests.serving import Client

DEFAULT_TASKS = "bills", "gun-frames", "emotions"
COVARIATES, SIZE = ["length", "planted"], 600


def whole_corpus(x: np.ndarray, y: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The slopes, and their standard errors in a simple random sample."""
    fitted = LogisticRegression(alpha=1e-9, tol=1e-8).fit(x, y)
    p, x = fitted.predict_proba(x)[:, 1], np.column_stack([np.ones(len(x)), x])
    variances = np.linalg.inv(x.T * (p * (1 - p)) @ x).diagonal()[1:]
    return fitted.coef_[0], np.sqrt(variances * len(x) / SIZE)


def slopes(api: Client, task: SplitTask, repeats: int) -> Iterator[dict]:
    length = np.log(task.documents["text"].str.len_chars().to_numpy())
    planted = np.random.default_rng(0).normal(size=len(length)) + 0.7 * (task.truth > 0)
    x = np.column_stack([length, planted]).round(4)
    study, _ = train(
        api, replace(task, documents=task.documents.hstack(pl.DataFrame(x, COVARIATES)))
    )
    truths = [whole_corpus(x, members) for members in task.members.T]
    for _ in range(repeats):
        sample = api.post(f"{study}/validations", size=SIZE)
        api.label(study, task.answers(rows_of(sample)), batch_id=sample["batch_id"])
        for concept, truth in zip(task.concepts, truths, strict=True):
            path = f"{study}/validations/{sample['id']}/regressions"
            found = api.post(path, concept=concept, covariates=COVARIATES)["items"][1:]
            for one, slope, error in zip(found, *truth, strict=True):
                held, gain = one["lower"] <= slope <= one["upper"], (error / one["std_error"]) ** 2
                yield {"of": f"{concept} {one['term']}", "held": bool(held), "gain": gain}


@click.command(help=__doc__)
@corpora_option
@click.option("--repeats", default=30, show_default=True)
@click.argument("names", nargs=-1, type=click.Choice(list(TASKS)), metavar="[TASK]...")
def main(corpora: Path, repeats: int, names: tuple[str, ...]) -> None:
    row("Task", "Held", "The worst slope", "Times the labels in a random sample")
    with fresh_service() as api:
        for name in names or DEFAULT_TASKS:
            table = pl.DataFrame(slopes(api, load_task(corpora, name, TASKS[name]), repeats))
            worst = table.group_by("of").agg(pl.mean("held"))["held"].min()
            row(name, table["held"].mean(), worst, gmean(table["gain"]))


if __name__ == "__main__":
    main()
