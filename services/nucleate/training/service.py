"""The training service's handlers."""

from dataclasses import asdict, replace

import numpy as np
from sqlalchemy import func, select

from nucleate.jobs.payloads import DrawValidation, PlanValidation, ScoreWithFrozen, TopUpValidation
from nucleate.jobs.running import Handlers, Run
from nucleate.methods.arrays import Floats, Rows
from nucleate.methods.model import Model
from nucleate.methods.picks import Pick
from nucleate.methods.planning import Widths
from nucleate.methods.sample_design import Design
from nucleate.modelling.fitting import as_read_by, keep, need_an_example, score, tuned_logits
from nucleate.modelling.handing_out import NewRecord, hand_out
from nucleate.modelling.snapshot import Snapshot, snapshot
from nucleate.problems import Conflict
from nucleate.store.access import Store
from nucleate.store.feature_sets import read_space
from nucleate.store.tables import feature_sets, models, new_id, validations
from nucleate.studies.assignments import team_of
from nucleate.studies.models import Scored, cache_scores, classifier_used, read_model
from nucleate.studies.requests import MOST_ITEMS, Sharing
from nucleate.training.freezing import Outlook, size_for
from nucleate.validation.groups import groups_of
from nucleate.validation.plans import ConceptWidths, Plan
from nucleate.validation.record import (
    Frozen,
    ValidationRecord,
    freeze,
    get_validation,
    read_frozen,
    sample_of,
)
from nucleate.validation.requests import NewValidation

DOUBLED_AT_RANDOM = 0.2


class TrainingService:
    def __init__(self, store: Store) -> None:
        self.store = store

    @property
    def handlers(self) -> Handlers:
        return {
            DrawValidation: self.draw_validation,
            PlanValidation: self.plan_validation,
            ScoreWithFrozen: self.score_with_frozen,
            TopUpValidation: self.top_up,
        }

    def draw_validation(self, job: DrawValidation, run: Run) -> None:
        request, validation_id = job.request, new_id()
        with snapshot(self.store, job.subject) as now:
            need_an_example(now)
            scored = score(now)
            outlook = Outlook.of(now, scored, request)
            design = outlook.design(request, request.size)
            doubles = request.double_coding
            if doubles is None:
                doubles = len(set(request.coders or team_of(now.tx, now.study))) > 1
            batch = _batch(
                request, _picks(now, design, request.size, np.zeros(0, int)), outlook, doubles
            )
            view = scored.logits, outlook.probabilities, outlook.calls, outlook.coded, now.groups
            freeze(now.folder, validation_id, Frozen(*view, design.strata, design.shares))
            with run.commit() as tx:
                keep(tx, now, scored)
                earlier = select(func.count()).where(validations.c.study_id == now.study.id)
                tx.execute(
                    validations.insert().values(
                        id=validation_id,
                        study_id=now.study.id,
                        number=tx.scalars(earlier).one() + 1,
                        model_id=scored.id,
                        log_length=now.study.log_length,
                        codebook_version=now.study.codebook_version,
                        documents=len(scored.logits),
                        request=request.model_dump(exclude_none=True),
                        meanings_version=now.study.codebook_version,
                        double_coding=doubles,
                    )
                )
                hand_out(
                    tx,
                    now,
                    replace(batch, scored=scored, validation_id=validation_id),
                )
                run.done(tx, f"{now.study.url}/validations/{validation_id}", {"id": validation_id})

    def top_up(self, job: TopUpValidation, run: Run) -> None:
        """Planned from the frozen probabilities. The answers so far are never read."""
        with snapshot(self.store, job.subject) as now:
            record = get_validation(now.tx, now.study, job.validation_id)
            request, frozen = (
                NewValidation(**record.request),
                read_frozen(now.folder.frozen(record.id)),
            )
            groups = groups_of(now.documents, record.documents, request.by, request.period).numbers
            concepts = [k for k in now.study.active if k < frozen.calls.shape[1]]
            if not concepts:
                raise Conflict("The concepts of this validation are retired.", "Make a new one.")
            outlook = Outlook(frozen.probabilities, frozen.calls, frozen.coded, groups, concepts)
            design, earlier = frozen.design, sample_of(now.tx, record.id)
            drawn = np.bincount(design.strata[earlier], minlength=len(design.shares))
            size = size_for(
                job.request.width,
                lambda size: outlook.widths(design, size, drawn),
                len(earlier),
                len(earlier) + MOST_ITEMS,
            )
            if size == len(earlier):
                raise Conflict(
                    "The sample was already planned for that width.",
                    "Ask for a smaller width, or reopen a batch that was released.",
                )
            batch = _batch(
                request, _picks(now, design, size, earlier), outlook, record.double_coding
            )
            with run.commit() as tx:
                batch = replace(batch, request=job.request, validation_id=record.id)
                batch_id = hand_out(tx, now, batch)
                run.done(tx, f"{now.study.url}/batches/{batch_id}", {"id": batch_id})

    def plan_validation(self, job: PlanValidation, run: Run) -> None:
        query = job.request
        with snapshot(self.store, job.subject) as now:
            need_an_example(now)
            scored = score(now)
            outlook = Outlook.of(now, scored, query)

        def widths_at(size: int) -> list[Widths]:
            return outlook.widths(outlook.design(query, size), size)

        size = query.size or size_for(query.width or 1, widths_at, outlook.least, MOST_ITEMS)
        named = zip(outlook.concepts, widths_at(size), strict=True)
        plan = Plan(size, [ConceptWidths(**vars(w), concept=now.study.names[k]) for k, w in named])
        with run.commit() as tx:
            keep(tx, now, scored)
            run.done(tx, None, asdict(plan))

    def score_with_frozen(self, job: ScoreWithFrozen, run: Run) -> None:
        """Documents imported since the freeze get its features, and its model's scores."""
        with snapshot(self.store, job.subject) as now:
            record = get_validation(now.tx, now.study, job.validation_id)
            model, used = (
                read_model(now.tx, record.model_id),
                classifier_used(now.tx, record.model_id),
            )
            logits = [read_frozen(now.folder.frozen(record.id)).logits]
            if now.corpus.documents > record.documents:
                logits += _later_logits(now, record, used, model)
        scored = Scored(record.model_id, used, model, record.log_length, np.vstack(logits))
        cache_scores(now.folder, record.id, scored)
        with run.commit() as tx:
            run.done(tx, f"{now.study.url}/validations/{record.id}/predictions")


