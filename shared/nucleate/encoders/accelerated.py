"""The tuned path for GPUs: half precision, and batches of many tokens."""

from collections.abc import Sequence
from typing import Any

import torch

from nucleate.encoders.batching import Batcher, in_order
from nucleate.encoders.card import Card
from nucleate.encoders.conversion import OnTokens
from nucleate.encoders.devices import Halving
from nucleate.methods.arrays import Floats

BATCH_TOKENS = 65_536


class AcceleratedEngine:
    """Takes over a sentence-transformers model, and changes its precision in place."""

    def __init__(self, model: Any, card: Card, full_precision: bool) -> None:
        self.model = OnTokens(model if full_precision else model.half()).eval()
        self.device, self.batcher, self.tokens = model.device, Batcher(card), Halving(BATCH_TOKENS)

    def encode(self, texts: Sequence[str]) -> Floats:
        return self.tokens.run(lambda tokens: self._encode(texts, tokens))

    def _encode(self, texts: Sequence[str], tokens: int) -> Floats:
        """The vectors stay on the GPU until the end, since fetching them waits for it."""
        rows, vectors = [], []
        with torch.inference_mode():
            for own, *inputs in self.batcher.batches(texts, tokens):
                rows.append(own)
                vectors.append(self.model(*(torch.from_numpy(x).to(self.device) for x in inputs)))
            return in_order(rows, torch.cat(vectors).float().cpu().numpy())
