"""The jobs that plan, draw and top up a validation, and that score with its model."""

from dataclasses import asdict, replace
from functools import partial
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection, func, select

from nucleate.classifiers.interface import MachineScores
from nucleate.classifiers.ridge import StackedModel
from nucleate.coding.assignments import team_of
from nucleate.coding.second_coding import plan_second_coding, random_part, share_at_random
from nucleate.jobs.running import Run
from nucleate.labels.judgements import known_labels
from nucleate.labels.views import as_targets, batch_entries
from nucleate.machines.answers import disclosure
from nucleate.machines.records import get_machine
from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.picks import Pick
from nucleate.methods.planning import Widths
from nucleate.methods.sample_design import Design
from nucleate.models.records import Scored, cache_scores, read_model, record_model
from nucleate.models.tunings import Tuned
from nucleate.problems import Conflict, Refused
from nucleate.snapshots.batches import DrawnBatch, commit_batch
from nucleate.snapshots.study import Snapshot, study_snapshot
from nucleate.store.access import Store
from nucleate.store.database import insert
from nucleate.store.feature_sets import drop_outdated, get_feature_set
from nucleate.store.tables import new_id, validations
from nucleate.studies.requests import MAX_ITEMS, Sharing
from nucleate.tasks.payloads import DrawValidation, PlanValidation, ScoreWithFrozen, TopUpValidation
from nucleate.training.sampling_frame import SamplingFrame, size_for
from nucleate.validation.plans import ConceptWidths, Plan
from nucleate.validation.record import (
    Frozen,
    extend_design,
    freeze,
    get_validation,
    read_frozen,
)
from nucleate.validation.requests import NewValidation, Sampling
from nucleate.validation.returns import Returns


class ValidationService:
    def __init__(self, store: Store) -> None:
        self.store = store

    def draw_validation(self, job: DrawValidation, run: Run) -> None:
        request, validation_id = job.request, new_id()
        with study_snapshot(self.store, job.subject) as snapshot:
            study, trained = snapshot.study, _trained(snapshot)
            scored, frame, machines = _need_frame(snapshot, request, trained)
            features, design = snapshot.need_features(), frame.design(request, request.size)
            picks = _picks(snapshot, design, request.size, np.zeros(0, int), frame.parents)
            copies = features.groups[: len(scored.logits)]
            if frame.parents is not None and (whole := snapshot.documents.parent):
                copies, trained = whole.originals[: len(frame.groups)], trained.clear()
            view = scored.logits, frame.probabilities, frame.predicted, frame.coded, copies
            more = frame.known, frame.machines, frame.groups >= 0, frame.parents
            frozen = Frozen(*view, design.strata, design.shares, *more)
            then = (
                get_validation(snapshot.tx, study, request.model_of) if request.model_of else study
            )
            freeze(snapshot.folder, validation_id, frozen)
            is_team = len(set(request.coders or team_of(snapshot.tx, study))) > 1
            doubles = request.double_coding
            with run.commit() as tx:
                record_model(tx, study, scored)
                earlier = select(func.count()).where(validations.c.study_id == study.id)
                record = insert(
                    tx,
                    validations,
                    id=validation_id,
                    study_id=study.id,
                    number=tx.scalars(earlier).one() + 1,
                    model_id=scored.id,
                    log_length=then.log_length,
                    codebook_version=then.codebook_version,
                    documents=len(scored.logits),
                    request=request.model_dump(mode="json", exclude_none=True),
                    meanings_version=study.codebook_version,
                    double_coding=is_team if doubles is None else bool(doubles),
                    machines=_disclosed(snapshot, scored, machines),
                    second_look=not is_team and doubles is not False,
                )
                batch = DrawnBatch(
                    "validation",
                    request.design,
                    request,
                    Sharing(coders=request.coders),
                    picks,
                    features.id,
                    scored,
                    record.id,
                )
                checks = _to_check(snapshot, trained, frame, share_at_random(record.request))
                _commit(tx, snapshot, batch, frozen, checks)
                run.done(tx, f"{study.url}/validations/{validation_id}", {"id": validation_id})

    def top_up(self, job: TopUpValidation, run: Run) -> None:
        """Planned from the frozen probabilities. What the sample's answers say plays no part."""
        with study_snapshot(self.store, job.subject) as snapshot:
            features, study = snapshot.need_features(), snapshot.study
            returns = Returns(
                snapshot.tx, study, snapshot.documents, snapshot.folder, job.validation_id
            )
            record, frozen, earlier = returns.record, returns.frozen, returns.sample
            if not returns.concepts:
                raise Conflict("The concepts of this validation are retired.", "Make a new one.")
            request = NewValidation(**record.request)
            view = frozen.probabilities, frozen.predicted, frozen.coded, ~np.isnan(returns.known)
            frame = SamplingFrame(*view, returns.groups.numbers, returns.concepts, frozen.machines)
            design, needed = frame.extended(returns.design, len(earlier))
            drawn = np.bincount(design.strata[earlier], minlength=len(design.shares))
            size = len(earlier) + needed
            if width := job.request.width:
                widths = partial(frame.widths, design, drawn=drawn)
                size = size_for(width, widths, size, len(earlier) + MAX_ITEMS)
            if size == len(earlier):
                raise Conflict(
                    "The sample is large enough for that already.",
                    "Ask for a smaller width, or reopen a batch that was released.",
                )
            about = "validation", request.design, job.request, Sharing(coders=request.coders)
            picks = _picks(snapshot, design, size, earlier, frozen.parents)
            with run.commit() as tx:
                if needed:
                    extend_design(tx, record.id, frozen, design)
                batch = DrawnBatch(*about, picks, features.id, validation_id=record.id)
                batch_id = _commit(tx, snapshot, batch, frozen, {})
                run.done(tx, f"{study.url}/batches/{batch_id}", {"id": batch_id})

    def plan_validation(self, job: PlanValidation, run: Run) -> None:
        query = job.request
        with study_snapshot(self.store, job.subject) as snapshot:
            scored, frame, _ = _need_frame(snapshot, query, _trained(snapshot))

        def widths_at(size: int) -> list[Widths]:
            return frame.widths(frame.design(query, size), size)

        size = query.size or size_for(query.width or 1, widths_at, frame.least, MAX_ITEMS)
        named = zip(frame.concepts, widths_at(size), strict=True)
        plan = Plan(
            size, [ConceptWidths(**vars(w), concept=snapshot.study.names[k]) for k, w in named]
        )
        with run.commit() as tx:
            record_model(tx, snapshot.study, scored)
            run.done(tx, None, asdict(plan))

    def score_with_frozen(self, job: ScoreWithFrozen, run: Run) -> None:
        """Documents imported since the freeze get its features, and its model's scores."""
        with study_snapshot(self.store, job.subject) as snapshot:
            scored = _need_frozen_model(snapshot, job.validation_id)
        cache_scores(snapshot.folder, job.validation_id, scored)
        with run.commit() as tx:
            run.done(tx, f"{snapshot.study.url}/validations/{job.validation_id}/predictions")


