"""Analyses that rest on a validation."""

from dataclasses import replace
from functools import partial
from typing import Any

from litestar import delete, get, post
from litestar.params import FromPath, JSONBody

from nucleate.analyses import kinds
from nucleate.analyses.kinds import KeptAnalysis
from nucleate.analyses.regressions import RegressionResult
from nucleate.analyses.requests import (
    Analysis,
    NewComparison,
    NewOverlaps,
    NewRegression,
    NewTable,
    NewTrend,
)
from nucleate.analyses.shares import Comparison, Overlaps, Table, Trend
from nucleate.api.access import Caller, routes_in
from nucleate.api.context import Call
from nucleate.api.pages import Page, Paging
from nucleate.api.validations import ONE, returns_of
from nucleate.reports.findings import chart_of

COMPUTED: dict[str, Any] = {"status_code": 200, "sync_to_thread": True}
Id = FromPath[str]


@post(f"{ONE}/regressions", **COMPUTED)
def regress(
    call: Caller, study_id: Id, validation_id: Id, data: JSONBody[NewRegression]
) -> RegressionResult:
    """A logit or linear regression with the concept as its outcome or as a predictor."""
    return _analysed(RegressionResult, call, study_id, validation_id, data)


@post(f"{ONE}/tables", **COMPUTED)
def tabulate(call: Caller, study_id: Id, validation_id: Id, data: JSONBody[NewTable]) -> Table:
    """Prevalence by two columns, with the differences between rows."""
    return _analysed(Table, call, study_id, validation_id, data)


@post(f"{ONE}/trends", **COMPUTED)
def trace_trend(call: Caller, study_id: Id, validation_id: Id, data: JSONBody[NewTrend]) -> Trend:
    """Prevalence over time, and its linear change."""
    return _analysed(Trend, call, study_id, validation_id, data)


@post(f"{ONE}/overlaps", **COMPUTED)
def find_overlaps(
    call: Caller, study_id: Id, validation_id: Id, data: JSONBody[NewOverlaps]
) -> Overlaps:
    """How often two concepts occur together."""
    return _analysed(Overlaps, call, study_id, validation_id, data)


@post(f"{ONE}/comparisons", **COMPUTED)
def compare(
    call: Caller, study_id: Id, validation_id: Id, data: JSONBody[NewComparison]
) -> Comparison:
    """Whether prevalence and accuracy have moved since an earlier validation; and both pooled."""
    return _analysed(Comparison, call, study_id, validation_id, data)


@get("/analyses", sync_to_thread=True)
def list_analyses(call: Caller, study_id: Id, window: Paging) -> Page[KeptAnalysis]:
    """Those that are kept for the report."""
    with call.read() as tx:
        return window.part_of(kinds.kept_analyses(tx, call.study(tx, study_id)))


@delete("/analyses/{analysis_id:str}", sync_to_thread=True)
def forget_analysis(call: Caller, study_id: Id, analysis_id: Id) -> None:
    with call.write() as tx:
        kinds.forget(tx, call.study(tx, study_id), analysis_id)


def _analysed[T](
    kind: type[T], call: Call, study_id: str, validation_id: str, request: Analysis
) -> T:
    result, _ = kinds.analyse(request, validation_id, partial(returns_of, call, study_id))
    if request.chart:
        result = replace(result, chart=chart_of(result).decode())
    if request.keep:
        call.once(request, lambda tx: kinds.keep(tx, validation_id, request))
    assert isinstance(result, kind)
    return result


router = routes_in(globals(), "/studies/{study_id:str}", "analyses")
