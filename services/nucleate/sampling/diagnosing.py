"""Each concept's rounds, bands and advice."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import polars as pl
from scipy.special import expit
from sqlalchemy import select

from nucleate.methods.arrays import Floats, Mask, Rows, unit
from nucleate.methods.intervals import wilson
from nucleate.methods.readings import read_bands
from nucleate.methods.stopping import Signs, advise, early_labels
from nucleate.modelling.fitting import refit
from nucleate.modelling.snapshot import Snapshot
from nucleate.reports.diagnostics import BandShare, Check, ConceptDiagnostics, Diagnostics, Round
from nucleate.store.tables import batch_items, batches
from nucleate.studies.labels import TrainingSet, standing_entries
from nucleate.studies.models import Scored
from nucleate.validation.record import all_validations
from nucleate.validation.returns import Returns


def diagnose(now: Snapshot, scored: Scored) -> Diagnostics:
    """Rounds are told with today's labels, so what was undone or corrected leaves no trace."""
    study, training, joined = now.study, now.training, _joined(now)
    is_early = early_labels(training.targets, joined)
    early = refit(now, TrainingSet(training.rows, np.where(is_early, training.targets, np.nan)))
    probabilities, calls = scored.model.predict(scored.logits, study.exclusive)
    _, early_calls = early.model.predict(early.logits, study.exclusive)
    unread = now.documents.has_text[: len(calls), None] & np.isnan(
        training.spread(now.documents.originals[: len(calls)])
    )

    drawn = select(batches.c.number, batches.c.log_length).filter_by(
        study_id=study.id, purpose="training"
    )
    starts = [(0, 0), *now.tx.execute(drawn.order_by(batches.c.number)), (0, study.log_length)]
    ends = [(batch, end) for (batch, _), (_, end) in pairwise(starts)]
    latest = all_validations(now.tx, study)[-1:]
    returns = Returns(now.tx, study, now.documents, now.folder, latest[0].id) if latest else None

    items = []
    for k in study.active:
        is_known, is_yes = ~np.isnan(training.targets[:, k]), training.targets[:, k] == 1
        examples = now.nucleus(k) if is_yes.any() else np.zeros((0, 1))
        left, p = unread[:, k], probabilities[unread[:, k], k]
        both = calls[left, k].sum() + early_calls[left, k].sum()
        observed = returns.observed(k) if returns and k in returns.concepts else None
        signs = Signs(
            labels=int(is_known.sum()),
            positives=int(is_yes.sum()),
            recent=int(np.sum(is_known & ~is_early[:, k])),
            overlap=float(2 * np.sum(calls[left, k] & early_calls[left, k]) / both)
            if both
            else 1.0,
            movement=_movement(examples, is_early[is_yes, k], np.ones(len(examples), bool)),
            expected_f1=float(2 * expit(scored.model.cuts[k])),
            expected_unfound=float(p[~calls[left, k]].sum() / (p.sum() + is_yes.sum())),
            validated_recall=observed.accuracy(observed.counted).recall if observed else None,
        )
        rounds = list(_rounds(ends, joined[is_known], joined[is_yes], examples))
        bands = _bands(now, k)
        last = [band for band in bands if band.batch == bands[-1].batch]
        counts = [b.relevant for b in last], [b.coded for b in last], [b.size for b in last]
        reading = read_bands(*counts) if last else None
        is_checked = any(band.lower == -1 for band in bands)
        check = Check([study.names[k]]) if is_yes.any() and not is_checked else None
        advice = advise(signs)
        items.append(ConceptDiagnostics(study.names[k], advice, rounds, bands, reading, check))
    return Diagnostics(items)


def _joined(now: Snapshot) -> Rows:
    """For each text of the training set, the number of the entry that first labelled it."""
    entries = standing_entries(now.tx, now.study, None)
    rows = entries["row"].to_numpy()
    rows = np.where(rows < 0, rows, now.documents.originals[np.maximum(rows, 0)])
    distinct, first = np.unique(rows, return_index=True)
    numbers: Rows = entries["number"].to_numpy()[first][
        np.searchsorted(distinct, now.training.rows)
    ]
    return numbers


def _rounds(
    ends: list[tuple[int, int]], labelled: Rows, found: Rows, examples: Floats
) -> Iterator[Round]:
    before = 0
    for batch, end in ends:
        if np.any((labelled > before) & (labelled <= end)):
            movement = _movement(examples, found <= before, found <= end)
            yield Round(batch, int(np.sum(labelled <= end)), int(np.sum(found <= end)), movement)
        before = end


def _movement(examples: Floats, before: Mask, after: Mask) -> float | None:
    if not before.any():
        return None
    return max(
        0.0, 1 - float(unit(examples[before].mean(axis=0)) @ unit(examples[after].mean(axis=0)))
    )


def _bands(now: Snapshot, concept: int) -> list[BandShare]:
    """Only uniform draws within a band say anything about that band."""
    item = batch_items.c
    drawn = select(
        batches.c.number, batches.c.id, item.lower, item.upper, item.row, item.inclusion_probability
    ).join(batch_items)
    own = drawn.where(
        batches.c.study_id == now.study.id, item.concept == concept, item.lower.is_not(None)
    )
    schema = {
        "batch": pl.Int64(),
        "batch_id": pl.String(),
        "lower": pl.Float64(),
        "upper": pl.Float64(),
        "row": pl.Int64(),
        "chance": pl.Float64(),
    }
    items = pl.DataFrame([tuple(row) for row in now.tx.execute(own)], schema, orient="row")
    band = "batch", "batch_id", "lower", "upper"
    items = items.with_columns(size=(pl.len().over(band) / pl.col("chance")).round().cast(int))
    labels = now.labels.filter(pl.col("answer").is_in(["yes", "no"]), concept=concept)
    ids, is_yes = pl.col("id"), pl.col("answer") == "yes"
    counts = (
        items.join(labels, on="row")
        .sort("row")
        .with_columns(id=pl.lit(now.documents.ids).gather(pl.col("row")))
        .group_by(*band, "size")
        .agg(coded=pl.len(), relevant=is_yes.sum(), yes=ids.filter(is_yes), no=ids.filter(~is_yes))
        .sort("batch", "lower", descending=[False, True])
    )
    return [
        BandShare(**band, share=wilson(band["relevant"], band["coded"]))
        for band in counts.to_dicts()
    ]
