"""Browse and search what has been labelled for training."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import polars as pl
from sqlalchemy import Connection

from nucleate.labels.examples import all_examples
from nucleate.labels.log import counting
from nucleate.labels.views import current_labels, example_labels
from nucleate.searching.keywords import marks_in, matching
from nucleate.searching.terms import Mark
from nucleate.store.documents import Documents
from nucleate.studies.requests import Answer
from nucleate.studies.study import Study

SUBJECT = ["row", "example"]


@dataclass(frozen=True)
class Entry:
    """An answer or a decision that counts, with its `number` in the label log."""

    number: int
    concept: str
    coder: str
    answer: Answer
    decision: bool


@dataclass(frozen=True)
class LabelledText:
    """A document or a pasted example, with its current `labels` by concept."""

    document_id: str | None
    example: int | None
    text: str
    marks: list[Mark]
    labels: dict[str, Answer]
    entries: list[Entry]


@dataclass
class Browser:
    tx: Connection
    study: Study
    documents: Documents
    keywords: str | None

    def find(self, concept: str | None, answer: Answer | None) -> pl.DataFrame:
        """The row or example of each text that has such a label, and holds the keywords."""
        numbers = self.study.numbers_of([concept] if concept else None)
        wanted = self._labels.filter(pl.col("concept").is_in(numbers))
        if answer:
            wanted = wanted.filter(answer=answer)
        found = wanted.select(SUBJECT).unique(maintain_order=True)
        return found.filter(matching(self._texts(found), self.keywords)) if self.keywords else found

    def show(self, some: pl.DataFrame) -> list[LabelledText]:
        texts, ids = self._texts(some), self.documents.ids.gather(some["row"])
        names, about = self.study.names, ("number", "concept", "coder", "answer", "kind")
        rows = set(some["row"].drop_nulls())
        logs = [counting(self.tx, self.study, *SUBJECT, *about, validation_id=None, row=rows)]
        if some["example"].count():
            logs += [counting(self.tx, self.study, *SUBJECT, *about, of_examples=True)]
        entries = _of_each(some, pl.concat(logs), *about)
        labels = _of_each(some, self._labels, "concept", "answer")
        marks = marks_in(texts, self.keywords)
        return [
            LabelledText(
                ids[k],
                some["example"][k],
                texts[k],
                marks[k],
                {names[concept]: answer for concept, answer in labels[k]},
                [
                    Entry(number, names[concept], coder, answer, kind == "adjudication")
                    for number, concept, coder, answer, kind in entries[k]
                ],
            )
            for k in range(len(some))
        ]

    @cached_property
    def _labels(self) -> pl.DataFrame:
        both = [example_labels(self.tx, self.study), current_labels(self.tx, self.study)]
        return pl.concat(both, how="diagonal")

    @cached_property
    def _pasted(self) -> dict[int, str]:
        return {one.number: one.text for one in all_examples(self.tx, self.study)}

    def _texts(self, subjects: pl.DataFrame) -> pl.Series:
        pasted = subjects["example"].replace_strict(self._pasted, return_dtype=pl.String)
        return pasted.fill_null(self.documents.texts.gather(subjects["row"]))


def _of_each(subjects: pl.DataFrame, table: pl.DataFrame, *columns: str) -> list[list[Any]]:
    """For each subject, its rows of the table."""
    own = table.join(subjects, on=SUBJECT, how="semi", nulls_equal=True)
    by_subject = own.select(*SUBJECT, *columns).rows_by_key(SUBJECT)
    return [by_subject[subject] for subject in subjects.select(SUBJECT).rows()]
