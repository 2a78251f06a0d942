"""The share of articles from a model of sentences: counted predictions beside a validation.

No public corpus here has both, so an article is 1 to 12 real short texts. Half of them are of its
main topic.
"""

import click
import numpy as np

from benchmarks.embedded import embedded
from benchmarks.replaying import Task, row
from benchmarks.studies import corpora_option
from nucleate.methods.estimates import Observed
from nucleate.methods.parents import rolled_up
from nucleate.methods.sample_design import stratified_design

CASES = {
    "congress_cap": ["Energy", "Agriculture", "Education"],
    "gvfc_frames": ["Public opinion", "School or public space safety"],
}
ARTICLES, SIZE = 3_000, 300


def articles(topics, rng):
    """The text, and the article, of each sentence."""
    parents = np.repeat(np.arange(ARTICLES), rng.integers(1, 13, ARTICLES))
    main, rows = rng.choice(topics, ARTICLES)[parents], rng.integers(len(topics), size=len(parents))
    is_on_topic = rng.random(len(rows)) < 0.5
    for topic in np.unique(topics):
        own = is_on_topic & (main == topic)
        rows[own] = rng.choice(np.flatnonzero(topics == topic), own.sum())
    return rows, parents


def intervals(probabilities, predicted, true, runs):
    none = np.zeros(ARTICLES, int)
    design = stratified_design(probabilities[:, None], predicted[:, None], none, none, SIZE)
    view = design.strata, none == 0, probabilities, predicted, none == 1, np.full(ARTICLES, np.nan)
    for run in range(runs):
        sample = design.draw(SIZE, none[:0], np.random.default_rng(run))
        yield Observed(*view, sample, (~true[sample]).astype(int)).prevalence(none == 0)


@click.command(help=__doc__)
@corpora_option
@click.option("--runs", default=300, show_default=True)
def main(corpora, runs):
    row("Concept", "True", "Any sentence predicted", "Articles predicted", "Estimate", "Held")
    for name, concepts in CASES.items():
        task = Task(embedded(corpora, name), {concept: [concept] for concept in concepts})
        replay = task.replay(pool := np.ones(len(task.table), bool), 0)
        replay.label(task.keyword_start(pool, 0))
        replay.round("auto", 40)
        rows, parents = articles(task.table["label"].to_numpy(), np.random.default_rng(0))
        model, logits = replay.fitted()
        probabilities, by_sentence = model.predict(logits[rows], exclusive=False)
        chances, predicted = rolled_up(probabilities, parents)
        for k, concept in enumerate(concepts):
            true, naive = (
                np.bincount(parents, own[:, k]) > 0 for own in (task.truth[rows], by_sentence)
            )
            found = list(intervals(chances[:, k], predicted[:, k], true, runs))
            held = np.mean([one.lower <= true.mean() <= one.upper for one in found])
            shares = true.mean(), naive.mean(), predicted[:, k].mean()
            row(concept, *shares, np.mean([one.estimate for one in found]), held)


if __name__ == "__main__":
    main()
