"""The training service's long jobs: fine-tuning and simulation."""

import time
from dataclasses import asdict

import numpy as np

from nucleate.encoders.choice import Hardware
from nucleate.jobs.child import Child
from nucleate.jobs.payloads import FineTune, PredictWithTuned, ScoreWithTuned, Simulate
from nucleate.jobs.running import Handlers, Run
from nucleate.methods.arrays import Floats
from nucleate.methods.model import learnable
from nucleate.modelling.fitting import keep, need_yes_and_no, score
from nucleate.modelling.prepared import PreparedCorpus
from nucleate.modelling.snapshot import snapshot
from nucleate.problems import Conflict
from nucleate.store.access import Store
from nucleate.store.database import insert
from nucleate.store.tables import new_id, tunings
from nucleate.studies.answers import pasted_texts
from nucleate.studies.results import TextPredictions
from nucleate.studies.simulations import Simulation
from nucleate.studies.tunings import get_tuning, usable_tuning
from nucleate.training import work
from nucleate.training.simulating import Stored, simulate
from nucleate.training.truth import read_truth


class TuningService:
    def __init__(self, store: Store, hardware: Hardware) -> None:
        self.store, self.folder, self.hardware = store, store.folder, hardware
        self.child = Child(niceness=5)

    @property
    def handlers(self) -> Handlers:
        return {
            FineTune: self.fine_tune,
            PredictWithTuned: self.predict_texts,
            ScoreWithTuned: self.score_later_documents,
            Simulate: self.simulate,
        }

    def close(self) -> None:
        self.child.close()

    def fine_tune(self, job: FineTune, run: Run) -> None:
        with snapshot(self.store, job.subject) as now:
            need_yes_and_no(now)
            study, rows, targets = now.study, now.training.rows, now.training.targets
            texts = pasted_texts(now.tx, study, rows)
        texts += now.documents.texts.gather(rows[rows >= 0]).to_list()
        lesson = work.Lesson(texts, targets, study.names, study.exclusive, study.seed)
        tuning_id, start = new_id(), time.monotonic()
        with self.folder.creating_folder(self.folder.tuning(tuning_id)) as draft:
            task = lesson, job.request, now.documents.paths, self.hardware, draft
            tuned = run.follow(self.child.steps(work.tune, *task))
            if not np.isfinite(tuned.logits).all():
                raise Conflict("The training diverged.", "Lower the learning_rate.")
            np.save(draft / "scores.npy", tuned.logits)
        settled = {"epochs": tuned.epochs, "most_tokens": tuned.most_tokens}
        with run.commit() as tx:
            insert(
                tx,
                tunings,
                id=tuning_id,
                study_id=study.id,
                request=job.request.model_dump() | settled,
                revision=tuned.revision,
                log_length=study.log_length,
                codebook_version=study.codebook_version,
                labels=len(texts),
                cuts=[0.0 if has else None for has in learnable(targets, study.exclusive)],
                documents=len(tuned.logits),
                device=tuned.device,
                seconds=time.monotonic() - start,
            )
            run.done(tx, f"{study.url}/tunings/{tuning_id}")

    def score_later_documents(self, job: ScoreWithTuned, run: Run) -> None:
        with snapshot(self.store, job.subject) as now:
            tuning = get_tuning(now.tx, now.study, job.tuning_id)
        logits: Floats = np.load(tuning.scores(self.folder))
        if len(logits) < len(now.documents):
            task = self.folder.tuning(tuning.id), now.documents.paths, len(logits), self.hardware
            logits = np.vstack([logits, run.follow(self.child.steps(work.score_from, *task))])
        with run.commit() as tx:
            if get_tuning(tx, now.study, tuning.id).documents < len(logits):
                with (
                    self.folder.creating(tuning.scores(self.folder)) as draft,
                    draft.open("wb") as file,
                ):
                    np.save(file, logits)
                tx.execute(tunings.update().filter_by(id=tuning.id).values(documents=len(logits)))
            run.done(tx, f"{now.study.url}/tunings/{tuning.id}")

    def predict_texts(self, job: PredictWithTuned, run: Run) -> None:
        with snapshot(self.store, job.subject) as now:
            tuning = usable_tuning(now.tx, now.study)
            scored = score(now, f"tuned {tuning.id}")
        folder = self.folder.tuning(tuning.id)
        logits = self.child.call(work.score_texts, folder, job.request.texts, self.hardware)
        with run.commit() as tx:
            keep(tx, now, scored)
            run.done(tx, None, asdict(TextPredictions.of(now.study, scored, logits)))

    def simulate(self, job: Simulate, run: Run) -> None:
        with self.store.database.read() as tx:
            now = PreparedCorpus(tx, self.folder, job.subject)
            count, documents = now.feature_set.documents, now.documents
            truth = read_truth(documents, count, job.request)
            names = truth.names if now.corpus.encoder else []
            stored = Stored(
                now.prepared,
                now.vectors,
                documents.has_text[:count],
                documents.originals[:count],
                now.features_of(names),
                now.encoded(names, as_query=True),
            )
        points = run.follow(self.child.steps(simulate, stored, truth, job.request))
        positives = dict(zip(truth.names, truth.positive.sum(axis=0).tolist(), strict=True))
        about = int(truth.known.sum()), positives, truth.exclusive, job.request.runs
        with run.commit() as tx:
            result = Simulation(run.job.id, *about, points)
            run.done(tx, f"/v1/simulations/{run.job.id}", asdict(result))
