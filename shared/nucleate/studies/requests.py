"""What users ask of a study. The API takes these, and jobs carry them."""

from typing import Annotated, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    ConfigDict,
    Field,
    StrictBool,
    StrictFloat,
    StrictInt,
    StrictStr,
    StringConstraints,
    model_validator,
)

from nucleate.files.table import MOST_CHARACTERS, tidy

MOST_CONCEPTS, MOST_ITEMS, MOST_LABELS, MOST_TEXTS = 100, 5_000, 50_000, 1_000


def _filled(text: str) -> str:
    if not (text := tidy(text)):
        raise ValueError("must not be blank")
    return text


Name = Annotated[str, StringConstraints(min_length=1, max_length=200), AfterValidator(_filled)]
Note = Annotated[str, StringConstraints(max_length=20_000), AfterValidator(tidy)]
Query = Annotated[str, StringConstraints(min_length=1, max_length=5_000), AfterValidator(_filled)]
Text = Annotated[
    str, StringConstraints(min_length=1, max_length=MOST_CHARACTERS), AfterValidator(_filled)
]
Id = Annotated[str, StringConstraints(max_length=2_000)]
Seed = Annotated[int, Field(ge=0, le=2**31 - 1)]
Edges = Annotated[list[Annotated[float, Field(ge=-1, le=1)]], Field(min_length=2, max_length=21)]
Value = StrictStr | StrictBool | StrictInt | StrictFloat
Answer = Literal["yes", "no", "unsure", "skipped"]
Answers = Annotated[dict[str, Answer], Field(min_length=1, max_length=MOST_CONCEPTS)]
Strategy = Literal["auto", "strata", "margin", "random"]


class Body(BaseModel):
    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class Between(Body):
    """Numbers, or dates written like 2024-01-31. Both ends are included."""

    min: StrictStr | StrictInt | StrictFloat | None = None
    max: StrictStr | StrictInt | StrictFloat | None = None


Condition = Value | Annotated[list[Value], Field(max_length=MOST_LABELS)] | Between
Where = Annotated[
    dict[str, Condition],
    Field(max_length=20, description="For each column a value, a list of values or a range."),
]


class NewConcept(Body):
    name: Name
    definition: Note = ""


class NewStudy(Body):
    name: Name
    corpus_id: Id
    concepts: Annotated[list[NewConcept], Field(min_length=1, max_length=MOST_CONCEPTS)]
    exclusive: Annotated[bool, Field(description="Whether one yes means no for the rest.")] = False
    seed: Seed | None = None


class NewLabel(Body):
    document_id: Id
    answers: Answers
    coder: Annotated[Name | None, Field(description="By default the token's owner.")] = None


class NewLabels(Body):
    labels: Annotated[list[NewLabel], Field(min_length=1, max_length=MOST_LABELS)]
    batch_id: Id | None = None
    search_id: Annotated[Id | None, Field(description="The search that found them.")] = None


class NewExample(Body):
    text: Text
    answers: Answers
    source: Note | None = None


class NewExamples(Body):
    examples: Annotated[list[NewExample], Field(min_length=1, max_length=MOST_TEXTS)]


class NewSearch(Body):
    """Give one of keywords, meaning and like; a concept alone searches by its definition."""

    keywords: Query | None = None
    meaning: Query | None = None
    like: Annotated[list[Id], Field(min_length=1, max_length=MOST_TEXTS)] | None = None
    concept: Name | None = None
    where: Where | None = None
    size: Annotated[int, Field(ge=1, le=MOST_TEXTS)] = 20
    unread: Annotated[bool, Field(description="Leave out what is already labelled.")] = True

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        ways = sum(way is not None for way in (self.keywords, self.meaning, self.like))
        if ways > 1 or not (ways or self.concept or self.where):
            raise ValueError("give one of keywords, meaning and like, or else a concept or where")
        return self


class NewBatch(Body):
    size: Annotated[int, Field(ge=1, le=MOST_ITEMS)]
    strategy: Strategy = "auto"
    where: Where | None = None
    concepts: Annotated[
        list[Name] | None,
        Field(min_length=1, max_length=MOST_CONCEPTS, description="To pick for; by default all."),
    ] = None
    edges: Annotated[Edges | None, Field(description="Of the bands of `strata`.")] = None

    @model_validator(mode="after")
    def _has_edges_only_for_strata(self) -> Self:
        if self.edges and self.strategy != "strata":
            raise ValueError("edges apply only to the strategy strata")
        return self


class StrataQuery(Body):
    concept: Name
    edges: Annotated[Edges | None, Field(description="By default fitted to the concept.")] = None
    sample: Annotated[int, Field(ge=0, le=200, description="Documents from each band.")] = 5
    seed: Seed | None = None
    where: Where | None = None


class NewTexts(Body):
    texts: Annotated[list[Text], Field(min_length=1, max_length=MOST_TEXTS)]
