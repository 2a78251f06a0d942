"""What runs in the encoding processes. The libraries are imported there, never in the service."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nucleate.encoders.choice import Encoding
from nucleate.methods.arrays import Floats


@dataclass(frozen=True)
class Machine:
    cache: Path
    may_use_gpu: bool

    def revision(self, encoder: str) -> str:
        from nucleate.encoders.hub import locate

        return locate(encoder, None)[1]

    def embed(self, encoding: Encoding, texts: Sequence[str], as_query: bool = False) -> Floats:
        from nucleate.encoders.encoder import load_encoder

        encoder = load_encoder(encoding.encoder, encoding.revision, self.cache, self.may_use_gpu)
        return encoder.embed(texts, encoding.pooling, as_query)
