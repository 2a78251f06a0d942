"""Every service in one process, on one data folder."""

import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from click import ClickException
from filelock import FileLock, Timeout
from threadpoolctl import threadpool_limits

from nucleate.api.context import Service
from nucleate.cli.settings import Settings
from nucleate.embedding.service import EmbeddingService
from nucleate.jobs.child import Child
from nucleate.jobs.threads import ThreadDispatcher
from nucleate.jobs.uploads import drop_abandoned
from nucleate.sampling.service import SamplingService
from nucleate.store.access import Store
from nucleate.store.accounts import set_administrator
from nucleate.store.database import Database, NewerData
from nucleate.store.folder import Folder
from nucleate.training.service import TrainingService
from nucleate.training.tuning import TuningService
from nucleate.vectors.edge import EdgeIndex


@contextmanager
def embedded_service(data_dir: Path, settings: Settings) -> Iterator[Service]:
    folder = Folder(data_dir.resolve())
    folder.root.mkdir(parents=True, exist_ok=True)
    folder.root.chmod(0o700)
    with ExitStack() as stack:
        try:
            stack.enter_context(FileLock(folder.root / "lock", timeout=0))
        except Timeout:
            raise ClickException(
                f"Another Nucleate is serving {folder.root}. Stop it, or choose another --data-dir."
            ) from None
        shutil.rmtree(folder.scratch, ignore_errors=True)
        folder.scratch.mkdir(exist_ok=True)
        store = Store(Database(folder.database, settings.database_url), folder)
        stack.callback(store.database.engine.dispose)
        try:
            store.database.migrate()
        except NewerData:
            raise ClickException(
                f"{folder.root} was written by a later version of Nucleate. Install that version."
            ) from None
        with store.database.write() as tx:
            drop_abandoned(tx, folder)
            if settings.admin_token:
                set_administrator(tx, settings.admin_token.get_secret_value())

        # NumPy and SciPy each have BLAS threads that spin while the other works. With one thread,
        # a refit takes half the time.
        stack.enter_context(threadpool_limits(1, "blas"))
        index = EdgeIndex(folder.cache / "qdrant")
        embedding = EmbeddingService(store, index, settings.hardware)
        tuning = TuningService(store, settings.hardware)
        dispatcher = ThreadDispatcher(store.database)
        sampling, training = SamplingService(store, index), TrainingService(store)
        dispatcher.start(
            {**embedding.handlers, **sampling.handlers, **training.handlers, **tuning.handlers}
        )
        reader = Child()
        try:
            yield Service(store, dispatcher, reader, settings.encoder_patterns)
        finally:
            dispatcher.stop()
            reader.close()
            embedding.close()
            tuning.close()
            dispatcher.join(seconds=2)
            index.close()
