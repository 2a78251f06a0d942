import numpy as np
import pytest
from sklearn.svm import LinearSVC

from nucleate.methods.arrays import unit
from tests.planted import CONCEPTS, answers_for, f1, planted
from tests.serving import Failed, ids_of


@pytest.mark.parametrize("weights", [True, False])
def test_the_svm_makes_scikit_learns_multiclass_calls(api, corpus, documents, weights):
    method = {"classifier": "svm", "class_weights": weights}
    study = api.study(corpus, CONCEPTS, exclusive=True, method=method)
    api.label(study, answers_for(documents, documents["id"][:500]))
    vectors, truth = unit(documents["vector"].to_numpy()), documents["truth"].to_numpy()
    svm, classes = LinearSVC(class_weight="balanced" if weights else None), [*CONCEPTS, "none"]
    scores = [svm.fit(vectors[:500], truth[:500] == k).decision_function(vectors) for k in classes]
    calls = api.table(f"{study}/predictions")["predicted"].to_numpy().reshape(-1, 2)
    assert np.mean(calls == (np.argmax(scores, axis=0)[:, None] == [0, 1])) > 0.998
    assert calls.sum(axis=0).min() > 20


@pytest.mark.parametrize("classifier", ["svm", "naive_bayes"])
def test_the_classifier_can_change_and_reads_pasted_and_new_texts(api, headlines, classifier):
    study = api.study(headlines, ["Housing"])
    answers = {"Rents rise for tenants": "yes", "Homes and rents": "yes", "Team wins the cup": "no"}
    examples = [{"text": text, "answers": {"Housing": said}} for text, said in answers.items()]
    api.post(f"{study}/examples", examples=examples)
    before = api.table(f"{study}/predictions")
    api.call("PUT", f"{study}/method", json={"classifier": classifier})
    assert not api.table(f"{study}/predictions").equals(before)
    new = api.post(f"{study}/predictions", texts=["Tenants fear rents", "Team wins"])["items"]
    assert new[0]["probability"] > new[1]["probability"]
    assert "with class weights" in api.call("GET", f"{study}/report.md").text


@pytest.mark.parametrize("exclusive", [True, False])
def test_a_concept_with_only_yeses_leaves_the_others_their_calls(api, corpus, documents, exclusive):
    study = api.study(corpus, ["Red"], exclusive=exclusive, method={"classifier": "svm"})
    api.label(study, answers_for(documents, documents.filter(truth="Red")["id"][:5], ["Red"]))
    with pytest.raises(Failed, match="both a yes and a no"):
        api.table(f"{study}/predictions")
    api.label(study, answers_for(documents, documents["id"][:300], ["Red"]))
    api.post(f"{study}/codebooks", add=[{"name": "Blue"}])
    api.label(study, answers_for(documents, documents.filter(truth="Blue")["id"][-9:], ["Blue"]))
    red, blue = api.table(f"{study}/predictions").partition_by("concept")
    assert f1(red["predicted"].to_numpy(), (documents["truth"] == "Red").to_numpy()) > 0.5
    assert blue["predicted"].mean() < 0.3 if exclusive else blue["predicted"].is_null().all()


def test_the_studys_edges_band_its_batches(api, study):
    api.call("PUT", f"{study}/method", json={"edges": [0.1, 0.3, 1]})
    batch = api.post(f"{study}/batches", size=8, strategy="strata")
    assert {item["lower"] for item in batch["items"]} == {0.1, 0.3}


def test_the_offered_check_shows_a_side_that_the_examples_miss(api):
    table = planted(3000, shares=(0.04, 0.12), noise=0.12)
    study = api.study(api.corpus(table), ["Either"])
    api.label(study, {k: {"Either": "yes"} for k in table.filter(truth="Red")["id"][:10]})
    [before] = api.get(f"{study}/diagnostics")["items"]
    batch, truth = (
        api.post(f"{study}/batches", **before["check"]),
        dict(table["id", "truth"].rows()),
    )
    answers = {k: {"Either": "no" if truth[k] == "none" else "yes"} for k in ids_of(batch)}
    api.label(study, answers, batch_id=batch["id"])
    [after] = api.get(f"{study}/diagnostics")["items"]
    assert (after["reading"]["shape"], after["check"]) == ("far rise", None)
    assert {truth[k] for k in after["bands"][after["reading"]["band"]]["yes"]} == {"Blue"}
    assert sum(band["size"] for band in after["bands"]) == 2990


def test_a_study_moves_to_another_encoder_with_its_labels(api, corpus):
    table = planted(120, shares=(0.2, 0.2))
    old = api.corpus(table)
    study = api.study(old, CONCEPTS)
    batch = api.post(f"{study}/batches", size=30, strategy="clusters")
    api.label(study, answers_for(table, ids_of(batch)), batch_id=batch["id"])
    validation = api.post(f"{study}/validations", size=20)
    kept = [f"{study}/labels", f"{study}/validations/{validation['id']}/predictions"]
    before, predictions = [api.table(path) for path in kept], api.table(f"{study}/predictions")
    with pytest.raises(Failed, match="does not begin with"):
        api.call("PUT", f"{study}/corpus", json={"corpus_id": corpus.split("/")[-1]})
    new = api.post(f"{old}/encodings", encoder="all-MiniLM-L6-v2")
    assert (new["dimensions"], new["embedded"]) == (384, 120)
    api.call("PUT", f"{study}/corpus", json={"corpus_id": new["id"]})
    assert all(api.table(path).equals(was) for path, was in zip(kept, before, strict=True))
    assert not api.table(f"{study}/predictions").equals(predictions)
    assert not set(ids_of(api.post(f"{study}/batches", size=30))) & set(ids_of(batch))
    assert "drawn with supplied vectors" in api.call("GET", f"{study}/report.md").text


@pytest.mark.parametrize("classifier", ["ridge", "svm"])
def test_a_lead_can_ask_for_more_recall_and_a_validation_keeps_its_choice(
    api, corpus, documents, classifier
):
    study = api.study(corpus, CONCEPTS, exclusive=True, method={"classifier": classifier})
    api.label(study, answers_for(documents, documents["id"][:200]))
    frozen = f"{study}/validations/{api.post(f'{study}/validations', size=30)['id']}/predictions"
    usual, counts = api.table(f"{study}/predictions")["predicted"].sum(), []
    for weight in (0.2, 5):
        api.call("PUT", f"{study}/method", json={"classifier": classifier, "recall_weight": weight})
        counts.append(api.table(f"{study}/predictions")["predicted"].sum())
    assert counts[0] < usual < counts[1]
    assert api.table(frozen)["predicted"].sum() == usual
