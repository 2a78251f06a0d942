"""The two halves of the record, as every service is given them."""

from dataclasses import dataclass

from nucleate.store.database import Database
from nucleate.store.folder import Folder


@dataclass(frozen=True)
class Store:
    database: Database
    folder: Folder
    lab_gigabytes: float | None = None
