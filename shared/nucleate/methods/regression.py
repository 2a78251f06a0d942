"""A regression with a concept in it, corrected by a validation. A replication archive carries this.

The regression runs over all documents, with the model's probabilities in the concept's place, and
the weighted sample corrects its estimating equations. Without `uses_model` it runs over the
weighted sample alone, as R's `svyglm` does.

The variance is a sandwich: that of the stratified sample, with an allowance for wrong predictions
of a kind that the sample did not meet. Without it, a large stratum without hits would be taken as
certain. To speak of the process behind the corpus, that of a regression on all of it is added.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.estimates import Observed
from nucleate.methods.intervals import Interval
from nucleate.methods.survey import UNSEEN

type Family = Literal["logit", "linear"]
type Population = Literal["corpus", "process"]
type Columns = Mapping[str, Floats]

INTERCEPT, CLUSTER = "(Intercept)", "(cluster)"
Z = 1.959964
MIN_YESES, MIN_CLUSTERS = 10, 5
STEPS, MAX_LOG_ODDS = 50, 30


class Unfit(ValueError):
    """Its arguments are why the data cannot give the regression, and what to do."""


@dataclass(frozen=True)
class Coefficient(Interval):
    term: str
    std_error: float
    p_value: float


@dataclass(frozen=True)
class Coefficients:
    """Of so many `documents`, of which some were `coded` and some of those are `yeses`."""

    items: list[Coefficient]
    covariance: list[list[float]]
    documents: int
    coded: int
    yeses: int
    clusters: int | None


class _Cases(NamedTuple):
    x: Floats
    y: Floats
    weights: Floats


@dataclass(frozen=True)
class Regression:
    """A term is a product of variables. One with `levels` has their positions, the reference first.

    A document with NaN in any column is left out.
    """

    family: Family
    concept: str
    outcome: str
    terms: Sequence[Sequence[str]]
    levels: Mapping[str, Sequence[str]]
    population: Population = "corpus"
    uses_model: bool = True

    def fit(self, observed: Observed, columns: Columns) -> Coefficients:
        inside = observed.counted.copy()
        for column in columns.values():
            inside &= ~np.isnan(column)
        weights, labels = np.nan_to_num(observed.weights()), observed.labels()
        rows = np.flatnonzero(inside & (weights > 0) & ~np.isnan(labels))

        def cases(rows: Rows, concept: Floats, weights: Floats) -> _Cases:
            values = {name: column[rows] for name, column in columns.items()}
            values[self.concept] = concept[rows].astype(np.float64)
            return _Cases(self._matrix(values), values[self.outcome], weights)

        parts, owners = [coded := cases(rows, labels, weights[rows])], [rows]
        self._check(coded, labels[rows], {name: columns[name][rows] for name in self.levels})
        beta, bread = self._solve(parts, np.zeros(coded.x.shape[1]))
        if self.uses_model:
            every, guess = np.flatnonzero(inside), np.nan_to_num(observed.probabilities)
            parts.append(cases(rows, guess, -weights[rows]))
            parts.append(cases(every, guess, np.ones(len(every))))
            owners += [rows, every]
            beta, bread = self._solve(parts, beta)

        scores = [self._scores(part, beta) for part in parts]
        residuals = scores[0] - scores[1] if len(parts) > 1 else scores[0]
        flipped = self._scores(cases(rows, 1 - labels, weights[rows]), beta) - scores[0]
        meat = _of_sample(observed, rows, weights[rows], residuals, flipped)
        if self.population == "process":
            for own, part in zip(scores, parts, strict=True):
                meat += own.T * part.weights @ own
        covariance, count = _positive(bread @ meat @ bread), None
        if CLUSTER in columns:
            effects = [
                s * part.weights[:, None] @ bread for s, part in zip(scores, parts, strict=True)
            ]
            count = len(np.unique(columns[CLUSTER][rows]))
            covariance = _clustered(covariance, effects, owners, columns[CLUSTER], count)
        items = list(
            map(_coefficient, self.names(), beta, covariance.diagonal() ** 0.5, strict=True)
        )
        counts = int(inside.sum()), len(rows), int(labels[rows].sum()), count
        return Coefficients(items, covariance.tolist(), *counts)

    def names(self) -> list[str]:
        return [
            ":".join(
                name if k is None else f"{name}[{self.levels[name][k]}]" for name, k in factors
            )
            or INTERCEPT
            for factors in self._factors()
        ]

    def _factors(self) -> list[tuple[tuple[str, int | None], ...]]:
        """For each column of the matrix, its variables with their levels."""

        def choices(name: str) -> list[tuple[str, int | None]]:
            levels = range(1, len(self.levels[name])) if name in self.levels else [None]
            return [(name, level) for level in levels]

        return [one for term in [(), *self.terms] for one in product(*map(choices, term))]

    def _matrix(self, values: Columns) -> Floats:
        x = np.ones((len(factors := self._factors()), len(values[self.concept])))
        for column, own in zip(x, factors, strict=True):
            for name, level in own:
                column *= values[name] if level is None else values[name] == level
        return x.T

    def _check(self, coded: _Cases, labels: Floats, categories: Columns) -> None:
        more = "Code more of the validation, top it up, or use fewer terms."
        least = max(MIN_YESES, coded.x.shape[1])
        for answer, count in (("yes", int(labels.sum())), ("no", int(np.sum(labels == 0)))):
            if count < least:
                cause = f'Only {count} coded documents have a {answer} for "{self.concept}"'
                raise Unfit(f"{cause}, and this regression needs {least}.", more)
        merge = "Merge that value with another, or leave the column out."
        for name, values in categories.items():
            for k, level in enumerate(self.levels[name]):
                if not len(own := coded.y[values == k]):
                    raise Unfit(f'No coded document has "{level}" for "{name}".', merge)
                if self.family == "logit" and own.min() == own.max():
                    raise Unfit(
                        f'The design is separated: all {len(own)} coded documents with "{level}" '
                        f'for "{name}" have the same "{self.outcome}".',
                        f"{merge} The family linear can fit it.",
                    )
        lengths = np.maximum(np.linalg.norm(coded.x, axis=0), 1e-300)
        if (is_spare := np.abs(np.linalg.qr(coded.x / lengths, "r").diagonal()) < 1e-8).any():
            term = self.names()[is_spare.argmax()]
            raise Unfit(
                f'The design is collinear: among the coded documents, "{term}" is '
                "constant or follows from the terms before it.",
                "Leave it out.",
            )

    def _mean(self, x: Floats, beta: Floats) -> Floats:
        eta: Floats = x @ beta
        return eta if self.family == "linear" else 0.5 + 0.5 * np.tanh(eta / 2)

    def _scores(self, cases: _Cases, beta: Floats) -> Floats:
        return cases.x * (cases.y - self._mean(cases.x, beta))[:, None]

    def _solve(self, parts: list[_Cases], beta: Floats) -> tuple[Floats, Floats]:
        """Newton's method. Gives the coefficients, and the inverse of the information."""
        x = parts[0].x
        scales = np.outer(*[1 / np.linalg.norm(x, axis=0)] * 2)
        for _ in range(STEPS):
            information, gradient = np.zeros_like(scales), np.zeros_like(beta)
            for part in parts:
                mean = self._mean(part.x, beta)
                slope = mean * (1 - mean) if self.family == "logit" else 1
                information += part.x.T * (part.weights * slope) @ part.x
                gradient += (part.weights * (part.y - mean)) @ part.x
            if np.linalg.eigvalsh(information * scales)[0] <= 0:
                break
            bread = np.linalg.inv(information * scales) * scales
            change = np.abs(x @ (step := bread @ gradient)).max()
            beta = beta + (step if self.family == "linear" else step / max(1, change / 5))
            if self.family == "linear" or change < 1e-7:
                return beta, bread
            if np.median(np.abs(x @ beta)) > MAX_LOG_ODDS:
                break
        worst = self.names()[np.argmax(np.abs(beta) * x.std(axis=0))]
        raise Unfit(
            f'The design is separated: "{worst}" predicts "{self.outcome}" perfectly in a part of '
            "the coded documents, or they are too few.",
            "Leave that term out, or top the validation up.",
        )


