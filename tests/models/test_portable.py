"""A downloaded model, on corpora that bring their vectors."""

import json
import zipfile

import numpy as np
import polars as pl
import pytest
from safetensors.numpy import load, save

from nucleate.client import Nucleate
from nucleate.client.model import Model
from tests.machines.test_answers import machine_with
from tests.models.downloads import download, gap, manifest_of, predicted_offline, run_predict
from tests.planted import CONCEPTS, answers_for, nucleus, planted
from tests.serving import Failed

VECTORS = ("--vector-column", "vector")


@pytest.fixture(scope="module")
def model(api, corpus, documents, tmp_path_factory):
    study = api.study(corpus, CONCEPTS)
    api.label(study, nucleus(documents))
    lab = Nucleate(api.url, api.token)
    service = lab.study(study.split("/")[-1])._service
    return Model(service, study).save(tmp_path_factory.mktemp("model") / "model.zip")


@pytest.mark.parametrize("exclusive", [False, True])
@pytest.mark.parametrize(
    ("classifier", "options", "arrays"),
    [("ridge", VECTORS, True), ("svm", VECTORS, False), ("naive_bayes", (), False)],
)
def test_a_file_gets_the_studys_probabilities(
    api, corpus, documents, tmp_path, classifier, options, arrays, exclusive
):
    method = {"classifier": classifier, "recall_weight": 2}
    study = api.study(corpus, CONCEPTS, exclusive=exclusive, method=method)
    api.label(study, answers_for(documents, documents["id"][:200]))
    model = download(api, study, tmp_path)
    offline, own = predicted_offline(model, documents, *options), api.table(f"{study}/predictions")
    assert gap(offline, own) < 0.001
    assert offline["predicted"].to_list() == own["predicted"].cast(pl.Int8).to_list()
    holds = " ".join(manifest_of(model)["holds"])
    assert ("vectors of 1,500 documents" in holds) == arrays == (b"anchors" in model.read_bytes())
    assert ("Words of the corpus" in holds) == (classifier != "svm")
    with zipfile.ZipFile(model) as archive:
        assert {name.split(".")[-1] for name in archive.namelist()} == {"json", "safetensors"}


def test_a_validations_model_stays_the_same_as_labels_documents_and_concepts_come(api, tmp_path):
    first, later = planted(300, (0.2, 0.2)), planted(100, (0.2, 0.2), seed=1)
    study = api.study(corpus := api.corpus(first), CONCEPTS)
    api.label(study, nucleus(first))
    validation = f"{study}/validations/{api.post(f'{study}/validations', size=20)['id']}"
    api.upload(corpus, later, vector_column="vector")
    api.label(study, answers_for(later, later["id"][:50]))
    present = api.table(f"{study}/predictions")  # its features replace the validation's
    model = download(api, validation, tmp_path)
    offline = predicted_offline(model, pl.concat([first, later]), *VECTORS)
    assert gap(offline, api.table(f"{validation}/predictions")) < 0.001
    assert gap(offline, present) > 0.05
    assert manifest_of(model)["validation"] == 1


def test_a_machines_answers_stay_behind(api, study, documents, tmp_path):
    truth = np.column_stack([(documents["truth"] == name).to_numpy() for name in CONCEPTS])
    machine_with(api, study, documents, truth[:1000])
    model = download(api, study, tmp_path)
    offline, own = predicted_offline(model, documents, *VECTORS), api.table(f"{study}/predictions")
    assert gap(offline[2000:], own[2000:]) < 0.001 < gap(offline[:2000], own[:2000])
    assert "treat every text as unread" in manifest_of(model)["notes"][0]
    with zipfile.ZipFile(model) as archive:
        weights = set(load(archive.read("model.safetensors")))
    assert weights == {"cuts", "softmax", "dense", "terms", "words", "intercepts"}


def test_a_study_without_an_example_has_no_model(api, corpus):
    with pytest.raises(Failed, match="No concept has an example"):
        api.call("GET", f"{api.study(corpus, CONCEPTS)}/model.zip")


def test_an_empty_text_has_no_prediction_and_a_formula_stays_text(model, documents):
    table = documents[:2].with_columns(text=pl.Series(["", "=1+1 w2"]))
    assert run_predict(model, table, *VECTORS, output="out.csv").exit_code == 0
    written = pl.read_csv(model.parent / "out.csv")
    assert written["text"][1] == "'=1+1 w2"
    for what in ("probability", "predicted"):
        assert written[f"Red: {what}"].is_null().to_list() == [True, False]


def test_a_file_that_does_not_suit_the_model_is_refused(model, documents):
    table = documents[:5]
    short = table.with_columns(pl.col("vector").arr.to_list().list.head(8))
    taken = table.rename({"year": "Red: predicted"})
    assert "32 numbers from the same model" in run_predict(model, table).output
    assert "vectors have 8 numbers" in run_predict(model, short, *VECTORS).output
    assert '"Red: predicted" already' in run_predict(model, taken, *VECTORS).output


def edited(**fields):
    return lambda content: json.dumps(json.loads(content) | fields).encode()


def narrower(content):
    arrays = load(content)
    return save(arrays | {"dense": arrays["dense"][:5]})


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("model.json", None, "is not a Nucleate model"),
        ("model.json", edited(format="other"), "is not a Nucleate model"),
        ("model.json", edited(format_version=2), "in a later format"),
        ("model.json", edited(classifier="forest"), 'no classifier "forest"'),
        ("model.json", edited(concepts=[]), "is damaged"),
        ("model.json", edited(reads="text"), "its transformer is missing"),
        ("terms.json", lambda _: b'["one"]', "is damaged"),
        ("space.safetensors", None, "is damaged"),
        ("model.safetensors", lambda content: content[:-9], "is damaged"),
        ("model.safetensors", narrower, "is damaged"),
    ],
)
def test_a_damaged_or_foreign_zip_is_named(model, documents, tmp_path, name, change, message):
    with zipfile.ZipFile(model) as old, zipfile.ZipFile(tmp_path / "new.zip", "w") as new:
        for other in set(old.namelist()) - {name}:
            new.writestr(other, old.read(other))
        if change:
            new.writestr(name, change(old.read(name)))
    result = run_predict(tmp_path / "new.zip", documents[:5], *VECTORS)
    assert (result.exit_code, message in result.output) == (1, True), result.output
    assert not (tmp_path / "out.parquet").exists()


def test_a_cut_or_corrupted_download_is_named(model, documents, tmp_path):
    content, broken = bytearray(model.read_bytes()), tmp_path / "model.zip"
    broken.write_bytes(content[: len(content) // 2])
    assert "only a part of one" in run_predict(broken, documents[:5], *VECTORS).output
    content[len(content) // 2] ^= 1
    broken.write_bytes(content)
    assert "Bad CRC" in run_predict(broken, documents[:5], *VECTORS).output
