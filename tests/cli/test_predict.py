"""Models that need an encoder or a transformer: downloaded, frozen and explained."""

import shutil
from importlib.resources import files

import polars as pl
import pytest
import transformers

from benchmarks.studies import wait_until_idle
from nucleate.client import Nucleate
from nucleate.client import model as client
from nucleate.encoders.choice import ENGLISH, STRONGER
from nucleate.encoders.hub import locate
from tests.models.downloads import download, gap, manifest_of, predicted_offline, run_predict
from tests.planted import planted
from tests.serving import Failed, serving
from tests.training.test_tuning import tiny, told, tuned_study

HEADLINES = pl.read_csv(files("nucleate.cli") / "example_headlines.csv", infer_schema=False)
RENTS = HEADLINES.filter(pl.col("text").str.contains("(?i)rent|landlord|housing"))["id"]
STORY = "The match ended in a draw. Families can no longer afford a flat. It rained all day."
TEXTS = pl.concat([HEADLINES["id", "text"], pl.DataFrame({"id": ["story"], "text": [STORY]})])


def validated(api, study):
    return f"{study}/validations/{api.post(f'{study}/validations', size=20)['id']}"


def new_texts(api, owner, texts):
    return pl.DataFrame(api.post(f"{owner}/predictions", texts=list(texts))["items"])


def housing(api, corpus):
    study = api.study(corpus, ["Housing"])
    api.label(study, {k: {"Housing": "yes"} for k in RENTS[:4]})
    return study


def test_a_frozen_model_reads_new_texts_after_its_study_has_changed(api, tmp_path, monkeypatch):
    study = housing(api, api.corpus(TEXTS))
    api.post(f"{study}/examples", examples=[{"text": STORY[27:], "answers": {"Housing": "yes"}}])
    validation = validated(api, study)
    own = api.table(f"{validation}/predictions")
    why = api.post(f"{study}/model/explanations", concept="Housing", document_id="story")
    assert why["sentence"] == "Families can no longer afford a flat."
    assert (why["examples"][0]["document_id"], why["examples"][0]["text"]) == (None, STORY[27:])

    other = api.corpus(TEXTS.with_columns(planted(len(TEXTS))["vector"]))
    api.call("PUT", f"{study}/corpus", json={"corpus_id": other.split("/")[-1]})
    api.post(f"{study}/codebooks", add=[{"name": "Later"}])
    monkeypatch.setattr(client, "MAX_TEXTS", 50)
    service = Nucleate(api.url, api.token, frames="polars").study(study.split("/")[-1])._service
    frozen = client.Model(service, validation).predict(TEXTS["text"])
    assert frozen["index"].to_list() == list(range(len(TEXTS)))
    assert gap(frozen, own) < 0.01
    assert gap(predicted_offline(download(api, validation, tmp_path), TEXTS), own) < 0.01
    with pytest.raises(Failed, match="has not learnt"):
        api.post(f"{validation}/model/words", concept="Later")


def test_a_model_of_two_encoders_reads_a_file_with_both(tmp_path):
    long = pl.DataFrame({"id": ["long"], "text": [" ".join([STORY] * 30)]})
    table = pl.concat([TEXTS, long])
    with serving(tmp_path / "data", NUCLEATE_STRONGER="true") as api:
        study = housing(api, api.corpus(table))
        wait_until_idle(api)
        model, own = download(api, study, tmp_path), api.table(f"{study}/predictions")
    stronger = manifest_of(model)["stronger"]
    assert (stronger["encoder"], stronger["pooling"]) == (STRONGER[ENGLISH], "opening")
    assert gap(predicted_offline(model, table[60:]), own[60:]) < 0.01


def test_an_encoder_from_a_folder_is_named_again_where_it_has_moved(api, tmp_path):
    folder = shutil.copytree(locate(ENGLISH, None)[0], tmp_path / "encoder")
    study = housing(api, api.corpus(TEXTS, encoder=str(folder), precision="full"))
    model, own = download(api, study, tmp_path), api.table(f"{study}/predictions")
    moved = folder.rename(tmp_path / "moved")
    assert "name the copy with --encoder" in run_predict(model, TEXTS).output
    assert gap(predicted_offline(model, TEXTS, "--encoder", moved), own) < 0.01


@pytest.mark.parametrize("exclusive", [False, True])
def test_a_tuned_model_travels_and_stays_frozen(api, tmp_path, exclusive):
    table, request = told(200), tiny(tmp_path / "base", transformers.RobertaConfig)
    _, study, _ = tuned_study(api, table, request | {"epochs": 3}, exclusive)
    validation = validated(api, study)
    own = api.table(f"{validation}/predictions")
    api.call("PUT", f"{study}/method", json={"classifier": "ridge"})
    assert gap(new_texts(api, validation, table["text"]), own) < 0.01
    offline = predicted_offline(download(api, validation, tmp_path), table.drop("vector"))
    assert gap(offline, own) < 0.01
