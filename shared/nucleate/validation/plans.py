"""What a validation of some size can be expected to give."""

from dataclasses import dataclass

from nucleate.methods.planning import Widths


@dataclass(frozen=True)
class ConceptWidths(Widths):
    concept: str


@dataclass(frozen=True)
class Plan:
    """The widths assume that the model's probabilities are right and every item is answered."""

    size: int
    items: list[ConceptWidths]
