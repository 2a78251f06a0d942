"""Two-way tables, trends, concepts that occur together, and one validation beside another."""

from dataclasses import dataclass

import numpy as np

from nucleate.analyses.requests import NewComparison, NewOverlaps, NewTable, NewTrend
from nucleate.analyses.scope import Scope
from nucleate.methods.analyses import COLUMN, ROW, TIME, Cell, Change, Overlap, Slope
from nucleate.problems import Refused
from nucleate.validation.groups import NO_VALUE, Groups

MAX_CELLS, MAX_OVERLAPPING, FEW = 1_000, 12, 10


@dataclass(frozen=True)
class Table:
    """A cell without documents is left out."""

    rows: str
    columns: str
    reference: str
    unit: str
    items: list[Cell]
    notes: list[str]
    chart: str | None = None


@dataclass(frozen=True, kw_only=True)
class Trend(Table):
    """A table whose columns are periods. `times` has the mean time of each one's documents."""

    times: dict[str, float]
    slopes: list[Slope]


@dataclass(frozen=True)
class Overlaps:
    unit: str
    items: list[Overlap]
    notes: list[str]
    chart: str | None = None


@dataclass(frozen=True)
class Comparison:
    """Accuracy is of one model in both only with `same_model`."""

    same_model: bool
    items: list[Change]
    notes: list[str]
    chart: str | None = None


def table(scope: Scope, request: NewTable) -> Table:
    names = request.rows, request.columns
    rows, columns = (scope.groups(name, scope.period_of(name, request.periods)) for name in names)
    return _table(scope, request, *names, rows, columns)


def trend(scope: Scope, request: NewTrend) -> Trend:
    name = scope.documents.column_named(request.time)
    times, period = None if request.period else scope.numbers(name), None
    if times is None or np.nanmax(times, initial=0) > 9999:  # dates like 20240131
        times, period = scope.years(name), request.period or "year"
    rows, columns = scope.groups(request.by), scope.groups(name, period)
    found = _table(scope, request, request.by or "", name, rows, columns)
    given = {ROW: rows.numbers.astype(float), COLUMN: columns.numbers.astype(float), TIME: times}
    slopes = scope.compute("slopes", scope.concepts(request.concepts), given, rows=rows.names)
    dated = scope.counted & ~np.isnan(times)
    sums, counts = (np.bincount(columns.numbers[dated], own) for own in (times[dated], None))
    means = {columns.names[k]: float(sums[k] / counts[k]) for k in np.flatnonzero(counts)}
    if NO_VALUE in columns.names:
        found.notes.append("Documents without a time are in the table, but in no line or slope.")
    return Trend(**vars(found), times=means, slopes=slopes)


def _table(
    scope: Scope,
    request: NewTable | NewTrend,
    down: str,
    across: str,
    rows: Groups,
    columns: Groups,
) -> Table:
    concepts = scope.concepts(request.concepts)
    if (cells := len(concepts) * len(rows.names) * len(columns.names)) > MAX_CELLS:
        raise Refused(
            f"That makes {cells:,} cells, and {MAX_CELLS:,} are the most.",
            "Name fewer concepts, merge values, or take a longer period.",
        )
    base = rows.reference(request.reference)
    given = {ROW: rows.numbers.astype(float), COLUMN: columns.numbers.astype(float)}
    options = {"rows": rows.names, "across": columns.names, "reference": base}
    items, notes = scope.compute("table", concepts, given, **options), list(scope.notes)
    if thin := sum(cell.sampled < min(FEW, cell.documents) for cell in items):
        notes.append(
            f"{thin} of {len(items)} cells rest on under {FEW} sampled answers, so their intervals "
            "are wide. A validation that is spread `by` one of the columns narrows them."
        )
    return Table(down, across, rows.names[base], scope.waves[0].unit, items, notes)


def overlaps(scope: Scope, request: NewOverlaps) -> Overlaps:
    if not 2 <= len(concepts := scope.concepts(request.concepts)) <= MAX_OVERLAPPING:
        raise Refused(
            f"This takes 2 to {MAX_OVERLAPPING} concepts, not {len(concepts)}.",
            "Name them in `concepts`.",
        )
    if scope.study.exclusive and scope.waves[0].frozen.parents is None:
        raise Refused("The study's concepts exclude each other.", "Estimate each one's prevalence.")
    return Overlaps(scope.waves[0].unit, scope.compute("overlaps", concepts, {}), scope.notes)


def comparison(scope: Scope, request: NewComparison) -> Comparison:
    later, earlier = (wave.record for wave in scope.waves)
    if later.id == earlier.id:
        raise Refused("That compares a validation with itself.", "Give another as `earlier`.")
    concepts, notes = scope.concepts(request.concepts), list(scope.notes)
    if not (same_model := later.model_id == earlier.model_id):
        notes.append("The two froze different models. To reuse one, validate with `model_of`.")
    if not scope.is_disjoint:
        notes.append("Some documents are in both, so the two are not pooled.")
    items = scope.compute("changes", concepts, {}, can_pool=scope.is_disjoint)
    return Comparison(same_model, items, notes)
