"""The annotation platforms that an administrator has opened to a lab."""

from dataclasses import dataclass
from datetime import datetime
from typing import Literal

from sqlalchemy import Connection, select

from nucleate.problems import Missing
from nucleate.store.database import from_row
from nucleate.store.tables import platforms

Kind = Literal["label_studio", "doccano"]


@dataclass(frozen=True)
class Platform:
    """It never holds the key."""

    id: str
    lab: str
    name: str
    kind: Kind
    url: str
    username: str | None
    created_at: datetime


def get_platform(tx: Connection, platform_id: str) -> Platform:
    if (row := tx.execute(select(platforms).filter_by(id=platform_id)).first()) is None:
        raise Missing("platform", platform_id)
    return from_row(Platform, row)


def key_of(tx: Connection, platform: Platform) -> str:
    return str(tx.scalars(select(platforms.c.key).filter_by(id=platform.id)).one())
