"""With 5% of the labels flipped, how many of the flips does the first review batch find?"""

import click
import numpy as np

from benchmarks.studies import corpora_option, fresh_service, labelled
from tests.planted import answers_for, nucleus
from tests.serving import ids_of

TASKS = {"congress_cap": "Energy", "gvfc_frames": "Public opinion", "nyt_cap": "Immigration"}
ROUNDS, BATCH, REVIEW, FLIPPED = 10, 40, 40, 0.05


def found(api, corpus, truth, concept, seed):
    """The shares of the flips in a review batch, and in as many labelled documents at random."""
    study, rng = api.study(corpus, [concept], seed=seed), np.random.default_rng(seed)
    api.label(study, nucleus(truth.sample(fraction=1, shuffle=True, seed=seed), 10, [concept]))
    flipped = set()
    for _ in range(ROUNDS):
        batch = api.post(f"{study}/batches", size=BATCH)
        answers = answers_for(truth, ids_of(batch), [concept])
        for id_ in rng.choice(ids_of(batch), round(FLIPPED * BATCH), replace=False):
            answers[id_] = {concept: "no" if answers[id_][concept] == "yes" else "yes"}
            flipped.add(id_)
        api.label(study, answers, batch_id=batch["id"])
    reviewed = ids_of(api.post(f"{study}/batches", size=REVIEW, strategy="review"))
    at_random = rng.choice(api.table(f"{study}/labels")["document_id"], REVIEW, replace=False)
    return [len(flipped.intersection(ids)) / len(flipped) for ids in (reviewed, at_random)]


@click.command(help=__doc__)
@corpora_option
@click.option("--runs", default=5)
def main(corpora, runs):
    with fresh_service() as api:
        for name, concept in TASKS.items():
            truth = labelled(corpora, name)
            corpus = api.corpus(truth.drop("truth"))
            review, random = np.mean(
                [found(api, corpus, truth, concept, s) for s in range(runs)], 0
            )
            print(f"| {name}: {concept} | {review:.0%} | {random:.0%} |", flush=True)


if __name__ == "__main__":
    main()
