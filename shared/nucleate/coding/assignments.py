"""Who codes what. Each answer that a batch wants is one assignment, whose id is the coder's key.

An assignment is `open`, then `out` with a coder, then `answered`. One that is no longer wanted, or
that went to another coder, is `void`. One whose answer no longer counts is `outdated`. A key that a
coder has been given takes their answer in any state. A second look is `dormant` until it begins.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import chain
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, Row, case, exists, func, or_, select

from nucleate.labels.log import exclusions, has_answered, unwithdrawn
from nucleate.problems import Refused, listed
from nucleate.store.tables import accounts, assignments, batches, now, tokens
from nucleate.studies.requests import MAX_ITEMS, Sharing
from nucleate.studies.study import Study

type Assignment = Row[*tuple[Any, ...]]
TURNS_A_BATCH = 10 * MAX_ITEMS
KEPT = "study_id", "batch_id", "turn", "row", "spare", "second_look", "first_coder"
slot = assignments.c
is_waiting = slot.state.in_(["open", "out"])


def team_of(tx: Connection, study: Study) -> list[str]:
    """The study's coders: those whom it names, or else all of its lab who have a token."""
    with_token = (accounts.c.role == "coder") & tokens.c.revoked_at.is_(None)
    query = select(accounts.c.name).join(tokens).where(accounts.c.lab == study.lab, with_token)
    names = tx.scalars(query) if study.team.coders is None else study.team.coders
    return sorted(set(names) - exclusions(tx, study).keys())


def check_coders(tx: Connection, study: Study, names: Iterable[str]) -> None:
    leads = select(accounts.c.name).where(accounts.c.lab == study.lab, accounts.c.role != "coder")
    team = team_of(tx, study)
    if strangers := sorted(set(names) - {*team, *tx.scalars(leads)}):
        raise Refused(
            f"The study has no coder {listed(strangers)}.",
            f"Its coders are {listed(team) or 'none'}. Make a token for a new one first.",
        )


def overlap_positions(study: Study, number: int, size: int, share: float) -> set[int]:
    """The random part of a batch that is coded twice."""
    order = np.random.default_rng([study.seed, number, 1]).permutation(size)
    return set(order[: round(share * size)].tolist())


def share(
    tx: Connection,
    study: Study,
    batch_id: str,
    number: int,
    rows: Sequence[int],
    sharing: Sharing,
    doubtful: Collection[int],
) -> None:
    """Make a batch's assignments. Named coders get equal loads, and each pair equal overlap.

    The `doubtful` rows are coded twice on top of the overlap.
    """
    named = list(dict.fromkeys(sharing.coders or []))
    check_coders(tx, study, named)
    overlap = study.team.overlap if sharing.overlap is None else sharing.overlap
    times = 2 if sharing.overlap_by == "two" else len(named or team_of(tx, study))
    if overlap and (times < 2 or (sharing.overlap and len(named) == 1)):
        raise Refused("Overlap needs two coders or more.", "Add a coder, or set overlap to 0.")
    doubled = overlap_positions(study, number, len(rows), overlap)
    doubled |= {position for position, row in enumerate(rows) if row in doubtful}
    is_validation = tx.scalar(select(batches.c.validation_id).filter_by(id=batch_id))
    seen = set()
    if named and not is_validation:
        own: dict[str, Any] = {"kind": "answer", "coder": named, "row": list(rows)}
        saw = unwithdrawn(tx, study, "row", "coder", "codebook_version", **own)
        seen = {(row, name) for row, name, version in saw.rows() if version >= study.asked_since}
    load, together = Counter[str](), Counter[frozenset[str]]()
    made = []
    for position in sorted(range(len(rows)), key=lambda position: position not in doubled):
        chosen: list[str] = []
        for _ in range(times if position in doubled else 1):
            free = [
                name for name in named if name not in chosen and (rows[position], name) not in seen
            ]
            coder = min(
                free,
                key=lambda name: (load[name], sum(together[frozenset([name, c])] for c in chosen)),
                default=None,
            )
            if coder:
                load[coder] += 1
                together.update(frozenset([coder, other]) for other in chosen)
                chosen.append(coder)
            turn = number * TURNS_A_BATCH + position
            made.append({"turn": turn, "row": rows[position], "coder": coder, "named": bool(coder)})
    common = {"study_id": study.id, "batch_id": batch_id}
    tx.execute(assignments.insert().values(planned=True, **common), made)


