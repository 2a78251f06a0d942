"""What users ask of a study. The API takes these, and jobs carry them."""

from typing import Annotated, Any, Literal, Self

import pydantic
from pydantic import AfterValidator, Field, StrictFloat, StrictInt, StrictStr, StringConstraints
from pydantic_core.core_schema import literal_schema

from nucleate.classifiers.registry import CLASSIFIERS
from nucleate.files.table import MAX_CHARACTERS, tidy
from nucleate.methods.strategies import STRATEGIES

MAX_CONCEPTS, MAX_ITEMS, MAX_LABELS, MAX_TEXTS = 100, 5_000, 50_000, 1_000


def one_of(*names: str) -> pydantic.GetPydanticSchema:
    """A `Literal` of names that a registry gives."""
    return pydantic.GetPydanticSchema(lambda *_: literal_schema(list(names)))


def _filled(text: str) -> str:
    if not (text := tidy(text)):
        raise ValueError("must not be blank")
    return text


Name = Annotated[str, StringConstraints(min_length=1, max_length=200), AfterValidator(_filled)]
Note = Annotated[str, StringConstraints(max_length=20_000), AfterValidator(tidy)]
Query = Annotated[str, StringConstraints(min_length=1, max_length=5_000), AfterValidator(_filled)]
Text = Annotated[
    str, StringConstraints(min_length=1, max_length=MAX_CHARACTERS), AfterValidator(_filled)
]
Id = Annotated[str, StringConstraints(max_length=2_000)]
Seed = Annotated[int, Field(ge=0, le=2**31 - 1)]
Seconds = Annotated[float, Field(ge=0, le=10**6)]
Edges = Annotated[list[Annotated[float, Field(ge=-1, le=1)]], Field(min_length=2, max_length=21)]
Value = StrictStr | pydantic.StrictBool | StrictInt | StrictFloat
Answer = Literal["yes", "no", "unsure", "skipped"]
Answers = Annotated[dict[str, Answer], Field(min_length=1, max_length=MAX_CONCEPTS)]


Share = Annotated[float, Field(ge=0, le=1)]
Coders = Annotated[list[Name], Field(min_length=1, max_length=200)]


