"""A study of sentences that estimates the share of articles."""

from importlib.resources import files

import numpy as np
import polars as pl
import pytest

from benchmarks.studies import wait_until_idle
from tests.analyses.test_shares import recomputed
from tests.serving import Failed, ids_of

HEADLINES = pl.read_csv(files("nucleate.cli") / "example_headlines.csv")["text"].to_list()
HOUSING = "(?i)rent|landlord|housing|homes|tenant"


def articles(count, seed):
    rng = np.random.default_rng(seed)
    texts = [". ".join(rng.choice(HEADLINES, rng.integers(1, 7))) + "." for _ in range(count)]
    return pl.DataFrame({"id": [f"{seed}-{k}" for k in range(count)], "text": texts, "wave": seed})


def answers(sentences, ids):
    has_it = dict(sentences.select("id", pl.col("text").str.contains(HOUSING)).rows())
    return {k: {"Housing": "yes" if has_it[k] else "no"} for k in ids}


@pytest.fixture(scope="module")
def corpora(api):
    whole = api.corpus(articles(300, 0))
    units = f"/v1/corpora/{api.post(f'{whole}/units', unit='sentence')['id']}"
    api.upload(whole, articles(200, 1))
    wait_until_idle(api)
    return whole, units


def test_appended_articles_reach_their_sentences_once(api, corpora):
    whole, units = (api.table(f"{one}/documents") for one in corpora)
    assert units["parent_id"].unique(maintain_order=True).equals(whole["id"], check_names=False)
    assert units["id"].is_unique().all()


def test_the_share_of_articles_comes_from_whole_articles(api, corpora, tmp_path):
    whole, sentences = (api.table(f"{one}/documents") for one in corpora)
    study = api.study(corpora[1], ["Housing"])
    api.label(study, answers(sentences, sentences["id"][:60]))
    drawn = api.post(f"{study}/validations", size=150, unit="document", by="wave")
    path, items = f"{study}/validations/{drawn['id']}", pl.DataFrame({"id": ids_of(drawn)})
    sampled = items.join(sentences, on="id")["parent_id"].unique()
    assert (len(sampled), sentences["parent_id"].is_in(sampled.implode()).sum()) == (
        150,
        len(items),
    )

    said = answers(sentences, items["id"])
    yeses = {k: one for k, one in said.items() if one["Housing"] == "yes"}
    api.label(study, yeses, batch_id=drawn["batch_id"])
    early = api.get(f"{path}/estimates")["items"][0]["answers"]
    api.label(study, {k: said[k] for k in said.keys() - yeses}, batch_id=drawn["batch_id"])
    [found] = api.get(f"{path}/estimates")["items"]
    assert early["yes"] < found["answers"]["yes"] / 2  # an article counts only when it is complete
    true, prevalence = whole["text"].str.contains(HOUSING), found["prevalence"]
    assert prevalence["estimate"] == pytest.approx(true.mean(), abs=0.08)
    assert (prevalence["unit"], prevalence["denominator"][:17]) == ("document", "all 500 documents")

    predictions = api.table(f"{path}/document-predictions")
    assert predictions["document_id"].to_list() == whole["id"].to_list()
    assert (predictions["predicted"] == true).mean() > 0.7
    assert api.post(f"{path}/regressions", formula="Housing ~ wave")["documents"] == 500
    assert len(api.post(f"{path}/top-ups", width=0.04)["items"]) > 0
    assert "one yes made the document a yes" in api.call("GET", f"{study}/report.md").text
    assert recomputed(api, study, tmp_path)["as_reported"].all()


def test_whole_documents_need_a_corpus_of_units(api, study):
    with pytest.raises(Failed, match="not one of sentences"):
        api.post(f"{study}/validations", size=20, unit="document")
