"""A file on its way into a corpus."""

import hashlib
from pathlib import Path
from typing import IO

from sqlalchemy import Connection

from nucleate.files.table import Layout
from nucleate.jobs.payloads import ImportFile
from nucleate.jobs.table import active_payloads
from nucleate.store.folder import Folder
from nucleate.store.tables import new_id


def save(file: IO[bytes], path: Path) -> str:
    """Returns the content's SHA-256."""
    digest = hashlib.sha256()
    with path.open("wb") as kept:
        while block := file.read(2**20):
            digest.update(block)
            kept.write(block)
    return digest.hexdigest()


def receive(
    folder: Folder, corpus_id: str, file: IO[bytes], filename: str, layout: Layout
) -> ImportFile:
    """Keep the file, and give the job that will import it."""
    import_id = new_id()
    with folder.creating(folder.uploads / import_id) as draft:
        sha256 = save(file, draft)
    return ImportFile(
        subject=corpus_id,
        import_id=import_id,
        filename=filename,
        sha256=sha256,
        layout=layout,
    )


def drop_abandoned(tx: Connection, folder: Folder) -> None:
    """For use at start, when no file is being received."""
    wanted = {payload["import_id"] for payload in active_payloads(tx, ImportFile)}
    for path in folder.uploads.glob("*"):
        if path.name not in wanted:
            path.unlink()