class Body(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", allow_inf_nan=False)


class Between(Body):
    """Numbers, or dates written like 2024-01-31. Both ends are included."""

    min: StrictStr | StrictInt | StrictFloat | None = None
    max: StrictStr | StrictInt | StrictFloat | None = None


def _in_words(value: Any, validate: pydantic.ValidatorFunctionWrapHandler) -> Any:
    try:
        return validate(value)
    except pydantic.ValidationError:
        raise ValueError(
            'give a value, a list of values, or a range like {"min": 1, "max": 9}'
        ) from None


Condition = Value | Annotated[list[Value], Field(max_length=MAX_LABELS)] | Between
Where = Annotated[
    dict[str, Annotated[Condition, pydantic.WrapValidator(_in_words)]],
    Field(max_length=20, description="For each column a value, a list of values or a range."),
]


class NewConcept(Body):
    name: Name
    definition: Note = ""


class Team(Body):
    """How a study's coders work."""

    coders: Annotated[
        list[Name] | None, Field(max_length=200, description="By default all coders of the lab.")
    ] = None
    overlap: Annotated[Share, Field(description="The share of each batch coded twice.")] = 0
    shown: Annotated[list[Name], Field(max_length=50, description="Metadata that coders see.")] = []
    context: Annotated[bool, Field(description="Show a sentence within its document.")] = False
    reservation_minutes: Annotated[float, Field(gt=0, le=60 * 24 * 60)] = 60

    def includes(self, coder: str) -> bool:
        return self.coders is None or coder in self.coders


class Method(Body):
    """How a study classifies, and bands its documents."""

    classifier: Annotated[
        str, one_of(*CLASSIFIERS, "tuned"), Field(description="`tuned` is the latest fine-tuning.")
    ] = "ridge"
    class_weights: Annotated[bool, Field(description="Of the SVM and naive Bayes.")] = True
    edges: Annotated[Edges | None, Field(description="By default fitted to each concept.")] = None
    recall_weight: Annotated[
        float,
        Field(ge=0.05, le=20, description="Above 1 for more recall, below 1 for more precision."),
    ] = 1


class NewStudy(Body):
    name: Name
    corpus_id: Id
    concepts: Annotated[list[NewConcept], Field(min_length=1, max_length=MAX_CONCEPTS)]
    exclusive: Annotated[bool, Field(description="Whether one yes means no for the rest.")] = False
    seed: Seed | None = None
    team: Team = Field(default_factory=Team)
    method: Method = Field(default_factory=Method)


class NewLabel(Body):
    document_id: Id
    answers: Answers
    coder: Annotated[Name | None, Field(description="By default the token's owner.")] = None
    comment: Note | None = None
    seconds: Seconds | None = None


class NewLabels(Body):
    labels: Annotated[list[NewLabel], Field(min_length=1, max_length=MAX_LABELS)]
    batch_id: Id | None = None
    search_id: Annotated[Id | None, Field(description="The search that found them.")] = None
    codebook_version: Annotated[
        int | None, Field(ge=1, description="That the coders saw; by default the current one.")
    ] = None


class NewExample(Body):
    text: Text
    answers: Answers
    source: Note | None = None


class NewExamples(Body):
    examples: Annotated[list[NewExample], Field(min_length=1, max_length=MAX_TEXTS)]


class NewSearch(Body):
    """Give one of keywords, meaning and like; a concept alone searches by its definition."""

    keywords: Query | None = None
    meaning: Query | None = None
    like: Annotated[list[Id], Field(min_length=1, max_length=MAX_TEXTS)] | None = None
    concept: Name | None = None
    where: Where | None = None
    size: Annotated[int, Field(ge=1, le=MAX_TEXTS)] = 20
    unread: Annotated[bool, Field(description="Leave out what is already labelled.")] = True

    @pydantic.model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        ways = sum(way is not None for way in (self.keywords, self.meaning, self.like))
        if ways > 1 or not (ways or self.concept or self.where):
            raise ValueError("give one of keywords, meaning and like, or else a concept or where")
        return self


class Sharing(Body):
    coders: Annotated[
        Coders | None, Field(description="To share it among; by default whoever asks next.")
    ] = None
    overlap: Annotated[Share | None, Field(description="By default the team's.")] = None
    overlap_by: Annotated[Literal["two", "all"], Field(description="How many code those.")] = "two"


class NewBatch(Sharing):
    size: Annotated[int, Field(ge=1, le=MAX_ITEMS)]
    strategy: Annotated[str, one_of(*STRATEGIES, "review")] = "auto"
    where: Where | None = None
    concepts: Annotated[
        list[Name] | None,
        Field(min_length=1, max_length=MAX_CONCEPTS, description="To pick for; by default all."),
    ] = None
    edges: Annotated[Edges | None, Field(description="Of the bands of `strata`.")] = None
    far: Annotated[
        Share, Field(description="Of a `strata` batch, the share from below the lowest edge.")
    ] = 0
    machine_id: Annotated[
        Id | None, Field(description="For `review`: take the labels that this machine contradicts.")
    ] = None

    @pydantic.model_validator(mode="after")
    def _has_only_its_strategys_options(self) -> Self:
        if self.machine_id and self.strategy != "review":
            raise ValueError("machine_id applies only to the strategy review")
        if (self.edges or self.far) and self.strategy != "strata":
            raise ValueError("edges and far apply only to the strategy strata")
        return self


class StrataQuery(Body):
    concept: Name
    edges: Annotated[Edges | None, Field(description="By default the study's.")] = None
    sample: Annotated[int, Field(ge=0, le=200, description="Documents from each band.")] = 5
    seed: Seed | None = None
    where: Where | None = None


class NewTexts(Body):
    texts: Annotated[list[Text], Field(min_length=1, max_length=MAX_TEXTS)]
