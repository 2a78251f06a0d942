"""A round (store 20 labels, refit, draw 20) on 100,000 tweets, over HTTP.

small-text takes its turns in process, on the same vectors. It needs small-text 1.4.1.
"""

import time
from pathlib import Path

import click
import numpy as np
import polars as pl

from benchmarks.curves import BATCH
from benchmarks.small_text_peer import SETUPS, Peer
from benchmarks.studies import corpora_option, fresh_service, rows_of, vectors_of, wait_until_idle
from benchmarks.tasks import Spec, load_task

WARM_UP_ROUNDS, TIMED_ROUNDS = 10, 15
PAUSE = 0.3  # seconds: idle BLAS threads spin for a while, and would slow the other side


@click.command(help=__doc__)
@corpora_option
@click.option("--every", type=click.IntRange(1), default=1, help="Take only each nth tweet.")
def main(corpora: Path, every: int) -> None:
    emojis = pl.read_parquet(corpora / "tweets_100k.parquet")["label"]
    rarest = {name: name for name in emojis.value_counts().sort("count", "label")["label"][:3]}
    task = load_task(corpora, "tweets", Spec("tweets_100k", rarest, every, pool=1))

    ours, theirs = [], []
    with fresh_service() as api:
        corpus = api.corpus(task.documents)
        wait_until_idle(api)
        peer = Peer(SETUPS["logistic"], vectors_of(api, corpus), task, run=0)
        study, answers, link = task.study(api, corpus), task.answers(task.start(0)), {}
        for _ in range(WARM_UP_ROUNDS + TIMED_ROUNDS):
            start = time.perf_counter()
            api.label(study, answers, **link)
            batch = api.post(f"{study}/batches", size=BATCH)
            ours.append(time.perf_counter() - start)
            answers, link = task.answers(rows_of(batch)), {"batch_id": batch["id"]}
            time.sleep(PAUSE)
            start = time.perf_counter()
            peer.round(BATCH)
            theirs.append(time.perf_counter() - start)
            time.sleep(PAUSE)

    our_time, their_time = np.median(ours[WARM_UP_ROUNDS:]), np.median(theirs[WARM_UP_ROUNDS:])
    print(
        f"A round takes {our_time * 1e3:.0f} ms, and the first {ours[0]:.1f} s. small-text takes "
        f"{their_time * 1e3:.0f} ms, {their_time / our_time:.1f} times as long."
    )


if __name__ == "__main__":
    main()