def take(tx: Connection, study: Study, coder: str, size: int) -> list[Assignment]:
    """What the coder has out already, and then more, all reserved from now."""
    own = select(assignments).filter_by(study_id=study.id).order_by(slot.turn)
    held = list(tx.execute(own.filter_by(state="out", coder=coder).limit(size)))
    keys, items = [one.id for one in held], {(one.batch_id, one.row) for one in held}
    for free in _free_for(coder):
        while len(keys) < size:
            query = own.where(free, is_new_to(study, coder), slot.id.not_in(keys))
            found = tx.execute(query.limit(size - len(keys))).all()
            if not found:
                break
            for one in found:
                if (one.batch_id, one.row) not in items:
                    items.add((one.batch_id, one.row))
                    keys.append(one.id if one.state == "open" else pass_on(tx, one))
                    update(tx, slot.id == keys[-1], coder=coder)
    reserved = {"reserved_until": _until(study), "codebook_version": study.codebook_version}
    update(tx, slot.id.in_(keys), state="out", **reserved)
    return list(tx.execute(select(assignments).where(slot.id.in_(keys)).order_by(slot.turn)))


def hand_back(tx: Connection, study: Study, one: Assignment) -> None:
    """An answered item is with its coder again, unless they or its batch are asked no more."""
    is_released = tx.scalar(select(batches.c.released_at).filter_by(id=one.batch_id))
    state = "void" if is_released or one.coder in exclusions(tx, study) else "out"
    update(tx, slot.id == one.id, state=state, answered_at=None, reserved_until=_until(study))


def end_reservations(tx: Connection, study: Study, coder: str) -> None:
    """Others may take the coder's items. Those that nobody takes keep their keys."""
    held = (slot.study_id == study.id) & (slot.state == "out") & (slot.coder == coder)
    update(tx, held, reserved_until=now())


def _until(study: Study) -> datetime:
    return now() + timedelta(minutes=study.team.reservation_minutes)


def left_for(tx: Connection, study: Study, coder: str) -> int:
    """How many more items the coder could get."""
    if coder in exclusions(tx, study):
        return 0
    items = select(slot.batch_id, slot.row).where(slot.study_id == study.id, is_waiting)
    free = items.where(or_(*_free_for(coder)), is_new_to(study, coder)).distinct()
    return tx.scalars(select(func.count()).select_from(free.subquery())).one()


def has_lapsed() -> ColumnElement[bool]:
    return (slot.state == "out") & ~slot.named & (slot.reserved_until <= now())


def _free_for(coder: str) -> tuple[ColumnElement[bool], ColumnElement[bool]]:
    is_open = (slot.state == "open") & (~slot.named | (slot.coder == coder))
    return has_lapsed() & (slot.coder != coder), is_open


def is_new_to(study: Study, coder: str) -> ColumnElement[bool]:
    """Nobody answers an item twice, but in a new validation, as a second look, or after an undo."""
    return _is_new_to(study.id, study.asked_since, coder)


@lru_cache(maxsize=1_024)  # building it takes longer than running it
def _is_new_to(study_id: str, asked_since: int, coder: str) -> ColumnElement[bool]:
    other = assignments.alias().c
    had = exists().where(
        other.batch_id == slot.batch_id,
        other.row == slot.row,
        other.state.not_in(["outdated", "void"]),
        other.coder == coder,
        other.id != slot.id,
        (other.second_look == slot.second_look) | (other.state == "out"),
    )
    validates = exists().where(batches.c.id == slot.batch_id, batches.c.validation_id.is_not(None))
    is_first = ~slot.second_look & (func.coalesce(slot.first_coder, "") == coder)
    return ~had & ~is_first & (validates | ~has_answered(study_id, coder, asked_since, slot.row))


