"""What runs in the encoding processes. The encoders are imported there, never in the service."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nucleate.encoders.choice import ENGLISH, STRONGER, Encoding, EngineReport, Hardware
from nucleate.encoders.language import languages_like, notes_on_foreign
from nucleate.files.units import Unit, write_units
from nucleate.methods.arrays import Floats
from nucleate.store.documents import Documents
lazy from nucleate.encoders.encoder import Encoder, load_encoder
lazy from nucleate.encoders.engines import has_gpu
lazy from nucleate.encoders.hub import locate

USUAL_SAMPLE, FOREIGN_SAMPLE = 300, 1_000


def split(
    parts: Sequence[Path], columns: Sequence[str], first: int, unit: Unit, target: Path
) -> list[str]:
    """Gives the notes for the import's record."""
    documents = Documents(parts, columns)
    language = languages_like(_sample(documents, first, USUAL_SAMPLE if unit == "sentence" else 0))
    slices = np.array_split(np.arange(first, len(documents)), 1 + (len(documents) - first) // 1_000)
    return write_units(map(documents.table, slices), unit, target, language)


def language_notes(encoder: str | None, part: Path) -> list[str]:
    """On the documents of one import, if the encoder cannot read them all."""
    if encoder not in (ENGLISH, STRONGER[ENGLISH]):
        return []
    return notes_on_foreign(_sample(Documents([part], []), 0, FOREIGN_SAMPLE))


def _sample(documents: Documents, first: int, size: int) -> list[str]:
    rows = first + np.flatnonzero(documents.has_text[first:])
    return documents.texts.gather(np.random.default_rng(0).permutation(rows)[:size]).to_list()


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
