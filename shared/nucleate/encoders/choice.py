"""What a corpus is embedded with."""

from dataclasses import dataclass
from typing import Literal

Pooling = Literal["windows", "sentences", "truncate"]

ENGLISH = "sentence-transformers/all-MiniLM-L6-v2"
MULTILINGUAL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"


@dataclass(frozen=True)
class Encoding:
    encoder: str
    revision: str
    pooling: Pooling


def default_encoder(language: str) -> str:
    return ENGLISH if language == "en" else MULTILINGUAL
