"""Choose the fastest way to run a model that gives sentence-transformers' own vectors."""

import json
import logging
import tempfile
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path
from typing import Protocol

import numpy as np

from nucleate.encoders.card import Card
from nucleate.encoders.choice import Hardware
from nucleate.encoders.compiled import VERSION, CompiledEngine, save_graph
from nucleate.methods.arrays import Floats, unit

LEAST_COSINE = 0.9995
PROBES = [
    "Rents",
    "The Senate voted 52-48 on Tuesday; nobody's MIND had changed!",
    "Die Bürger fühlen sich übergangen. הממשלה החליטה 政府已决定 🙂",
    "Floods closed the coast road, and the council met to discuss the cost of repairs. " * 12,
]
log = logging.getLogger(__name__)


class Engine(Protocol):
    def encode(self, texts: Sequence[str]) -> Floats: ...


def load_engine(
    encoder: str, folder: Path, revision: str, hardware: Hardware
) -> tuple[Engine, Card]:
    if not _has_gpu(hardware):
        converted = hardware.cache / f"{revision}-openvino-{VERSION}"
        if not converted.exists():
            _convert(encoder, folder, converted, replace(hardware, device="cpu"))
        if (converted / "graph.xml").exists():
            card = Card(**json.loads((converted / "card.json").read_bytes()))
            expected = unit(np.load(converted / "probes.npy"))
            for full_precision in (False, True):
                with suppress(RuntimeError):
                    engine = CompiledEngine(converted / "graph.xml", card, full_precision)
                    if np.vecdot(unit(engine.encode(PROBES)), expected).min() >= LEAST_COSINE:
                        return engine, card
        log.warning("%s runs on torch, since its OpenVINO form gives other vectors", encoder)
    from nucleate.encoders.reference import ReferenceEngine

    reference = ReferenceEngine(encoder, folder, hardware)
    return reference, reference.card()


def _has_gpu(hardware: Hardware) -> bool:
    if hardware.device == "cpu":
        return False
    from nucleate.encoders.devices import claim

    return claim(hardware).type != "cpu"


def _convert(encoder: str, folder: Path, converted: Path, hardware: Hardware) -> None:
    from nucleate.encoders.reference import ReferenceEngine

    reference = ReferenceEngine(encoder, folder, hardware)
    converted.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=converted.parent) as scratch:
        draft = Path(scratch) / "draft"
        draft.mkdir()
        (draft / "card.json").write_text(json.dumps(asdict(reference.card())))
        np.save(draft / "probes.npy", reference.encode(PROBES))
        try:
            graph = reference.traced()
            save_graph(*graph, draft / "graph.xml")
        except Exception as error:  # not every architecture can be traced, and each fails its way
            log.warning("%s cannot be converted for OpenVINO: %s", encoder, error)
            (draft / "graph.xml").unlink(missing_ok=True)
        with suppress(OSError):  # another process was quicker
            draft.rename(converted)
