"""A study that starts before the embedding ends, and that the stronger encoder catches up with."""

from importlib.resources import files

import polars as pl
import pytest

from benchmarks.studies import wait_until_idle
from nucleate.encoders.choice import ENGLISH, STRONGER
from tests.servers import until
from tests.serving import ids_of, serving

HEADLINES = pl.read_csv(files("nucleate.cli") / "example_headlines.csv").select("id", "text")
RENTS = HEADLINES.filter(pl.col("text").str.contains("(?i)rent|landlord|housing"))["id"]


@pytest.fixture(scope="module")
def strong(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("strong") / "data", NUCLEATE_STRONGER="true") as api:
        yield api


def test_the_first_batch_comes_before_the_last_vector_and_predictions_wait(api, public_corpus):
    posts, corpus = public_corpus("newsgroups").sort("label").gather_every(5), api.corpus()
    job = api.start_import(corpus, posts)
    until(lambda: api.get(corpus)["documents"])
    study = api.study(corpus, ["Guns"])
    examples = posts.filter(label="talk.politics.guns")["id"][:10]
    api.label(study, {k: {"Guns": "yes"} for k in examples})
    batch = api.post(f"{study}/batches", size=20, strategy="find")
    assert batch["unembedded"] > len(posts) / 3
    assert (
        posts.filter(pl.col("id").is_in(ids_of(batch)))["label"] == "talk.politics.guns"
    ).mean() > 0.4
    early = posts.join(api.table(f"{corpus}/vectors"), left_on="id", right_on="document_id")
    assert set(examples) <= set(early["id"])
    assert early["label"].n_unique() == 20
    waiting = api.http.get(f"{study}/predictions").json()
    assert waiting["waits_for"] == job["id"]
    api.post(f"/v1/jobs/{job['id']}/cancel")


def test_a_validation_keeps_its_model_while_the_stronger_encoder_reads_later_documents(strong):
    study = strong.study(corpus := strong.corpus(HEADLINES), ["Housing"])
    wait_until_idle(strong)
    state = strong.get(corpus)
    assert (state["stronger"]["encoder"], state["stronger_embedded"]) == (STRONGER[ENGLISH], 120)
    assert len(strong.table(f"{corpus}/vectors")["vector"][0]) == 384
    assert len(strong.get(f"{corpus}/vectors", stronger=True)["items"][0]["vector"]) == 768
    strong.label(study, {k: {"Housing": "yes"} for k in RENTS[:4]})
    assert strong.post(f"{study}/batches", size=5)["stronger_embedded"] == 120
    path = f"{study}/validations/{strong.post(f'{study}/validations', size=20)['id']}/predictions"
    before = strong.table(path)["probability"].to_list()
    strong.upload(corpus, HEADLINES[:3].with_columns(pl.col("id") + " again"))
    wait_until_idle(strong)
    assert strong.table(path)["probability"].to_list() == pytest.approx(
        before + before[:3], abs=0.01
    )
    new = strong.post(f"{study}/predictions", texts=["Tenants face eviction", "Chess is fun"])
    assert new["items"][0]["probability"] > new["items"][1]["probability"]
    assert STRONGER[ENGLISH] in strong.call("GET", f"{study}/report.md").text


def test_a_corpus_that_names_its_encoder_gets_only_that_and_keeps_its_precision(strong):
    corpus = strong.corpus(HEADLINES[:20], encoder=ENGLISH, precision="full")
    strong.upload(corpus, HEADLINES[20:40])
    wait_until_idle(strong)
    state = strong.get(corpus)
    assert (state["stronger"], state["precision"], state["embedded"]) == (None, "full", 40)
