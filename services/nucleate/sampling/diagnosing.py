"""Each concept's rounds, bands and advice."""

from collections.abc import Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np
import polars as pl
from sqlalchemy import select

from nucleate.classifiers.interface import TrainingData
from nucleate.classifiers.ridge import Ridge
from nucleate.labels.log import counting
from nucleate.labels.views import all_entries
from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.band_shapes import read_bands
from nucleate.methods.intervals import wilson
from nucleate.methods.stopping import Signs, advise, early_labels
from nucleate.methods.strata import movement
from nucleate.reports.diagnostics import BandShare, Check, ConceptDiagnostics, Diagnostics, Round
from nucleate.snapshots.study import Snapshot
from nucleate.store.tables import batch_items, batches
from nucleate.validation.record import all_validations
from nucleate.validation.returns import Returns


def diagnose(snapshot: Snapshot, data: TrainingData, nuclei: Mapping[int, Floats]) -> Diagnostics:
    """Rounds are told with today's labels, so what was undone or corrected leaves no trace.

    The advice is about the labels, so it comes from the default learner whatever the classifier.
    """
    study, (joined, in_round) = snapshot.study, _joined(snapshot)
    is_early = early_labels(data.targets, joined)
    of_early = replace(data, targets=np.where(is_early, data.targets, np.nan))
    with ThreadPoolExecutor() as threads:
        fits = list(threads.map(Ridge().fit_held_out, [of_early, data]))
    (_, early), (probabilities, latest) = (
        one.model.leaning(study.method.recall_weight).predict(one.logits, study.exclusive)
        for one in fits
    )
    predicted, held_out = np.stack([early, latest]), fits[-1].held_out
    unread = data.has_text[:, None] & np.isnan(snapshot.training.spread(data.originals))
    tx, returns, items = snapshot.tx, None, []
    for validation in all_validations(tx, study)[-1:]:
        returns = Returns(tx, study, snapshot.documents, snapshot.folder, validation.id)
    for k in study.active:
        targets, left, examples = data.targets[:, k], unread[:, k], nuclei.get(k, np.zeros((0, 1)))
        is_known, is_yes = ~np.isnan(targets), targets == 1
        seen = probabilities[left, k], predicted[:, left, k], held_out[:, k]
        signs = Signs.of(targets, is_early[:, k], examples, *seen)
        if returns and k in returns.concepts:
            observed = returns.observed(k)
            signs = replace(signs, validated_recall=observed.accuracy(observed.counted).recall)
        rounds = list(_rounds(in_round[is_known], in_round[is_yes], examples))
        bands = _bands(snapshot, k)
        last = [band for band in bands if band.batch == bands[-1].batch]
        counts = [b.relevant for b in last], [b.coded for b in last], [b.size for b in last]
        reading = read_bands(*counts) if last else None
        is_checked = any(band.lower == -1 for band in bands)
        check = Check([study.names[k]]) if is_yes.any() and not is_checked else None
        advice = advise(signs)
        items.append(ConceptDiagnostics(study.names[k], advice, rounds, bands, reading, check))
    return Diagnostics(items)


def _joined(snapshot: Snapshot) -> tuple[Rows, Rows]:
    """For each text of the training set, the entry that first labelled it, and its round.

    That is its batch's number, or else that of the latest training batch at the time.
    """
    tx, study, training = snapshot.tx, snapshot.study, snapshot.training
    pasted = dict(counting(tx, study, "example", "number", of_examples=True).reverse().rows())
    log = all_entries(tx, study, None)
    distinct, first = np.unique(
        snapshot.documents.originals[log["row"].to_numpy()], return_index=True
    )
    log = log[first[np.searchsorted(distinct, training.rows)]]
    numbers = np.array([*(pasted[one.number] for one in training.examples), *log["number"]])
    drawn = select(batches).filter_by(study_id=study.id, purpose="training").order_by("number")
    own = tx.execute(drawn).all()
    rounds = np.array([0, *(batch.number for batch in own)])
    latest = rounds[np.searchsorted([batch.log_length for batch in own], numbers)]
    of_batch = {batch.id: batch.number for batch in own}
    ids = [None] * len(training.examples) + log["batch_id"].to_list()
    return numbers, np.array(list(map(of_batch.get, ids, latest.tolist(), strict=True)))


def _rounds(labelled: Rows, found: Rows, examples: Floats) -> Iterator[Round]:
    """From the rounds of the labels, and of the positives among them."""
    for batch in np.unique(labelled).tolist():
        moved = movement(examples, found < batch, found <= batch)
        yield Round(batch, int(np.sum(labelled <= batch)), int(np.sum(found <= batch)), moved)


def _bands(snapshot: Snapshot, concept: int) -> list[BandShare]:
    """Only uniform draws within a band say anything about that band."""
    item = batch_items.c
    drawn = select(batches.c.number.label("batch"), batch_items).join(batch_items)
    own = batches.c.study_id == snapshot.study.id, item.concept == concept, item.lower.is_not(None)
    if not (rows := snapshot.tx.execute(drawn.where(*own)).all()):
        return []
    items = pl.DataFrame([row._asdict() for row in rows]).rename(
        {"inclusion_probability": "chance"}
    )
    band = "batch", "batch_id", "lower", "upper"
    items = items.with_columns(size=(pl.len().over(band) / pl.col("chance")).round().cast(int))
    labels = snapshot.labels.filter(pl.col("answer").is_in(["yes", "no"]), concept=concept)
    ids, is_yes = pl.col("id"), pl.col("answer") == "yes"
    counts = (
        items.join(labels, on="row")
        .sort("row")
        .with_columns(id=pl.lit(snapshot.documents.ids).gather(pl.col("row")))
        .group_by(*band, "size")
        .agg(coded=pl.len(), relevant=is_yes.sum(), yes=ids.filter(is_yes), no=ids.filter(~is_yes))
        .sort("batch", "lower", descending=[False, True])
    )
    return [
        BandShare(**band, share=wilson(band["relevant"], band["coded"]))
        for band in counts.to_dicts()
    ]
