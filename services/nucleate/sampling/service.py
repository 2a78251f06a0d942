"""The sampling service's handlers. Each computes from a snapshot, then commits in a moment."""

from dataclasses import asdict

import numpy as np
from sqlalchemy import Connection

from nucleate.classifiers.ridge import Ridge
from nucleate.jobs.running import Run
from nucleate.methods.strata import centroid
from nucleate.methods.strategies import STRATEGIES, draw, strata_of
from nucleate.models.predictions import TextPredictions
from nucleate.models.records import record_model
from nucleate.models.tunings import Tuned
from nucleate.problems import Conflict, Refused
from nucleate.reports.diagnostics import inputs_of
from nucleate.sampling.diagnosing import diagnose
from nucleate.sampling.pool import LivePool
from nucleate.sampling.recoding import likely_mistakes, to_recode
from nucleate.sampling.similarity import most_similar, need_centroid
from nucleate.searching.filters import selected
from nucleate.searching.searches import Found, Hit, record_search, showable
from nucleate.searching.strata import Band, Strata
from nucleate.snapshots.batches import DrawnBatch, commit_batch
from nucleate.snapshots.study import Snapshot, study_snapshot
from nucleate.store.access import Store
from nucleate.studies.items import items_of
from nucleate.studies.requests import Sharing
from nucleate.tasks.payloads import (
    Diagnose,
    DrawBatch,
    DrawRecoding,
    FitModel,
    PredictTexts,
    QueryStrata,
    SearchByMeaning,
)
from nucleate.vectors.index import Index