def _need_frame(
    snapshot: Snapshot, sampling: Sampling, trained: pl.DataFrame
) -> tuple[Scored, SamplingFrame, MachineScores | None]:
    """A new wave waits for its own embedding, which is all that it is about."""
    is_a_wave = sampling.model_of or sampling.imports or sampling.where
    features = snapshot.need_features(snapshot.corpus.documents - 1 if is_a_wave else 0)
    machines = None if sampling.model_of or sampling.unit else snapshot.machine_scores(features)
    if sampling.model_of:
        scored = _need_frozen_model(snapshot, sampling.model_of)
    else:
        scored = snapshot.need_current_model()
    known = ~np.isnan(as_targets(trained, len(scored.logits), len(snapshot.study.concepts)))
    return scored, SamplingFrame.of(snapshot, scored, sampling, known, machines), machines


def _need_frozen_model(snapshot: Snapshot, validation_id: str) -> Scored:
    record = get_validation(snapshot.tx, snapshot.study, validation_id)
    stored = read_model(snapshot.tx, snapshot.folder, snapshot.study, record.model_id)
    logits = [read_frozen(snapshot.folder.frozen(record.id)).logits]
    if snapshot.corpus.documents > record.documents:
        logits += _need_later_logits(snapshot, stored, record.documents)
    return replace(stored, logits=np.vstack(logits))


def _need_later_logits(snapshot: Snapshot, stored: Scored, first: int) -> list[Floats]:
    classifier, count = stored.classifier, snapshot.corpus.documents
    if isinstance(classifier, Tuned):
        snapshot.need_scores(classifier, count)
        return [classifier.stored_logits()[first:count]]
    features = get_feature_set(snapshot.tx, snapshot.folder, stored.feature_set_id)
    if features.corpus_id != snapshot.corpus.id:
        raise Conflict(
            "This model read the vectors of another encoder, which the later documents lack.",
            "Make a new validation, or take the predictions of the study's present model.",
        )
    later = snapshot.need_later_texts(features, first)
    logits = [classifier.score(stored.model, texts) for texts in later]
    drop_outdated(snapshot.tx, snapshot.folder, snapshot.corpus.id)  # it may have been rebuilt
    return logits


