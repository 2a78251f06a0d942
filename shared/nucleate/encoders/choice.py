"""What a corpus is embedded with."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

Pooling = Literal["windows", "sentences", "truncate"]
Precision = Literal["int8", "half", "full"]
EngineName = Literal["openvino", "torch"]

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
STRONGER = frozendict(
    {
        ENGLISH: "intfloat/e5-base-v2",
        MULTILINGUAL: "sentence-transformers/paraphrase-multilingual-mpnet-base-v2",
    }
)
OPENING = 1_500  # characters of a text that the stronger encoder reads, which bounds its time
DEFAULTS = (*STRONGER, *STRONGER.values())


@dataclass(frozen=True)
class Encoding:
    """Without a `precision`, it is the fastest that the hardware and the model allow."""

    encoder: str
    revision: str
    pooling: Pooling | Literal["opening"]
    precision: Precision | None = None


@dataclass(frozen=True)
class Hardware:
    """`device` is auto, cpu, mps, cuda or cuda:N. `cache` keeps models converted for the CPU."""

    cache: Path
    device: str = "cpu"
    gpu_gigabytes: float | None = None


@dataclass(frozen=True)
class EngineReport:
    """What runs an encoder. `engine_note` says why, if that is not the fastest way."""

    engine: EngineName
    engine_note: str | None
    precision: Precision


def default_encoder(language: str, on_gpu: bool = False) -> str:
    fast = ENGLISH if language == "en" else MULTILINGUAL
    return STRONGER[fast] if on_gpu else fast
