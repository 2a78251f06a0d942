"""What a lead sees of a model, on a corpus whose concept has two planted sub-themes."""

import numpy as np
import polars as pl
import pytest

from nucleate.client import Nucleate
from nucleate.client.model import Model
from nucleate.methods.themes import themes
from nucleate.methods.words import whole_word
from tests.planted import planted
from tests.serving import Failed, ids_of

SAID = {"Red": "Tenants fear eviction", "Blue": "Tenants want mortgages", "none": "Chess players"}


@pytest.fixture(scope="module")
def table():
    table = planted(400, (0.12, 0.2), noise=0.1)
    said = pl.col("truth").replace(SAID)
    text = pl.format("First {}. {} today. The end.", "text", said)
    return table.with_columns(
        text=pl.when(pl.col("id") == "0-00399").then(pl.lit("")).otherwise(text)
    )


@pytest.fixture(scope="module")
def housing_corpus(api, table):
    return api.corpus(table)


def answers(table):
    return {k: {"Housing": "no" if t == "none" else "yes"} for k, t in table["id", "truth"].rows()}


@pytest.fixture
def housing(api, housing_corpus, table):
    study = api.study(housing_corpus, ["Housing", "Unused"])
    api.label(study, answers(table[:80]))
    return study


def model_of(api, study, path=None):
    service = Nucleate(api.url, api.token, frames="polars").study(study.split("/")[-1])._service
    return Model(service, path or study)


def test_the_heaviest_words_are_whole_and_on_the_right_side(api, housing):
    words = model_of(api, housing).words("Housing", size=5)
    assert ("tenants", "tenan") in words.filter(pl.col("weight") > 0)["word", "term"].rows()
    assert "players" in words.filter(pl.col("weight") < 0)["word"]
    assert words["weight"].is_sorted(descending=True)
    assert len(words) == 10


def test_a_prediction_is_explained_by_its_sentence_and_its_neighbours(api, housing, table):
    document = table[80:].filter(truth="Red")["id"][0]
    with pytest.warns(UserWarning, match="by words alone"):
        why = model_of(api, housing).explain("Housing", document, size=2)
    assert (why.sentence, why.predicted) == ("Tenants fear eviction today.", True)
    own = api.table(f"{housing}/predictions").filter(document_id=document, concept="Housing")
    assert why.probability == pytest.approx(own["probability"].item())
    near = why.examples.join(table, left_on="document_id", right_on="id", maintain_order="left")
    assert near["label", "truth"].rows() == [("yes", "Red")] * 2 + [("no", "none")] * 2


def test_examples_are_never_a_validations_labels_nor_later_than_the_model(
    api, housing_corpus, table
):
    study = api.study(housing_corpus, ["Housing"])
    api.label(study, answers(table[:12]))
    drawn = api.post(f"{study}/validations", size=60)
    sample = table.filter(pl.col("id").is_in(ids_of(drawn)))
    api.label(study, answers(sample), batch_id=drawn["batch_id"])
    later = table[12:].join(sample, "id", "anti")[:3]
    api.label(study, answers(later))

    def examples(owner):
        query = {"concept": "Housing", "document_id": sample["id"][0], "size": 20}
        shown = api.post(f"{owner}/model/explanations", **query)["examples"]
        return {one["document_id"] for one in shown}

    assert examples(study) == {*table["id"][:12], *later["id"]}
    assert examples(f"{study}/validations/{drawn['id']}") == set(table["id"][:12])


def test_themes_part_the_predicted_documents_and_are_named_by_their_words(api, housing, table):
    found = api.post(f"{housing}/model/themes", concept="Housing", size=2)
    called = api.table(f"{housing}/predictions").filter(concept="Housing")["predicted"].sum()
    assert sum(one["predicted"] for one in found["items"]) == found["predicted"] == called
    for theme, truth, word in zip(
        found["items"], ["Blue", "Red"], ["mortgages", "eviction"], strict=True
    ):
        assert word in theme["words"][:2]
        assert [one["metadata"]["truth"] for one in theme["typical"]] == [truth] * 3
    frame = model_of(api, housing).themes("Housing", size=2)
    assert frame["document_id"].to_list() == [
        one["document_id"] for theme in found["items"] for one in theme["typical"]
    ]


def test_what_cannot_be_shown_is_refused_with_its_cause(api, housing):
    for path, body, message in [
        ("words", {"concept": "Other"}, "has no concept"),
        ("themes", {"concept": "Unused"}, "has not learnt"),
        ("explanations", {"concept": "Housing", "document_id": "x"}, "has no document"),
        ("explanations", {"concept": "Housing", "document_id": "0-00399"}, "has no text"),
    ]:
        with pytest.raises(Failed, match=message):
            api.post(f"{housing}/model/{path}", **body)
    api.call("PUT", f"{housing}/method", json={"classifier": "svm"})
    with pytest.raises(Failed, match="no weights for words"):
        api.post(f"{housing}/model/words", concept="Housing")
    assert api.post(f"{housing}/model/themes", concept="Housing")["items"]
    why = api.post(f"{housing}/model/explanations", concept="Housing", document_id="0-00100")
    assert (why["sentence"], len(why["notes"]), len(why["examples"])) == (None, 1, 6)


@pytest.mark.parametrize("count", [1, 9, 40])
def test_every_text_is_in_one_theme_even_if_all_are_alike(count):
    found = themes(np.ones((count, 4), np.float32) / 2, 6, np.random.default_rng(0))
    assert sorted(np.concatenate(found)) == list(range(count))


def test_a_stem_is_shown_as_its_commonest_word():
    texts = pl.Series(["Elections, elections", "An electric car", "東京"])
    assert [whole_word(term, texts) for term in ("elect", "東京")] == ["elections", "東京"]
