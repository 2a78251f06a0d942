"""What can be estimated from validations besides a prevalence. A replication archive carries this.

An analysis is given each validation's view of each of its concepts, and metadata as numbers. Those
`columns` run through the validations' documents one after another.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from nucleate.methods.estimates import GroupShare, Observed, pooled
from nucleate.methods.intervals import Interval
from nucleate.methods.regression import Coefficients, Columns, Regression, Unfit
from nucleate.methods.survey import Drawn, bounded, difference

type Waves = Sequence[Observed]
type Concepts = Mapping[str, Waves]
MEASURES = ("prevalence", "precision", "recall", "f1")
ROW, COLUMN, TIME = "row", "column", "time"


@dataclass(frozen=True)
class Cell(GroupShare):
    """`difference` is from the reference row in the same column."""

    concept: str
    row: str
    column: str


@dataclass(frozen=True)
class Slope:
    """The change of prevalence in a year, or in one unit of a column of numbers.

    Without a `change`, the `note` says why.
    """

    concept: str
    row: str
    change: Interval | None
    note: str | None


@dataclass(frozen=True)
class Overlap:
    """The share of all documents that have `both`, and of the concept's that have the other too."""

    concept: str
    other: str
    both: Interval
    share_with_other: Interval


@dataclass(frozen=True)
class Change:
    """It has `moved` if the interval of the `difference` leaves out zero."""

    concept: str
    measure: str
    earlier: Interval
    later: Interval
    difference: Interval
    moved: bool
    pooled: Interval | None


def regression(concepts: Concepts, columns: Columns, **model: Any) -> Coefficients:
    [waves] = concepts.values()
    return Regression(**model).fit(pooled(waves), columns)


def table(
    concepts: Concepts, columns: Columns, rows: list[str], across: list[str], reference: int
) -> list[Cell]:
    cells = []
    for concept, waves in concepts.items():
        observed = pooled(waves)
        for k, column in enumerate(across):
            groups = np.where(columns[COLUMN] == k, columns[ROW], -1).astype(int)
            cells += [
                Cell(**vars(share), concept=concept, row=rows[row], column=column)
                for row, share in observed.by_group(groups, reference).items()
            ]
    return cells


def slopes(concepts: Concepts, columns: Columns, rows: list[str]) -> list[Slope]:
    found = []
    for concept, waves in concepts.items():
        line, observed = Regression("linear", concept, concept, [[f"({TIME})"]], {}), pooled(waves)
        for k, row in enumerate(rows):
            own = observed.counted & (columns[ROW] == k) & ~np.isnan(columns[TIME])
            try:
                if len(np.unique(columns[COLUMN][own])) < 2:
                    raise Unfit("Its documents are all of one period.")
                if observed.prevalence(own).estimate is None:
                    raise Unfit("Much of its sample has no yes or no yet.")
                times = {f"({TIME})": np.where(own, columns[TIME], np.nan)}
                one = line.fit(observed, times).items[1]
                found.append(
                    Slope(concept, row, Interval(one.estimate, one.lower, one.upper), None)
                )
            except Unfit as unfit:
                found.append(Slope(concept, row, None, unfit.args[0]))
    return found


def overlaps(concepts: Concepts, _columns: Columns) -> list[Overlap]:
    whole, found = {name: pooled(waves) for name, waves in concepts.items()}, []
    for concept, own in whole.items():
        for other in (name for name in whole if name != concept):
            both, alone = (
                own.with_other(whole[other], has_it).share(own.counted, seed=int(has_it))
                for has_it in (True, False)
            )
            found.append(Overlap(concept, other, bounded(*both), _part(both, alone)))
    return found


def _part(part: Drawn, rest: Drawn) -> Interval:
    with np.errstate(invalid="ignore"):
        point = np.divide(part[0], part[0] + rest[0])
        low, high = part[1] / (part[1] + rest[2]), part[2] / (part[2] + rest[1])
    return bounded(float(point), np.nan_to_num(low, nan=0), np.nan_to_num(high, nan=1))


def changes(concepts: Concepts, _columns: Columns, can_pool: bool) -> list[Change]:
    def measures(observed: Observed, seed: int) -> list[Drawn]:
        everything = observed.counted, seed
        return [observed.share(*everything), *observed.drawn_accuracy(*everything)]

    found = []
    for concept, (later, earlier) in concepts.items():
        both = measures(pooled([later, earlier]), 0) if can_pool else [None] * len(MEASURES)
        own = zip(MEASURES, measures(earlier, 0), measures(later, 0), both, strict=True)
        for (measure, then, now, whole), anew in zip(own, measures(later, 1), strict=True):
            gap = difference(anew, then)
            moved, together = not gap.lower <= 0 <= gap.upper, whole and bounded(*whole)
            found.append(
                Change(concept, measure, bounded(*then), bounded(*now), gap, moved, together)
            )
    return found


ESTIMATORS = frozendict(
    {one.__name__: one for one in (regression, table, slopes, overlaps, changes)}
)
