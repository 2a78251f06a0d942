"""How much of the disk a lab takes."""

from contextlib import suppress

from sqlalchemy import Connection, select

from nucleate.problems import Problem
from nucleate.store.access import Store
from nucleate.store.tables import corpora, jobs, studies, tunings


def check_room(tx: Connection, store: Store, lab: str, more: int) -> None:
    """Corpora, tuned models and waiting uploads count."""
    if store.lab_gigabytes is None:
        return
    folder, used = store.folder, 0
    owned = [
        *map(folder.corpus, tx.scalars(select(corpora.c.id).filter_by(lab=lab))),
        *map(folder.tuning, tx.scalars(select(tunings.c.id).join(studies).filter_by(lab=lab))),
    ]
    waiting = tx.scalars(select(jobs.c.payload).filter_by(lab=lab, state="queued"))
    uploads = [folder.uploads / one["import_id"] for one in waiting if "import_id" in one]
    for path in [*uploads, *(file for own in owned for file in own.rglob("*.*"))]:
        with suppress(FileNotFoundError):
            used += path.stat().st_size
    if used + more > store.lab_gigabytes * 2**30:
        raise Problem(
            f"The lab may store {store.lab_gigabytes:g} GB. It has {used / 2**30:.3g} GB, and this "
            f"needs {more / 2**30:.3g} GB or more.",
            "Delete a corpus or a tuned model, or ask the administrator for more room.",
            413,
        )
