import os
import shutil

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from nucleate.problems import Conflict
from nucleate.store import database
from nucleate.store.database import Database
from nucleate.store.tables import metadata
from tests.servers import TOOLS
from tests.serving import new_database


@pytest.fixture(params=["sqlite", "postgresql"])
def migrated(request, tmp_path):
    url = new_database(request.getfixturevalue("postgresql")) if request.param != "sqlite" else None
    made = Database(tmp_path / "nucleate.db", url)
    made.migrate()
    return made


def test_the_migrations_build_the_declared_tables(migrated):
    with migrated.read() as tx:
        assert compare_metadata(MigrationContext.configure(tx), metadata) == []


def test_a_migration_takes_a_backup_first_and_an_older_version_refuses_its_result(
    migrated, tmp_path, monkeypatch
):
    with migrated.read() as tx:
        head = MigrationContext.configure(tx).get_current_revision()
    later = shutil.copytree(database.MIGRATIONS, tmp_path / "migrations")
    (later / "versions" / "9999_later.py").write_text(
        f"from alembic import op\nrevision, down_revision = '9999', {head!r}\n"
        "def upgrade():\n    op.drop_table('requests')\n"
    )
    with monkeypatch.context() as patch:
        for programs in TOOLS.glob("cluster/conda/bin"):  # pg_dump must be as new as the server
            patch.setenv("PATH", str(programs), prepend=os.pathsep)
        patch.setattr(database, "MIGRATIONS", later)
        migrated.migrate()
    assert b"pk_requests" in (tmp_path / f"nucleate.{head}.backup").read_bytes()
    with pytest.raises(Conflict, match="later version"):
        migrated.migrate()