def _later_logits(
    now: Snapshot, record: ValidationRecord, classifier: str, model: Model
) -> list[Floats]:
    name, _, option = classifier.partition(" ")
    if name == "tuned":
        return [tuned_logits(now, option, now.corpus.documents)[record.documents :]]
    frozen_with = select(feature_sets).join(models).where(models.c.id == record.model_id)
    prepared = now.tx.execute(frozen_with).one()
    if prepared.corpus_id != now.corpus.id:
        raise Conflict(
            "This model read the vectors of another encoder, which the later documents lack.",
            "Make a new validation, or take the predictions of the study's present model.",
        )
    now.need_vectors(np.array([now.corpus.documents - 1]))
    space = read_space(now.folder.feature_set(now.corpus.id, prepared.id))
    return [
        model.logits(as_read_by(classifier, space, now.documents.texts.gather(rows), vectors))
        for rows, vectors in now.vectors.slices(record.documents, now.corpus.documents, 1_024)
    ]


def _picks(now: Snapshot, design: Design, size: int, earlier: Rows) -> list[Pick]:
    rows = design.draw(size, earlier, np.random.default_rng(now.batch_seed))
    strata = design.strata[rows]
    chances = (
        np.bincount(design.strata[np.append(earlier, rows)], minlength=len(design.shares))
        / design.sizes
    )
    return [
        Pick(row, stratum=stratum + 1, inclusion_probability=float(chances[stratum]))
        for row, stratum in zip(rows.tolist(), strata.tolist(), strict=True)
    ]


def _batch(request: NewValidation, picks: list[Pick], outlook: Outlook, doubles: bool) -> NewRecord:
    """What the model called is coded twice too, since a coder's miss there costs precision."""
    sharing = Sharing(coders=request.coders, overlap=DOUBLED_AT_RANDOM if doubles else 0)
    called = {pick.row for pick in picks if doubles and outlook.calls[pick.row].any()}
    return NewRecord("validation", request.design, request, sharing, picks, doubtful=called)
