"""Earlier work, brought in from a file."""

from dataclasses import asdict, dataclass
from typing import Any

import polars as pl
from sqlalchemy import Connection, Select, select

from nucleate.coding.answers import Given, entries_of, labellable_rows
from nucleate.coding.outside_texts import Sorted, examples_for, sort_out
from nucleate.files.labels import LabelFile
from nucleate.labels.examples import PastedExample, store_examples
from nucleate.labels.log import SCHEMA, append, counting, unwithdrawn
from nucleate.labels.votes import VOTE_COLUMNS, aggregate, latest_votes
from nucleate.problems import Refused
from nucleate.store.accounts import Account
from nucleate.store.database import insert
from nucleate.store.documents import Documents
from nucleate.store.tables import label_imports
from nucleate.studies.study import Study

MAX_SHOWN = 100


@dataclass(frozen=True)
class LabelChange:
    document_id: str
    concept: str
    before: str
    after: str


@dataclass(frozen=True)
class Effect:
    """Of the current labels, so many are `new` and so many `changed`.

    `changes` has the first changes to documents. `examples` counts the texts from outside.
    """

    answers: int
    coders: list[str]
    new: int
    changed: int
    changes: list[LabelChange]
    notes: list[str]
    examples: int = 0


@dataclass(frozen=True)
class Plan:
    """The entries and the new examples that a file would add, and what they would do."""

    entries: list[dict[str, Any]]
    examples: list[PastedExample]
    effect: Effect


def plan(
    tx: Connection,
    study: Study,
    documents: Documents,
    file: LabelFile,
    coder: str | None,
    source: str,
) -> Plan:
    """`source` is kept with each new example."""
    answers = file.answers.with_columns(pl.col("coder").fill_null(pl.lit(coder, pl.String)))
    if answers["coder"].has_nulls():
        raise Refused("Not every answer has a coder.", "Name one with coder, or give coder_column.")
    parts = sort_out(answers, documents) if "text" in answers else Sorted(answers, answers[:0], [])
    inside, outside = (
        part.group_by("id", "coder", maintain_order=True).agg("concept", "answer")
        for part in (parts.inside, parts.outside)
    )
    rows = labellable_rows(tx, study, documents, inside["id"].to_list(), None)
    examples, new = examples_for(tx, study, outside["id"], source)
    subjects: list[Any] = [*rows, *(examples[text] for text in outside["id"])]
    labels = pl.concat([inside, outside]).rows()
    given = (
        Given(one, id_, {study.names[k]: a for k, a in zip(concepts, said, strict=True)}, name)
        for one, (id_, name, concepts, said) in zip(subjects, labels, strict=True)
    )
    entries = list(entries_of(study, given, origin="import"))
    added, changed = _differences(tx, study, entries)
    shown = changed.filter(pl.col("row") >= 0)["row", "concept", "answer", "answer_after"]
    changes = [
        LabelChange(documents.ids[row], study.names[concept], before, after)
        for row, concept, before, after in shown[:MAX_SHOWN].rows()
    ]
    coders, notes = sorted(answers["coder"].unique()), file.notes + parts.notes
    effect = Effect(len(entries), coders, added, len(changed), changes, notes, len(examples))
    return Plan(entries, new, effect)


def _differences(
    tx: Connection, study: Study, entries: list[dict[str, Any]]
) -> tuple[int, pl.DataFrame]:
    """How many labels would be new, and those that would change. An example's row is negative."""
    columns = ["example", *VOTE_COLUMNS]
    earlier = pl.concat(
        counting(tx, study, *columns, of_examples=outside, validation_id=None)
        for outside in (False, True)
    )
    added = pl.DataFrame(entries, {name: SCHEMA[name] for name in columns})
    added = added.with_columns(number=study.log_length + 1 + pl.int_range(pl.len()))
    row = pl.coalesce("row", -pl.col("example"))
    before, after = (
        aggregate(latest_votes(log.with_columns(row).drop("example"), study))
        for log in (earlier, pl.concat([earlier, added]))
    )
    both = before.join(after, on=["row", "concept"], suffix="_after", maintain_order="left")
    return len(after) - len(before), both.filter(pl.col("answer") != pl.col("answer_after"))


def record(tx: Connection, study: Study, account: Account, planned: Plan, **about: Any) -> str:
    effect = asdict(planned.effect)
    import_id: str = insert(tx, label_imports, study_id=study.id, effect=effect, **about).id
    store_examples(tx, study, planned.examples)
    append(tx, study, account, (one | {"import_id": import_id} for one in planned.entries))
    return import_id


def label_imports_of(study: Study) -> Select[Any]:
    return select(label_imports).filter_by(study_id=study.id)


def imports_in_force(tx: Connection, study: Study) -> set[str]:
    """Those with an answer that has not been withdrawn."""
    ids = set(tx.scalars(label_imports_of(study).with_only_columns(label_imports.c.id)))
    return set(unwithdrawn(tx, study, "import_id", import_id=ids)["import_id"]) if ids else ids
