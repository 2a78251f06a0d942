"""Estimates from a stratified sample, with intervals that allow for what the sample did not meet.

Point estimates weight each answer by its stratum (Horvitz-Thompson). Intervals come from a Bayesian
bootstrap within the strata. Alone, that would take a stratum without hits as certain. So each bound
adds a fraction of an unseen answer in its own direction, spread over the strata by their size.

A replication archive carries this file, so it needs only NumPy.
"""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.intervals import Interval

DRAWS = 4_000
UNSEEN = 0.5
MAX_IMPUTED, NEGLIGIBLE = 0.5, 0.001  # as shares of the yeses, and of the documents
YES, NO, UNSURE, MISSING = range(4)
POSITIVE, NEGATIVE, OUTSIDE = range(3)
type Drawn = tuple[float, Floats, Floats]  # an estimate, with draws for its two bounds


@dataclass(frozen=True)
class Tally:
    """`documents` is shaped (strata, classes), and `answers` (strata, classes, yes/no/unsure).

    A document's class is the model's prediction, unless it is outside what is estimated.
    """

    documents: Floats
    answers: Floats
    design_effect: float = 1.0


@dataclass(frozen=True)
class Totals:
    """How many predicted positives and negatives are a yes and a no: [class][yes or no].

    `drawn` has the same for many draws, by [positives lean yes or no][negatives lean yes or no].
    `unobserved` documents of each class are in strata without a yes or no. `point` leaves them out.
    """

    point: Floats
    drawn: Floats
    unobserved: Floats

    def shifted(self, kind: int, by: float, low: Floats, high: Floats) -> Self:
        """With so many documents of a class moved from no to yes."""
        point, drawn, signs = self.point.copy(), self.drawn.copy(), np.array([1, -1])
        point[kind] += by * signs
        for lean, shift in ((YES, high), (NO, low)):
            own = drawn[lean, :, kind] if kind == POSITIVE else drawn[:, lean, kind]
            own += signs[:, None] * shift
        return replace(self, point=point, drawn=drawn)

    def share(self, known_yes: float, documents: float) -> Drawn:
        """The estimate of prevalence, with draws for its lower and its upper bound.

        A few unobserved documents count as predicted. More would make the estimate a guess.
        """
        point, low, high = (
            known_yes + totals[POSITIVE, YES] + totals[NEGATIVE, YES]
            for totals in (self.point, self.drawn[NO, NO], self.drawn[YES, YES])
        )
        if self.unobserved.sum() > max(MAX_IMPUTED * point, NEGLIGIBLE * documents):
            point = np.nan
        point, low, high = (
            np.clip(yeses / documents, 0, 1)
            for yeses in (point + self.unobserved[POSITIVE], low, high)
        )
        return float(point), low, high

    def prevalence(self, known_yes: float, documents: float) -> Interval:
        return bounded(*self.share(known_yes, documents))

    def ratio(self, false_alarms: float, misses: float) -> Drawn:
        """Hits over hits and weighted errors: precision (1, 0), recall (0, 1) or F1 (0.5, 0.5)."""
        counts = (np.maximum(t, 0) for t in (self.point, self.drawn[NO, YES], self.drawn[YES, NO]))
        with np.errstate(invalid="ignore"):
            point, low, high = (
                t[POSITIVE, YES]
                / (t[POSITIVE, YES] + false_alarms * t[POSITIVE, NO] + misses * t[NEGATIVE, YES])
                for t in counts
            )
        if self.unobserved @ [1, misses]:
            point = np.nan
        return point, np.nan_to_num(low, nan=0), np.nan_to_num(high, nan=1)


def bounded(point: float, low: Floats, high: Floats) -> Interval:
    return Interval.around(point, float(np.quantile(low, 0.025)), float(np.quantile(high, 0.975)))


def difference(one: Drawn, other: Drawn) -> Interval:
    """Of two estimates whose draws are independent."""
    return bounded(one[0] - other[0], one[1] - other[2], one[2] - other[1])


