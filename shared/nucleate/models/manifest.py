"""`model.json`: what a downloaded model says of itself."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from nucleate.encoders.choice import Encoding
from nucleate.files.units import Unit

FORMAT, FORMAT_VERSION = "nucleate-model", 1
MANIFEST, WEIGHTS, SPACE, TERMS = (
    "model.json",
    "model.safetensors",
    "space.safetensors",
    "terms.json",
)
TRANSFORMER = "transformer/"
type Reads = Literal["features", "words", "vectors", "text"]


class ManifestConcept(BaseModel):
    """A column of the weights. One that is `retired` gets no prediction."""

    name: str
    definition: str
    retired: bool


class Manifest(BaseModel):
    """`holds` says in words what the files give away. `encoder` is null for supplied vectors."""

    format: str = FORMAT
    format_version: int = FORMAT_VERSION
    holds: list[str]
    notes: list[str]
    nucleate: str
    model_id: str
    study: str
    validation: int | None
    fitted_at: datetime
    codebook_version: int
    concepts: Annotated[list[ManifestConcept], Field(min_length=1)]
    exclusive: bool
    unit: Unit
    classifier: str
    reads: Reads
    feature_version: int
    dimensions: Annotated[int, Field(ge=0, le=2**16)]
    encoder: Encoding | None
    stronger: Encoding | None

    @property
    def needs_vectors(self) -> bool:
        return self.reads in ("features", "vectors")
