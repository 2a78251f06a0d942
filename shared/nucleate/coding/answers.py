"""Check answers and add them to the log."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

from sqlalchemy import Connection, select

from nucleate.coding.assignments import Assignment, fulfil, open_rows, slot, update
from nucleate.coding.requeueing import is_surplus, requeue
from nucleate.coding.second_coding import begin_second_look
from nucleate.labels.examples import PastedExample, all_examples, store_examples
from nucleate.labels.log import append, is_excluded_now
from nucleate.problems import Conflict, Refused, listed, quoted
from nucleate.store.accounts import Account
from nucleate.store.documents import Documents
from nucleate.store.tables import batches, searches
from nucleate.studies.requests import Answer, NewExamples, NewLabels
from nucleate.studies.study import Study, get_study


@dataclass(frozen=True)
class Given[Subject: (int, PastedExample)]:
    """One coder's answers on a document, which is given by its row, or on a pasted example."""

    subject: Subject
    name: str
    answers: Mapping[str, Answer]
    coder: str
    comment: str | None = None
    seconds: float | None = None
    is_whole: bool = True  # else its item goes on waiting for the rest
    key: str | None = None
    second_look: bool = False


def entries_of(
    study: Study, labels: Iterable[Given[Any]], **common: Any
) -> Iterator[dict[str, Any]]:
    version = common.setdefault("codebook_version", study.codebook_version)
    if version > study.codebook_version:
        raise Refused(
            f"The codebook has no version {version}.", f"The latest is {study.codebook_version}."
        )
    for given in labels:
        answers = {study.number_of(name): answer for name, answer in given.answers.items()}
        if len(answers) < len(given.answers):
            raise Refused(f"{quoted(given.name)} has two answers for one concept.", "Give one.")
        if study.exclusive and list(answers.values()).count("yes") > 1:
            raise Refused(
                f"{quoted(given.name)} has more than one yes, but the study's concepts exclude "
                "each other.",
                "Answer yes for one concept at most.",
            )
        own: dict[str, Any] = {
            "coder": given.coder,
            "comment": given.comment,
            "seconds": given.seconds,
        }
        own |= {"assignment_id": given.key, "second_look": given.second_look or None}
        match given.subject:
            case PastedExample(number):
                own["example"] = number
            case row:
                own["row"] = row
        if given.comment and not answers:
            yield common | own | {"kind": "comment"}
        for concept, answer in answers.items():
            if version < study.concepts[concept].meanings[0]:
                raise Refused(
                    f"Version {version} of the codebook had no {quoted(study.names[concept])}.",
                    "Give the version that the coder saw as codebook_version.",
                )
            yield {"kind": "answer", **common, **own, "concept": concept, "answer": answer}


def add_labels(
    tx: Connection,
    study: Study,
    documents: Documents,
    account: Account,
    new: NewLabels,
    kind: str = "answer",
) -> int:
    ids = [label.document_id for label in new.labels]
    rows = labellable_rows(tx, study, documents, ids, new.batch_id)
    own_search = select(searches.c.id).filter_by(id=new.search_id, study_id=study.id)
    if new.search_id is not None and not tx.scalar(own_search):
        raise Refused(f"The study has no search {quoted(new.search_id)}.", "Check search_id.")
    labels = [
        Given(
            row,
            label.document_id,
            label.answers,
            label.coder or account.name,
            label.comment,
            label.seconds,
        )
        for row, label in zip(rows, new.labels, strict=True)
    ]
    _check_repeats(labels)
    version = new.codebook_version or study.codebook_version
    if new.batch_id is not None:
        return add_to_batch(tx, study, account, new.batch_id, labels, version, kind)
    origin = "expert" if new.search_id is None else "search"
    about = {
        "kind": kind,
        "origin": origin,
        "search_id": new.search_id,
        "codebook_version": version,
    }
    return append(tx, study, account, entries_of(study, labels, **about))


def _check_repeats(labels: Sequence[Given[int]]) -> None:
    said: dict[tuple[object, str, str], Answer] = {}
    for given in labels:
        for name, answer in given.answers.items():
            if said.setdefault((given.subject, given.coder, name), answer) != answer:
                raise Refused(
                    f"{quoted(given.coder)} has two answers on {quoted(given.name)} for "
                    f"{quoted(name)}.",
                    "If they are of different coders, give each label its `coder`.",
                )