class SamplingService:
    def __init__(self, store: Store, index: Index) -> None:
        self.store, self.index = store, index

    def draw_batch(self, job: DrawBatch, run: Run) -> None:
        request, scored = job.request, None
        with study_snapshot(self.store, job.subject) as snapshot:
            strategy = STRATEGIES.get(request.strategy)
            if not strategy or strategy.needs_example:
                snapshot.need_an_example()
            can_start_early = strategy and strategy.needs != "centroids"
            if can_start_early and snapshot.study.method.classifier == Ridge.name:
                features = snapshot.need_some_features()
            else:
                features = snapshot.need_features()
            if strategy:
                pool = LivePool(snapshot, features, self.index, request)
                if strategy.needs == "centroids":
                    pool.need_centroids()
                elif strategy.needs == "model":
                    usual = snapshot.classifier()
                    classifier = usual.for_recall() if strategy.for_recall else usual
                    pool.logits = (scored := snapshot.need_model(features, classifier)).logits
                picks = draw(request.strategy, pool, request.size, snapshot.batch_seed)
            else:
                picks = likely_mistakes(snapshot, snapshot.need_training_data(features), request)
            if not picks:
                raise Conflict(
                    "No document is left to draw: those that qualify are labelled or in a batch.",
                    "Loosen `where` or `edges`, release a batch, or import more documents.",
                )
            about = "training" if strategy else "review", request.strategy, request, request
            batch = DrawnBatch(*about, picks, features.id, scored)
            with run.commit() as tx:
                _commit(tx, snapshot, batch, run)

    def draw_recoding(self, job: DrawRecoding, run: Run) -> None:
        with study_snapshot(self.store, job.subject) as snapshot:
            if len(snapshot.training.rows):
                data = snapshot.need_training_data(features := snapshot.need_features())
                if picks := to_recode(snapshot, data, job.meanings, job.negatives):
                    batch = DrawnBatch("recode", "recode", job, Sharing(), picks, features.id)
                    with run.commit() as tx:
                        return _commit(tx, snapshot, batch, run)
        with run.commit() as tx:
            return run.done(tx, f"{snapshot.study.url}/batches")

    def diagnose(self, job: Diagnose, run: Run) -> None:
        with study_snapshot(self.store, job.subject) as snapshot:
            snapshot.need_an_example()
            data = snapshot.need_training_data(snapshot.need_features())
            nuclei = {
                k: snapshot.need_nucleus(k)
                for k in snapshot.study.active
                if 1 in data.targets[:, k]
            }
            result = asdict(diagnose(snapshot, data, nuclei))
            result["inputs"] = inputs_of(snapshot.study, snapshot.corpus)
        with run.commit() as tx:
            run.done(tx, f"{snapshot.study.url}/diagnostics", result)

    def fit_model(self, job: FitModel, run: Run) -> None:
        with study_snapshot(self.store, job.subject) as snapshot:
            scored = snapshot.need_current_model()
        with run.commit() as tx:
            record_model(tx, snapshot.study, scored)
            run.done(tx, f"{snapshot.study.url}/predictions", {"id": scored.id})

    def predict_texts(self, job: PredictTexts, run: Run) -> None:
        with study_snapshot(self.store, job.subject) as snapshot:
            scored = snapshot.need_current_model()
            if isinstance(scored.classifier, Tuned):  # chosen while this job was queued
                raise Conflict("The study's classifier has just changed.", "Ask again.")
            texts = snapshot.need_texts(snapshot.need_features(), job.request.texts)
        logits = scored.classifier.score(scored.model, texts)
        result = TextPredictions.of(snapshot.study, scored, logits)
        with run.commit() as tx:
            record_model(tx, snapshot.study, scored)
            run.done(tx, None, asdict(result))

    def query_strata(self, job: QueryStrata, run: Run) -> None:
        request = job.request
        with study_snapshot(self.store, job.subject) as snapshot:
            pool = LivePool(snapshot, snapshot.need_features(), self.index, request)
            pool.need_centroids()
            [concept] = pool.concepts
            strata = strata_of(pool, concept, pool.eligible[:, concept], request.sample)
        seed = snapshot.study.seed if request.seed is None else request.seed
        rng, bands = np.random.default_rng(seed), []
        for stratum in strata:
            rows, similarities = stratum.sample(request.sample, rng)
            shown = zip(items_of(snapshot.documents, rows), similarities, strict=True)
            hits = [Hit(**item, similarity=similarity) for item, similarity in shown]
            bands.append(Band(stratum.lower, stratum.upper, len(stratum.rows), hits))
        examples = int(np.nansum(snapshot.training.targets[:, concept]))
        with run.commit() as tx:
            run.done(tx, None, asdict(Strata(snapshot.study.names[concept], examples, seed, bands)))

    def search(self, job: SearchByMeaning, run: Run) -> None:
        request = job.request
        with study_snapshot(self.store, job.subject) as snapshot:
            snapshot.need_vectors()
            wanted = selected(snapshot.documents, request.where)
            if request.like:
                rows = np.array(snapshot.documents.rows_of(request.like))
                if not snapshot.documents.has_text[rows].all():
                    raise Refused("A document in `like` has no text.", "Leave it out.")
                snapshot.need_vectors(rows)
                wanted &= ~np.isin(snapshot.documents.originals, snapshot.documents.originals[rows])
                vector = centroid(snapshot.vectors.take(rows))
            elif request.meaning:
                [vector] = snapshot.need_encoded([request.meaning], as_query=True)
            else:
                concept = snapshot.study.number_of(request.concept or "")
                vector = need_centroid(snapshot, self.index, concept)
            wanted = showable(snapshot.tx, snapshot.study, snapshot.documents, request, wanted)
            found = Found(*most_similar(snapshot, self.index, vector, wanted, request.size))
        with run.commit() as tx:
            search_id = record_search(tx, snapshot.study, job.asked_by, request, found)
            run.done(tx, f"{snapshot.study.url}/searches/{search_id}", {"id": search_id})


def _commit(tx: Connection, snapshot: Snapshot, batch: DrawnBatch, run: Run) -> None:
    batch_id = commit_batch(tx, snapshot, batch)
    run.done(tx, f"{snapshot.study.url}/batches/{batch_id}", {"id": batch_id})
