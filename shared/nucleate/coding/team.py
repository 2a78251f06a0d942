"""A study's coders."""

from dataclasses import dataclass
from datetime import datetime

from sqlalchemy import Connection, func, select

from nucleate.coding.assignments import has_lapsed, is_waiting, slot, team_of
from nucleate.labels.log import exclusions
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Coder:
    """`waiting` counts the items that are with them or meant for them."""

    name: str
    answered: int
    waiting: int
    excluded: bool
    excluded_since: datetime | None


def all_coders(tx: Connection, study: Study) -> list[Coder]:
    is_theirs = is_waiting & has_lapsed().is_not(True)
    tallies = func.count().filter(slot.state == "answered"), func.count().filter(is_theirs)
    query = select(slot.coder, *tallies).filter_by(study_id=study.id).group_by(slot.coder)
    counts = {name: (answered, waiting) for name, answered, waiting in tx.execute(query) if name}
    out = exclusions(tx, study)
    names = sorted({*team_of(tx, study), *counts, *out})
    return [Coder(name, *counts.get(name, (0, 0)), name in out, out.get(name)) for name in names]
