"""A study and its concepts."""

import secrets
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection, select

from nucleate.files.table import name_key
from nucleate.problems import Missing, Refused, listed, quoted
from nucleate.store.corpora import Corpus
from nucleate.store.database import from_row, insert
from nucleate.store.tables import concepts, studies
from nucleate.studies.requests import NewStudy


@dataclass(frozen=True)
class Concept:
    name: str
    definition: str

    @property
    def description(self) -> str:
        return f"{self.name}: {self.definition}" if self.definition else self.name


@dataclass(frozen=True)
class Study:
    """A concept's number is its position. `log_length` counts the entries of the label log."""

    id: str
    lab: str
    corpus_id: str
    name: str
    concepts: list[Concept]
    exclusive: bool
    seed: int
    codebook_version: int
    log_length: int
    created_at: datetime

    @property
    def url(self) -> str:
        return f"/v1/studies/{self.id}"

    @property
    def names(self) -> list[str]:
        return [concept.name for concept in self.concepts]

    @cached_property
    def _numbers(self) -> dict[str, int]:
        return {name_key(name): number for number, name in enumerate(self.names)}

    def number_of(self, name: str) -> int:
        if (number := self._numbers.get(name_key(name))) is None:
            raise Refused(
                f"The study has no concept {quoted(name)}.",
                f"Its concepts are {listed(self.names)}.",
            )
        return number


def create_study(tx: Connection, corpus: Corpus, new: NewStudy) -> str:
    keys = [name_key(concept.name) for concept in new.concepts]
    if repeated := [c.name for k, c in enumerate(new.concepts) if keys[k] in keys[:k]]:
        raise Refused(f"Two concepts are named {quoted(repeated[0])}.", "Rename one.")
    study_id: str = insert(
        tx,
        studies,
        lab=corpus.lab,
        corpus_id=corpus.id,
        name=new.name,
        exclusive=new.exclusive,
        seed=secrets.randbits(31) if new.seed is None else new.seed,
    ).id
    rows = [{"number": k, **concept.model_dump()} for k, concept in enumerate(new.concepts)]
    tx.execute(concepts.insert().values(study_id=study_id), rows)
    return study_id


def get_study(tx: Connection, study_id: str) -> Study:
    row = tx.execute(select(studies).filter_by(id=study_id)).first()
    if row is None:
        raise Missing("study", study_id)
    own = tx.execute(select(concepts).filter_by(study_id=study_id).order_by(concepts.c.number))
    return from_row(Study, row, concepts=[from_row(Concept, concept) for concept in own])
