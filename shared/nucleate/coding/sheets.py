"""Items that go to coders as files, and the answers that come back in them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated, Literal

import polars as pl
from pydantic import Field
from sqlalchemy import Connection, func, select

from nucleate.coding.answers import Given, add_under_keys
from nucleate.coding.assignments import Assignment, is_waiting, slot, take, team_of, update
from nucleate.coding.blind import blind
from nucleate.coding.choices import answers_from, is_whole, options_of
from nucleate.files.sheets import Returned, SheetItem, as_items, openings, prodigy_tasks, workbook
from nucleate.labels.log import exclusions, history, is_excluded_now
from nucleate.problems import Conflict, Refused, counted, listed, quoted
from nucleate.store.accounts import Account
from nucleate.store.documents import Documents
from nucleate.store.tables import assignments
from nucleate.studies.requests import MAX_ITEMS, Answer, Body, Coders
from nucleate.studies.study import Study

# It starts with a letter, so that no spreadsheet takes it for a number.
KEY = re.compile(r"k([0-9a-f]+)v(\d{1,9})")
TURNS = 20  # of dealing, so that both answers on an item are shared out evenly


class NewSheets(Body):
    coders: Annotated[Coders | None, Field(description="By default the team.")] = None
    size: Annotated[
        int, Field(ge=1, le=MAX_ITEMS, description="The most items for each coder.")
    ] = MAX_ITEMS
    format: Literal["xlsx", "prodigy"] = "xlsx"


@dataclass(frozen=True)
class Return:
    """Of the file's `answered` rows, `new` had not come before and `changed` differ from then."""

    coders: list[str]
    answered: int
    new: int
    changed: int
    notes: list[str]


def deal(tx: Connection, study: Study, request: NewSheets) -> dict[str, list[Assignment]]:
    """What each coder has out, and an equal share of the rest. It stays theirs until reassigned."""
    coders = list(dict.fromkeys(request.coders or team_of(tx, study)))
    out = exclusions(tx, study)
    if strangers := [name for name in coders if name in out or not study.team.includes(name)]:
        raise Refused(f"{listed(strangers)} is not in the study's team.", "Add them to it first.")
    if not coders:
        raise Refused("The study has no coders.", "Invite some, or name them in the call.")
    waiting = tx.scalars(select(func.count()).where(slot.study_id == study.id, is_waiting)).one()
    step, size, dealt = 1 + waiting // (TURNS * len(coders)), 0, dict[str, list[Assignment]]()
    while size < request.size and size == max(map(len, dealt.values()), default=0):
        size = min(size + step, request.size)
        dealt = {coder: take(tx, study, coder, size) for coder in coders}
    for own in dealt.values():
        update(tx, slot.id.in_([one.id for one in own]), named=True)
    if not any(dealt.values()):
        raise Conflict("No item is waiting for these coders.", "Draw a batch first.")
    return {coder: own for coder, own in dealt.items() if own}


def file_for(study: Study, documents: Documents, own: Sequence[Assignment], form: str) -> bytes:
    items = []
    for one in own:
        shown = blind(study, documents, one)
        beside = {f"about {name}": value for name, value in shown.metadata.items()}
        if shown.before is not None:
            beside |= {"the text before": shown.before[-2_000:], "the text after": shown.after}
        items.append(SheetItem(f"k{one.id}v{study.codebook_version}", shown.text, beside))
    if form == "prodigy":
        return prodigy_tasks(items, options_of(study))
    codebook = {study.names[k]: study.concepts[k].definition for k in study.active}
    hint = "A text has one concept at most, so one yes is enough." if study.exclusive else ""
    return workbook(items, codebook, hint)


