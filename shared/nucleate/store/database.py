"""Connections and transactions."""

import sqlite3
import threading
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import URL, Connection, Row, Select, Table, create_engine, event

T = TypeVar("T")
MIGRATIONS = Path(__file__).parent / "migrations"


class Database:
    def __init__(self, path: Path) -> None:
        self.path = path
        url = URL.create("sqlite", database=str(path))
        # Parameters are hidden because they hold users' text, and errors are logged.
        self.engine = create_engine(url, hide_parameters=True, max_overflow=-1, pool_size=16)
        self._writer = threading.Lock()  # SQLite's own wait for the lock is a sleep
        event.listen(self.engine, "connect", _configure)

    @contextmanager
    def read(self) -> Iterator[Connection]:
        """One consistent view of the records."""
        with self.engine.connect() as connection:
            connection.exec_driver_sql("BEGIN")
            yield connection

    @contextmanager
    def write(self) -> Iterator[Connection]:
        """All of the block is on disk when it ends, or none of it."""
        with self._writer, self.engine.begin() as connection:
            connection.exec_driver_sql("BEGIN IMMEDIATE")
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
            with (
                closing(sqlite3.connect(self.path)) as source,
                closing(sqlite3.connect(self.path.with_suffix(f".{current}.backup"))) as backup,
            ):
                source.backup(backup)
        with self.write() as connection:
            config.attributes["connection"] = connection
            command.upgrade(config, "head")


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
