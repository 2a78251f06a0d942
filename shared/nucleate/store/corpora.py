"""The record of a corpus."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from sqlalchemy import Connection, Row, Select, select

from nucleate.encoders.choice import Encoding, Pooling, Precision
from nucleate.files.units import Unit
from nucleate.problems import Conflict, Missing
from nucleate.store.database import from_row, insert
from nucleate.store.tables import corpora, imports

CORPORA = select(corpora)


@dataclass(frozen=True)
class Stronger:
    """The encoder that follows in the background. `note` says why it is slow, or has stopped."""

    encoder: str
    revision: str | None = None
    precision: Precision | None = None
    dimensions: int = 0
    note: str | None = None

    def encoding(self) -> Encoding:
        assert self.revision
        return Encoding(self.encoder, self.revision, "opening", self.precision)


@dataclass(frozen=True)
class Corpus:
    """A corpus of so many `documents`, of which some are `empty` and some are `embedded`.

    `engine` made the latest vectors, and `engine_note` says why if that is a slow one. A
    `stronger` encoder has read `stronger_embedded` documents.
    """

    id: str
    lab: str
    name: str
    documents: int
    empty: int
    embedded: int
    columns: list[str]
    encoder: str | None
    encoder_named: bool
    revision: str | None
    pooling: Pooling
    language: str | None
    dimensions: int | None
    engine: str | None
    engine_note: str | None
    precision: Precision | None
    stronger: Stronger | None
    stronger_embedded: int
    unit: Unit
    parent_id: str | None
    created_at: datetime

    @property
    def url(self) -> str:
        return f"/v1/corpora/{self.id}"

    def encoding(self) -> Encoding:
        if self.encoder is None or self.revision is None:
            raise Conflict(
                "The corpus has no encoder, so other texts cannot be compared with its documents.",
                "Import documents first. If you supply their vectors, name the model that made "
                "them as `encoder` when you create the corpus.",
            )
        return Encoding(self.encoder, self.revision, self.pooling, self.precision)


def get_corpus(tx: Connection, corpus_id: str) -> Corpus:
    row = tx.execute(select(corpora).filter_by(id=corpus_id)).first()
    if row is None:
        raise Missing("corpus", corpus_id)
    return corpus_of(row)


def corpus_of(row: Row[Any]) -> Corpus:
    return from_row(Corpus, row, stronger=row.stronger and Stronger(**row.stronger))


def imports_of(corpus: Corpus) -> Select[Any]:
    return select(imports).filter_by(corpus_id=corpus.id)


def update_corpus(tx: Connection, corpus_id: str, **values: Any) -> None:
    tx.execute(corpora.update().filter_by(id=corpus_id).values(**values))


def create_corpus(
    tx: Connection, lab: str, name: str, encoder: str | None, pooling: Pooling, **more: Any
) -> str:
    choice = {"encoder": encoder, "encoder_named": encoder is not None, "pooling": pooling}
    return str(insert(tx, corpora, lab=lab, name=name, **choice | more).id)