def take_back(
    tx: Connection,
    study: Study,
    documents: Documents,
    account: Account,
    rows: Sequence[Returned],
    notes: list[str],
) -> Return:
    """Only rows that differ from what last came under their key are added to the log."""
    read: dict[str, tuple[Returned, Assignment, int, dict[int, Answer]]] = {}
    keyed = {row.key: _assignment(tx, study, row) for row in rows}
    _check_texts(tx, documents, [(row, keyed[row.key][0]) for row in rows])
    for row in as_items(rows):
        one, version = keyed[row.key]
        try:
            answers = answers_from(row.chosen, study, version)
        except Refused as fault:
            raise fault.at(f"In {row.place}") from None
        first, _, _, earlier = read.setdefault(one.id, (row, one, version, answers))
        if earlier != answers:
            raise Refused(
                f"One item has different answers in {first.place} and {row.place}.",
                "Keep one of them. Each coder needs a file of their own.",
            )
    new, changed, unfinished, fresh = 0, 0, [], []
    for row, one, version, said in read.values():
        before, last_comment = _last_sent(tx, study, one, version)
        if not (whole := is_whole(said, study, version)) and said:
            unfinished.append(row.place)
        comment = row.comment and row.comment[:20_000]
        if said.items() - before.items():
            new, changed = new + (not before), changed + bool(before)
        elif comment and comment != last_comment:
            changed, said, whole = changed + bool(said), {}, False
        else:
            continue
        named = {study.names[k]: answer for k, answer in said.items()}
        given = Given(one.row, row.place, named, one.coder, comment, is_whole=whole)
        fresh.append((one, version, given))
    coders = sorted({one.coder for _, one, _, _ in read.values()})
    if surplus := add_under_keys(tx, study, account, fresh)[1]:
        late = counted(surplus, "late answer")
        notes = [*notes, f"Kept but not counted, since the validation has all it needs: {late}."]
    if out := [name for name in coders if is_excluded_now(tx, study, name)]:
        notes = [*notes, f"The answers of {listed(out)} are kept, but do not count while excluded."]
    if unfinished:
        notes = [*notes, f"Still waiting, since a concept is blank: {listed(unfinished, 10)}."]
    if any(version < study.asked_since for _, _, version, _ in read.values()):
        notes = [
            *notes,
            "The concepts have changed since this file was made. It counts as of then.",
        ]
    return Return(coders, sum(bool(said) for *_, said in read.values()), new, changed, notes)


def _last_sent(
    tx: Connection, study: Study, one: Assignment, version: int
) -> tuple[dict[int, Answer], str | None]:
    """The answers and the comment that last came under a key, even if they were withdrawn."""
    own = {"row": one.row, "coder": one.coder, "assignment_id": one.id}
    log = history(
        tx, study, "concept", "answer", "comment", "codebook_version", "created_at", **own
    )
    log = log.filter(pl.col("codebook_version") >= version)
    last = log.drop_nulls("answer").filter(pl.col("created_at") == pl.max("created_at"))
    return dict(last["concept", "answer"].rows()), log["comment"][-1] if len(log) else None


def _check_texts(
    tx: Connection, documents: Documents, rows: Sequence[tuple[Returned, Assignment]]
) -> None:
    """Sorting only some columns parts the texts from their keys. A text that was edited passes."""
    if strays := [
        row for row, one in rows if row.opening not in openings(documents.texts[one.row])
    ]:
        batches = {one.batch_id for _, one in rows}
        drawn = tx.scalars(select(slot.row).where(slot.batch_id.in_(batches))).all()
        handed_out = set().union(*map(openings, documents.texts.gather(list(drawn)))) - {""}
        for row in (row for row in strays if row.opening in handed_out):
            raise Refused(
                f"The text in {row.place} belongs to another row's key, as after sorting only some "
                "columns.",
                "Undo the sort, or copy the answers into a fresh workbook. Nothing was stored.",
            )


def _assignment(tx: Connection, study: Study, row: Returned) -> tuple[Assignment, int]:
    if found := KEY.fullmatch(row.key.lower()):
        own = select(assignments).filter_by(id=found[1], study_id=study.id)
        one, version = tx.execute(own).first(), int(found[2])
        if one and one.coder and 1 <= version <= (one.codebook_version or 0):
            return one, version
    raise Refused(
        f"The key {quoted(row.key)} in {row.place} is not one that this study handed out.",
        "Check that the file is of this study, and that the key is unchanged.",
    )
