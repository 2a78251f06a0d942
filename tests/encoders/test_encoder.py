import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sentence_transformers import SentenceTransformer

from nucleate.cli.settings import Settings
from nucleate.encoders import engines
from nucleate.encoders.choice import ENGLISH, MULTILINGUAL, STRONGER, EngineReport, Hardware
from nucleate.encoders.devices import has_quick_int8
from nucleate.encoders.encoder import load_encoder
from nucleate.encoders.hub import locate
from nucleate.encoders.language import language_of
from nucleate.encoders.reference import ReferenceEngine
from nucleate.methods.arrays import unit
from nucleate.problems import Problem

CAKE = "I baked the chocolate cake in the oven."
SPORT = "The striker scored twice and the home team won the match. "
OIL = "Crude oil leaked from the tanker and fouled the beaches. "
TEXTS = [CAKE, "Hi", SPORT * 40 + OIL * 40, "Ünïcödé 🙂 " * 9]


def load(name, cache=None, precision="half"):
    hardware = Hardware(cache or Settings().model_cache)
    return load_encoder(name, locate(name, None)[1], precision, hardware)


@pytest.fixture(scope="module")
def encoder():
    return load(ENGLISH)


@pytest.fixture(scope="module")
def reference():
    return SentenceTransformer(str(locate(ENGLISH, None)[0]), device="cpu")


@pytest.fixture
def local_model(tmp_path):
    return shutil.copytree(locate(ENGLISH, None)[0], tmp_path / "model")


def test_the_vector_printed_in_the_first_paper_is_reproduced(encoder):
    printed = [0.0600954, 0.0369346, 0.0052510, 0.0283029]
    engine = ReferenceEngine(ENGLISH, locate(ENGLISH, None)[0], Settings().hardware)
    assert engine.encode([CAKE])[0, :4] == pytest.approx(printed, abs=1e-6)
    assert encoder.embed([CAKE], "windows")[0, :4] == pytest.approx(printed, abs=2e-3)


@pytest.mark.parametrize("name", [ENGLISH, MULTILINGUAL, STRONGER[ENGLISH]])
def test_the_tuned_path_gives_sentence_transformers_vectors(name):
    encoder, reference = load(name), SentenceTransformer(str(locate(name, None)[0]), device="cpu")
    assert encoder.report == EngineReport("openvino", None, "half")
    expected = unit(reference.encode(TEXTS, prompt=encoder.card.document_prompt))
    assert np.vecdot(encoder.embed(TEXTS, "truncate"), expected).min() > 0.999
    quick = load(name, precision=None)
    assert quick.report == EngineReport("openvino", None, "int8" if has_quick_int8() else "half")
    assert np.vecdot(quick.embed(TEXTS, "truncate"), expected).min() > 0.97


def test_full_precision_gives_the_very_vectors(reference):
    vectors = load(ENGLISH, precision="full").embed(TEXTS, "truncate")
    assert vectors == pytest.approx(reference.encode(TEXTS), abs=1e-5)


def test_int8_that_gives_other_vectors_is_passed_over_with_a_note(monkeypatch):
    monkeypatch.setattr(engines, "MIN_COSINE", engines.MIN_COSINE | {"int8": 0.99999})
    report = engines.load_engine(
        ENGLISH, *locate(ENGLISH, None), "int8", Settings().hardware
    ).report
    assert report.precision == "half"
    assert "int8 precision is passed over" in report.engine_note


@pytest.mark.parametrize(("precision", "least"), [(None, 0.9995), ("full", 0.999999)])
def test_the_path_for_gpus_gives_the_same_vectors_on_a_cpu(
    monkeypatch, reference, precision, least
):
    monkeypatch.setattr(engines, "has_gpu", lambda _: True)
    monkeypatch.setattr("nucleate.encoders.batching.SLICE", 3)
    hardware = Hardware(Settings().model_cache)
    engine, _, report = engines.load_engine(ENGLISH, *locate(ENGLISH, None), precision, hardware)
    assert report == EngineReport("torch", None, precision or "half")
    engine.tokens.size = 300
    assert np.vecdot(unit(engine.encode(TEXTS * 2)), reference.encode(TEXTS * 2)).min() > least


