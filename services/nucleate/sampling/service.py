"""The sampling service's handlers. Each computes from a snapshot, then commits in a moment."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict

import numpy as np

from nucleate.jobs.payloads import DrawBatch, FitModel, PredictTexts, QueryStrata, SearchByMeaning
from nucleate.jobs.running import Handlers, Later, Run
from nucleate.methods.strata import centroid
from nucleate.methods.strategies import batch_seed, draw, strata_of
from nucleate.problems import Conflict, Refused
from nucleate.sampling.fitting import keep, need_an_example, score
from nucleate.sampling.pool import LivePool
from nucleate.sampling.similarity import most_similar, stored_centroid
from nucleate.sampling.snapshot import Snapshot
from nucleate.store.access import Store
from nucleate.studies.batches import next_number, record_batch
from nucleate.studies.filters import selected
from nucleate.studies.items import items_of
from nucleate.studies.results import Band, Strata, TextPrediction, TextPredictions
from nucleate.studies.searches import Found, Hit, record_search, worth_showing
from nucleate.vectors.edge import EdgeIndex


class SamplingService:
    def __init__(self, store: Store, index: EdgeIndex) -> None:
        self.store, self.index = store, index

    @property
    def handlers(self) -> Handlers:
        return {
            DrawBatch: self.draw_batch,
            FitModel: self.fit_model,
            PredictTexts: self.predict_texts,
            QueryStrata: self.query_strata,
            SearchByMeaning: self.search,
        }

    @contextmanager
    def _snapshot(self, study_id: str) -> Iterator[Snapshot]:
        with self.store.database.read() as tx:
            yield Snapshot(tx, self.store.folder, study_id)

    def draw_batch(self, job: DrawBatch, run: Run) -> None:
        request = job.request
        with self._snapshot(job.subject) as now:
            pool = LivePool(now, self.index, request.where, request.concepts, request.edges)
            if request.strategy == "margin":
                need_an_example(now)
            number = next_number(now.tx, now.study)
            seed = batch_seed(now.study.seed, number)
            picks = draw(request.strategy, pool, request.size, seed)
        if not picks:
            raise Conflict(
                "No document is left to draw: those that qualify are labelled or in a batch.",
                "Loosen `where` or `edges`, release a batch, or import more documents.",
            )
        with run.commit() as tx:
            if next_number(tx, now.study) != number:
                raise Later  # another worker handed out documents meanwhile
            if pool.scored:
                keep(tx, now, pool.scored)
            batch_id = record_batch(
                tx,
                now.study,
                picks,
                number=number,
                purpose="training",
                strategy=request.strategy,
                seed=seed,
                request=request.model_dump(exclude_none=True),
                feature_set_id=now.feature_set.id,
                model_id=pool.scored.id if pool.scored else None,
            )
            run.done(tx, f"{now.study.url}/batches/{batch_id}", {"id": batch_id})

    def fit_model(self, job: FitModel, run: Run) -> None:
        with self._snapshot(job.subject) as now:
            need_an_example(now)
            scored = score(now)
        with run.commit() as tx:
            keep(tx, now, scored)
            run.done(tx, f"{now.study.url}/predictions", {"id": scored.id})

    def predict_texts(self, job: PredictTexts, run: Run) -> None:
        with self._snapshot(job.subject) as now:
            need_an_example(now)
            features = now.features_of(job.request.texts)
            scored = score(now)
        probabilities, calls = scored.model.predict(
            scored.model.logits(features), now.study.exclusive
        )
        items = [
            TextPrediction(index, name, None, None)
            if np.isnan(probabilities[index, k])
            else TextPrediction(index, name, float(probabilities[index, k]), bool(calls[index, k]))
            for index in range(len(calls))
            for k, name in enumerate(now.study.names)
        ]
        with run.commit() as tx:
            keep(tx, now, scored)
            run.done(tx, None, asdict(TextPredictions(scored.id, items)))

    def query_strata(self, job: QueryStrata, run: Run) -> None:
        request = job.request
        with self._snapshot(job.subject) as now:
            pool = LivePool(now, self.index, request.where, [request.concept], request.edges)
            [concept] = pool.concepts
            strata = strata_of(pool, concept, pool.eligible[:, concept], request.sample)
        seed = now.study.seed if request.seed is None else request.seed
        rng, bands = np.random.default_rng(seed), []
        for stratum in strata:
            rows, similarities = stratum.sample(request.sample, rng)
            shown = zip(items_of(now.documents, rows), similarities.tolist(), strict=True)
            hits = [Hit(**item, similarity=similarity) for item, similarity in shown]
            bands.append(Band(stratum.lower, stratum.upper, len(stratum.rows), hits))
        examples = int(np.nansum(now.training.targets[:, concept]))
        with run.commit() as tx:
            run.done(tx, None, asdict(Strata(now.study.names[concept], examples, seed, bands)))

    def search(self, job: SearchByMeaning, run: Run) -> None:
        request = job.request
        with self._snapshot(job.subject) as now:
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
