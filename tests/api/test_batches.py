from concurrent.futures import ThreadPoolExecutor

import numpy as np
import polars as pl
import pytest

from nucleate.methods.arrays import unit
from nucleate.methods.strategies import STRATEGIES
from tests.planted import CONCEPTS, answers_for, f1, nucleus, planted
from tests.serving import Failed, ids_of


def rounds(api, study, documents, strategy, count=3):
    drawn = []
    for _ in range(count):
        batch = api.post(f"{study}/batches", size=20, strategy=strategy)
        api.label(study, answers_for(documents, ids_of(batch)), batch_id=batch["id"])
        drawn += ids_of(batch)
    return drawn


@pytest.mark.parametrize("strategy", STRATEGIES)
def test_the_same_vectors_labels_and_seed_give_the_same_batches(api, corpus, documents, strategy):
    drawn = []
    for seed in (1, 1, 2):
        study = api.study(corpus, CONCEPTS, seed=seed)
        api.label(study, nucleus(documents))
        drawn.append(rounds(api, study, documents, strategy))
    assert drawn[0] == drawn[1] != drawn[2]
    assert len(set(drawn[0]) - set(nucleus(documents))) == 60


def test_batches_drawn_at_once_share_no_document(api, study):
    with ThreadPoolExecutor(6) as pool:
        batches = list(pool.map(lambda _: api.post(f"{study}/batches", size=15), range(6)))
    assert len({k for batch in batches for k in ids_of(batch)}) == 90


def test_a_released_batch_can_be_drawn_again(api, study):
    where = {"id": ["0-01400", "0-01401"]}
    batch = api.post(f"{study}/batches", size=5, where=where)
    with pytest.raises(Failed, match="No document is left"):
        api.post(f"{study}/batches", size=5, where=where)
    api.label(study, {"0-01400": {"Red": "no", "Blue": "no"}}, batch_id=batch["id"])
    assert api.post(f"{study}/batches/{batch['id']}/release")["answered"] == 1
    assert ids_of(api.post(f"{study}/batches", size=5, where=where)) == ["0-01401"]


def test_the_bands_are_those_of_the_cosine_to_the_mean_of_the_examples(api, study, documents):
    vectors = unit(documents["vector"].to_numpy())
    cosines = vectors @ unit(vectors[np.flatnonzero(documents["truth"] == "Red")[:5]].mean(axis=0))
    unlabelled = cosines[~documents["id"].is_in(list(nucleus(documents))).to_numpy()]
    query = {"concept": "Red", "edges": [0.6, 0.4, 0.2, 1], "sample": 3, "seed": 4}
    strata = api.post(f"{study}/strata", **query)
    assert [band["size"] for band in strata["bands"]] == list(
        np.histogram(unlabelled, [0.2, 0.4, 0.6, 1])[0][::-1]
    )
    for band in strata["bands"]:
        for item in band["items"]:
            assert item["similarity"] == pytest.approx(
                cosines[int(item["document_id"][2:])], abs=1e-5
            )
            assert band["lower"] <= item["similarity"] < band["upper"]
    assert (
        api.post(f"{study}/strata", **query)
        == strata
        != api.post(f"{study}/strata", **query | {"seed": 5})
    )


def test_a_strata_batch_records_its_bands_and_probabilities(api, study):
    bands = api.post(f"{study}/strata", concept="Red")["bands"]
    batch = api.post(f"{study}/batches", size=10, strategy="strata", concepts=["Red"])
    assert api.get(f"{study}/batches/{batch['id']}") == batch
    for item in batch["items"]:
        band = bands[item["stratum"] - 1]
        assert (item["lower"], item["inclusion_probability"]) == (band["lower"], 2 / band["size"])


@pytest.mark.parametrize("exclusive", [False, True])
def test_rounds_learn_the_concepts_and_the_coders_answer_wins(api, corpus, documents, exclusive):
    study = api.study(corpus, CONCEPTS, exclusive=exclusive)
    api.label(study, nucleus(documents))
    rounds(api, study, documents, "auto", 5)
    best = api.table(f"{study}/predictions").sort("probability").row(-1, named=True)
    api.label(study, {best["document_id"]: {best["concept"]: "no"}})
    predictions = api.table(f"{study}/predictions")
    for name in CONCEPTS:
        calls = predictions.filter(concept=name)["predicted"].to_numpy()
        assert f1(calls, (documents["truth"] == name).to_numpy()) > 0.7
    overruled = predictions.filter(document_id=best["document_id"], concept=best["concept"])
    assert overruled["predicted", "label", "source"].row(0) == (True, False, "coder")
    if exclusive:
        assert predictions.group_by("document_id").agg(pl.sum("predicted"))["predicted"].max() == 1


def test_copies_are_coded_once_and_empty_texts_never(api):
    table = planted(6).with_columns(
        text=pl.Series(["Same text", "same  TEXT", "", "b c", "b c", "d"])
    )
    corpus = api.corpus(table)
    study = api.study(corpus, ["Red"])
    api.label(study, {"0-00001": {"Red": "yes"}})
    assert sorted(ids_of(api.post(f"{study}/batches", size=6))) == ["0-00003", "0-00005"]
    predictions = api.table(f"{study}/predictions")
    assert predictions["label", "source"][:3].rows() == [
        (True, "copy"),
        (True, "coder"),
        (None, None),
    ]
    assert (api.get(corpus)["documents"], api.get(corpus)["empty"]) == (6, 1)


def test_rare_topics_of_real_bills_are_learnt(api, public_corpus):
    bills = public_corpus("congress_cap").select("id", "text", truth="label").cast(pl.String)
    concepts = ["Energy", "Agriculture"]
    study = api.study(api.corpus(bills.drop("truth")), concepts, exclusive=True)
    api.label(study, nucleus(bills, 10, concepts))
    for _ in range(5):
        batch = api.post(f"{study}/batches", size=20)
        api.label(study, answers_for(bills, ids_of(batch), concepts), batch_id=batch["id"])
    for name in concepts:
        calls = api.table(f"{study}/predictions").filter(concept=name)["predicted"].to_numpy()
        assert f1(calls, (bills["truth"] == name).to_numpy()) > 0.65
