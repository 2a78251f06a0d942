"""Add a file's documents to a corpus: all of them in one transaction, or none."""

import shutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
from sqlalchemy import Row, select

from nucleate.embedding.work import Encoders, language_notes
from nucleate.encoders.choice import ENGLISH, STRONGER, default_encoder
from nucleate.encoders.language import language_of
from nucleate.files.documents import Existing, converting
from nucleate.jobs.child import Child
from nucleate.jobs.running import Later, Run
from nucleate.jobs.table import update_job
from nucleate.methods.arrays import Floats
from nucleate.problems import Conflict, Problem, Refused, Unavailable, is_out_of_space, quoted
from nucleate.store.access import Store
from nucleate.store.corpora import Corpus, get_corpus, update_corpus
from nucleate.store.database import insert
from nucleate.store.documents import Documents, open_documents
from nucleate.store.metadata_imports import inherit_columns, metadata_imports_of
from nucleate.store.quota import check_room
from nucleate.store.tables import corpora, imports, metadata_imports, new_id
from nucleate.store.vector_files import Chunk, record_chunk
from nucleate.tasks.payloads import CopyCorpus, ImportFile, SplitCorpus
from nucleate.tasks.uploads import new_import_id

LANGUAGE_SAMPLE, VECTOR_SAMPLE = 300, 9
MIN_AGREEMENT = 0.8  # another pooling of the same model passes; another model does not


