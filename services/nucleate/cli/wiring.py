"""The parts that both ways of running put together."""

import logging
from contextlib import ExitStack, closing
from pathlib import Path

from click import ClickException
from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from nucleate.cli.settings import Settings
from nucleate.jobs.running import Handlers, handlers_in
from nucleate.problems import Conflict
from nucleate.store.access import Store
from nucleate.store.accounts import set_administrator
from nucleate.store.database import Database
from nucleate.store.folder import Folder
from nucleate.store.integrity import check_not_emptied, damaged_files
from nucleate.vectors.index import Index
lazy from nucleate.connectors.reading import ReadingService
lazy from nucleate.connectors.service import ConnectorsService
lazy from nucleate.embedding.service import EmbeddingService
lazy from nucleate.sampling.machines import MachineSampling
lazy from nucleate.sampling.models import ModelService
lazy from nucleate.sampling.service import SamplingService
lazy from nucleate.training.frozen_tuning import FrozenTuning
lazy from nucleate.training.tuning import TuningService
lazy from nucleate.training.validating import ValidationService

log = logging.getLogger(__name__)


def open_store(data_dir: Path, settings: Settings) -> Store:
    folder = Folder(data_dir.resolve())
    url = settings.database_url
    database = Database(folder.database, url, None if url else folder.reserve)
    return Store(database, folder, settings.lab_gigabytes)


def existing_store(data_dir: Path, settings: Settings) -> Store:
    store = open_store(data_dir, settings)
    if not store.folder.scratch.is_dir():
        raise ClickException(
            f"{data_dir} has no data. Give the --data-dir that you serve. In a deployment, run "
            "`nucleate migrate` first, and give every service the same shared folder."
        )
    check_not_emptied(store)
    store.database.check_current()
    return store


def bring_up_to_date(store: Store) -> None:
    check_not_emptied(store)
    store.database.check_pages()
    store.database.migrate()


def report_damaged_files(store: Store) -> None:
    """The service starts all the same, so that other corpora and studies stay in reach."""
    with store.database.read() as tx:
        for damaged in damaged_files(tx, store.folder):
            log.error("%s Until then, what needs it fails, and so does a backup.", damaged)


def make_folder(folder: Folder) -> None:
    try:
        folder.scratch.mkdir(parents=True, exist_ok=True)
        folder.root.chmod(0o700)
    except OSError as error:
        raise ClickException(
            f"{folder.root} cannot be the data folder ({error.strerror}). Choose one of your own."
        ) from None


def lock(folder: Folder, stack: ExitStack) -> None:
    try:
        stack.enter_context(FileLock(folder.root / "lock", timeout=0))
    except Timeout:
        raise ClickException(
            f"Another Nucleate is serving {folder.root}. Stop it, or choose another --data-dir."
        ) from None


def admit_administrator(store: Store, settings: Settings) -> None:
    if settings.admin_token:
        try:
            with store.database.write(essential=True) as tx:
                set_administrator(tx, settings.admin_token.get_secret_value())
        except Conflict as revoked:
            raise revoked.at("NUCLEATE_ADMIN_TOKEN") from None


def handlers_of(
    service: str, store: Store, index: Index, settings: Settings, stack: ExitStack
) -> Handlers:
    """The service's processes end with the stack."""
    # NumPy and SciPy each have BLAS threads that spin while the other works. With one thread,
    # a refit takes half the time.
    stack.enter_context(threadpool_limits(1, "blas"))
    parts: list[object]
    if service == "embedding":
        embedding = stack.enter_context(
            closing(EmbeddingService(store, index, settings.hardware, settings.stronger))
        )
        parts = [embedding, embedding.embedder, embedding.strengthener]
    elif service == "training":
        tuning = stack.enter_context(closing(TuningService(store, settings.hardware)))
        parts = [
            tuning,
            FrozenTuning(store, tuning.child, settings.hardware),
            ValidationService(store),
        ]
    elif service == "sampling":
        parts = [SamplingService(store, index), MachineSampling(store), ModelService(store)]
    else:
        parts = [ConnectorsService(store), ReadingService(store)]
    return {job: handler for part in parts for job, handler in handlers_in(part).items()}
