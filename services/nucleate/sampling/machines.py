"""The jobs that choose documents for a machine, and that say whether it helps."""

from dataclasses import asdict, dataclass

import numpy as np

from nucleate.classifiers.ridge import StackedModel
from nucleate.jobs.running import Run
from nucleate.machines.answers import scores_of
from nucleate.machines.records import Machine, get_machine
from nucleate.machines.results import Assessment, ConceptUse, comparisons
from nucleate.methods.arrays import Mask
from nucleate.methods.estimates import MACHINE_YES
from nucleate.sampling.recoding import contradicted
from nucleate.snapshots.study import Snapshot, study_snapshot
from nucleate.store.access import Store
from nucleate.studies.items import items_of
from nucleate.tasks.payloads import AssessMachine, PickForMachine

MAX_DISAGREEMENTS = 200


@dataclass(frozen=True)
class MachineSampling:
    store: Store

    def pick(self, job: PickForMachine, run: Run) -> None:
        with study_snapshot(self.store, job.subject) as snapshot:
            machine = get_machine(snapshot.tx, snapshot.study, job.machine_id)
            rows = snapshot.need_worth_reading(machine, job.size)
        with run.commit() as tx:
            run.done(tx, None, {"items": items_of(snapshot.documents, rows)})

    def assess(self, job: AssessMachine, run: Run) -> None:
        with study_snapshot(self.store, job.subject) as snapshot:
            study, documents = snapshot.study, snapshot.documents
            machine = get_machine(snapshot.tx, study, job.machine_id)
            scores = scores_of(snapshot.tx, study, machine, documents.originals)
            trusted = _need_trusted(snapshot, machine)
            differing = contradicted(snapshot, machine).head(MAX_DISAGREEMENTS)
        concepts = []
        for k in study.active:
            read, yeses = (
                int(np.sum(~np.isnan(scores[:, k]))),
                int(np.sum(scores[:, k] >= MACHINE_YES)),
            )
            is_trusted = None if trusted is None else bool(trusted[k])
            reason = _reason(machine, read, is_trusted)
            concepts.append(ConceptUse(study.names[k], read, yeses, bool(is_trusted), reason))
        with run.commit() as tx:
            run.done(
                tx, None, asdict(Assessment(concepts, comparisons(differing, study, documents)))
            )


def _reason(machine: Machine, read: int, is_trusted: bool | None) -> str:
    if not machine.settings.enabled:
        return "It is switched off."
    if not read:
        return "It has no answer under the present meaning."
    if is_trusted is None:
        return "Only the default classifier uses machines."
    if is_trusted:
        return "Its yeses go with what the labels teach."
    return (
        "Its yeses are too few, or the labels give no sign that they are of this concept. "
        "Read the disagreements, and check the prompt."
    )


def _need_trusted(snapshot: Snapshot, machine: Machine) -> Mask | None:
    """For each concept, if the study's classifier looks at this machine at all."""
    features = snapshot.need_features()
    in_use = snapshot.machine_scores(features)
    if not in_use or machine.id not in in_use.ids or not snapshot.classifier().uses_machines:
        return None
    model = snapshot.need_model(features, snapshot.classifier()).model
    assert isinstance(model, StackedModel)
    return np.asarray(model.trusted[in_use.ids.index(machine.id)])
