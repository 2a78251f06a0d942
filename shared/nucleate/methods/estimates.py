"""Prevalence and accuracy of one concept, overall and by group.

A replication archive carries this file with those that it imports, to recompute its tables.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.intervals import Interval
from nucleate.methods.second_phase import SecondPhase
from nucleate.methods.survey import (
    MISSING,
    NEGATIVE,
    NO,
    POSITIVE,
    UNSURE,
    YES,
    Drawn,
    Totals,
    bounded,
    difference,
    merged,
    tally,
    totals,
)

MACHINE_YES = 0.5  # the score from which a machine says yes


@dataclass(frozen=True)
class Accuracy:
    precision: Interval
    recall: Interval
    f1: Interval


@dataclass(frozen=True)
class GroupShare:
    """`difference` is this group's prevalence less the reference group's."""

    documents: int
    sampled: int
    prevalence: Interval
    difference: Interval | None


@dataclass(frozen=True)
class Observed:
    """A validation's view of one concept. `sample` has rows, and `answers` and `clusters` theirs.

    The rest is of every document. Those `counted` have a text. `known` is 1 or 0 for those that are
    counted in full, and NaN for those that are estimated from the sample. The model learnt from
    those `labelled`. Without `imputes`, prevalence needs an answer from every part of the corpus.
    """

    strata: Rows
    counted: Mask
    probabilities: Floats
    predicted: Mask
    labelled: Mask
    known: Floats
    sample: Rows
    answers: Rows
    clusters: Rows | None = None
    second: SecondPhase | None = None
    imputes: bool = True

    @cached_property
    def estimated(self) -> Mask:
        return np.asarray(self.counted & np.isnan(self.known))

    @cached_property
    def usable(self) -> Rows:
        """The sampled rows that share their stratum's weight."""
        is_estimated = self.estimated[self.sample]
        return self.sample[np.where(is_estimated, self.answers < UNSURE, self.answers < MISSING)]

    def merged_strata(self, domain: Mask) -> Rows:
        """Documents that could not be drawn, and are not known either, make one more stratum."""
        count, inside = self.strata.max() + 1, self.estimated & domain
        present = np.flatnonzero(np.bincount(self.strata[inside] + 1, minlength=count + 1)[1:])
        has_answer, into = np.isin(present, self.strata[self.usable]), np.arange(count + 1)
        if not has_answer.all():
            sizes = np.bincount(self.strata + 1)[present + 1]
            p = np.clip(np.nan_to_num(self.probabilities).astype(float), 1e-9, 1 - 1e-9)
            positive, labelled, scores = (
                np.bincount(self.strata + 1, values)[present + 1] / sizes
                for values in (self.predicted, self.labelled, np.log(p / (1 - p)))
            )
            into[present] = merged(
                present, has_answer, 2 * positive.round() + labelled.round(), scores
            )
        return np.where((self.strata >= 0) | inside, into[self.strata], -1)

    def first_phase(self, strata: Rows, rows: Rows) -> Floats:
        """How many documents each of these rows stands for."""
        sizes = np.bincount(strata + 1)
        usable = np.bincount(strata[self.usable] + 1, minlength=len(sizes))
        return np.where(self.estimated[rows], (sizes / np.maximum(usable, 1))[strata[rows] + 1], 1)

    def totals(self, domain: Mask, seed: int = 0) -> Totals:
        strata, inside = self.merged_strata(domain), self.estimated & domain
        seen = self.sample, self.answers, self.clusters
        found = totals(tally(strata, self.predicted, inside, *seen), seed)
        if second := self.second:
            rng, weights = np.random.default_rng([seed, 2]), self.first_phase(strata, second.rows)
            is_yes = self.known == 1
            is_yes[self.sample] |= inside[self.sample] & (self.answers == YES)
            for kind, is_kind in ((POSITIVE, self.predicted), (NEGATIVE, ~self.predicted)):
                yeses = self.first_phase(strata, np.flatnonzero(is_yes & is_kind & domain))
                own = (domain & is_kind)[second.rows], self.estimated[second.rows], yeses
                found = found.shifted(kind, *second.correction(weights, *own, rng))
        return found

    def share(self, domain: Mask, seed: int = 0) -> Drawn:
        known, documents = np.nansum(self.known[domain]), np.count_nonzero(self.counted & domain)
        found = self.totals(domain, seed)
        point, low, high = found.share(float(known), int(documents))
        return point if self.imputes or not found.unobserved.any() else np.nan, low, high

    def prevalence(self, domain: Mask) -> Interval:
        return bounded(*self.share(domain))

    def accuracy(self, domain: Mask) -> Accuracy:
        return Accuracy(*(bounded(*drawn) for drawn in self.drawn_accuracy(domain)))

    def drawn_accuracy(self, domain: Mask, seed: int = 0) -> list[Drawn]:
        """Precision, recall and F1 among the documents that the model did not learn from."""
        found = self.totals(domain & ~self.labelled, seed)
        return [found.ratio(1, 0), found.ratio(0, 1), found.ratio(0.5, 0.5)]

    def of_machine(self, scores: Floats) -> tuple[Observed, Mask]:
        """The same with a machine's answers as the predictions, and the documents that it read."""
        return replace(self, predicted=scores >= MACHINE_YES), self.counted & ~np.isnan(scores)

    def by_group(self, groups: Rows, reference: int) -> dict[int, GroupShare]:
        """Each group from its own labels alone, since the model may err differently in each.

        A document of the group -1 is in none.
        """
        decided = self.sample[(self.answers <= NO) & self.estimated[self.sample]]
        sizes = np.bincount(groups[self.counted] + 1)[1:]
        shares, sampled = {}, {}
        for group in np.flatnonzero(sizes).tolist():
            point, low, high = self.share(inside := groups == group, seed=group)
            sampled[group] = np.count_nonzero(inside[decided])
            is_known = sampled[group] or not (self.estimated & inside).any()
            shares[group] = point if is_known else np.nan, low, high
        base = shares.get(reference)
        return {
            group: GroupShare(
                int(sizes[group]),
                int(sampled[group]),
                bounded(*share),
                difference(share, base) if base and group != reference else None,
            )
            for group, share in shares.items()
        }

    def labels(self) -> Floats:
        """1 or 0 for the documents that are known or have a sampled yes or no; else NaN."""
        labels = self.known.astype(np.float64)
        decided = (self.answers < UNSURE) & self.estimated[self.sample]
        labels[self.sample[decided]] = self.answers[decided] == YES
        return labels

    def with_other(self, other: Observed, has_it: bool) -> Observed:
        """The concept of having this one, and the other or not, in the same validation."""
        mine, theirs = self.labels(), other.labels() == has_it
        both = np.where(np.isnan(other.labels()), np.nan, mine * theirs)
        is_open = (self.answers == MISSING) | (other.answers == MISSING)
        answers = np.where(is_open, MISSING, UNSURE)
        return replace(
            self,
            predicted=self.predicted & (other.predicted == has_it),
            known=np.where(self.estimated | other.estimated, np.nan, both),
            answers=np.select([both[self.sample] == 1, both[self.sample] == 0], [YES, NO], answers),
            second=None,  # a yes to either concept is coded twice for certain
        )

    def weights(self) -> Floats:
        """How many documents each stands for in the point estimates; NaN without a yes or no."""
        strata, weights = self.merged_strata(self.counted), np.full(len(self.strata), np.nan)
        rows = np.union1d(self.usable, np.flatnonzero(~np.isnan(self.known)))
        weights[rows] = self.first_phase(strata, rows)
        if second := self.second:
            factors = second.factors(self.first_phase(strata, second.rows))
            by_final = [second.final < UNSURE, second.final == UNSURE]
            weights[second.rows] *= np.select(by_final, [factors, 1], factors == 1)
        return weights


