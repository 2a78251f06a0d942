"""Vectors of texts from outside a corpus: definitions, pasted examples, queries and new texts."""

import hashlib
from collections.abc import Sequence
from typing import Literal, get_args

import numpy as np
from sqlalchemy import Connection, select

from nucleate.methods.arrays import Floats
from nucleate.store.tables import text_vectors

Role = Literal["document", "query", "stronger"]  # the last is a document, by the stronger encoder
ROLES: tuple[Role, ...] = get_args(Role)


def role_of(as_query: bool, by_stronger: bool) -> Role:
    return "stronger" if by_stronger else "query" if as_query else "document"


def known_vectors(
    tx: Connection, corpus_id: str, texts: Sequence[str], role: Role
) -> dict[str, Floats]:
    wanted = {digest_of(text, role): text for text in texts}
    query = select(text_vectors).filter_by(corpus_id=corpus_id)
    rows = tx.execute(query.where(text_vectors.c.digest.in_(wanted)))
    return {wanted[row.digest]: np.frombuffer(row.vector, "<f4") for row in rows}


def store_vectors(
    tx: Connection, corpus_id: str, texts: Sequence[str], role: Role, vectors: Floats
) -> None:
    known = known_vectors(tx, corpus_id, texts, role)
    rows = [
        {"digest": digest_of(text, role), "vector": vector.astype("<f4").tobytes()}
        for text, vector in dict(zip(texts, vectors, strict=True)).items()
        if text not in known
    ]
    if rows:
        tx.execute(text_vectors.insert().values(corpus_id=corpus_id), rows)


def digest_of(text: str, role: Role) -> str:
    return hashlib.sha256(bytes([ROLES.index(role)]) + text.encode()).hexdigest()
