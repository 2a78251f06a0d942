"""A validation's estimates, as users get them."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from nucleate.files.export import Export
from nucleate.files.table import name_key
from nucleate.methods.arrays import THREADS, Mask, Rows
from nucleate.methods.estimates import GroupShare, Observed
from nucleate.methods.intervals import Interval
from nucleate.problems import Refused, counted
from nucleate.validation.groups import groups_of
from nucleate.validation.requests import Period
from nucleate.validation.returns import Returned, Returns

Counting = Literal["documents", "groups"]


@dataclass(frozen=True)
class Estimate(Interval):
    unit: str
    denominator: str


@dataclass(frozen=True)
class AccuracyEstimates:
    precision: Estimate
    recall: Estimate
    f1: Estimate


@dataclass(frozen=True)
class ConceptEstimates(AccuracyEstimates):
    """Accuracy is of the frozen model; `without_copies` leaves out copies of its training texts."""

    concept: str
    prevalence: Estimate
    without_copies: AccuracyEstimates
    answers: Returned
    judgement: str


@dataclass(frozen=True)
class MachineEstimates(AccuracyEstimates):
    """A machine's own accuracy. It did not answer so many `unread`, of which nothing is said."""

    machine_id: str
    machine: str
    concept: str
    unread: int


@dataclass(frozen=True)
class Estimates:
    items: list[ConceptEstimates]
    machines: list[MachineEstimates]
    notes: list[str]


@dataclass(frozen=True)
class GroupEstimate(GroupShare):
    """Prevalence is the share of the group's `documents`."""

    concept: str
    group: str


@dataclass(frozen=True)
class GroupEstimates:
    by: str
    reference: str
    unit: str
    items: list[GroupEstimate]
    notes: list[str]


def estimates(returns: Returns, counting: Counting = "documents") -> Estimates:
    unit = returns.unit if counting == "documents" else "distinct text"

    def of_concept(k: int) -> tuple[ConceptEstimates, list[MachineEstimates]]:
        observed, returned = returns.observed(k), returns.returned(k)
        domain = observed.counted & (returns.first_copies | (counting == "documents"))
        whole = f"all {domain.sum():,} {unit}s that are not empty"
        if {"where", "imports"} & returns.record.request.keys():
            whole += ", and that this validation was asked to cover"
        own = ConceptEstimates(
            **vars(_accuracy(observed, domain, unit, "without a training label")),
            concept=returns.study.names[k],
            prevalence=Estimate(**vars(observed.prevalence(domain)), unit=unit, denominator=whole),
            without_copies=_accuracy(
                observed, domain & returns.unlike_training(k), unit, "unlike any training text"
            ),
            answers=returned,
            judgement=_judgement(returns, returned),
        )
        return own, list(_of_machines(returns, k, observed, domain, unit))

    with ThreadPoolExecutor(THREADS) as threads:
        found = list(threads.map(of_concept, returns.concepts))
    machines = [one for _, own in found for one in own]
    return Estimates([own for own, _ in found], machines, notes_on(returns))


def _of_machines(
    returns: Returns, concept: int, observed: Observed, domain: Mask, unit: str
) -> Iterator[MachineEstimates]:
    for about, scores in returns.machines(concept):
        theirs, read = observed.of_machine(scores)
        if (domain & read).any():
            found = _accuracy(theirs, domain & read, unit, "that it read, without a training label")
            yield MachineEstimates(
                **vars(found),
                machine_id=about["id"],
                machine=about["name"],
                concept=returns.study.names[concept],
                unread=int(np.sum(domain & ~read)),
            )


def _accuracy(observed: Observed, domain: Mask, unit: str, which: str) -> AccuracyEstimates:
    left = ~observed.labelled & domain
    among = f"among the {left.sum():,} {unit}s {which}"
    predicted = f"the {np.count_nonzero(left & observed.predicted):,} that were predicted positive"
    found = observed.accuracy(domain)
    return AccuracyEstimates(
        Estimate(**vars(found.precision), unit=unit, denominator=f"{predicted}, {among}"),
        Estimate(**vars(found.recall), unit=unit, denominator=f"the true positives {among}"),
        Estimate(
            **vars(found.f1), unit=unit, denominator=f"the predicted and true positives {among}"
        ),
    )


