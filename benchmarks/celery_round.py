"""A round through Celery, PostgreSQL and Redis, beside the same in process; and a killed worker."""

import tempfile
import time
from pathlib import Path

import click
import numpy as np

from benchmarks.studies import fresh_service
from tests.cluster.deployment import deployed
from tests.planted import CONCEPTS, answers_for, nucleus, planted
from tests.servers import until
from tests.serving import ids_of


def rounds(api, documents):
    study = api.study(api.corpus(documents), CONCEPTS)
    links, answers = {}, nucleus(documents)
    while True:
        start = time.perf_counter()
        api.label(study, answers, **links)
        batch = api.post(f"{study}/batches", size=20)
        yield time.perf_counter() - start
        links, answers = {"batch_id": batch["id"]}, answers_for(documents, ids_of(batch))


def recovery(cluster, documents):
    """Seconds from `kill -9` of a worker until a second one is running its job."""
    corpus, worker = cluster.corpus(documents), cluster.processes["training"]
    job = cluster.http.post(f"{corpus}/simulations", json={"label_column": "truth", "runs": 500})
    lease = "SELECT lease FROM jobs WHERE id = %s AND progress > 0 AND lease IS NOT NULL"
    first = until(lambda: cluster.sql(lease, job.json()["id"]))
    cluster.add("worker", "training").wait()
    worker.kill()
    start = time.perf_counter()
    until(lambda: cluster.sql(lease, job.json()["id"]) not in ([], first))
    return time.perf_counter() - start


@click.command(help=__doc__)
def main():
    documents = planted(10_000)
    with tempfile.TemporaryDirectory() as folder, deployed(Path(folder)) as cluster:
        with fresh_service() as laptop:
            sides = rounds(laptop, documents), rounds(cluster, documents)
            [next(side) for side in sides]
            until(lambda: not cluster.get("/v1/jobs")["items"])
            alone, apart = 1e3 * np.median([[next(s) for s in sides] for _ in range(30)], axis=0)
        print(f"A round: {alone:.0f} ms in process, {apart:.0f} ms through Celery")
        print(f"A killed worker's job ran again after {recovery(cluster, documents):.1f} s")


if __name__ == "__main__":
    main()
