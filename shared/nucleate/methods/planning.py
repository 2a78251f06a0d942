"""How wide a validation's intervals would be if the model's probabilities were right."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.sample_design import Design
from nucleate.methods.survey import NEGATIVE, OUTSIDE, POSITIVE, Tally, bounded, totals


@dataclass(frozen=True)
class Widths:
    """From lower to upper bound. With groups, `prevalence` is of the group where it is widest."""

    prevalence: float
    precision: float
    recall: float


def expected_widths(
    design: Design, counts: Rows, p: Floats, predicted: Mask, labelled: Mask, groups: Rows
) -> Widths:
    """For one concept. `p` is NaN for known documents, and `groups` is -1 for empty texts."""
    framed, strata = design.strata >= 0, len(counts)

    def expected(outside: Mask) -> Tally:
        kinds = np.where(outside, OUTSIDE, np.where(predicted, POSITIVE, NEGATIVE))
        cell = (3 * design.strata + kinds)[framed]
        documents = np.bincount(cell, minlength=3 * strata).reshape(strata, 3).astype(float)
        yes = np.bincount(cell, np.nan_to_num(p[framed]), 3 * strata).reshape(strata, 3)
        answers = np.stack([yes, np.maximum(0, documents - yes), 0 * yes], axis=2)
        return Tally(documents, answers * (counts / design.sizes)[:, None, None])

    group_of = np.zeros(strata, int)
    group_of[design.strata[framed]] = groups[framed]
    sizes, whole = np.bincount(groups[groups >= 0]), expected(np.isnan(p))
    shares = (
        totals(Tally(whole.documents[own], whole.answers[own])).prevalence(0, int(sizes[group]))
        for group, own in ((group, group_of == group) for group in np.unique(group_of))
    )
    left = totals(expected(np.isnan(p) | labelled))
    precision, recall = (bounded(*left.ratio(*errors)).width for errors in ((1, 0), (0, 1)))
    return Widths(max(s.width for s in shares), precision, recall)


def least_size(is_enough: Callable[[int], bool], low: int, high: int) -> int | None:
    """The least size that is enough, to within 2%, or None if `high` is not."""
    if not is_enough(high):
        return None
    if is_enough(low):
        return low
    while high - low > max(1, low // 50):
        middle = max(low + 1, int(np.sqrt(low * high)))
        low, high = (low, middle) if is_enough(middle) else (middle, high)
    return high