def test_a_failed_conversion_gives_its_reason_and_is_retried_after_an_upgrade(
    tmp_path, monkeypatch
):
    def report():
        return engines.load_engine(ENGLISH, *locate(ENGLISH, None), "half", Hardware(tmp_path))[2]

    with monkeypatch.context() as patch:
        patch.delattr("torch.export.export")
        failed = report()
    assert failed.engine == "torch"
    assert "has no attribute 'export'" in failed.engine_note
    assert report() == failed
    monkeypatch.setattr(engines, "version", lambda _library: "a later one")
    assert report() == EngineReport("openvino", None, "half")


def test_windows_read_the_whole_text_and_truncation_does_not(encoder):
    text = SPORT * 40 + OIL * 40
    [oil] = encoder.embed([OIL], "windows")
    assert (
        encoder.embed([text], "windows")[0] @ oil > 0.3 > encoder.embed([text], "truncate")[0] @ oil
    )
    [windows] = encoder._windows([text], "")
    assert "".join(windows).replace(" ", "") == text.replace(" ", "")
    assert max(len(encoder.tokenizer.encode(window)) for window in windows) <= 256


def test_a_document_is_the_mean_of_its_sentences(encoder, reference):
    expected = unit(reference.encode([CAKE, OIL, SPORT]).mean(axis=0))
    assert encoder.embed([f"{CAKE} {OIL}\n\n{SPORT}"], "sentences")[0] @ expected > 0.999


def test_an_empty_text_has_zeros(encoder):
    assert [bool(v.any()) for v in encoder.embed(["", CAKE, ""], "windows")] == [False, True, False]


def test_a_local_model_gets_its_prompts_and_may_not_change(local_model, reference, tmp_path):
    config = local_model / "config_sentence_transformers.json"
    config.write_text(json.dumps({"prompts": {"query": "question: ", "document": "answer: "}}))
    local, revision = load(str(local_model), tmp_path), locate(str(local_model), None)[1]
    assert local.embed(["Hi"], "windows")[0] @ reference.encode("answer: Hi") > 0.999
    assert local.embed(["Hi"], "windows", True)[0] @ reference.encode("question: Hi") > 0.999
    config.write_text("{}")
    with pytest.raises(Problem, match="has changed"):
        locate(str(local_model), revision)


def test_an_e5_model_gets_the_prefix_that_its_files_leave_out():
    assert (
        ReferenceEngine("intfloat/e5-small-v2", locate(ENGLISH, None)[0], Settings().hardware)
        .card()
        .document_prompt
        == "query: "
    )


def test_a_models_own_code_never_runs(local_model, tmp_path):
    (local_model / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')\nclass Own: ...\n")
    modules = json.loads((local_model / "modules.json").read_text())
    modules[0]["type"] = "own.Own"
    (local_model / "modules.json").write_text(json.dumps(modules))
    with pytest.raises(Problem, match="cannot be loaded"):
        load(str(local_model), tmp_path)
    assert not (tmp_path / "ran").exists()


def test_openvino_has_no_way_to_report_home():
    assert sys.modules["openvino.tools.ovc.telemetry_utils"].tm.__name__.endswith("telemetry_stub")
    # In a process of its own, since NNCF is silent anyway where it finds pytest.
    script = "from nucleate.encoders.quantization import nncf; print(nncf.telemetry.telemetry)"
    assert "Mock" in subprocess.check_output([sys.executable, "-c", script], text=True)


@pytest.mark.parametrize(
    ("name", "language"),
    [
        ("nyt_cap", "en"),
        ("davidson_hate", "en"),
        ("tweets_100k", "en"),
        ("popbert_populism", "de"),
        ("hebrew_sentiment", "he"),
    ],
)
def test_the_language_of_real_corpora_is_found(public_corpus, name, language):
    assert language_of(public_corpus(name)["text"].sample(300, seed=0).to_list()) == language


def test_a_corpus_that_is_one_fifth_german_is_not_english(public_corpus):
    mixed = [
        *public_corpus("nyt_cap")["text"][:240],
        *public_corpus("popbert_populism")["text"][:60],
    ]
    assert language_of(mixed) == "de"
