import polars as pl

from tests.planted import nucleus
from tests.serving import ids_of


def test_a_columns_values_come_commonest_first(api, corpus, documents):
    counts = documents["truth"].value_counts(sort=True).rows()
    assert api.table(f"{corpus}/values", column="truth").rows() == counts


def test_a_searchs_pages_stay_the_same_while_its_hits_are_labelled(api, study):
    found = api.call(
        "POST", f"{study}/searches?limit=0", json={"keywords": "w3", "size": 30, "concept": "Red"}
    ).json()
    assert found["items"] == []
    url = f"{study}/searches/{found['id']}"
    first = api.get(f"{url}/hits", limit=20)
    api.label(study, {ids_of(first)[0]: {"Red": "no"}}, search_id=found["id"])
    again, rest = (api.get(f"{url}/hits", limit=20, cursor=cursor) for cursor in (0, first["next"]))
    assert ids_of(again) + ids_of(rest) == ids_of(api.get(url))
    assert [hit["label"] for hit in again["items"]] == ["no"] + [None] * 19


def test_labelled_texts_are_those_of_training_and_never_a_validations(api, study, documents):
    validation = api.post(f"{study}/validations", size=20)
    api.label(
        study,
        {k: {"Red": "yes"} for k in ids_of(validation)},
        "Checker",
        batch_id=validation["batch_id"],
    )
    listed = api.get(f"{study}/labelled-texts")
    assert {one["document_id"]: one["labels"] for one in listed["items"]} == nucleus(documents)
    assert "Checker" not in {entry["coder"] for one in listed["items"] for entry in one["entries"]}
    reds = documents.filter(truth="Red")[:5]
    word = reds["text"][0].split()[0]
    some = api.get(f"{study}/labelled-texts", concept="Red", answer="yes", keywords=word)
    assert set(ids_of(some)) == set(reds.filter(pl.col("text").str.contains(rf"\b{word}\b"))["id"])