def _picks(
    snapshot: Snapshot, design: Design, size: int, earlier: Rows, parents: Rows | None
) -> list[Pick]:
    """With `parents`, every unit of each document that is drawn."""
    rows = design.draw(size, earlier, np.random.default_rng(snapshot.batch_seed))
    strata = design.strata[rows]
    chances = (
        np.bincount(design.strata[np.append(earlier, rows)], minlength=len(design.shares))
        / design.sizes
    )
    if parents is not None:
        if len(units := np.flatnonzero(np.isin(parents, rows))) > MAX_ITEMS:
            raise Refused(
                f"These {len(rows):,} documents have {len(units):,} {snapshot.corpus.unit}s, and a "
                f"batch holds {MAX_ITEMS:,}.",
                f"Draw about {int(0.9 * len(rows) * MAX_ITEMS / len(units)):,}, and top up later.",
            )
        rows, strata = units, design.strata[parents[units]]
    return [
        Pick(row, stratum=stratum + 1, inclusion_probability=float(chances[stratum]))
        for row, stratum in zip(rows.tolist(), strata.tolist(), strict=True)
    ]


def _trained(snapshot: Snapshot) -> pl.DataFrame:
    """The labels that count in full: answered in a batch, under the present meaning."""
    study, entries = snapshot.study, batch_entries(snapshot.tx, snapshot.study)
    known = (known_labels(entries, study, k, study.codebook_version) for k in study.active)
    return pl.concat(known).filter(pl.col("answer").is_in(["yes", "no"]))


def _to_check(
    snapshot: Snapshot, trained: pl.DataFrame, frame: SamplingFrame, share: float
) -> dict[int, str]:
    """The training answers that get a second judgement, with their coders."""
    trained = trained.filter(pl.col("row").is_in(np.flatnonzero(frame.groups >= 0)))
    single = trained.filter(~pl.col("checked")).unique("row", keep="first", maintain_order=True)
    rows, yeses = single["row"].to_numpy(), trained.filter(first="yes")["row"].to_numpy()
    places = np.random.default_rng([snapshot.batch_seed, 3]).permutation(len(rows))
    chosen = (places < share * len(rows)) | frame.predicted[rows].any(axis=1) | np.isin(rows, yeses)
    return dict(single.filter(chosen)["row", "coder"].rows())


def _commit(
    tx: Connection,
    snapshot: Snapshot,
    batch: DrawnBatch,
    frozen: Frozen,
    checks: dict[int, str],
) -> str:
    """Predicted positives are coded twice too, since a coder's miss there costs precision."""
    validation = tx.execute(select(validations).filter_by(id=batch.validation_id)).one()
    predicted = frozen.predicted if frozen.parents is None else frozen.logits > 0
    twice = {pick.row for pick in batch.picks if predicted[pick.row].any()}
    by_two = validation.double_coding and not validation.second_look
    overlap = share_at_random(validation.request) if by_two else 0
    sharing = batch.sharing.model_copy(update={"overlap": overlap})
    batch_id = commit_batch(
        tx, snapshot, replace(batch, sharing=sharing, doubtful=twice if by_two else ())
    )
    if by_two or validation.second_look:
        twice |= random_part(tx, snapshot.study, validation.id) & {pick.row for pick in batch.picks}
        plan_second_coding(tx, snapshot.study, batch_id, twice, checks)
    return batch_id


def _disclosed(
    snapshot: Snapshot, scored: Scored, machines: MachineScores | None
) -> list[dict[str, Any]]:
    tx, study, model = snapshot.tx, snapshot.study, scored.model
    has_text, disclosed = snapshot.documents.has_text[: len(scored.logits)], []
    for m, (id_, scores) in enumerate(
        zip(machines.ids, machines.scores, strict=True) if machines else []
    ):
        used = [k for k in study.active if isinstance(model, StackedModel) and model.trusted[m, k]]
        own = disclosure(tx, study, get_machine(tx, study, id_), scores, has_text)
        disclosed.append(own | {"used_for": used})
    return disclosed
