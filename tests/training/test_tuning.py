import io
import zipfile
from types import SimpleNamespace

import numpy as np
import polars as pl
import pytest
import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers, processors

from nucleate.encoders.choice import Hardware
from nucleate.models.tunings import NewTuning, TuningData
from nucleate.problems import Problem
from nucleate.training import work
from nucleate.training.transformer import Transformer, fine_tune
from tests.planted import CONCEPTS, answers_for, f1, planted
from tests.serving import Failed, ids_of

WORDS = ["<s>", "<pad>", "<unk>", "red", "blue", "none", *(f"w{k}" for k in range(300))]
SIZES = {
    "hidden_size": 32,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
    "initializer_range": 0.2,
}


def tiny(folder, config, **own):
    """Randomly initialised, with a vocabulary of the planted corpus's words."""
    words = Tokenizer(models.WordLevel({word: k for k, word in enumerate(WORDS)}, "<unk>"))
    words.pre_tokenizer = pre_tokenizers.Whitespace()
    words.post_processor = processors.TemplateProcessing("<s> $A", special_tokens=[("<s>", 0)])
    transformers.PreTrainedTokenizerFast(tokenizer_object=words, pad_token="<pad>").save_pretrained(
        folder
    )
    torch.manual_seed(0)
    sizes = {"vocab_size": len(WORDS), "intermediate_size": 32, "max_position_embeddings": 66}
    transformers.AutoModel.from_config(config(**SIZES, **sizes, **own)).save_pretrained(folder)
    return {"model": str(folder), "learning_rate": 0.01}


@pytest.fixture(scope="module")
def longformer(tmp_path_factory):
    return tiny(tmp_path_factory.mktemp("long"), transformers.LongformerConfig, attention_window=4)


def told(size, seed=0):
    """The class is named in the last word, which no window of the first token reaches."""
    table = planted(size, shares=(0.2, 0.3), seed=seed)
    return table.with_columns(text=pl.format("{} {}", "text", pl.col("truth").str.to_lowercase()))


def tuned_study(api, table, request, exclusive):
    corpus = api.corpus(table)
    study = api.study(corpus, CONCEPTS, exclusive=exclusive, method={"classifier": "tuned"})
    api.label(study, answers_for(table, table["id"][:160]))
    with pytest.raises(Failed, match="has no tuned model"):
        api.post(f"{study}/batches", size=5, strategy="margin")
    return corpus, study, api.post(f"{study}/tunings", **request)


def scores(api, study, table):
    predicted = api.table(f"{study}/predictions")
    calls = (predicted.filter(concept=name)["predicted"].to_numpy() for name in CONCEPTS)
    return [
        f1(own, (table["truth"] == name).to_numpy())
        for own, name in zip(calls, CONCEPTS, strict=True)
    ]


def test_the_second_papers_loop_runs_on_a_longformer_with_global_attention(
    api, longformer, tmp_path
):
    table = told(400)
    corpus, study, tuning = tuned_study(api, table, longformer, exclusive=True)
    assert min(scores(api, study, table)) > 0.9
    folder = api.folder / "tunings" / tuning["id"]
    archive = api.call("GET", f"{study}/tunings/{tuning['id']}/model.zip").content
    zipfile.ZipFile(io.BytesIO(archive)).extractall(tmp_path)
    exported = Transformer(tmp_path, Hardware(tmp_path))
    top = exported.scores(exported.tokens(table["text"][160:])).detach().sort().values.numpy()
    batch = api.post(f"{study}/batches", size=5, strategy="margin")
    gaps = sorted(item["score"] for item in batch["items"])
    assert gaps == pytest.approx(np.sort(top[:, -1] - top[:, -2])[:5], abs=0.1)

    new = api.post(f"{study}/predictions", texts=["w1 w2 w3 w4 w5 w6 w7 w8 blue"])["items"]
    assert [item["predicted"] for item in new] == [False, True]
    validation = api.post(f"{study}/validations", size=40)
    api.label(study, answers_for(table, ids_of(validation)), batch_id=validation["batch_id"])
    frozen = f"{study}/validations/{validation['id']}"
    assert api.get(f"{frozen}/estimates")["items"][0]["f1"]["estimate"] > 0.8
    assert "tuned for 15 epochs on 160 texts" in api.call("GET", f"{study}/report.md").text
    with pytest.raises(Failed, match="validation has frozen"):
        api.call("DELETE", f"{study}/tunings/{tuning['id']}")
    assert folder.exists()

    api.upload(corpus, later := told(50, seed=1), vector_column="vector")
    assert min(scores(api, frozen, pl.concat([table, later]))) > 0.9
    api.post(f"{study}/withdrawals", document_id=table["id"][0])
    with pytest.raises(Failed, match="learnt from have been undone"):
        api.post(f"{study}/validations", size=40)


def test_a_roberta_learns_overlapping_concepts_and_can_be_cancelled(api, tmp_path):
    table, request = told(300), tiny(tmp_path, transformers.RobertaConfig)
    _, study, tuning = tuned_study(api, table, request, exclusive=False)
    assert min(scores(api, study, table)) > 0.9
    job = api.http.post(f"{study}/tunings", json=request | {"epochs": 100, "batch_size": 1}).json()
    while not job["progress"]:
        job = api.get(f"/v1/jobs/{job['id']}", wait=0.2)
    assert api.post(f"{study}/validations", size=20, design="simple")["size"] == 20
    api.post(f"/v1/jobs/{job['id']}/cancel")
    assert api.get(f"/v1/jobs/{job['id']}", wait=60)["state"] == "cancelled"
    assert api.get(f"{study}/tunings")["items"] == [tuning]


def test_a_longformers_padding_counts_towards_memory_and_progress(tmp_path, monkeypatch):
    tiny(tmp_path, transformers.LongformerConfig, attention_window=[64])
    net, padded = Transformer(tmp_path, Hardware(tmp_path)), []
    net.model.longformer.encoder.register_forward_pre_hook(
        lambda _, inputs: padded.append(inputs[0].shape[:2].numel())
    )
    monkeypatch.setattr(work, "SLICE_BYTES", 50 * 64 * 4)
    progress = list(work._score(net, SimpleNamespace(texts=pl.Series(["w1 red"] * 100)), 0))
    assert max(padded) == net.room.size
    assert progress == [0.5, 1]


@pytest.mark.parametrize("full", ["torch.nn.Module.to", "torch.optim.AdamW.step"])
def test_a_gpu_without_room_for_the_weights_or_the_optimiser_is_named(
    longformer, tmp_path, monkeypatch, full
):
    def fail(*_, **__):
        raise torch.OutOfMemoryError

    monkeypatch.setattr(full, fail)
    data = TuningData(["w1 red", "w2"], np.array([[1.0], [0.0]]), ["Red"], False, 0)
    with pytest.raises(Problem, match=r"too little free memory.*NUCLEATE_GPU_GIGABYTES"):
        next(fine_tune(longformer["model"], data, NewTuning(), Hardware(tmp_path), tmp_path))
