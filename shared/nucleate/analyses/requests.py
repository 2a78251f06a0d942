"""What users ask of an analysis."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from nucleate.methods.regression import Family, Population
from nucleate.studies.requests import MAX_CONCEPTS, Body, Id, Name, Query
from nucleate.validation.requests import Period

Names = Annotated[list[Name], Field(max_length=50)]


class Analysis(Body):
    chart: Annotated[bool, Field(description="Draw it as SVG too.")] = False
    keep: Annotated[Name | None, Field(description="A title, to keep it for the report.")] = None


class Pooling(Analysis):
    pool: Annotated[
        list[Id], Field(max_length=50, description="Validations of other documents, to include.")
    ] = []


class OfConcepts(Body):
    concepts: Annotated[
        list[Name] | None,
        Field(min_length=1, max_length=MAX_CONCEPTS, description="By default all."),
    ] = None


class NewRegression(Pooling):
    """Give a `formula`, or else a `concept` with `covariates`."""

    formula: Annotated[Query | None, Field(description="Like `Housing ~ outlet * year`.")] = None
    concept: Name | None = None
    outcome: Annotated[
        Name | None, Field(description="A column, which makes the concept a predictor.")
    ] = None
    covariates: Names = []
    interactions: Annotated[
        list[Annotated[list[Name], Field(min_length=2, max_length=4)]], Field(max_length=50)
    ] = []
    family: Family = "logit"
    categorical: Annotated[Names, Field(description="Columns whose numbers are categories.")] = []
    references: Annotated[
        dict[str, Name], Field(max_length=50, description="By default a column's first value.")
    ] = {}
    periods: Annotated[
        dict[str, Period], Field(max_length=50, description="Columns of dates, as categories.")
    ] = {}
    population: Annotated[
        Population | None,
        Field(description="By default the corpus, or with `cluster` the process."),
    ] = None
    cluster: Annotated[Name | None, Field(description="For sentences, their document.")] = None
    uses_model: Annotated[bool, Field(description="False gives the estimates of svyglm.")] = True
    drop_missing: Annotated[bool, Field(description="Leave out incomplete documents.")] = False

    @model_validator(mode="after")
    def _asks_one_way(self) -> Self:
        in_parts = self.concept or self.outcome or self.covariates or self.interactions
        if in_parts if self.formula else not self.concept:
            raise ValueError("give either a formula, or a concept with its covariates")
        if self.cluster and self.population == "corpus":
            raise ValueError("a cluster matters only for the population process")
        return self


class NewTable(Pooling, OfConcepts):
    rows: Name
    columns: Name
    periods: Annotated[dict[str, Period], Field(max_length=2, description="Of dates.")] = {}
    reference: Annotated[Name | None, Field(description="A row; by default the first.")] = None


class NewTrend(Pooling, OfConcepts):
    time: Annotated[Name, Field(description="A column of dates, or of numbers such as years.")]
    period: Annotated[Period | None, Field(description="For dates; by default the year.")] = None
    by: Annotated[Name | None, Field(description="A column, with a line for each value.")] = None
    reference: Annotated[Name | None, Field(description="A line; by default the first.")] = None


class NewOverlaps(Pooling, OfConcepts):
    pass


class NewComparison(Analysis, OfConcepts):
    earlier: Annotated[Id, Field(description="The other validation.")]
