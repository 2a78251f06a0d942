"""What runs in the encoding processes. The encoders are imported there, never in the service."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nucleate.encoders.choice import Encoding, EngineReport, Hardware
from nucleate.files.units import Unit, write_units
from nucleate.methods.arrays import Floats
from nucleate.store.documents import Documents
lazy from nucleate.encoders.encoder import Encoder, load_encoder
lazy from nucleate.encoders.engines import has_gpu
lazy from nucleate.encoders.hub import locate


def split(
    parts: Sequence[Path], columns: Sequence[str], first: int, unit: Unit, target: Path
) -> None:
    documents = Documents(parts, columns)
    slices = np.array_split(np.arange(first, len(documents)), 1 + (len(documents) - first) // 1_000)
    write_units(map(documents.table, slices), unit, target)


@dataclass(frozen=True)
class Encoders:
    hardware: Hardware

    def revision(self, encoder: str) -> str:
        return locate(encoder, None)[1]

    def embed(self, encoding: Encoding, texts: Sequence[str], as_query: bool = False) -> Floats:
        return self._loaded(encoding).embed(texts, encoding.pooling, as_query)

    def engine(self, encoding: Encoding) -> EngineReport:
        return self._loaded(encoding).report

    def has_gpu(self) -> bool:
        return has_gpu(self.hardware)

    def _loaded(self, encoding: Encoding) -> Encoder:
        return load_encoder(encoding.encoder, encoding.revision, encoding.precision, self.hardware)
