"""Time a whole study of the New York Times headlines over HTTP, from start-up to the report."""

import time
from collections import defaultdict
from contextlib import ExitStack, contextmanager

import click
import numpy as np

from benchmarks.studies import corpora_option, fresh_service, labelled, search_nucleus
from tests.planted import answers_for, f1
from tests.serving import ids_of

CONCEPTS = ["Environment", "Energy", "Social Welfare", "Housing"]
seconds = defaultdict(list)


@contextmanager
def timed(step):
    start = time.perf_counter()
    yield
    seconds[step].append(time.perf_counter() - start)


def embed(api, truth):
    corpus = api.corpus()
    study = api.study(corpus, CONCEPTS)
    with timed("Upload to stored vectors, with a cold encoder"):
        job = api.start_import(corpus, truth.drop("truth"))
        while api.get(f"/v1/jobs/{job['id']}", wait=0.25)["state"] in ("queued", "running"):
            with timed("A keyword search while it embeds"):
                api.post(f"{study}/searches", keywords="pollut*, oil")
    with timed("From there to the first batch, with features prepared"):
        api.post(f"{study}/batches", size=20, strategy="random")
    return corpus


def train(api, study, truth):
    with timed("Four nuclei of ten examples, by search"):
        read = sum(search_nucleus(api, study, truth, concept) for concept in CONCEPTS)
    batch = api.post(f"{study}/batches", size=20)
    for _ in range(20):
        answers = answers_for(truth, ids_of(batch), CONCEPTS)
        with timed("A round: store 20 labels, refit, draw 20"):
            api.label(study, answers, batch_id=batch["id"])
            batch = api.post(f"{study}/batches", size=20)
    coder = api.account("coder")
    for _ in range(20):
        with timed("A coder's answer and next item"):
            [item] = coder.post(f"{study}/assignments/next")["items"]
            coder.post(f"{study}/answers", key=item["key"], skip="Timing only")
    print(f"Texts read: {read} for the nuclei, and 400 in batches")


def conclude(api, study, truth):
    with timed("Export of all predictions"):
        predictions = api.table(f"{study}/predictions")
    with timed("A validation of 600"):
        drawn = api.post(f"{study}/validations", size=600)
    api.label(study, answers_for(truth, ids_of(drawn), CONCEPTS), batch_id=drawn["batch_id"])
    with timed("Its estimates"):
        estimates = api.get(f"{study}/validations/{drawn['id']}/estimates")["items"]
    for step, path in {
        "Diagnostics": "diagnostics",
        "The report": "report.html",
        "The archive": "archive.zip",
    }.items():
        with timed(step):
            api.call("GET", f"{study}/{path}")
    for item in estimates:
        own = predictions.filter(concept=item["concept"]).with_columns(
            true=truth["truth"] == item["concept"]
        )
        left, share = own.filter(source="model"), item["prevalence"]
        print(
            f"{item['concept']}: {own['label'].count():,} classified, "
            f"F1 {f1(left['predicted'].to_numpy(), left['true'].to_numpy()):.2f} on the uncoded; "
            f"prevalence {share['estimate']:.2%} ({share['lower']:.2%} to {share['upper']:.2%}), "
            f"truly {own['true'].mean():.2%}"
        )


@click.command(help=__doc__)
@corpora_option
def main(corpora):
    truth = labelled(corpora, "nyt_cap")
    with ExitStack() as stack:
        with timed("From `nucleate serve` to the first answer"):
            api = stack.enter_context(fresh_service())
        study = api.study(embed(api, truth), CONCEPTS)
        train(api, study, truth)
        conclude(api, study, truth)
    for step, times in seconds.items():
        slowest = f" (slowest of {len(times)}: {max(times):.3f} s)" if len(times) > 1 else ""
        print(f"| {step} | {np.median(times):.3f} s{slowest} |")


if __name__ == "__main__":
    main()
