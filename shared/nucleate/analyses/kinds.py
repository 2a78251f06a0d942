"""Run an analysis of any kind, and keep it for the report."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, select

from nucleate.analyses import regressions, shares
from nucleate.analyses.requests import (
    Analysis,
    NewComparison,
    NewOverlaps,
    NewRegression,
    NewTable,
    NewTrend,
    Pooling,
)
from nucleate.analyses.scope import Scope
from nucleate.problems import Conflict, Missing
from nucleate.store.database import from_row, insert
from nucleate.store.tables import analyses, validations
from nucleate.studies.study import Study
from nucleate.validation.returns import Returns

type Result = regressions.RegressionResult | shares.Table | shares.Overlaps | shares.Comparison
KINDS: frozendict[str, tuple[type[Analysis], Callable[[Scope, Any], Result]]] = frozendict(
    regression=(NewRegression, regressions.regression),
    table=(NewTable, shares.table),
    trend=(NewTrend, shares.trend),
    overlaps=(NewOverlaps, shares.overlaps),
    comparison=(NewComparison, shares.comparison),
)


@dataclass(frozen=True)
class KeptAnalysis:
    """Only the request is kept, so its figures follow later answers and metadata."""

    id: str
    validation_id: str
    name: str
    kind: str
    request: dict[str, Any]
    created_at: datetime

    def asked(self) -> Analysis:
        return KINDS[self.kind][0].model_validate(self.request)


def analyse(
    request: Analysis, validation_id: str, returns_of: Callable[[str], Returns]
) -> tuple[Result, Scope]:
    others = request.pool if isinstance(request, Pooling) else []
    others = [request.earlier] if isinstance(request, NewComparison) else others
    scope = Scope([returns_of(one) for one in (validation_id, *others)])
    if isinstance(request, Pooling) and not scope.is_disjoint:
        raise Conflict(
            "Some documents are in more than one of these validations, so they cannot be pooled.",
            "Validate only the new documents, with `imports` or `where`.",
        )
    return KINDS[_kind_of(request)][1](scope, request), scope


def keep(tx: Connection, validation_id: str, request: Analysis) -> str:
    """In place of any with the same title."""
    own = {"validation_id": validation_id, "name": request.keep}
    tx.execute(analyses.delete().filter_by(**own))
    asked = request.model_dump(mode="json", exclude={"keep", "chart"}, exclude_defaults=True)
    return str(insert(tx, analyses, **own, kind=_kind_of(request), request=asked).id)


def kept_analyses(tx: Connection, study: Study) -> list[KeptAnalysis]:
    own = select(analyses).join(validations).where(validations.c.study_id == study.id)
    return [from_row(KeptAnalysis, row) for row in tx.execute(own.order_by(analyses.c.created_at))]


def forget(tx: Connection, study: Study, analysis_id: str) -> None:
    if analysis_id not in (one.id for one in kept_analyses(tx, study)):
        raise Missing("analysis", analysis_id)
    tx.execute(analyses.delete().filter_by(id=analysis_id))


def _kind_of(request: Analysis) -> str:
    return next(name for name, (kind, _) in KINDS.items() if type(request) is kind)
