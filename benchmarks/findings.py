"""Seconds for each call between a validation and a paper, on a generated corpus of short texts."""

import time

import click
import numpy as np
import polars as pl

from benchmarks.generated import CONCEPTS, generated
from benchmarks.replaying import row
from benchmarks.studies import corpora_option, fresh_service, wait_until_idle
from tests.planted import answers_for, nucleus
from tests.serving import ids_of

NUMBERS = [f"x{k}" for k in range(8)]
COVARIATES = " + ".join([*NUMBERS, "year", "outlet"])


def calls(api, corpus, study, path, earlier, table):
    leanings = {"file": ("leanings.csv", b"outlet,leaning\na,left\nb,right\nc,left\n")}
    model = {"concept": "One"}
    return {
        "A logit with ten covariates": lambda: api.post(
            f"{path}/regressions", formula=f"One ~ {COVARIATES}"
        ),
        "The same, clustered": lambda: api.post(
            f"{path}/regressions", formula=f"One ~ {COVARIATES}", cluster="author"
        ),
        "The concept as a predictor": lambda: api.post(
            f"{path}/regressions", formula=f"y ~ One + {COVARIATES}", family="linear"
        ),
        "A table of 30 cells, with its chart": lambda: api.post(
            f"{path}/tables", rows="outlet", columns="year", concepts=["One"], chart=True
        ),
        "A trend of three concepts": lambda: api.post(f"{path}/trends", time="year"),
        "Overlaps of three concepts": lambda: api.post(f"{path}/overlaps"),
        "A comparison": lambda: api.post(f"{path}/comparisons", earlier=earlier),
        "Joining metadata": lambda: api.call(
            "POST",
            f"{corpus}/metadata-imports",
            files=leanings,
            data={"by": "outlet", "replace": "true"},
        ),
        "The model's download": lambda: api.call("GET", f"{path}/model.zip"),
        "Its words": lambda: api.post(f"{study}/model/words", **model),
        "Its themes": lambda: api.post(f"{study}/model/themes", **model),
        "An explanation": lambda: api.post(
            f"{study}/model/explanations", **model, document_id=table["id"][5]
        ),
        "The report": lambda: api.call("GET", f"{study}/report.html"),
    }


@click.command(help=__doc__)
@corpora_option
@click.argument("count", type=int)
@click.option("--dimensions", default=32, show_default=True, help="Of the supplied vectors.")
def main(corpora, count, dimensions):
    rng, table = np.random.default_rng(0), generated(corpora, count, "short", dimensions)
    table = table.with_columns(
        **{name: rng.normal(size=count).round(4) for name in [*NUMBERS, "y"]},
        outlet=rng.choice(["a", "b", "c"], count),
        author=rng.integers(500, size=count),
        truth=pl.Series([*CONCEPTS, "none"]).gather(np.minimum(rng.integers(10, size=count), 3)),
    )
    with fresh_service() as api:
        study, truth = api.study(corpus := api.corpus(table), CONCEPTS), table.select("id", "truth")
        api.label(study, nucleus(truth, 20, CONCEPTS))
        drawn = [api.post(f"{study}/validations", size=600) for _ in range(2)]
        for one in drawn:
            api.label(study, answers_for(truth, ids_of(one), CONCEPTS), batch_id=one["batch_id"])
        wait_until_idle(api)
        path = f"{study}/validations/{drawn[1]['id']}"
        row("Call", "First", "Again")
        for name, call in calls(api, corpus, study, path, drawn[0]["id"], table).items():
            times = [time.perf_counter()]
            for _ in range(2):
                call()
                times.append(time.perf_counter())
            row(name, *np.diff(times).tolist())


if __name__ == "__main__":
    main()
