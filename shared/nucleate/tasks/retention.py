"""Collect what nobody can ask for any more, and what can be made again."""

from datetime import timedelta
from itertools import batched
from typing import Any

from sqlalchemy import ColumnElement, Connection, Select, Table, func, select, tuple_, union_all

from nucleate.jobs.table import ACTIVE
from nucleate.store.access import Store
from nucleate.store.database import Database
from nucleate.store.feature_sets import drop_outdated
from nucleate.store.tables import (
    accounts,
    batches,
    codebooks,
    corpora,
    examples,
    jobs,
    models,
    now,
    requests,
    text_vectors,
    validations,
)
from nucleate.store.text_vectors import ROLES, digest_of
from nucleate.studies.study import Concept
from nucleate.tasks.payloads import Diagnose, Simulate
from nucleate.tasks.uploads import tidy

COLLECT_SECONDS = 3_600
MAX_KEY_AGE = timedelta(days=7)
MAX_JOB_AGE = timedelta(days=30)  # longer than a key's, whose outcome may be a job
SLICE = 200  # of rows in a transaction, so that no coder's answer waits long


def collect(store: Store) -> None:
    database = store.database
    tidy(store)
    with database.read() as tx:
        for corpus_id in tx.scalars(select(corpora.c.id)).all():
            drop_outdated(tx, store.folder, corpus_id)
    _delete(database, requests, _expired_keys())
    _delete(database, jobs, _expired_jobs())
    _delete(database, models, _replaced_models(), _is_unused_model())
    forget_one_off_vectors(database)


def forget_one_off_vectors(database: Database) -> None:
    """All but those of the studies' pasted examples and descriptions, which batches came from."""
    with database.read() as tx:
        kept = {digest_of(text, role) for text in _studies_texts(tx) for role in ROLES}
        stored = tx.execute(select(*text_vectors.primary_key))
        keys = [tuple(key) for key in stored if key.digest not in kept]
    _delete_keys(database, text_vectors, keys)


def _studies_texts(tx: Connection) -> set[str]:
    versions = tx.scalars(select(codebooks.c.concepts))
    described = {Concept(**concept).description for concepts in versions for concept in concepts}
    return described | set(tx.scalars(select(examples.c.text)))


def _expired_keys() -> ColumnElement[bool]:
    """A coder may retry an answer at any time. Keys from older releases name no study."""
    coders = select(accounts.c.id).filter_by(role="coder")
    is_old = requests.c.created_at < now() - MAX_KEY_AGE
    return is_old & requests.c.study_id.is_(None) & requests.c.account_id.not_in(coders)


def _expired_jobs() -> ColumnElement[bool]:
    """A job is the only record of a simulation, and of a study's latest diagnostics."""
    done = select(jobs.c.id).filter_by(state="done")
    awaited = select(jobs.c.waits_for).where(
        jobs.c.state.in_(ACTIVE), jobs.c.waits_for.is_not(None)
    )
    kept = (
        done.filter_by(kind=Simulate.__name__),
        _latest(done.filter_by(kind=Diagnose.__name__), jobs.c.queued_at, jobs.c.subject),
        awaited,
    )
    is_old = jobs.c.state.not_in(ACTIVE) & (jobs.c.queued_at < now() - MAX_JOB_AGE)
    return is_old & jobs.c.id.not_in(union_all(*kept))


def _replaced_models() -> ColumnElement[bool]:
    by = models.c.study_id, models.c.classifier
    return models.c.id.not_in(_latest(select(models.c.id), models.c.created_at, *by))


def _is_unused_model() -> ColumnElement[bool]:
    drawn = select(batches.c.model_id).where(batches.c.model_id.is_not(None))
    return models.c.id.not_in(union_all(drawn, select(validations.c.model_id)))


def _latest(ids: Select[str], time: ColumnElement[Any], *by: ColumnElement[Any]) -> Select[str]:
    rank = func.row_number().over(partition_by=by, order_by=time.desc())
    ranked = ids.add_columns(rank.label("rank")).subquery()
    return select(ranked.c.id).where(ranked.c.rank == 1)


def _delete(
    database: Database, table: Table, which: ColumnElement[bool], *still: ColumnElement[bool]
) -> None:
    """The rows are sought without the writers' lock. `still` is checked again under it."""
    with database.read() as tx:
        keys = [tuple(key) for key in tx.execute(select(*table.primary_key).where(which, *still))]
    _delete_keys(database, table, keys, *still)


def _delete_keys(
    database: Database, table: Table, keys: list[tuple[str, ...]], *still: ColumnElement[bool]
) -> None:
    for some in batched(keys, SLICE, strict=False):
        with database.write(essential=True) as tx:
            tx.execute(table.delete().where(tuple_(*table.primary_key).in_(some), *still))
