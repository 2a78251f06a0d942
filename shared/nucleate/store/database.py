"""Connections and transactions."""

import os
import sqlite3
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Row, Select, Table, create_engine, event, make_url

T = TypeVar("T")
MIGRATIONS = Path(__file__).parent / "migrations"


class Database:
    """SQLite in the given file, or PostgreSQL at the given URL. Writers take turns in both."""

    def __init__(self, path: Path, postgresql: str | None = None) -> None:
        self.path, self.postgresql = path, postgresql
        if postgresql:
            url = make_url(postgresql).set(drivername="postgresql+psycopg")
            self._begin_read = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
            self._begin_write = "SELECT pg_advisory_xact_lock(1)"
        else:
            url = URL.create("sqlite", database=str(path))
            self._begin_read, self._begin_write = "BEGIN", "BEGIN IMMEDIATE"
        self.engine = create_engine(
            url,
            hide_parameters=True,  # they hold users' text, and errors are logged
            max_overflow=-1,
            pool_size=16,
            pool_pre_ping=bool(postgresql),
        )
        self._writer = threading.Lock()  # SQLite's own wait for the lock is a sleep
        if not postgresql:
            event.listen(self.engine, "connect", _configure)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the records."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql(self._begin_read)
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All of the block is on disk when it ends, or none of it."""
        with self._writer, self.engine.begin() as connection:
            connection.exec_driver_sql(self._begin_write)
            callbacks = connection.info["after_commit"] = []
            yield connection
        for callback in callbacks:
            callback()

    def migrate(self) -> None:
        """Bring the schema up to date, keeping a copy of the database as it was."""
        from alembic import command
        from alembic.config import Config
        from alembic.runtime.migration import MigrationContext
        from alembic.script import ScriptDirectory

        config = Config()
        config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
        with self.read() as connection:
            current = MigrationContext.configure(connection).get_current_revision()
        scripts = ScriptDirectory.from_config(config)
        if current == scripts.get_current_head():
            return
        if current is not None:
            if current not in {script.revision for script in scripts.walk_revisions()}:
                raise NewerData(current)
            self._back_up(self.path.with_suffix(f".{current}.backup"))
        with self.write() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")

    def _back_up(self, target: Path) -> None:
        if self.postgresql:
            url = self.engine.url
            address = url._replace(drivername="postgresql", password=None).render_as_string()
            password = {"PGPASSWORD": url.password} if url.password else {}
            command = ["pg_dump", "--format=custom", f"--file={target}", address]
            subprocess.run(command, env=os.environ | password, check=True)
        else:
            with (
                closing(sqlite3.connect(self.path)) as source,
                closing(sqlite3.connect(target)) as copy,
            ):
                source.backup(copy)


class NewerData(Exception):
    """The database was written by a later version of Nucleate."""


def after_commit(tx: Connection, callback: Callable[[], None]) -> None:
    tx.info["after_commit"].append(callback)


def insert(tx: Connection, table: Table, **values: Any) -> Row[*tuple[Any, ...]]:
    return tx.execute(table.insert().returning(table), values).one()


def first_id(tx: Connection, query: Select[Any]) -> str | None:
    found: str | None = tx.scalar(query.limit(1))
    return found


def from_row(kind: type[T], row: Row[*tuple[Any, ...]], **others: Any) -> T:
    """Fill a dataclass from the columns of the same names."""
    values = {**row._mapping, **others}
    return kind(**{field.name: values[field.name] for field in fields(kind)})  # type: ignore[arg-type]


def _configure(connection: sqlite3.Connection, _record: object) -> None:
    connection.isolation_level = None
    for pragma in ("journal_mode=WAL", "synchronous=FULL", "fullfsync=ON", "foreign_keys=ON"):
        connection.execute(f"PRAGMA {pragma}")
