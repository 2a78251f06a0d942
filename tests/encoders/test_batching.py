import numpy as np
import pytest

from nucleate.encoders import batching
from nucleate.encoders.batching import Batcher
from nucleate.encoders.card import Card
from nucleate.encoders.choice import ENGLISH, MULTILINGUAL
from nucleate.encoders.hub import locate

TEXTS = [
    "Hi",
    "The home team won the match. " * 20,
    "internationalization responsibilities " * 20,
    "x" * 300,
    "政府已决定" * 50,
    "far" + " " * 200 + "apart\n\n and   again " * 9,
    *("a " * words + "unbelievably " * 30 for words in range(12)),
]


@pytest.fixture(scope="module", params=[ENGLISH, MULTILINGUAL])
def batcher(request):
    tokenizer = (locate(request.param, None)[0] / "tokenizer.json").read_text()
    return Batcher(Card(tokenizer, 16, 0, "", ""))


@pytest.mark.parametrize("tokens", [1, 40, 10_000])
def test_batches_hold_each_texts_own_tokens_within_their_budget(batcher, monkeypatch, tokens):
    monkeypatch.setattr(batching, "SLICE", 5)
    monkeypatch.setattr(batching, "PACKED_SLICE", 400)
    padded, packed = {}, {}
    for rows, ids, mask in batcher.batches(TEXTS, tokens):
        assert ids.size <= tokens or len(rows) == 1
        padded |= {row: ids[k, mask[k] == 1].tolist() for k, row in enumerate(rows)}
    for rows, ids, lengths in batcher.packed(TEXTS, tokens):
        assert ids.size <= tokens or len(rows) == 1
        packed |= zip(rows, map(list, np.split(ids, lengths.cumsum()[:-1])), strict=True)
    assert padded == packed == {k: batcher.tokenizer.encode(t).ids for k, t in enumerate(TEXTS)}
