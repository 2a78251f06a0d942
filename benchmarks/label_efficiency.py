"""The texts that must be read, over HTTP, for the F1 that small-text has after 400 labels.

It runs the named tasks, or the seven with rare concepts, and needs small-text 1.4.1.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np
from threadpoolctl import threadpool_limits

from benchmarks.curves import BATCH, LABELS, SHOWN, saving
from benchmarks.replaying import row
from benchmarks.small_text_peer import SETUPS, Peer, features
from benchmarks.studies import corpora_option, fresh_service, rows_of, vectors_of, wait_until_idle
from benchmarks.tasks import COMMON, RARE, TASKS, SplitTask, load_task
from nucleate.methods.arrays import unit
from tests.serving import Client


def our_curve(api: Client, corpus: str, task: SplitTask, run: int) -> list[float]:
    study, labelled = task.study(api, corpus, run), task.start(run)
    api.label(study, task.answers(labelled))
    curve = [task.test_f1(task.predictions(api, study))]
    for _ in LABELS[1:]:
        rows = rows_of(batch := api.post(f"{study}/batches", size=BATCH, where={"part": "pool"}))
        if len(rows) != BATCH or len(np.setdiff1d(rows[task.in_pool[rows]], labelled)) != BATCH:
            raise click.ClickException(f"{task.name}: a batch was not {BATCH} new pool documents")
        labelled = np.concatenate([labelled, rows])
        api.label(study, task.answers(rows), batch_id=batch["id"])
        curve.append(task.test_f1(task.predictions(api, study)))
    return curve


def best_vectors(api: Client, corpus: str) -> np.ndarray:
    """Both encoders' side by side. E5's all lie close together, so they are centred."""
    both = (vectors_of(api, corpus, stronger) for stronger in (False, True))
    return unit(np.hstack([unit(one - one.mean(axis=0)) for one in both]))


def peer_curve(peer: Peer, task: SplitTask) -> list[float]:
    curve = [task.test_f1(peer.predictions())]
    for _ in LABELS[1:]:
        peer.round(BATCH)
        curve.append(task.test_f1(peer.predictions()))
    return curve


@click.command(help=__doc__)
@corpora_option
@click.option("--runs", type=click.IntRange(1), default=5, show_default=True)
@click.option("--common", is_flag=True, help="Run the three tasks with common concepts instead.")
@click.argument("names", nargs=-1, type=click.Choice(list(TASKS)), metavar="[TASK]...")
def main(corpora: Path, runs: int, common: bool, names: tuple[str, ...]) -> None:
    ours, peers, starts, seeds = [], defaultdict(list), [], range(runs)
    row("Task", "Nucleate", "The best set-up of small-text")
    with fresh_service() as api, threadpool_limits(1):
        for name in names or (COMMON if common else RARE):
            task = load_task(corpora, name, TASKS[name])
            corpus = api.corpus(task.documents)
            wait_until_idle(api)
            vectors = best_vectors(api, corpus)
            ours.append(np.mean([our_curve(api, corpus, task, run) for run in seeds], 0))
            for title, setup in SETUPS.items():
                x = features(setup, vectors, task.documents["text"])
                curves = [peer_curve(Peer(setup, x, task, run), task) for run in seeds]
                peers[title].append(np.mean(curves, 0))
            starts += [len(task.start(run)) for run in seeds]
            row(name, ours[-1][-1], max(curves[-1][-1] for curves in peers.values()))

    curve, start = np.mean(ours, 0), np.mean(starts)
    means = {f"small-text, {title}": np.mean(curves, 0) for title, curves in peers.items()}
    print()
    row(f"Labels after a start of {start:.0f}", *LABELS[SHOWN])
    for title, mean in {"Nucleate": curve, **means}.items():
        row(title, *mean[SHOWN])
    times = saving(curve, max(mean[-1] for mean in means.values()), start)
    print(f"{times:.1f} times fewer texts read than small-text" if times else "small-text is ahead")


if __name__ == "__main__":
    main()
