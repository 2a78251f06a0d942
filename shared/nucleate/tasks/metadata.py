"""The jobs that a change of metadata must not overtake."""

from sqlalchemy import Connection, select

from nucleate.problems import Conflict, listed
from nucleate.store.corpora import Corpus
from nucleate.store.metadata_imports import with_units
from nucleate.store.tables import jobs, studies
from nucleate.tasks.payloads import DrawValidation


def check_no_validation_is_drawn(tx: Connection, corpus: Corpus) -> None:
    """It has read its groups already, but would be dated after the change."""
    drawing = select(jobs.c.subject).filter_by(kind=DrawValidation.__name__, state="running")
    own = studies.c.corpus_id.in_(with_units(tx, corpus.id))
    if names := tx.scalars(select(studies.c.name).where(own, studies.c.id.in_(drawing))).all():
        raise Conflict(
            f"A validation of the study {listed(names, 5)} is being drawn.",
            "Send the file again when that is done.",
        )
