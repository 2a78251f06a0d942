"""What a lead may ask about a model, and the answers."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from nucleate.studies.items import Item
from nucleate.studies.requests import Body, Id, Name


class WordsQuery(Body):
    concept: Name
    size: Annotated[int, Field(ge=1, le=100, description="For it, and as many against.")] = 20


class ExplanationQuery(Body):
    concept: Name
    document_id: Id
    size: Annotated[int, Field(ge=1, le=20, description="Examples of each label.")] = 3


class ThemesQuery(Body):
    concept: Name
    size: Annotated[int, Field(ge=1, le=30, description="The most themes.")] = 6


@dataclass(frozen=True)
class Word:
    """`word` is the commonest whole word for the stem `term`, which so many `documents` use.

    `weight` is about the log-odds that the term adds to one of those documents.
    """

    word: str
    term: str
    weight: float
    documents: int


@dataclass(frozen=True)
class Words:
    """From the word that speaks most for the concept to the one that speaks most against it."""

    model_id: str
    concept: str
    items: list[Word]


@dataclass(frozen=True)
class NearExample:
    """A text that the model learnt from. A pasted one has no `document_id`."""

    document_id: str | None
    text: str
    label: Literal["yes", "no"]
    similarity: float


@dataclass(frozen=True)
class Explanation:
    """`sentence` is the one that scores highest when read alone. `notes` say if there is none."""

    model_id: str
    concept: str
    document_id: str
    probability: float
    predicted: bool
    sentence: str | None
    examples: list[NearExample]
    notes: list[str]


@dataclass(frozen=True)
class Theme:
    """A cluster of so many `predicted` documents. That count is not a prevalence."""

    theme: int
    predicted: int
    words: list[str]
    typical: list[Item]


@dataclass(frozen=True)
class Themes:
    """Of the documents that the model `predicted` to have the concept, the largest theme first."""

    model_id: str
    concept: str
    predicted: int
    items: list[Theme]
