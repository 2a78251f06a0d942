"""A model's view of the corpus at one moment, and the samples that could be drawn with it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from nucleate.classifiers.interface import MachineScores
from nucleate.labels.views import as_targets
from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.estimates import MACHINE_YES
from nucleate.methods.parents import rolled_up
from nucleate.methods.planning import Widths, expected_widths, least_size
from nucleate.methods.sample_design import Design, claims_of, simple_design, stratified_design
from nucleate.models.records import Scored
from nucleate.problems import Conflict, Missing, Refused
from nucleate.searching.filters import selected
from nucleate.snapshots.study import Snapshot
from nucleate.store.corpora import imports_of
from nucleate.studies.requests import MAX_ITEMS
from nucleate.validation.groups import groups_of
from nucleate.validation.parents import parents_of
from nucleate.validation.requests import MIN_PER_GROUP, Sampling

WITHOUT_A_MODEL = 0.05  # any constant spreads the sample evenly
OF_A_MACHINES_YES = 0.1  # at least, so that its precision can be told
OF_AN_EARLIER_YES = 0.5, 0.85  # the range of its chance to be confirmed


@dataclass(frozen=True)
class SamplingFrame:
    """What a sample is drawn from. All is shaped (documents, concepts), but for the `groups`.

    `coded` is the training label or NaN, and counts only where it is `known`. An empty text, and
    one that is not to be covered, has the group -1.
    """

    probabilities: Floats
    predicted: Mask
    coded: Floats
    known: Mask
    groups: Rows
    concepts: list[int]
    machines: Floats | None = None  # with a first axis for the machines
    parents: Rows | None = None  # the document of each unit, if those are what is sampled

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        scored: Scored,
        sampling: Sampling,
        known: Mask,
        machines: MachineScores | None,
    ) -> Self:
        study, documents, (count, concepts) = (
            snapshot.study,
            snapshot.documents,
            scored.logits.shape,
        )
        covered = _covered(snapshot, sampling)[:count]
        logits = np.where(documents.has_text[:count, None], scored.logits, np.nan)
        probabilities, predicted = scored.model.predict(logits, study.exclusive)
        coded = as_targets(snapshot.labels, count, len(study.concepts))[:, :concepts]
        known, parents = known[:, :concepts] & ~np.isnan(coded) & covered[:, None], None
        if sampling.unit:
            documents, parents = parents_of(documents, count)
            (probabilities, predicted), machines = rolled_up(probabilities, parents), None
            covered, yeses = np.bincount(parents, covered) > 0, np.nonzero(coded == 1)
            coded, known = np.full(predicted.shape, np.nan, np.float32), np.zeros_like(predicted)
            coded[parents[yeses[0]], yeses[1]] = 1
        groups = groups_of(documents, covered, sampling.by, sampling.period).numbers
        active = [k for k in study.active if k < concepts]
        scores = machines.scores if machines else None
        frame = cls(probabilities, predicted, coded, known, groups, active, scores, parents)
        if np.isnan(frame.chances).all():
            raise Conflict(
                "Every document is coded, so nothing is left to estimate.", "Count the labels."
            )
        return frame

    @cached_property
    def flagged(self) -> Mask:
        """What some machine says yes to, and the model does not."""
        if self.machines is None:
            return np.zeros_like(self.predicted)
        return np.asarray((self.machines >= MACHINE_YES).any(axis=0) & ~self.predicted)

    @cached_property
    def chances(self) -> Floats:
        """For the concepts in use, with NaN where there is nothing to estimate."""
        chances = np.nan_to_num(self.probabilities, nan=WITHOUT_A_MODEL)
        chances = np.where(self.flagged, np.maximum(chances, OF_A_MACHINES_YES), chances)
        chances = np.where(self.coded == 1, np.clip(chances, *OF_AN_EARLIER_YES), chances)
        return np.where(~self.known & (self.groups[:, None] >= 0), chances, np.nan)[
            :, self.concepts
        ]

    @property
    def least(self) -> int:
        return MIN_PER_GROUP * (1 + int(self.groups.max()))

    def design(self, sampling: Sampling, size: int) -> Design:
        if size < self.least:
            raise Refused(
                f"{1 + self.groups.max()} groups need a sample of {self.least:,} or more.",
                "Ask for more texts or for fewer groups. Dates can be grouped by quarter or year.",
            )
        if sampling.design == "simple":
            return simple_design(np.logical_or.reduce(~np.isnan(self.chances), axis=1))
        return self._stratified(self.chances, size)

    def _stratified(self, chances: Floats, size: int) -> Design:
        """A label that does not count is a better prediction than the model's."""
        coded = self.coded[:, self.concepts]
        positive = np.where(np.isnan(coded), self.predicted[:, self.concepts], coded == 1)
        labelled = (~np.isnan(coded) & ~np.isnan(chances)).any(axis=1)
        kinds = np.where(labelled, 1, 2 * self.flagged[:, self.concepts].any(axis=1))
        return stratified_design(chances, positive, kinds, self.groups, size)

    def extended(self, design: Design, drawn: int) -> tuple[Design, int]:
        """With strata for the documents that are no longer known, and the sample that they need."""
        if not (added := (design.strata < 0) & ~np.isnan(self.chances).all(axis=1)).any():
            return design, 0
        claims = claims_of(self.chances, self.groups, drawn)
        fair = drawn * claims[added].sum() / (claims[~added].sum() + 1e-12)
        size = int(np.clip(fair, MIN_PER_GROUP, MAX_ITEMS))
        new = self._stratified(np.where(added[:, None], self.chances, np.nan), size)
        strata = np.where(added, len(design.shares) + new.strata, design.strata)
        extended = Design.of(strata, np.maximum(claims, 1e-12))
        return extended, int(new.allocation(size).sum())

    def widths(self, design: Design, size: int, drawn: Rows | None = None) -> list[Widths]:
        counts, labelled = design.allocation(size, drawn), ~np.isnan(self.coded)
        return [
            expected_widths(design, counts, p, self.predicted[:, k], labelled[:, k], self.groups)
            for k, p in zip(self.concepts, self.chances.T, strict=True)
        ]


def _covered(snapshot: Snapshot, sampling: Sampling) -> Mask:
    covered = selected(snapshot.documents, sampling.where)
    if sampling.imports:
        parts, chosen = (
            snapshot.tx.execute(imports_of(snapshot.corpus)).all(),
            np.zeros_like(covered),
        )
        if unknown := set(sampling.imports) - {part.id for part in parts}:
            raise Missing("import", min(unknown))
        for part in parts:
            chosen[part.first_row :][: part.documents] = part.id in sampling.imports
        covered &= chosen
    if not covered.any():
        raise Refused("No document with a text is left to cover.", "Loosen `where` or `imports`.")
    return covered


def size_for(width: float, widths_at: Callable[[int], list[Widths]], least: int, most: int) -> int:
    """The least sample for which every concept's prevalence is expected to be that narrow."""

    def widest(size: int) -> float:
        return max(widths.prevalence for widths in widths_at(size))

    if (size := least_size(lambda size: widest(size) <= width, least, most)) is None:
        raise Refused(
            f"Even a sample of {most:,} would give a width of about {widest(most):.4f}.",
            "Ask for a greater width, or draw that many and top up afterwards.",
        )
    return size
