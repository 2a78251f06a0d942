"""FlashAttention needs a GPU, so plain attention within each text stands in for it."""

from itertools import pairwise

import numpy as np
import pytest
import torch
import transformers
from sentence_transformers import SentenceTransformer

from nucleate.encoders import engines, packing
from nucleate.encoders.choice import ENGLISH, EngineReport, Hardware
from nucleate.encoders.hub import locate
from nucleate.methods.arrays import unit

TEXTS = ["Hi", "The home team won the match. " * 9, "Ünïcödé 🙂", "Oil fouled the beaches.", "No"]


def attend(query, key, value, starts, *_, scale):
    texts = ([one[a:b].transpose(0, 1) for one in (query, key, value)] for a, b in pairwise(starts))
    attention = torch.nn.functional.scaled_dot_product_attention
    return torch.cat([attention(*text, scale=scale).transpose(0, 1) for text in texts])


@pytest.fixture(autouse=True)
def recent_gpu(monkeypatch):
    monkeypatch.setattr(engines, "has_gpu", lambda _: True)
    monkeypatch.setattr(packing, "has_flash_attention", lambda _: True)
    monkeypatch.setattr(packing.varlen, "varlen_attn", attend)


def tiny(folder, architecture):
    torch.manual_seed(0)
    sizes = {"hidden_size": 32, "num_attention_heads": 2, "intermediate_size": 32}
    config = transformers.AutoConfig.for_model(
        architecture, vocab_size=30_522, num_hidden_layers=1, initializer_range=0.2, **sizes
    )
    transformers.AutoModel.from_config(config).save_pretrained(folder)
    transformers.AutoTokenizer.from_pretrained(locate(ENGLISH, None)[0]).save_pretrained(folder)
    return folder


def checked(folder):
    engine, _, report = engines.load_engine("", folder, "", None, Hardware(folder))
    engine.tokens.size = 20
    expected = SentenceTransformer(str(folder), device="cpu").encode(TEXTS)
    assert np.vecdot(unit(engine.encode(TEXTS)), unit(expected)).min() > 0.9999
    return engine.is_packed, report


@pytest.mark.parametrize("architecture", [*packing.ARCHITECTURES, "mpnet"])
def test_known_architectures_are_packed_and_all_give_the_same_vectors(tmp_path, architecture):
    is_packed, report = checked(tiny(tmp_path, architecture))
    assert is_packed == (architecture != "mpnet")
    assert report == EngineReport("torch", None, "half")


def test_a_gpu_that_refuses_packed_texts_gets_padded_ones_in_half_precision(tmp_path, monkeypatch):
    def refuse(*_, **__):
        raise RuntimeError("No kernel for this head size.")

    monkeypatch.setattr(packing.varlen, "varlen_attn", refuse)
    is_packed, report = checked(tiny(tmp_path, "bert"))
    assert (is_packed, report.precision) == (False, "half")
    assert "No kernel for this head size" in report.engine_note


def test_memory_that_runs_out_midway_halves_the_batch_and_loses_no_text(tmp_path, monkeypatch):
    def cramped(query, *others, scale):
        if len(query) > 70:
            raise torch.OutOfMemoryError
        return attend(query, *others, scale=scale)

    engine, *_ = engines.load_engine("", tiny(tmp_path, "bert"), "", None, Hardware(tmp_path))
    texts = ["x" * 400, *TEXTS * 3]
    expected = engine.encode(texts)
    monkeypatch.setattr("nucleate.encoders.batching.PACKED_SLICE", 400)
    monkeypatch.setattr(packing.varlen, "varlen_attn", cramped)
    assert engine.encode(texts) == pytest.approx(expected, abs=1e-2)
    assert engine.tokens.size == 64
