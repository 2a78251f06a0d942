"""The sampling service's handlers. Each computes from a snapshot, then commits in a moment."""

from dataclasses import asdict

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.jobs.payloads import (
    Diagnose,
    DrawBatch,
    DrawRecoding,
    FitModel,
    PredictTexts,
    QueryStrata,
    SearchByMeaning,
)
from nucleate.jobs.running import Handlers, Run
from nucleate.methods.strata import centroid
from nucleate.methods.strategies import draw, strata_of
from nucleate.modelling.fitting import as_read_by, keep, need_an_example, score
from nucleate.modelling.handing_out import NewRecord, hand_out
from nucleate.modelling.snapshot import Snapshot, snapshot
from nucleate.problems import Conflict, Refused
from nucleate.reports.diagnostics import inputs_of
from nucleate.sampling.diagnosing import diagnose
from nucleate.sampling.pool import LivePool
from nucleate.sampling.recoding import likely_mistakes, to_recode
from nucleate.sampling.similarity import most_similar, stored_centroid
from nucleate.store.access import Store
from nucleate.studies.filters import selected
from nucleate.studies.items import items_of
from nucleate.studies.models import DEFAULT
from nucleate.studies.requests import Sharing
from nucleate.studies.results import Band, Strata, TextPredictions
from nucleate.studies.searches import Found, Hit, record_search, worth_showing
from nucleate.vectors.index import Index


class SamplingService:
    def __init__(self, store: Store, index: Index) -> None:
        self.store, self.index = store, index

    @property
    def handlers(self) -> Handlers:
        return {
            Diagnose: self.diagnose,
            DrawBatch: self.draw_batch,
            DrawRecoding: self.draw_recoding,
            FitModel: self.fit_model,
            PredictTexts: self.predict_texts,
            QueryStrata: self.query_strata,
            SearchByMeaning: self.search,
        }

    def draw_batch(self, job: DrawBatch, run: Run) -> None:
        request, scored = job.request, None
        with snapshot(self.store, job.subject) as now:
            if request.strategy in ("margin", "diverse", "review"):
                need_an_example(now)
            if request.strategy == "review":
                picks = likely_mistakes(now, request)
            else:
                pool = LivePool(
                    now, self.index, request.where, request.concepts, request.edges, request.far
                )
                picks = draw(request.strategy, pool, request.size, now.batch_seed)
                scored = pool.scored
            if not picks:
                raise Conflict(
                    "No document is left to draw: those that qualify are labelled or in a batch.",
                    "Loosen `where` or `edges`, release a batch, or import more documents.",
                )
            purpose = "review" if request.strategy == "review" else "training"
            batch = NewRecord(purpose, request.strategy, request, request, picks, scored)
            with run.commit() as tx:
                _hand_out(tx, now, batch, run)

    def draw_recoding(self, job: DrawRecoding, run: Run) -> None:
        with snapshot(self.store, job.subject) as now:
            picks = to_recode(now, job.meanings, job.negatives) if len(now.training.rows) else []
            with run.commit() as tx:
                if picks:
                    _hand_out(tx, now, NewRecord("recode", "recode", job, Sharing(), picks), run)
                else:
                    run.done(tx, f"{now.study.url}/batches")

    def diagnose(self, job: Diagnose, run: Run) -> None:
        with snapshot(self.store, job.subject) as now:
            need_an_example(now)
            scored = score(now, DEFAULT)  # the advice is about the labels, whatever classifies
            result = asdict(diagnose(now, scored)) | {"inputs": inputs_of(now.study, now.corpus)}
        with run.commit() as tx:
            keep(tx, now, scored)
            run.done(tx, f"{now.study.url}/diagnostics", result)

    def fit_model(self, job: FitModel, run: Run) -> None:
        with snapshot(self.store, job.subject) as now:
            need_an_example(now)
            scored = score(now)
        with run.commit() as tx:
            keep(tx, now, scored)
            run.done(tx, f"{now.study.url}/predictions", {"id": scored.id})

    def predict_texts(self, job: PredictTexts, run: Run) -> None:
        with snapshot(self.store, job.subject) as now:
            need_an_example(now)
            texts, vectors = pl.Series(job.request.texts), now.encoded(job.request.texts)
            scored = score(now)
            if scored.classifier.startswith("tuned"):  # chosen while this job was queued
                raise Conflict("The study's classifier has just changed.", "Ask again.")
            features = as_read_by(scored.classifier, now.space, texts, vectors)
        result = TextPredictions.of(now.study, scored, scored.model.logits(features))
        with run.commit() as tx:
            keep(tx, now, scored)
            run.done(tx, None, asdict(result))

    def query_strata(self, job: QueryStrata, run: Run) -> None:
        request = job.request
        with snapshot(self.store, job.subject) as now:
            pool = LivePool(now, self.index, request.where, [request.concept], request.edges)
            [concept] = pool.concepts
            strata = strata_of(pool, concept, pool.eligible[:, concept], request.sample)
        seed = now.study.seed if request.seed is None else request.seed
        rng, bands = np.random.default_rng(seed), []
        for stratum in strata:
            rows, similarities = stratum.sample(request.sample, rng)
            shown = zip(items_of(now.documents, rows), similarities, strict=True)
            hits = [Hit(**item, similarity=similarity) for item, similarity in shown]
            bands.append(Band(stratum.lower, stratum.upper, len(stratum.rows), hits))
        examples = int(np.nansum(now.training.targets[:, concept]))
        with run.commit() as tx:
            run.done(tx, None, asdict(Strata(now.study.names[concept], examples, seed, bands)))

    def search(self, job: SearchByMeaning, run: Run) -> None:
        request = job.request
        with snapshot(self.store, job.subject) as now:
            now.need_vectors()
            wanted = selected(now.documents, request.where)
            if request.like:
                rows = np.array(now.documents.rows_of(request.like))
                if not now.documents.has_text[rows].all():
                    raise Refused("A document in `like` has no text.", "Leave it out.")
                now.need_vectors(rows)
                wanted &= ~np.isin(now.documents.originals, now.documents.originals[rows])
                vector = centroid(now.vectors.take(rows))
            elif request.meaning:
                [vector] = now.encoded([request.meaning], as_query=True)
            else:
                concept = now.study.number_of(request.concept or "")
                now.need_vectors(now.training.rows)
                vector = stored_centroid(now, self.index, concept)
            wanted = worth_showing(now.tx, now.study, now.documents, request, wanted)
            found = Found(*most_similar(now, self.index, vector, wanted, request.size))
        with run.commit() as tx:
            search_id = record_search(tx, now.study, job.asked_by, request, found)
            run.done(tx, f"{now.study.url}/searches/{search_id}", {"id": search_id})


def _hand_out(tx: Connection, now: Snapshot, batch: NewRecord, run: Run) -> None:
    batch_id = hand_out(tx, now, batch)
    run.done(tx, f"{now.study.url}/batches/{batch_id}", {"id": batch_id})
