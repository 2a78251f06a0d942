from datetime import date

import pandas as pd
import polars as pl
import pytest

from nucleate.client import Nucleate, NucleateError, connection
from tests.client.test_client import Flaky
from tests.planted import CONCEPTS, planted


@pytest.fixture
def lab(api):
    return Nucleate(api.url, api.token)


@pytest.fixture
def begun(lab, study):
    return lab.study(study.split("/")[-1])


def coded(texts, documents):
    truth = texts["document_id"].map(dict(documents["id", "truth"].rows()))
    return texts.assign(**{name: truth == name for name in CONCEPTS})


def test_metadata_is_joined_and_recoded_and_a_corpus_is_deleted(lab):
    corpus = lab.import_corpus(planted(30), "Short-lived", vector_column="vector")
    eras = pd.DataFrame({"year": [2000, 2001, 2002], "era": "early", "other": 1})
    with pytest.warns(UserWarning, match='no row for .* have "2003"'):
        corpus.add_metadata(eras, by="year", columns=["era"])
    assert corpus.record["columns"] == ["year", "truth", "era"]
    corpus.add_metadata(planted(30).select("id", era=pl.lit("all")), replace=True)
    assert set(corpus.documents()["era"]) == {"all"}
    assert corpus.metadata_imports()["joined_by"].tolist() == ["year", "id"]
    study = corpus.create_study("Brief", "Red")
    with pytest.raises(NucleateError, match='Its name is "Brief"'):
        study.delete("Another")
    study.delete("Brief")
    corpus.delete("Short-lived")
    assert corpus.id not in set(lab.corpora().get("id", []))


def test_labels_are_imported_disputed_decided_and_undone(lab, corpus):
    study = lab.corpus(corpus.split("/")[-1]).create_study("S", CONCEPTS)
    assert study.adjudicate(study.disputes().assign(answer=True)) == 0
    old = pd.DataFrame({"id": ["0-00001", "0-00002"], "Red": [True, False]})
    assert study.import_labels(old, "Ines", preview=True)["id"] is None
    first = study.import_labels(old, "Ines")
    study.import_labels(old.assign(Red=~old["Red"]), "Omar")
    assert study.label_imports()["effect_changed"].tolist() == [0, 2]
    disputes = study.disputes()
    assert disputes["votes"].tolist() == ["Ines: yes; Omar: no", "Ines: no; Omar: yes"]
    with pytest.raises(ValueError, match="no column answer"):
        study.adjudicate(disputes)
    assert study.adjudicate(disputes.assign(answer=[True, None])) == 1
    study.exclude("Omar", since=date(2020, 1, 1))
    assert study.labels()["answer"].tolist() == ["yes", "no"]
    study.include("Omar")
    assert study.withdraw(import_id=first["id"]) == 2
    assert study.labels()["answer"].tolist() == ["yes", "yes"]


def test_a_changed_meaning_gives_the_texts_to_recode(begun, documents):
    begun.add_concept("Green", "Neither.")
    assert begun.change_concept("Green", retired=True).empty
    again = begun.change_concept("Red", definition="Dark red.", meaning="narrowed", note="Why")
    assert coded(again, documents)["Red"].tolist() == [True] * 5
    assert begun.label(again.assign(Red=True)) == 5
    assert begun.codebook()["retired"].tolist() == [False, False, True]
    assert begun.codebook(history=True)["version"].unique().tolist() == [1, 2, 3, 4]


def test_a_setting_changes_alone(lab, begun):
    for name in ("Ines", "Omar"):
        lab.create_token(name)
    begun.team(coders=["Ines", "Omar"], shown=["year"])
    assert begun.team(overlap=0.5)["coders"] == ["Ines", "Omar"]
    assert begun.team(coders=None) == begun.team() | {"coders": None, "shown": ["year"]}
    begun.method(recall_weight=2)
    assert begun.method(classifier="svm")["recall_weight"] == 2
    begun.draw(4, "random", coders=["Ines"], overlap=0)
    assert begun.reassign("Ines", "Omar") == 4
    assert begun.coders().set_index("name")["waiting"]["Omar"] == 4


def test_a_validation_is_planned_and_topped_up(begun, documents):
    plan = begun.plan_validation(100)
    assert plan[["concept", "size"]].to_numpy().tolist() == [["Red", 100], ["Blue", 100]]
    validation = begun.validate(100)
    begun.label(coded(validation.items, documents))
    more = begun.top_up(validation, width=plan["prevalence"].min() / 2)
    assert begun.label(coded(more, documents)) == 2 * len(more) > 0
    assert begun.validation().record["size"] == len(validation.items) + len(more)


def test_a_token_works_until_it_is_revoked_and_a_lost_one_never(api, lab, monkeypatch):
    coder = Nucleate(api.url, lab.create_token("Passing"))
    assert coder.call("GET", "/v1/me")["role"] == "coder"
    lab.revoke_token(lab.tokens().set_index("name")["id"]["Passing"])
    with pytest.raises(NucleateError, match="revoked"):
        coder.call("GET", "/v1/me")
    monkeypatch.setattr(connection, "PAUSES", [0])
    with pytest.raises(NucleateError, match="lost on its way"):
        Nucleate(api.url, api.token, transport=Flaky()).create_token("Lost")
    assert lab.tokens().set_index("name")["revoked_at"].notna()["Lost"]


def test_outside_examples_classify_new_texts(lab, headlines, monkeypatch):
    study = lab.corpus(headlines.split("/")[-1]).create_study("S", "Oil")
    texts = ["Oil prices rise", "Crude oil exports fall", "A new ballet opens", "The team wins"]
    old = pd.DataFrame({"text": texts, "Oil": [1, 1, 0, 0]})
    study.import_labels(old, "pilot", outside_examples=True)
    assert study.examples()["text"].tolist() == texts
    monkeypatch.setattr("nucleate.client.model.MAX_TEXTS", 1)
    found = study.model.predict(pd.Series(["Oil gets dearer", "The ballet closes"]))
    assert found["index"].tolist() == [0, 1]
    assert found["probability"][0] > found["probability"][1]
