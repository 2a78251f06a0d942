"""Classify new texts with a tuned model that a validation froze."""

from dataclasses import asdict, dataclass

from nucleate.encoders.choice import Hardware
from nucleate.jobs.child import Child
from nucleate.jobs.running import Run
from nucleate.models.tunings import Tuned
from nucleate.snapshots.model import model_snapshot
from nucleate.store.access import Store
from nucleate.tasks.models import PredictWithFrozenTuning
from nucleate.training import work


@dataclass(frozen=True)
class FrozenTuning:
    """`child` is the tuning queue's process."""

    store: Store
    child: Child
    hardware: Hardware

    def predict_texts(self, job: PredictWithFrozenTuning, run: Run) -> None:
        with model_snapshot(self.store, job.subject, job.validation_id) as model:
            tuned = model.scored.classifier
        assert isinstance(tuned, Tuned)
        folder = self.store.folder.tuning(tuned.tuning.id)
        logits = self.child.call(work.score_texts, folder, job.request.texts, self.hardware)
        with run.commit() as tx:
            run.done(tx, None, asdict(model.predictions(logits)))
