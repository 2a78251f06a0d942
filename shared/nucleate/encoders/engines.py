"""Choose the fastest way to run a model that gives sentence-transformers' own vectors."""

import hashlib
import json
import tempfile
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from importlib.metadata import version
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from nucleate.encoders.card import Card
from nucleate.encoders.choice import EngineName, EngineReport, Hardware, Precision
from nucleate.encoders.compiled import CompiledEngine
from nucleate.methods.arrays import Floats, unit
from nucleate.problems import Problem
lazy from nucleate.encoders.accelerated import AcceleratedEngine
lazy from nucleate.encoders.conversion import convert
lazy from nucleate.encoders.devices import claim, has_quick_int8
lazy from nucleate.encoders.packing import can_pack
lazy from nucleate.encoders.quantization import quantize
lazy from nucleate.encoders.reference import ReferenceEngine

LIBRARIES = ("openvino", "nncf", "torch", "transformers", "sentence-transformers")
CONVERTER = ("conversion.py", "compiled.py", "quantization.py", "calibration.txt")
MIN_COSINE = frozendict(int8=0.97, half=0.9995, full=0.9995)
PROBES = [
    "Rents",
    "The Senate voted 52-48 on Tuesday; nobody's MIND had changed!",
    "Die Bürger fühlen sich übergangen. הממשלה החליטה 政府已决定 🙂",
    "Floods closed the coast road, and the council met to discuss the cost of repairs. " * 12,
]


class Engine(Protocol):
    def encode(self, texts: Sequence[str]) -> Floats: ...


class Loaded(NamedTuple):
    engine: Engine
    card: Card
    report: EngineReport


class Unfit(RuntimeError):
    """Why a faster way is of no use. OpenVINO's own errors are RuntimeErrors too."""


def has_gpu(hardware: Hardware) -> bool:
    """A named CPU is known without importing torch."""
    return hardware.device != "cpu" and claim(hardware).device.type != "cpu"


def load_engine(
    encoder: str, folder: Path, revision: str, precision: Precision | None, hardware: Hardware
) -> Loaded:
    """int8 runs only on a CPU, so a corpus that began in it stays there."""
    notes = []
    if has_gpu(hardware):
        if precision != "int8":
            return _on_gpu(lambda: ReferenceEngine(encoder, folder, hardware), precision)
        notes.append("The GPU is not used, since the corpus keeps the int8 that it began with.")
    elif hardware.device != "cpu" and (note := claim(hardware).note):
        notes.append(note)
    cpu = replace(hardware, device="cpu")
    converted = hardware.cache / f"{revision}-{_converter_digest()}"
    if precision is None and not has_quick_int8():
        precision = "half"
    return _on_cpu(lambda: ReferenceEngine(encoder, folder, cpu), converted, precision, notes)


def _on_gpu(load: Callable[[], ReferenceEngine], precision: Precision | None) -> Loaded:
    reference = load()
    card, expected, notes = reference.card(), reference.encode(PROBES), list[str]()
    ways = [(own, False) for own in _from(precision or "half")]
    if precision != "full" and can_pack(reference.model):
        ways.insert(0, ("half", True))
    for own, is_packed in ways:
        try:
            engine = AcceleratedEngine(reference.model, card, own == "full", is_packed)
            _check(engine, expected, own)
            return Loaded(engine, card, _report("torch", own, notes))
        except (RuntimeError, KeyError, TypeError) as error:  # the last two: it needs more inputs
            notes.append(_passed_over(own, error, "unpadded" if is_packed else "tuned"))
        engine = reference = None  # type: ignore[assignment]  # the GPU may not hold two models
        reference = load()  # halving has rounded the weights
    return Loaded(reference, card, _report("torch", "full", notes))


def _on_cpu(
    load: Callable[[], ReferenceEngine],
    converted: Path,
    precision: Precision | None,
    notes: list[str],
) -> Loaded:
    _make(converted, lambda draft: _convert(load(), draft))
    try:
        graph = _graph_in(converted, "converted for OpenVINO")
        card = Card(**json.loads((converted / "card.json").read_bytes()))
        for own in _from(precision or "int8"):
            try:
                graph_in_use = _quantized(graph, card) if own == "int8" else graph
                engine = CompiledEngine(graph_in_use, card, own == "full")
                _check(engine, np.load(converted / "probes.npy"), own)
                return Loaded(engine, card, _report("openvino", own, notes))
            except RuntimeError as error:
                if own == "full":
                    raise
                notes.append(_passed_over(own, error))
    except RuntimeError as error:
        notes.append(f"The encoder runs on torch, which is several times slower: {_gist(error)}")
    reference = load()
    return Loaded(reference, reference.card(), _report("torch", "full", notes))


def _from(precision: Precision) -> Sequence[Precision]:
    """It, and then the slower ones."""
    fastest_first: list[Precision] = ["int8", "half", "full"]
    return fastest_first[fastest_first.index(precision) :]


def _check(engine: Engine, expected: Floats, precision: Precision) -> None:
    cosine = np.vecdot(unit(engine.encode(PROBES)), unit(expected)).min()
    if not cosine >= MIN_COSINE[precision]:  # half precision can overflow to NaN
        raise Unfit(f"it gives other vectors (cosine {cosine:.4f}).")


def _passed_over(precision: Precision, error: Exception, path: str = "tuned") -> str:
    return (
        f"The {path} path in {precision} precision is passed over for a slower one: {_gist(error)}"
    )


def _report(engine: EngineName, precision: Precision, notes: list[str]) -> EngineReport:
    return EngineReport(engine, " ".join(notes) or None, precision)


def _converter_digest() -> str:
    """A conversion, good or failed, is kept only while what made it stays the same."""
    sources = (Path(__file__).with_name(name).read_bytes() for name in CONVERTER)
    parts = [*map(version, LIBRARIES), *PROBES, *sources]
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:12]


def _convert(reference: ReferenceEngine, draft: Path) -> None:
    (draft / "card.json").write_text(json.dumps(asdict(reference.card())))
    np.save(draft / "probes.npy", reference.encode(PROBES))
    convert(reference.model, draft / "graph.xml")


def _quantized(graph: Path, card: Card) -> Path:
    _make(
        folder := graph.with_name("int8"), lambda draft: quantize(graph, card, draft / graph.name)
    )
    return _graph_in(folder, "quantized")


def _make(folder: Path, fill: Callable[[Path], None]) -> None:
    """Once: a folder with a graph, or with the reason that there is none."""
    if folder.exists():
        return
    folder.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
        (draft := Path(scratch) / "draft").mkdir()
        try:
            fill(draft)
        except MemoryError, OSError, Problem:
            raise  # not the graph's fault, so it must not be remembered
        except Exception as error:  # each architecture that cannot be exported fails its own way
            (draft / "failure.txt").write_text(f"{type(error).__name__}: {_gist(error)}")
        with suppress(OSError):  # another process was quicker
            draft.rename(folder)


def _graph_in(folder: Path, made: str) -> Path:
    if (failure := folder / "failure.txt").exists():
        raise Unfit(f"it could not be {made} ({failure.read_text()}).")
    return folder / "graph.xml"


def _gist(error: Exception) -> str:
    return " ".join(str(error).split())[:400]
