"""What users ask of a validation."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from nucleate.studies.requests import MAX_ITEMS, Body, Coders, Id, Name, Where

Period = Literal["month", "quarter", "year"]
MIN_PER_GROUP = 20
Size = Annotated[int, Field(ge=MIN_PER_GROUP, le=MAX_ITEMS)]
Width = Annotated[
    float, Field(gt=0, le=1, description="Of prevalence's interval; 0.01 is one point.")
]


class Sampling(Body):
    by: Annotated[
        Name | None, Field(description="A metadata column, to spread the sample over.")
    ] = None
    period: Annotated[Period | None, Field(description="If that column holds dates.")] = None
    design: Literal["stratified", "simple"] = "stratified"
    where: Annotated[Where | None, Field(description="Cover only these documents.")] = None
    imports: Annotated[
        list[Id] | None,
        Field(min_length=1, max_length=1_000, description="Cover only these imports' documents."),
    ] = None
    model_of: Annotated[
        Id | None, Field(description="An earlier validation, whose frozen model is used again.")
    ] = None
    unit: Annotated[
        Literal["document"] | None,
        Field(
            description="Of sentences or paragraphs: sample their documents, and code each whole."
        ),
    ] = None

    @model_validator(mode="after")
    def _groups_are_strata(self) -> Self:
        if self.period and not self.by:
            raise ValueError("period needs by, the column of dates")
        if self.by and self.design == "simple":
            raise ValueError("a simple random sample cannot be spread over groups; leave out by")
        return self


class NewValidation(Sampling):
    size: Size
    coders: Annotated[Coders | None, Field(description="By default whoever asks next.")] = None
    double_coding: Annotated[
        bool | Literal["full"] | None,
        Field(description="By default on, but for labels that a lone lead sends."),
    ] = None


class PlanQuery(Sampling):
    size: Size | None = None
    width: Width | None = None

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        if (self.size is None) == (self.width is None):
            raise ValueError("give either size or width")
        return self


class TopUp(Body):
    """Without a `width` it draws only from the documents that the validation no longer covers."""

    width: Width | None = None