@dataclass(frozen=True)
class Importer:
    store: Store
    child: Child
    encoders: Encoders

    def add(self, job: ImportFile, run: Run, notes: Sequence[str] = ()) -> None:
        folder = self.store.folder
        with self.store.database.read() as tx:
            is_added = tx.scalar(select(imports.c.id).filter_by(id=job.import_id))
            corpus = get_corpus(tx, job.subject)
            existing = Existing(open_documents(tx, folder, corpus).ids, corpus.columns)
        upload, documents, vectors = folder.uploads / job.import_id, folder.draft(), folder.draft()
        try:
            if not is_added:
                self._add(job, run, corpus, existing, documents, vectors, notes)
        except Exception as error:
            is_final = isinstance(error, Problem) or is_out_of_space(error)
            if is_final and not isinstance(error, Unavailable):  # else the job may run again
                upload.unlink(missing_ok=True)
            raise
        finally:
            documents.unlink(missing_ok=True)
            vectors.unlink(missing_ok=True)
        upload.unlink(missing_ok=True)

    def _add(
        self,
        job: ImportFile,
        run: Run,
        corpus: Corpus,
        existing: Existing,
        draft: Path,
        vectors: Path,
        notes: Sequence[str],
    ) -> None:
        folder = self.store.folder
        upload = folder.uploads / job.import_id
        # Units are pieces of texts that have been read already.
        layout = replace(job.layout, raw_text=True) if corpus.parent_id else job.layout
        new = run.follow(
            self.child.steps_and_stay(
                converting, upload, job.filename, layout, existing, draft, vectors
            )
        )
        rows = corpus.documents + np.arange(new.documents)
        supplied = Chunk(rows, vectors).read(new.dimensions) if new.dimensions else None
        corpus = self._with_encoder(corpus, Documents([draft], []), supplied)
        notes = [*new.notes, *notes, *self.child.call(language_notes, corpus.encoder, draft)]
        del supplied  # its mapping would keep Windows from moving the file
        self._check_room(corpus, new.documents, draft.stat().st_size)
        folder.keep(draft, folder.documents(corpus.id, job.import_id))
        if new.dimensions:
            folder.keep(vectors, folder.vectors(corpus.id, job.import_id))
        with run.commit() as tx:
            present = get_corpus(tx, corpus.id)
            if (present.documents, present.columns) != (corpus.documents, corpus.columns):
                raise Later
            file = job.model_dump(include={"filename", "sha256", "layout"})
            place = {
                "corpus_id": corpus.id,
                "first_row": corpus.documents,
                "documents": new.documents,
            }
            insert(tx, imports, id=job.import_id, notes=notes, **file, **place)
            chosen = ("encoder", "revision", "language", "dimensions", "precision")
            update_corpus(
                tx,
                corpus.id,
                documents=corpus.documents + new.documents,
                empty=corpus.empty + new.empty,
                columns=list(dict.fromkeys(corpus.columns + new.columns)),
                **{name: getattr(corpus, name) for name in chosen},
            )
            inherit_columns(tx, corpus)
            if new.dimensions:
                record_chunk(tx, corpus.id, job.import_id, rows)
            for units in tx.scalars(select(corpora.c.id).filter_by(parent_id=corpus.id)).all():
                run.submit(tx, SplitCorpus(subject=units, import_id=new_import_id(units)))
            update_job(tx, run.job.id, progress=0.0)  # from here on it is the embedding's

    def copy(self, job: CopyCorpus, run: Run) -> None:
        """Give a new corpus another's documents, each in the same row."""
        folder = self.store.folder
        with self.store.database.read() as tx:
            corpus, source = get_corpus(tx, job.subject), get_corpus(tx, job.source)
            parts = tx.execute(select(imports).filter_by(corpus_id=source.id)).all()
            layers = tx.execute(metadata_imports_of(source)).all()
            documents = open_documents(tx, folder, source)
        if corpus.documents:
            return
        corpus = self._with_encoder(corpus, documents, None)
        paths = [*documents.paths, *(folder.metadata(source.id, one.id) for one in layers)]
        self._check_room(corpus, len(documents), sum(path.stat().st_size for path in paths))
        copies = self._copied(parts, corpus, folder.documents)
        joined = self._copied(layers, corpus, folder.metadata)
        same = {name: getattr(source, name) for name in ("documents", "empty", "columns")}
        with run.commit() as tx:
            if get_corpus(tx, corpus.id).documents:
                raise Conflict("A file was imported into the new corpus first.", "Ask again.")
            tx.execute(imports.insert(), copies)
            if joined:
                tx.execute(metadata_imports.insert(), joined)
            update_corpus(
                tx,
                corpus.id,
                revision=corpus.revision,
                dimensions=corpus.dimensions,
                precision=corpus.precision,
                **same,
            )
            inherit_columns(tx, corpus)

    def _copied(
        self, records: Sequence[Row[Any]], corpus: Corpus, place: Callable[[str, str], Path]
    ) -> list[dict[str, Any]]:
        """Copy the records' files to the corpus, and give its own records, of the same times."""
        copies = [one._asdict() | {"id": new_id(), "corpus_id": corpus.id} for one in records]
        for one, copy in zip(records, copies, strict=True):
            with self.store.folder.creating(place(corpus.id, copy["id"])) as draft:
                shutil.copyfile(place(one.corpus_id, one.id), draft)
        return copies

    def _check_room(self, corpus: Corpus, documents: int, size: int) -> None:
        """Each document will have a vector and dense features."""
        with self.store.database.read() as tx:
            check_room(
                tx, self.store, corpus.lab, size + 2 * documents * 4 * (corpus.dimensions or 0)
            )

    def _with_encoder(self, corpus: Corpus, new: Documents, supplied: Floats | None) -> Corpus:
        """Choose the encoder, and refuse documents that it does not suit, before any is stored."""
        rows = np.random.default_rng(0).permutation(np.flatnonzero(new.has_text))
        if supplied is None and not corpus.encoder_named and not corpus.parent_id:
            corpus = self._by_language(corpus, new.texts.gather(rows[:LANGUAGE_SAMPLE]).to_list())
        if supplied is not None and corpus.encoder is None:
            _check_dimensions(supplied, corpus.dimensions or supplied.shape[1])
            return replace(corpus, dimensions=supplied.shape[1])
        if corpus.encoder and corpus.revision is None:
            corpus = replace(
                corpus, revision=self.child.call(self.encoders.revision, corpus.encoder)
            )
        if corpus.precision is None:  # others' vectors are best met by the model's own
            asked = replace(corpus.encoding(), precision=None if supplied is None else "half")
            report = self.child.call(self.encoders.engine, asked)
            corpus = replace(corpus, precision=report.precision)
        rows = rows[: 1 if supplied is None else VECTOR_SAMPLE]
        own = self.child.call(
            self.encoders.embed, corpus.encoding(), new.texts.gather(rows).to_list()
        )
        if supplied is not None:
            _check_dimensions(supplied, own.shape[1])
            if np.median(np.vecdot(own, supplied[rows])) < MIN_AGREEMENT:
                raise Refused(
                    f"The supplied vectors are not those of {quoted(corpus.encoding().encoder)}.",
                    "Create the corpus with the encoder that made them, or with none.",
                )
        return replace(corpus, dimensions=own.shape[1])

    def _by_language(self, corpus: Corpus, sample: list[str]) -> Corpus:
        if corpus.documents and corpus.encoder is None:
            raise Refused(
                "The corpus has supplied vectors and no encoder, but this file brings no vectors.",
                "Name their column with vector_column.",
            )
        language = self.child.call(language_of, sample)
        if corpus.encoder in (ENGLISH, STRONGER[ENGLISH]) and language != "en":
            raise Refused(
                f"The corpus was given an English encoder, but this file has much text in "
                f"{quoted(language)}.",
                f'Import both files into a new corpus with encoder "{default_encoder(language)}".',
            )
        if corpus.encoder:
            return corpus
        encoder = default_encoder(language, self.child.call(self.encoders.has_gpu))
        return replace(corpus, language=language, encoder=encoder)


def _check_dimensions(supplied: Floats, dimensions: int) -> None:
    if supplied.shape[1] != dimensions:
        raise Refused(
            f"The supplied vectors have {supplied.shape[1]} numbers, the corpus's {dimensions}.",
            "All vectors of a corpus must come from one model.",
        )
