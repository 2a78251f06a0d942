import shutil
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from sqlalchemy import select

from nucleate.store import tables
from nucleate.store.access import Store
from nucleate.store.accounts import ensure_account
from nucleate.store.database import Database, insert
from nucleate.store.folder import Folder
from nucleate.store.text_vectors import known_vectors, store_vectors
from nucleate.tasks.retention import collect
from tests.serving import new_database
from tests.store.test_releases import move_to_postgresql


@pytest.fixture(params=["sqlite", "postgresql"])
def store(request, tmp_path, monkeypatch):
    shutil.unpack_archive(Path(__file__).parents[1] / "store/releases/e7a8b60.zip", tmp_path)
    folder, url = Folder(tmp_path), None
    Database(folder.database).migrate()
    if request.param == "postgresql":
        move_to_postgresql(
            folder.database, url := new_database(request.getfixturevalue("postgresql"))
        )
    return Store(Database(folder.database, url), folder)


def ago(days):
    return tables.now() - timedelta(days=days)


def test_what_can_still_be_asked_for_stays_and_the_rest_goes(store):
    with store.database.write() as tx:
        study = tx.execute(select(tables.studies).filter_by(name="pasted")).one()
        lead, coder = (ensure_account(tx, "main", role, role).id for role in ("lead", "coder"))
        for key, account, study_id, days in [
            ("expired", lead, None, 8),
            ("recent", lead, None, 6),
            ("of labels", lead, study.id, 900),
            ("a coder's", coder, None, 900),
        ]:
            same = {"digest": "", "outcome": "", "created_at": ago(days)}
            insert(tx, tables.requests, key=key, account_id=account, study_id=study_id, **same)
        for id_, kind, state, days, waits_for in [
            ("expired", "DrawBatch", "done", 31, None),
            ("recent", "DrawBatch", "failed", 29, None),
            ("simulation", "Simulate", "done", 900, None),
            ("failed simulation", "Simulate", "failed", 900, None),
            ("old diagnostics", "Diagnose", "done", 901, None),
            ("diagnostics", "Diagnose", "done", 900, None),
            ("awaited", "EncodeTexts", "done", 900, None),
            ("waiting", "DrawBatch", "queued", 900, "awaited"),
        ]:
            same = {"lab": "main", "lane": "sampling", "subject": "it", "payload": {}}
            own = {"kind": kind, "state": state, "queued_at": ago(days), "waits_for": waits_for}
            insert(tx, tables.jobs, id=id_, **own, **same)
        store_vectors(tx, study.corpus_id, ["One-off"], "document", np.ones((1, 384)))
        current = tx.execute(select(tables.models).filter_by(study_id=study.id)).one()
        insert(tx, tables.models, **current._asdict() | {"id": "refit", "created_at": ago(9000)})
        used = {current.id, *tx.scalars(select(tables.batches.c.model_id))} - {None}

    collect(store)

    with store.database.read() as tx:
        assert set(tx.scalars(select(tables.requests.c.key))) == {
            "recent",
            "of labels",
            "a coder's",
        }
        jobs = set(tx.scalars(select(tables.jobs.c.id).filter_by(subject="it")))
        assert jobs == {"recent", "simulation", "diagnostics", "awaited", "waiting"}
        texts = known_vectors(tx, study.corpus_id, ["Homes", "Housing", "One-off"], "document")
        assert set(texts) == {"Homes", "Housing"}
        models = set(tx.scalars(select(tables.models.c.id)))
        assert models >= used
        assert "refit" not in models
    assert len(list(store.folder.root.glob("corpora/*/features/*"))) == 2  # one for each corpus