def tally(
    strata: Rows,
    predicted: Mask,
    inside: Mask,
    sample: Rows,
    answers: Rows,
    clusters: Rows | None = None,
) -> Tally:
    """`strata`, `predicted` and `inside` are of every document; stratum -1 was not sampled.

    `answers` and `clusters` are of the rows in `sample`. Missing answers are taken to be like the
    others of their stratum, so they only make the sample smaller.
    """
    count, framed = strata.max() + 1, strata >= 0
    cell = 3 * strata + np.where(inside, np.where(predicted, POSITIVE, NEGATIVE), OUTSIDE)
    documents = np.bincount(cell[framed], minlength=3 * count).reshape(count, 3).astype(float)
    returned = answers != MISSING
    sample, answers = sample[returned], answers[returned]
    counts = np.bincount(3 * cell[sample] + answers, minlength=9 * count).reshape(count, 3, 3)
    if clusters is None:
        return Tally(documents, counts.astype(float))
    stratum, is_yes = strata[sample], (answers == YES) & inside[sample]
    sampled = counts.sum(axis=(1, 2))[stratum]
    mean = np.bincount(stratum, is_yes)[stratum] / sampled
    residuals = (is_yes - mean) * documents.sum(axis=1)[stratum] / sampled
    together, alone = np.sum(np.bincount(clusters[returned], residuals) ** 2), np.sum(residuals**2)
    return Tally(documents, counts.astype(float), max(1.0, together / alone) if alone else 1.0)


def totals(counted: Tally, seed: int = 0) -> Totals:
    """An unsure answer is left out of the point estimates, and never taken as no."""
    relevant = counted.documents[:, :OUTSIDE].sum(axis=1) > 0
    documents, answers = counted.documents[relevant], counted.answers[relevant]
    decided = answers[:, :OUTSIDE, :UNSURE]
    usable = decided.sum(axis=(1, 2)) + answers[:, OUTSIDE].sum(axis=1)
    weights = documents.sum(axis=1) / np.where(usable > 0, usable, np.inf)
    return Totals(
        np.einsum("h,hca->ca", weights, decided),
        _drawn(documents, answers, counted.design_effect, seed),
        documents[usable == 0, :OUTSIDE].sum(axis=0),
    )


def merged(strata: Rows, has_answer: Mask, kinds: Floats, scores: Floats) -> Rows:
    """For each of these strata, the one that it is estimated with.

    One without an answer joins that of its kind whose mean score is nearest, if there is any. So
    the order of preference is fixed by the frozen model, before any answer comes.
    """
    into, donors = strata.copy(), np.flatnonzero(has_answer)
    for empty in np.flatnonzero(~has_answer):
        if len(alike := donors[kinds[donors] == kinds[empty]]):
            into[empty] = strata[alike[np.abs(scores[alike] - scores[empty]).argmin()]]
    return into


def _drawn(documents: Floats, answers: Floats, design_effect: float, seed: int) -> Floats:
    """In each bound, unsure answers and strata without any answer fall the way that it leans."""
    rng = np.random.default_rng(seed)
    size, sampled = documents.sum(axis=1), answers.sum(axis=(1, 2))
    inside = documents[:, :OUTSIDE]
    unseen = UNSEEN * inside / np.maximum(inside.sum(axis=0), 1)

    def gamma(shapes: Floats) -> Floats:
        drawn = np.zeros((*shapes.shape, DRAWS))
        for place in zip(*np.nonzero(shapes), strict=True):
            rng.standard_gamma(shapes[place], out=drawn[place])
        return drawn

    seen, extra = gamma(answers / design_effect), gamma(unseen)
    whole = seen.sum(axis=(1, 2)) + extra.sum(axis=1)
    shares = np.concatenate([seen[:, :OUTSIDE], extra[:, :, None]], axis=2)
    shares /= np.maximum(whole, 1e-300)[:, None, None]
    shares[sampled == 0] = 0
    shares[sampled == 0, :, UNSURE] = (inside / size[:, None])[sampled == 0, :, None]
    # What was sampled is known, so the draws spread less: the finite-population correction.
    spread = np.sqrt(np.maximum(0, 1 - sampled / size))
    observed = answers[:, :OUTSIDE] / np.maximum(sampled, 1e-300)[:, None, None]
    sums = np.einsum("h,hcad->cad", size * spread, shares)
    sums[:, :MISSING] += np.einsum("h,hca->ca", size * (1 - spread), observed)[:, :, None]

    drawn = np.broadcast_to(sums[:, :UNSURE], (2, 2, 2, 2, DRAWS)).copy()
    leaning = sums[:, UNSURE:].sum(axis=1)
    for lean in (YES, NO):
        drawn[lean, :, POSITIVE, lean] += leaning[POSITIVE]
        drawn[:, lean, NEGATIVE, lean] += leaning[NEGATIVE]
    return drawn
