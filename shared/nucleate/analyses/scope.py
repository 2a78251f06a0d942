"""The validations that an analysis rests on, and their documents' metadata as numbers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from nucleate.files.table import name_key
from nucleate.files.values import as_dates, as_numbers
from nucleate.methods.analyses import ESTIMATORS
from nucleate.methods.arrays import Floats, Mask
from nucleate.methods.regression import Columns, Unfit
from nucleate.problems import Conflict, Refused, quoted
from nucleate.validation.groups import Groups, groups_of
from nucleate.validation.requests import Period
from nucleate.validation.results import notes_on
from nucleate.validation.returns import Returns

MOSTLY = 0.8  # of a column's values: with so many numbers, the rest are mistakes
LOOKED_AT = 1_000


@dataclass(frozen=True)
class Computation:
    """All that one of the `ESTIMATORS` is given, so that an archive can repeat it."""

    estimator: str
    concepts: list[str]
    columns: Columns
    options: Mapping[str, Any]
    result: Any


class Scope:
    """Arrays are of the documents up to the last that any of the validations knows."""

    def __init__(self, waves: Sequence[Returns]) -> None:
        self.waves, self.study, self.documents = waves, waves[0].study, waves[0].documents
        self.computations: list[Computation] = []
        if len({wave.unit for wave in waves}) > 1:
            raise Conflict("These validations sampled different units.", "Analyse them apart.")
        self._covering = np.zeros(max(len(wave.counted) for wave in waves), np.int8)
        for wave in waves:
            self._covering[: len(wave.counted)] += wave.counted
        self.counted: Mask = self._covering > 0

    @property
    def is_disjoint(self) -> bool:
        return bool(self._covering.max() == 1)

    @cached_property
    def notes(self) -> list[str]:
        if len(self.waves) == 1:
            return notes_on(self.waves[0])
        return [
            f"Validation {wave.record.number}: {note}"
            for wave in self.waves
            for note in notes_on(wave, is_alone=False)
        ]

    def concepts(self, names: Sequence[str] | None) -> list[str]:
        """By default those that every validation covers."""
        study, waves = self.study, self.waves
        shared = [study.names[k] for k in study.active if all(k in one.concepts for one in waves)]
        numbers = dict.fromkeys(wave.concept(name) for name in names or shared for wave in waves)
        for k in numbers:
            if len({study.concepts[k].meaning_at(w.record.meanings_version) for w in waves}) > 1:
                raise Conflict(
                    f"{quoted(study.names[k])} changed its meaning between these validations.",
                    "Validate the earlier documents again, or name other concepts.",
                )
        return [study.names[k] for k in numbers]

    def compute(self, estimator: str, concepts: list[str], columns: Columns, **options: Any) -> Any:
        observed = {
            name: [wave.observed(wave.concept(name)) for wave in self.waves] for name in concepts
        }
        in_turn = {
            name: np.concatenate([column[: len(wave.counted)] for wave in self.waves])
            for name, column in columns.items()
        }
        try:
            result = ESTIMATORS[estimator](observed, in_turn, **options)
        except Unfit as unfit:
            raise Refused(*unfit.args) from None
        self.computations.append(Computation(estimator, concepts, columns, options, result))
        return result

    def groups(self, name: str | None, period: Period | None = None) -> Groups:
        return groups_of(self.documents, self.counted, name, period)

    def period_of(self, name: str, periods: Mapping[str, Period]) -> Period | None:
        return next((own for key, own in periods.items() if name_key(key) == name_key(name)), None)

    def numbers(self, name: str) -> Floats | None:
        """None unless the column is one of numbers. A missing value is NaN."""
        parts = self.documents.column_by_import(name)
        try:
            numbers = pl.concat([as_numbers(part) for part in parts])
        except Refused:
            some = pl.concat(parts).drop_nulls()
            some = some.gather_every(1 + len(some) // LOOKED_AT)
            if some.str.contains(r"^[-+]?\d*[.,]?\d+$").sum() >= MOSTLY * len(some):
                raise
            return None
        values: Floats = numbers[: len(self.counted)].to_numpy()
        return np.where(np.isfinite(values), values, np.nan)

    def years(self, name: str) -> Floats:
        """A column of dates, in years with their fractions."""
        days = pl.concat([as_dates(part) for part in self.documents.column_by_import(name)])
        return np.asarray(1970 + days[: len(self.counted)].cast(pl.Float64).to_numpy() / 365.2425)
