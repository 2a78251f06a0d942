import numpy as np
import polars as pl
import pytest
from nltk.metrics.agreement import AnnotationTask

from nucleate.methods.agreement import agreement
from tests.coding.team import team
from tests.planted import answers_for

POPULISM = ["anti_elitism", "people_centrism", "left_wing", "right_wing"]


def test_krippendorffs_worked_example_for_binary_data():
    """Example A of "Computing Krippendorff's Alpha-Reliability" (2011)."""
    yes = np.array([0, 1, 0, 0, 0, 0, 0, 0, 1, 0]) + np.array([1, 1, 1, 0, 0, 1, 0, 0, 0, 0])
    measured = agreement(np.column_stack([yes, 2 - yes]))
    assert measured.alpha.estimate == pytest.approx(0.095, abs=5e-4)
    assert measured.on_positives.estimate == pytest.approx(1 / 3)


def test_the_interval_holds_the_true_alpha():
    rng = np.random.default_rng(0)

    def measure(units):
        yes = rng.binomial(2, np.where(rng.random(units) < 0.15, 0.85, 0.03))
        return agreement(np.column_stack([yes, 2 - yes])).alpha

    true = measure(500_000).estimate
    assert (
        0.92 <= np.mean([one.lower <= true <= one.upper for one in map(measure, [100] * 300)]) < 1
    )


def test_a_few_agreements_do_not_look_certain():
    alpha = agreement(np.array([[2, 0], [0, 2], [0, 2], [0, 2]])).alpha
    assert (alpha.estimate, alpha.lower < 0.5) == (1, True)


def test_five_real_coders_get_the_alpha_of_an_independent_implementation(api, public_corpus):
    votes = public_corpus("popbert_populism")
    vectors = np.random.default_rng(0).normal(size=(len(votes), 4))
    study = api.study(api.corpus(votes.select("id", "text", vector=vectors)), POPULISM)
    given = [
        (f"coder {coder}", row["id"], {name: row[f"coders_{name}"][coder] for name in POPULISM})
        for row in votes.to_dicts()
        for coder in range(len(row["coders_left_wing"]))
    ]
    given = [one for one in given if None not in one[2].values()]
    labels = [
        {
            "document_id": id_,
            "coder": coder,
            "answers": {k: ["no", "yes"][v] for k, v in answers.items()},
        }
        for coder, id_, answers in given
    ]
    api.post(f"{study}/labels", labels=labels)
    for item in api.get(f"{study}/agreement")["items"]:
        theirs = AnnotationTask(
            [(coder, id_, answers[item["concept"]]) for coder, id_, answers in given]
        ).alpha()
        assert item["alpha"]["estimate"] == pytest.approx(theirs, abs=1e-9)
        assert len(item["coders"]) == 5


def test_first_answers_count_and_a_careless_coder_stands_out(api, study, documents):
    *careful, careless = team(api, study, documents, 3)
    batch = api.post(f"{study}/batches", size=30, overlap=1, overlap_by="all")
    for coder in careful:
        coder.work()
    careless.work(Red="yes")
    before = api.get(f"{study}/agreement", batch_id=batch["id"])
    api.label(
        study,
        answers_for(documents, [i["document_id"] for i in batch["items"]]),
        careless.name,
        batch_id=batch["id"],
    )
    assert api.get(f"{study}/agreement", batch_id=batch["id"]) == before
    assert before["sample"].startswith("Batch 1 (strategy auto)")
    red, blue = before["items"]
    assert (red["documents"], blue["alpha"]["estimate"]) == (30, 1)
    worst = pl.DataFrame(red["coders"]).sort(pl.col("alpha").struct["estimate"]).row(0, named=True)
    assert (worst["coder"], worst["positive_rate"], worst["median_seconds"]) == (
        careless.name,
        1,
        2,
    )