def ask_again(tx: Connection, one: Assignment, **changes: Any) -> str:
    same = {name: one._mapping[name] for name in KEPT}
    return str(tx.scalars(assignments.insert().returning(slot.id), same | changes).one())


def void(tx: Connection, keys: Collection[str]) -> None:
    if keys:
        cancel(tx, slot.id.in_(keys))


def pass_on(tx: Connection, one: Assignment, **changes: Any) -> str:
    """A fresh assignment in place of one that a coder may have seen."""
    void(tx, [one.id])
    return ask_again(tx, one, **changes)


def reassign(tx: Connection, study: Study, coder: str, to: str | None, batch_id: str | None) -> int:
    """Move a coder's unanswered items. Those that `to` has had go to whoever asks next."""
    check_coders(tx, study, [to] if to else [])
    theirs = select(assignments).filter_by(study_id=study.id, coder=coder).where(is_waiting)
    moved = tx.execute(theirs.filter_by(batch_id=batch_id) if batch_id else theirs).all()
    for one in moved:
        key = pass_on(tx, one)
        if to:
            update(tx, (slot.id == key) & is_new_to(study, to), coder=to, named=True)
    return len(moved)


def fulfil(tx: Connection, batch_id: str, answers: Sequence[tuple[int, str, str | None]]) -> None:
    """Close an assignment for each (row, coder, key): their own, or else one that is waiting."""
    by_row: dict[int, list[Assignment]] = defaultdict(list)
    of_rows = slot.row.in_({row for row, _, _ in answers})
    for one in tx.execute(select(assignments).where(slot.batch_id == batch_id, of_rows)):
        by_row[one.row].append(one)
    slots = {one.id: one for one in chain(*by_row.values())}
    done = {
        (one.row, one.coder, one.second_look) for one in slots.values() if one.state == "answered"
    }
    closed: dict[str, set[str]] = defaultdict(set)
    for row, coder, key in answers:
        waiting = [one for one in by_row[row] if one.state in ("open", "out")]
        judge = row, coder, bool(key and slots[key].second_look)
        if judge in done and key not in {one.id for one in waiting}:
            continue  # a correction
        done.add(judge)
        if waiting:
            best = min(
                waiting,
                key=lambda one: (
                    one.id != key,
                    one.second_look != judge[2],
                    one.coder != coder,
                    one.state,
                    one.named,
                ),
            )
            by_row[row].remove(best)
            if key is None:
                is_anothers = best.state == "out" and best.coder not in (None, coder)
                key = pass_on(tx, best) if is_anothers else best.id
                if best.second_look:  # this is a first look of another coder's
                    update(tx, slot.id == key, second_look=False)
            elif key != best.id:
                void(tx, [best.id])
        if key:
            closed[coder].add(key)
    for coder, keys in closed.items():
        update(tx, slot.id.in_(keys), state="answered", coder=coder, answered_at=now())


def cancel(tx: Connection, which: ColumnElement[bool]) -> None:
    """No longer ask for these. One that a coder has seen stays theirs, for a late answer."""
    update(tx, which & is_waiting, state="void", coder=case((slot.state == "out", slot.coder)))


def open_rows(tx: Connection, study: Study, *of_batches: ColumnElement[bool]) -> set[int]:
    query = select(slot.row).join(batches).where(slot.study_id == study.id, is_waiting)
    return set(tx.scalars(query.where(*of_batches)))


def update(tx: Connection, which: ColumnElement[bool], **values: Any) -> None:
    tx.execute(assignments.update().where(which).values(values))
