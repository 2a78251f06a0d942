import numpy as np
import polars as pl
import pytest

from nucleate.encoders.choice import ENGLISH, MULTILINGUAL
from tests.planted import answers_for, planted
from tests.serving import Failed, ids_of

GERMAN = pl.DataFrame(
    {"text": ["Die Mieten steigen schneller als die Löhne", "Der Verein gewinnt das Endspiel"]}
)


def test_an_english_corpus_records_its_encoder(api, headlines):
    corpus = api.get(headlines)
    assert (corpus["encoder"], corpus["language"], corpus["dimensions"]) == (ENGLISH, "en", 384)
    assert len(corpus["revision"]) == 40
    assert corpus["embedded"] == corpus["documents"] == 120


def test_german_gets_the_multilingual_encoder_and_never_the_english_one(api, headlines):
    corpus = api.corpus(GERMAN)
    assert api.get(corpus)["encoder"] == MULTILINGUAL
    assert ids_of(api.post(f"{api.study(corpus, ['x'])}/searches", meaning="football"))[0] == "2"
    with pytest.raises(Failed, match="English encoder"):
        api.upload(headlines, GERMAN)


def test_a_refused_import_changes_nothing(api, corpus, documents):
    before = api.get(corpus), sorted(api.folder.glob("corpora/*/[dv]*/*"))
    for bad, message in [
        (
            pl.concat([planted(9, seed=1), documents[:1]]),
            'already has a document with the id "0-00000"',
        ),
        (planted(9, seed=1).with_columns(vector=[1.0, 2.0]), "have 2 numbers"),
    ]:
        with pytest.raises(Failed, match=message):
            api.upload(corpus, bad, vector_column="vector")
    with pytest.raises(Failed, match="brings no vectors"):
        api.upload(corpus, planted(9, seed=1))
    assert (api.get(corpus), sorted(api.folder.glob("corpora/*/[dv]*/*"))) == before
    assert not list(api.folder.glob("uploads/*"))


def test_an_encoder_that_cannot_be_loaded_refuses_the_import(api, tmp_path):
    corpus = api.corpus(encoder=str(tmp_path))
    with pytest.raises(Failed, match="cannot be loaded"):
        api.upload(corpus, GERMAN)
    assert api.get(corpus)["documents"] == 0


def test_exported_vectors_can_be_supplied_but_not_as_another_models(api, headlines):
    vectors = api.table(f"{headlines}/vectors")["vector"]
    table = api.table(f"{headlines}/documents").with_columns(vectors)
    again = api.table(f"{api.corpus(table, encoder=ENGLISH)}/vectors")["vector"]
    assert np.vstack(again) == pytest.approx(np.vstack(vectors), abs=1e-6)
    with pytest.raises(Failed, match="not those of"):
        api.corpus(table.with_columns(vectors.list.reverse()), encoder=ENGLISH)


def test_appended_documents_join_the_study(api):
    first, second = planted(300), planted(200, seed=1).rename({"year": "YEAR"}).with_columns(new=1)
    corpus = api.corpus(first)
    study = api.study(corpus, ["Red"])
    api.label(study, answers_for(first, first.filter(truth="Red")["id"], ["Red"]))
    assert len(api.table(f"{study}/predictions")) == 300
    assert api.upload(corpus, second, vector_column="vector")["columns"] == ["year", "truth", "new"]
    assert len(api.table(f"{study}/predictions")) == 500
    assert set(ids_of(api.post(f"{study}/batches", size=9, where={"new": 1}))) < set(second["id"])


def test_pages_and_every_format_give_the_same_table(api, corpus, documents):
    expected, items, cursor = documents.drop("vector").cast(pl.String), [], "0"
    while cursor:
        page = api.get(f"{corpus}/documents", limit=700, cursor=cursor)
        items, cursor = items + page["items"], page["next"]
    assert items == expected.to_dicts()
    for form, read in [
        ("csv", pl.read_csv),
        ("jsonl", pl.read_ndjson),
        ("parquet", pl.read_parquet),
    ]:
        content = api.call("GET", f"{corpus}/documents", params={"format": form}).content
        assert read(content).cast(pl.String).equals(expected)


def test_an_empty_corpus_has_empty_tables_and_no_batch(api):
    corpus = api.corpus()
    study = api.study(corpus, ["x"])
    for table in ("documents", "vectors"):
        assert api.table(f"{corpus}/{table}").is_empty()
    for table in ("labels", "label-log", "training-set", "examples"):
        assert api.table(f"{study}/{table}").is_empty()
    with pytest.raises(Failed, match="no documents"):
        api.post(f"{study}/batches", size=1)


def test_a_corpus_of_one_document_goes_through_the_whole_loop(api):
    study = api.study(api.corpus(planted(1)), ["Red"])
    batch = api.post(f"{study}/batches", size=5)
    api.label(study, {"0-00000": {"Red": "yes"}}, batch_id=batch["id"])
    assert api.table(f"{study}/predictions")["label"].to_list() == [True]
    assert "has not been validated" in api.call("GET", f"{study}/report.html").text
    with pytest.raises(Failed, match="Every document is coded"):
        api.post(f"{study}/validations", size=20)
