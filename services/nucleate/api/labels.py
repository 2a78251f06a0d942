"""Labels, pasted examples, and the tables made of them."""

from dataclasses import dataclass
from datetime import datetime
from typing import Annotated

from litestar import Response, get, post
from litestar.params import FromPath, FromQuery, JSONBody, QueryParameter
from sqlalchemy import Connection

from nucleate.api.access import Caller, routes_in
from nucleate.api.pages import Page, Paging, View
from nucleate.coding import answers
from nucleate.labels import exports
from nucleate.labels.log import Kind
from nucleate.searching.labelled import Browser, LabelledText
from nucleate.studies.requests import Answer, NewExamples, NewLabels
from nucleate.studies.study import Study


@dataclass(frozen=True)
class Stored:
    """How many answers were added to the log."""

    stored: int


@dataclass(frozen=True)
class About:
    """A row is about either a document or a pasted example."""

    document_id: str | None
    example: int | None
    concept: str


@dataclass(frozen=True)
class Label(About):
    """`yes`, `no` and `unsure` count the coders."""

    answer: Answer
    yes: int
    no: int
    unsure: int
    adjudicated: bool


@dataclass(frozen=True)
class LogEntry:
    """An entry. A withdrawal names what it `withdraws`, and an exclusion a coder and `since`."""

    number: int
    kind: Kind
    document_id: str | None
    example: int | None
    concept: str | None
    answer: Answer | None
    coder: str
    second_look: bool | None
    origin: str | None
    comment: str | None
    seconds: float | None
    batch_id: str | None
    search_id: str | None
    import_id: str | None
    validation_id: str | None
    withdraws: int | None
    since: datetime | None
    codebook_version: int
    created_at: datetime


@dataclass(frozen=True)
class CodersAnswer:
    document_id: str
    concept: str
    coder: str
    answer: Answer
    second_look: bool | None
    comment: str | None
    seconds: float | None
    validation_id: str | None
    created_at: datetime


@dataclass(frozen=True)
class TrainingLabel(About):
    text: str
    label: bool


@dataclass(frozen=True)
class Example:
    example: int
    text: str
    source: str | None


@dataclass(frozen=True)
class LabelledPage:
    """A page, of so many `matches` in all."""

    items: list[LabelledText]
    next: str | None
    matches: int


@post("/labels", sync_to_thread=True)
def add_labels(call: Caller, study_id: FromPath[str], data: JSONBody[NewLabels]) -> Stored:
    """All are stored, or none. Without a batch they are texts that the expert chose to read."""

    return Stored(call.change(study_id, data, answers.add_labels))


@post("/examples", sync_to_thread=True)
def add_examples(call: Caller, study_id: FromPath[str], data: JSONBody[NewExamples]) -> Stored:
    """Labelled texts from outside the corpus. They train the model and count nowhere else."""

    def add(tx: Connection, study: Study, *_: object) -> int:
        corpus = call.corpus(tx, study.corpus_id)
        if corpus.documents:
            corpus.encoding()
        return answers.add_examples(tx, study, call.account, data)

    return Stored(call.change(study_id, data, add))


@get("/examples", sync_to_thread=True)
def list_examples(call: Caller, study_id: FromPath[str], view: View) -> Response[Page[Example]]:
    with call.read() as tx:
        return view.of("examples", exports.pasted_examples(tx, call.study(tx, study_id)))


@get("/labels", sync_to_thread=True)
def list_labels(call: Caller, study_id: FromPath[str], view: View) -> Response[Page[Label]]:
    """The current labels. What was not asked has no row."""
    return view.of("labels", call.of_study(study_id, exports.labels))


@get("/labelled-texts", sync_to_thread=True)
def list_labelled_texts(
    call: Caller,
    study_id: FromPath[str],
    window: Paging,
    concept: FromQuery[str | None] = None,
    answer: FromQuery[Answer | None] = None,
    keywords: Annotated[str | None, QueryParameter(max_length=5_000)] = None,
) -> LabelledPage:
    """The examples and documents that have a current label, with their texts."""
    with call.read() as tx:
        study = call.study(tx, study_id)
        browser = Browser(tx, study, call.documents(tx, study.corpus_id), keywords)
        found = browser.find(concept, answer)
        return LabelledPage(**vars(window.of_table(found, browser.show)), matches=len(found))


@get("/coders-answers", sync_to_thread=True)
def list_coders_answers(
    call: Caller, study_id: FromPath[str], view: View
) -> Response[Page[CodersAnswer]]:
    """Each coder's answers that count, without what was withdrawn or answered again."""
    return view.of("coders-answers", call.of_study(study_id, exports.answers_that_count))


@get("/label-log", sync_to_thread=True)
def list_log(call: Caller, study_id: FromPath[str], view: View) -> Response[Page[LogEntry]]:
    study, documents = call.of_study(study_id, lambda _, *both: both)
    return view.of("label-log", exports.label_log(call.service.store.database, study, documents))


@get("/training-set", sync_to_thread=True)
def list_training_set(
    call: Caller, study_id: FromPath[str], view: View
) -> Response[Page[TrainingLabel]]:
    """What the model learns from: each distinct text that has a current yes or no."""
    return view.of("training-set", call.of_study(study_id, exports.training_labels))


router = routes_in(globals(), "/studies/{study_id:str}", "labels")