def add_to_batch(
    tx: Connection,
    study: Study,
    account: Account,
    batch_id: str,
    labels: Sequence[Given[int]],
    version: int,
    kind: str = "answer",
) -> int:
    validation_id = tx.scalar(select(batches.c.validation_id).filter_by(id=batch_id))
    links = {"batch_id": batch_id, "validation_id": validation_id, "codebook_version": version}
    count = append(
        tx, study, account, entries_of(study, labels, kind=kind, origin="batch", **links)
    )
    if kind == "answer":
        out = {name for name in {one.coder for one in labels} if is_excluded_now(tx, study, name)}
        closing = [one for one in labels if one.is_whole and one.coder not in out]
        fulfil(tx, batch_id, [(one.subject, one.coder, one.key) for one in closing])
    elif kind == "surplus":  # so that the item can go to these coders, should it be needed again
        update(tx, slot.id.in_([one.key for one in labels]), state="outdated")
    requeue(tx, study, [batch_id], {given.subject for given in labels})
    return count


def add_under_keys(
    tx: Connection,
    study: Study,
    account: Account,
    answers: Sequence[tuple[Assignment, int, Given[int]]],
) -> tuple[int, int]:
    """Store answers, each with its codebook version, however late they are.

    Returns the number of entries, and that of the answers which are surplus.
    """
    timely: dict[tuple[str, int], list[Given[int]]] = defaultdict(list)
    count = surplus = 0
    answers = [
        (one, v, replace(given, key=one.id, second_look=one.second_look))
        for one, v, given in answers
    ]
    for batch_id in {one.batch_id for one, _, _ in answers}:
        begin_second_look(tx, study, batch_id)
    for one, version, given in answers:
        if one.state not in ("void", "outdated"):
            timely[one.batch_id, version].append(given)
    for (batch_id, version), labels in timely.items():
        count += add_to_batch(tx, study, account, batch_id, labels, version)
    for one, version, given in answers:
        if one.state in ("void", "outdated"):
            study = get_study(tx, study.id)
            kind = "surplus" if given.answers and is_surplus(tx, study, one) else "answer"
            count += add_to_batch(tx, study, account, one.batch_id, [given], version, kind)
            surplus += kind == "surplus"
    return count, surplus


def labellable_rows(
    tx: Connection, study: Study, documents: Documents, ids: Sequence[str], batch_id: str | None
) -> list[int]:
    rows = documents.rows_of(ids)
    named = dict(zip(rows, ids, strict=True))
    if empty := [id_ for row, id_ in named.items() if not documents.has_text[row]]:
        raise Refused(f"The document {listed(empty, 5)} has no text.", "Leave it out.")
    if batch_id is None:
        if sampled := named.keys() & open_rows(tx, study, batches.c.validation_id.is_not(None)):
            raise Conflict(
                f"The document {listed(map(named.__getitem__, sorted(sampled)), 5)} is in an open "
                "validation, whose labels must never train.",
                "Send it with the validation's batch_id, or leave it out.",
            )
        return rows
    own = (batches.c.id == batch_id) & (batches.c.study_id == study.id)
    drawn = set(tx.scalars(select(slot.row).join(batches).where(own, slot.state != "dormant")))
    if not drawn:
        raise Refused(f"The study has no batch {quoted(batch_id)}.", "Check batch_id.")
    if others := [id_ for row, id_ in named.items() if row not in drawn]:
        raise Refused(
            f"The batch does not hold the document {listed(others, 5)}.",
            "Send labels from outside a batch without batch_id.",
        )
    return rows


def add_examples(tx: Connection, study: Study, account: Account, new: NewExamples) -> int:
    """A text that is pasted again is the same example, so its answers can be corrected."""
    known, labels = {one.text: one for one in all_examples(tx, study)}, []
    for given in new.examples:
        if given.text not in known:
            known[given.text] = one = PastedExample(len(known) + 1, given.text, given.source)
            store_examples(tx, study, [one])
        labels.append(Given(known[given.text], given.text, given.answers, account.name))
    return append(tx, study, account, entries_of(study, labels, origin="example"))
