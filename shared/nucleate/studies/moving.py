"""Move a study to another encoder. Labels name rows, so the rows must stay the same."""

from sqlalchemy import Connection

from nucleate.problems import Conflict, Missing
from nucleate.store.corpora import Corpus
from nucleate.store.documents import Documents
from nucleate.store.metadata_imports import check_groups_stay
from nucleate.store.tables import studies
from nucleate.studies.requests import Body, Id
from nucleate.studies.study import Study, set_team


class Move(Body):
    corpus_id: Id


def move(tx: Connection, study: Study, old: Documents, target: Corpus, new: Documents) -> None:
    if target.lab != study.lab:
        raise Missing("corpus", target.id)
    is_same = all(new.column(name)[: len(old)].equals(old.column(name)) for name in ("id", "text"))
    if not is_same or (old.parent is None) != (new.parent is None):
        raise Conflict(
            "That corpus does not begin with this study's documents, in the same order.",
            f"Make one that does with POST /v1/corpora/{study.corpus_id}/encodings.",
        )
    check_groups_stay(tx, study.id, old, new)
    set_team(tx, study.id, target, study.team)
    tx.execute(studies.update().filter_by(id=study.id).values(corpus_id=target.id))