def pooled(waves: Sequence[Observed]) -> Observed:
    """Validations of different documents as one, whose rows are theirs one after another."""
    if len(waves) == 1:
        return waves[0]

    def joined(parts: Sequence[Any], steps: Sequence[int] | None = None) -> Any:
        """Each part's numbers start after the `steps` of those before it, but for -1."""
        starts = np.cumsum([0, *steps[:-1]]) if steps else [0] * len(parts)
        shifted = (
            np.where(x < 0, x, x + k) if k else x for x, k in zip(parts, starts, strict=True)
        )
        return np.concatenate(list(shifted))

    def each(name: str) -> list[Any]:
        return [getattr(wave, name) for wave in waves]

    lengths, none = [len(wave.strata) for wave in waves], np.zeros(0, int)
    seconds = [wave.second or SecondPhase(none, none, none, none) for wave in waves]
    rows, first, final, classes = zip(*(vars(one).values() for one in seconds), strict=True)
    second = SecondPhase(
        joined(rows, lengths),
        joined(first),
        joined(final),
        joined(classes, [1 + one.max(initial=0) for one in classes]),
    )
    plain = ("counted", "probabilities", "predicted", "labelled", "known", "answers")
    clusters = each("clusters")
    return Observed(
        **{name: joined(each(name)) for name in plain},
        strata=joined(each("strata"), [1 + wave.strata.max() for wave in waves]),
        sample=joined(each("sample"), lengths),
        clusters=None if clusters[0] is None else joined(clusters, [1 + c.max() for c in clusters]),
        second=second if len(second.rows) else None,
        imputes=all(each("imputes")),
    )