def _judgement(returns: Returns, r: Returned) -> str:
    if not r.yes + r.no:
        return "No yes or no has come back."
    where = "training" if returns.counts_every_label else "training batches"
    basis = (
        f"It rests on {counted(r.yes + r.no, 'sampled answer')} and "
        f"{counted(r.from_training, 'label')} from {where}, by {counted(returns.coders, 'coder')}."
    )
    if not r.second_coded or not (returns.record.double_coding or returns.coders > 1):
        whose = "One coder's judgement" if returns.coders < 2 else "One judgement of each text"
        return f"{whose}, so the intervals do not allow for coders' errors. {basis}"
    second = f"{r.second_coded:,} have a second judgement"
    second += " by the same coder" * (returns.coders < 2)
    if not returns.has_second_phase:
        return f"{basis} {second}, and the rest count as one coder gave them."
    if r.second_waiting:
        return f"{basis} {second}, and {r.second_waiting:,} more are waiting for one."
    return f"{basis} {second}, and what that changed is used to correct the others."


def notes_on(returns: Returns, is_alone: bool = True) -> list[str]:
    record, returned = returns.record, [returns.returned(k) for k in returns.concepts]
    missing = max((one.skipped + one.unreturned for one in returned), default=0)
    uncovered = max((one.uncovered for one in returned), default=0)
    size = len(returns.sample)
    top_up = f"No sample covers {counted(uncovered, returns.unit)} yet; a top-up draws from them."
    notes = {
        f"This validation was drawn as if {returns.fault} were true, and they may not be. "
        f"{top_up}": returns.fault and uncovered,
        "Labels that were counted in full have been undone, or are of an earlier meaning. The "
        f"bounds allow for any answer there. {top_up}": uncovered and not returns.fault,
        f"Of the {size:,} sampled items, up to {missing:,} are skipped or have not come "
        "back. They are taken to be like the answered items of their stratum, or else of the most "
        "similar stratum.": missing,
        "Some answers are unsure or disputed. The lower bounds count them against the concept "
        "and the upper bounds for it, so adjudicating them narrows the intervals.": any(
            one.unsure for one in returned
        ),
        f"{record.uncovered:,} documents were imported after this validation, and it does not "
        "cover them.": record.uncovered and is_alone,
        "Training labels were undone, or a concept's meaning changed, after the freeze. Accuracy "
        "is of the model as it was then.": record.stale,
    }
    return [note for note, applies in notes.items() if applies]


def group_estimates(
    returns: Returns,
    by: str | None = None,
    period: Period | None = None,
    reference: str | None = None,
) -> GroupEstimates:
    planned = returns.record.request.get("by"), returns.record.request.get("period")
    by, period = (by, period) if by else (planned[0], period or planned[1])
    if by is None:
        raise Refused("The validation was not spread over groups.", "Name a column with `by`.")
    is_planned = (name_key(by), period) == (name_key(planned[0] or ""), planned[1])
    groups = (
        returns.groups if is_planned else groups_of(returns.documents, returns.counted, by, period)
    )
    base = groups.reference(reference)
    items = [
        GroupEstimate(**vars(share), concept=returns.study.names[k], group=groups.names[group])
        for k in returns.concepts
        for group, share in returns.observed(k).by_group(groups.numbers, base).items()
    ]
    notes = notes_on(returns)
    if not is_planned:
        notes.append("The sample was not spread over these groups, so small ones have few labels.")
    return GroupEstimates(by, groups.names[base], returns.unit, items, notes)


def analysis_table(returns: Returns, concept: int) -> Export:
    """A row for each document with text. Those that are counted in full are stratum 0.

    A stratum's number is negative for the other documents that the model learnt from.
    """
    observed = returns.observed(concept)
    strata = observed.merged_strata(observed.counted) + 1
    sizes = np.bincount(strata)
    chances = np.bincount(strata[observed.sample], minlength=len(sizes)) / np.maximum(sizes, 1)
    sizes[0], chances[0] = np.count_nonzero(~np.isnan(observed.known)), 1
    stratum = np.where(observed.estimated, strata, 0)
    columns = {
        "probability": observed.probabilities,
        "predicted": observed.predicted.astype(np.int8),
        "label": observed.labels(),
        "stratum": np.where(observed.labelled, -stratum, stratum),
        "stratum_size": sizes[stratum],
        "inclusion_probability": chances[stratum],
        "weight": observed.weights(),
    }
    for number, (_, scores) in enumerate(returns.machines(concept), 1):
        columns[f"machine_{number}"] = scores
    kept = np.flatnonzero(observed.counted)

    def take(positions: Rows) -> pl.DataFrame:
        rows = kept[positions]
        own = pl.DataFrame(
            {name: values[rows] for name, values in columns.items()}, nan_to_null=True
        )
        about = returns.documents.table(rows).drop("text")
        taken = {"document_id", *columns}
        about = about.rename(
            lambda name: (
                "document_id" if name == "id" else f"metadata_{name}" if name in taken else name
            )
        )
        return about[:, :1].hstack(own.cast({"label": pl.Int8})).hstack(about[:, 1:])

    return Export(len(kept), take)
