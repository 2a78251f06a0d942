"""The tuned path for CPUs: OpenVINO, in int8, or in bfloat16 where the processor has it."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from nucleate.encoders.batching import Batcher, in_order
from nucleate.encoders.card import Card
from nucleate.methods.arrays import Floats, Rows

# OpenVINO reports its use on import, unless its telemetry package cannot be imported.
sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]
import openvino as ov  # noqa: E402

__all__ = ["CompiledEngine", "ov", "save_graph"]
BATCH_TOKENS = 1024  # small enough for a core's cache


def save_graph(program: Any, path: Path) -> None:
    ov.save_model(ov.convert_model(program), path, compress_to_fp16=False)


class CompiledEngine:
    def __init__(self, graph: Path, card: Card, full_precision: bool) -> None:
        core = ov.Core()
        cores = core.get_property("CPU", "RANGE_FOR_STREAMS")[1]
        settings = {"NUM_STREAMS": cores, "ENABLE_CPU_PINNING": False}
        if full_precision:
            settings["INFERENCE_PRECISION_HINT"] = "f32"
        self.queue = ov.AsyncInferQueue(core.compile_model(graph, "CPU", settings))
        self.batcher = Batcher(card)

    def encode(self, texts: Sequence[str]) -> Floats:
        done: list[tuple[Rows, Floats]] = []
        self.queue.set_callback(
            lambda request, rows: done.append((rows, request.get_output_tensor().data.copy()))
        )
        for rows, ids, mask in self.batcher.batches(texts, BATCH_TOKENS):
            self.queue.start_async([ids, mask], rows)
        self.queue.wait_all()
        rows_done, vectors = zip(*done, strict=True)
        return in_order(rows_done, np.concatenate(vectors))
