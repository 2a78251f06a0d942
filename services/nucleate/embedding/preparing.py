"""Make and record a corpus's feature sets."""

import shutil
from dataclasses import dataclass

from sqlalchemy import Connection, select

from nucleate.jobs.child import Child
from nucleate.jobs.running import Run
from nucleate.methods.features import VERSION
from nucleate.store.access import Store
from nucleate.store.corpora import Corpus, get_corpus
from nucleate.store.database import first_id
from nucleate.store.documents import open_documents
from nucleate.store.feature_sets import (
    Ingredients,
    drop_outdated,
    latest_feature_set,
    write_feature_set,
)
from nucleate.store.tables import feature_sets, new_id
from nucleate.store.vector_files import open_stronger, open_vectors

MIN_STRONGER = 4_000  # documents, or half of the corpus, to predict the other vectors from


@dataclass(frozen=True)
class Preparer:
    store: Store
    child: Child

    def add(self, corpus_id: str, documents: int, run: Run) -> None:
        """A new set of the first `documents`, from all the vectors that there are."""
        with self.store.database.read() as tx:
            corpus = get_corpus(tx, corpus_id)
            read = corpus.stronger_embedded
            stronger = read if read >= min(MIN_STRONGER, documents / 2) else 0
            given = self.ingredients(tx, corpus, documents, stronger)
        self.write(given, set_id := new_id())
        unembedded = documents - int(given.vectors.stored[:documents].sum())
        counts = {"documents": documents, "unembedded": unembedded, "stronger": stronger}
        made = {"corpus_id": corpus_id, "version": VERSION, **counts}
        with run.commit() as tx:
            if first_id(tx, select(feature_sets.c.id).filter_by(**made)):  # by another queue
                return shutil.rmtree(self.store.folder.feature_set(corpus_id, set_id))
            tx.execute(feature_sets.insert().values(id=set_id, **made))
        with self.store.database.read() as tx:
            return drop_outdated(tx, self.store.folder, corpus_id)

    def ingredients(
        self, tx: Connection, corpus: Corpus, documents: int, stronger: int
    ) -> Ingredients:
        folder = self.store.folder
        return Ingredients(
            list(open_documents(tx, folder, corpus).paths),
            documents,
            open_vectors(tx, folder, corpus),
            open_stronger(tx, folder, corpus, stronger),
            latest_feature_set(tx, folder, corpus.id, early=True),
        )

    def write(self, given: Ingredients, set_id: str) -> None:
        folder = self.store.folder
        with folder.creating_folder(folder.feature_set(given.vectors.corpus_id, set_id)) as draft:
            self.child.call(write_feature_set, given, draft)
