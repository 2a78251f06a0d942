"""The tuned path for GPUs: half precision, and batches of many tokens with little padding."""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import torch

from nucleate.encoders.batching import Batcher
from nucleate.encoders.card import Card
from nucleate.encoders.conversion import OnTokens
from nucleate.encoders.devices import Halving, needing_room, quick_attention
from nucleate.encoders.packing import OnPackedTokens
from nucleate.methods.arrays import Floats, Rows

BATCH_TOKENS = 65_536

type Batches = Iterator[tuple[Rows, torch.Tensor]]


class AcceleratedEngine:
    """Takes over a sentence-transformers model, and changes it in place."""

    def __init__(self, model: Any, card: Card, full_precision: bool, is_packed: bool) -> None:
        with needing_room("the model"):
            model = model if full_precision else model.half()
        self.model = (OnPackedTokens if is_packed else OnTokens)(model).eval()
        self.device, self.is_packed = model.device, is_packed
        self.batcher, self.tokens = Batcher(card), Halving(BATCH_TOKENS)

    def encode(self, texts: Sequence[str]) -> Floats:
        return self.tokens.run(lambda tokens: self._encode(texts, tokens))

    def _encode(self, texts: Sequence[str], tokens: int) -> Floats:
        vectors = np.empty(0, np.float32)
        with torch.inference_mode(), quick_attention():
            for rows, own in self._fetched(self._batches(texts, tokens)):
                if not len(vectors):
                    vectors = np.empty((len(texts), own.shape[1]), np.float32)
                vectors[rows] = own.numpy()
        return vectors

    def _batches(self, texts: Sequence[str], tokens: int) -> Batches:
        if self.is_packed:
            for rows, ids, lengths in self.batcher.packed(texts, tokens):
                yield rows, self.model(self._sent(ids), self._sent(lengths), int(lengths.max()))
        else:
            for rows, ids, mask in self.batcher.batches(texts, tokens):
                yield rows, self.model(self._sent(ids), self._sent(mask))

    def _sent(self, array: Rows) -> torch.Tensor:
        """Only a copy from pinned memory does not wait for the GPU's earlier work."""
        tensor = torch.from_numpy(array)
        if self.device.type == "cuda":
            return tensor.pin_memory().to(self.device, non_blocking=True)
        return tensor.to(self.device)

    def _fetched(self, batches: Batches) -> Batches:
        """The same in the CPU's memory. CUDA copies them there without the GPU standing idle."""
        if self.device.type != "cuda":
            yield from ((rows, vectors.float().cpu()) for rows, vectors in batches)
            return
        stream, coming = torch.cuda.current_stream(self.device), deque[Any]()
        for rows, vectors in batches:
            copy = vectors.float().to("cpu", non_blocking=True)
            coming.append((rows, copy, stream.record_event()))
            while coming and coming[0][-1].query():
                yield coming.popleft()[:2]
        for rows, copy, copied in coming:
            copied.synchronize()
            yield rows, copy
