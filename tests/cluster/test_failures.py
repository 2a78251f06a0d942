"""Whatever fails in the middle of work, each acknowledged label and each job is there once."""

import json
import os
import signal
import threading
import time
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from importlib.resources import files

import httpx
import numpy as np
import polars as pl
import psutil
import pytest

from nucleate.jobs.celery_dispatcher import CeleryDispatcher
from nucleate.store.database import Database
from tests.planted import answers_for, planted
from tests.servers import until
from tests.serving import Failed, ids_of


def persist(cluster, method, path, **request):
    """As a careful client does: the same key until there is an answer."""
    headers = {"Idempotency-Key": str(uuid.uuid4())}

    def attempt():
        try:
            return cluster.call(method, path, headers=headers, **request).json()
        except Failed as failure:
            assert failure.status == 503, failure

    return until(attempt, 120)


@contextmanager
def busy(cluster, study, documents):
    """Rounds go on while the block runs, and for two more. Gives the list of their batches."""
    batches, ended = [], threading.Event()

    def one_round():
        batch = persist(cluster, "POST", f"{study}/batches", json={"size": 2, "strategy": "strata"})
        answers = answers_for(documents, ids_of(batch))
        labels = [{"document_id": k, "answers": v} for k, v in answers.items()]
        persist(
            cluster, "POST", f"{study}/labels", json={"labels": labels, "batch_id": batch["id"]}
        )
        batches.append(batch)

    def rounds():
        while not ended.is_set():
            one_round()
        one_round()
        one_round()

    with ThreadPoolExecutor(1) as pool:
        work = pool.submit(rounds)
        try:
            until(lambda: len(batches) >= 2 or work.done())
            yield batches
        finally:
            ended.set()
        work.result()
    log = cluster.table(f"{study}/label-log").filter(origin="batch")
    wanted = [(k, name) for batch in batches for k in ids_of(batch) for name in ("Red", "Blue")]
    assert Counter(log["document_id", "concept"].rows()) == Counter(set(wanted)) == Counter(wanted)
    states = cluster.sql("SELECT state FROM jobs WHERE subject = %s", study.split("/")[-1])
    assert states == [("done",)] * len(batches)
    assert len(cluster.get(f"{study}/batches", limit=10_000)["items"]) == len(batches)


@pytest.mark.parametrize("part", ["api", "redis", "postgresql", "qdrant"])
def test_a_server_dies_and_comes_back(cluster, shared_study, documents, part):
    server = cluster.processes.get(part) or getattr(cluster, part)
    if not hasattr(server, "kill"):
        pytest.skip("a Qdrant server that the tests did not start cannot be stopped")
    with busy(cluster, shared_study, documents):
        server.kill()
        if part != "api":
            probes = cluster.processes["sampling"].probes
            statuses = [httpx.get(f"{probes}/{p}", trust_env=False) for p in ("livez", "readyz")]
            assert [answer.status_code for answer in statuses] == [200, 503]
            time.sleep(3)
        server.start()


def test_qdrant_is_wiped(cluster, shared_study, shared_corpus, documents):
    with busy(cluster, shared_study, documents) as batches:
        for kind in ("documents", "centroids"):
            name = f"nucleate-{shared_corpus.split('/')[-1]}-{kind}"
            url, key = f"{cluster.qdrant.url}/collections/{name}", {"api-key": cluster.qdrant.key}
            assert httpx.delete(url, headers=key, trust_env=False).json()["result"]
    bands = cluster.post(f"{shared_study}/strata", concept="Red", edges=[-1, 1])["bands"]
    assert bands[0]["size"] == len(documents) - 10 - 2 * len(batches)


def test_messages_come_twice(cluster, shared_study, documents):
    sender = CeleryDispatcher(Database(None, cluster.postgresql.url), cluster.redis.url, {})
    with busy(cluster, shared_study, documents):
        for _ in range(20):
            for job_id, lane in cluster.sql(
                "SELECT id, lane FROM jobs ORDER BY queued_at DESC LIMIT 2"
            ):
                sender.job_queued(job_id, lane)


def kill_at_work(cluster, name):
    """Stop the worker, until that catches it with a job; then kill it and start another."""
    worker = cluster.processes[name]

    def caught():
        os.kill(worker.process.pid, signal.SIGSTOP)
        if running := cluster.sql(
            "SELECT id FROM jobs WHERE state = 'running' AND lane = %s", name
        ):
            return running[0][0]
        return os.kill(worker.process.pid, signal.SIGCONT)

    job_id = until(caught)
    worker.kill()
    worker.start()
    return job_id


def test_the_sampling_worker_is_killed(cluster, shared_study, documents):
    with busy(cluster, shared_study, documents):
        job_id = kill_at_work(cluster, "sampling")
    assert cluster.sql("SELECT attempts FROM jobs WHERE id = %s", job_id) == [(2,)]


def test_the_training_worker_is_killed(cluster, shared_study):
    with ThreadPoolExecutor(12) as pool:
        drawing = pool.map(
            lambda _: cluster.post(f"{shared_study}/validations", size=20), range(12)
        )
        kill_at_work(cluster, "training")
        assert sorted(validation["number"] for validation in drawing) == list(range(1, 13))


def long_texts(count):
    headlines = pl.read_csv((files("nucleate.cli") / "example_headlines.csv").read_bytes())["text"]
    texts = [" ".join(headlines.sample(12, seed=k)) for k in range(count)]
    return pl.DataFrame({"text": texts})


def test_embedding_is_shared_survives_its_workers_and_lets_a_small_job_by(cluster):
    first, second = cluster.processes["embedding"], cluster.add("worker", "embedding").wait()
    corpus = cluster.corpus()
    job = cluster.start_import(corpus, table := long_texts(7000))
    holding = "SELECT id FROM jobs WHERE json_array_length(holds) > 0"
    until(lambda: len(cluster.sql(holding)) == 2)
    cluster.account("lead", lab="small").corpus(planted(50))
    assert cluster.get(corpus)["embedded"] < len(table)

    until(lambda: len(cluster.sql(holding)) == 2)
    second.process.terminate()
    assert second.process.wait(15) == 0
    assert len(cluster.sql("SELECT id FROM jobs WHERE state = 'running'")) <= 1
    kill_at_work(cluster, "embedding")
    cluster.finish(job)
    assert cluster.get(corpus)["embedded"] == len(table)
    assert "HelpEmbed" in first.log.read_text() + second.log.read_text()
    again = cluster.table(f"{cluster.corpus(table.gather_every(100))}/vectors")["vector"]
    vectors = cluster.table(f"{corpus}/vectors")["vector"].gather_every(100)
    assert np.vecdot(np.array(vectors.to_list()), np.array(again.to_list())).min() > 0.999


def test_a_job_that_always_dies_fails_with_a_message(cluster, shared_corpus):
    request = {"label_column": "truth", "runs": 500}
    job = cluster.http.post(f"{shared_corpus}/simulations", json=request).json()

    def failed():
        for child in psutil.Process(cluster.processes["training"].process.pid).children():
            with suppress(psutil.Error):
                if "spawn_main" in " ".join(child.cmdline()):
                    child.kill()
        return cluster.get(f"/v1/jobs/{job['id']}")["error"]

    assert "died 3 times" in json.dumps(until(failed))