def _of_sample(
    observed: Observed, rows: Rows, weights: Floats, residuals: Floats, flipped: Floats
) -> Floats:
    """The variance that sampling adds to the scores' sum. `flipped` is what another answer does."""
    strata = observed.merged_strata(observed.counted)
    first = observed.first_phase(strata, rows)
    by_second = residuals.T * np.maximum(weights * (weights / first - 1), 0) @ residuals
    own, sizes = strata[rows] + 1, np.bincount(strata + 1)
    sampled = np.bincount(strata[observed.usable] + 1, minlength=len(sizes))
    totals = residuals * (weights * observed.estimated[rows])[:, None]
    np.add.at(sums := np.zeros((len(sizes), totals.shape[1])), own, totals)
    factors = (1 - sampled / np.maximum(sizes, 1)) * sampled / np.maximum(sampled - 1, 1)
    of_means = np.where(sampled > 1, factors / np.maximum(sampled, 1), 0)
    by_first = totals.T * factors[own] @ totals - sums.T * of_means @ sums
    kind = observed.predicted[rows].astype(int)
    spread = weights * observed.estimated[rows]
    unseen = UNSEEN * spread / np.maximum(np.bincount(kind, spread), 1)[kind]
    return np.asarray(by_first + by_second + flipped.T * (unseen * first * (first - 1)) @ flipped)


def _clustered(
    covariance: Floats,
    effects: Sequence[Floats],
    owners: Sequence[Rows],
    clusters: Floats,
    count: int,
) -> Floats:
    """With what documents of one cluster have in common, and widened as by Student's t."""
    if count < MIN_CLUSTERS:
        raise Unfit(
            f"The coded documents are in {count} clusters, and {MIN_CLUSTERS} are the fewest.",
            "Use that column as a covariate instead.",
        )
    rows, each = np.concatenate(owners), np.vstack(effects).T

    def squares(by: Rows) -> Floats:
        sums = np.array([np.bincount(by, one) for one in each])
        return np.asarray(sums @ sums.T)

    shared = squares(clusters[rows].astype(int)) - squares(rows)
    errors = np.outer(*[covariance.diagonal() ** 0.5] * 2)
    df = count - 1
    t = 1 + (Z**2 + 1) / (4 * df) + (5 * Z**4 + 16 * Z**2 + 3) / (96 * df**2)  # over Z
    return np.asarray((covariance + _positive(shared, errors)) * count / df * t**2)


def _positive(matrix: Floats, scales: Floats | None = None) -> Floats:
    """Without the directions in which an estimate of a variance came out negative."""
    if scales is None:
        scales = np.outer(*[np.abs(matrix.diagonal()) ** 0.5] * 2)
    values, vectors = np.linalg.eigh(matrix / np.maximum(scales, 1e-300))
    return np.asarray(vectors * np.maximum(values, 0) @ vectors.T * scales)


def _coefficient(term: str, estimate: float, error: float) -> Coefficient:
    estimate, error = float(estimate), float(error)
    p = math.erfc(abs(estimate) / max(error, 1e-300) / math.sqrt(2))
    return Coefficient(estimate, estimate - Z * error, estimate + Z * error, term, error, p)
