"""A validation with the answers that have come back so far.

If it sampled the documents of sentences or paragraphs, all here is of those documents.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl
from sqlalchemy import Connection

from nucleate.coding.second_coding import random_part
from nucleate.files.units import PARENT
from nucleate.labels.judgements import judgements, known_labels
from nucleate.labels.views import (
    all_entries,
    as_targets,
    batch_entries,
    current_labels,
    rechecked_rows,
)
from nucleate.labels.votes import answer, is_decision
from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.estimates import Observed
from nucleate.methods.second_phase import SecondPhase
from nucleate.methods.survey import MISSING, NO, UNSURE, YES
from nucleate.problems import Conflict, quoted
from nucleate.store.corpora import get_corpus
from nucleate.store.documents import Documents
from nucleate.store.folder import Folder
from nucleate.studies.study import Study
from nucleate.validation.earlier_format import fault_of
from nucleate.validation.groups import Groups, groups_of
from nucleate.validation.parents import of_whole_documents
from nucleate.validation.record import design_of, get_validation, read_frozen, sample_of

CODES = {"yes": YES, "no": NO, "unsure": UNSURE}
is_decided, is_first_decided = answer.is_in(["yes", "no"]), pl.col("first").is_in(["yes", "no"])


@dataclass(frozen=True)
class Returned:
    """What a concept's estimates rest on. The first five count the sampled documents.

    `unsure` includes open disagreements. So many further answers are `from_training`. Of all that
    say yes, the `unconfirmed` have one judgement; of all answers, `second_coded` have two or an
    adjudication, and `second_waiting` are to get one. Neither sample nor training speaks for the
    `uncovered` documents.
    """

    yes: int
    no: int
    unsure: int
    skipped: int
    unreturned: int
    unconfirmed: int
    from_training: int
    second_coded: int
    second_waiting: int
    uncovered: int


class Returns:
    def __init__(
        self, tx: Connection, study: Study, documents: Documents, folder: Folder, validation_id: str
    ) -> None:
        self.study, self.documents = study, documents
        self.record = record = get_validation(tx, study, validation_id)
        self.frozen = frozen = read_frozen(folder.frozen(validation_id))
        self.design, self.sample = design_of(tx, record.id, frozen), sample_of(tx, record.id)
        self.unit, items = get_corpus(tx, study.corpus_id).unit, self.sample
        if (parents := frozen.parents) is not None and documents.parent:
            self.documents, self.unit = documents.parent, "document"
            self.sample = np.unique(parents[items])
        self.counted = self.documents.has_text[: len(frozen.strata)]
        if frozen.covered is not None:
            self.counted = self.counted & frozen.covered
        self.concepts = [k for k in study.active if k < frozen.predicted.shape[1]]
        own = all_entries(tx, study, record.id)
        training, rechecked = batch_entries(tx, study), rechecked_rows(tx, record.id)
        self._chosen = {*rechecked, *random_part(tx, study, record.id)}
        is_rechecked = pl.col("row").is_in(rechecked)
        both = pl.concat([training, own.filter(is_rechecked)]).sort("number")
        self.has_second_phase = (
            record.double_coding and frozen.known is not None and parents is None
        )
        self.fault = None if frozen.known is not None else fault_of(tx, study, record, frozen)
        self.counts_every_label = frozen.known is None and self.fault is None
        was_known = ~np.isnan(frozen.coded) if frozen.known is None else frozen.known
        self.known = np.full(frozen.coded.shape, np.nan, np.float32)
        self._trained, self._sampled, entries = {}, {}, [own]
        for k in self.concepts:
            version = record.meanings_version
            answered = known_labels(training.filter(is_rechecked), study, k, version)["row"]
            is_answered = ~is_rechecked | pl.col("row").is_in(answered.implode())
            trained = known_labels(both, study, k, version).filter(is_answered)
            # While its label is disputed, a document counts by its first answer.
            trained = trained.filter(pl.col("row") < len(was_known), is_decided | is_first_decided)
            self._trained[k] = trained = trained.filter(was_known[trained["row"].to_numpy(), k])
            label = trained.select(pl.when(is_decided).then(answer).otherwise("first") == "yes")
            self.known[trained["row"].to_numpy(), k] = label.to_series().to_numpy()
            entries.append(training.filter(pl.col("row").is_in(trained["row"].implode())))
            current = pl.col("codebook_version") >= study.concepts[k].meaning_at(version)
            self._sampled[k] = pl.DataFrame({"row": items}).join(
                judgements(own.filter(current), study, k),
                on="row",
                how="left",
                maintain_order="left",
            )
            if parents is not None:
                self._sampled[k] = of_whole_documents(self._sampled[k], parents)
        self.coders = pl.concat(entries).filter(~is_decision)["coder"].n_unique()
        if self.counts_every_label:
            present = as_targets(current_labels(tx, study), len(was_known), len(study.concepts))
            present = present[:, : was_known.shape[1]]
            self.known = np.where(was_known & ~np.isnan(present), present, frozen.coded)

    @cached_property
    def groups(self) -> Groups:
        """Those that it was drawn by, as they were then."""
        by, period = map(self.record.request.get, ("by", "period"))
        return groups_of(self.documents, self.counted, by, period, self.record.created_at)

    def concept(self, name: str) -> int:
        if (number := self.study.number_of(name)) not in self.concepts:
            raise Conflict(f"This validation does not cover {quoted(name)}.", "Make a new one.")
        return number

    def observed(self, concept: int) -> Observed:
        frozen, clusters = self.frozen, None
        if self.documents.parent:
            clusters = self.documents.column(PARENT).gather(self.sample).rank("dense").to_numpy()
        return Observed(
            strata=self.design.strata,
            counted=self.counted,
            probabilities=frozen.probabilities[:, concept],
            predicted=frozen.predicted[:, concept],
            labelled=~np.isnan(frozen.coded[:, concept]),
            known=self.known[:, concept],
            sample=self.sample,
            answers=_codes(self._sampled[concept]["answer"]),
            clusters=clusters,
            second=self._second_phase(concept) if self.has_second_phase else None,
            imputes=self.fault is None,
        )

    def machines(self, concept: int) -> list[tuple[dict[str, Any], Floats]]:
        """Each as it is disclosed, with its frozen scores."""
        if (scores := self.frozen.machines) is None:
            return []
        return list(zip(self.record.machines, scores[:, :, concept], strict=True))

    def _estimated(self, concept: int) -> pl.DataFrame:
        return self._sampled[concept].filter(np.isnan(self.known[self.sample, concept]))

    @cached_property
    def _is_certain(self) -> Mask:
        """The documents that are coded twice for being a yes, or a predicted positive."""
        certain = self.frozen.predicted.any(axis=1) | (
            self.record.request.get("double_coding") == "full"
        )
        for labels in (*self._sampled.values(), *self._trained.values()):
            certain[labels.filter(first="yes")["row"].to_numpy()] = True
        return np.asarray(certain)

    def _first_answers(self, concept: int) -> pl.DataFrame:
        """With `chosen` for those that the design gives a second judgement."""
        trained = self._trained[concept].with_columns(trained=True)
        sampled = self._estimated(concept).with_columns(trained=False)
        units = (
            pl.concat([trained, sampled], how="diagonal_relaxed")
            .filter(is_first_decided)
            .sort("row")
        )
        units = units.with_columns(certain=self._is_certain[units["row"].to_numpy()])
        by_answer = pl.col("certain") & ~pl.col("trained")
        if self.frozen.parents is not None:  # it is units that are chosen, and every yes is
            return units.with_columns(chosen=pl.col("first") == "yes")
        return units.with_columns(chosen=pl.col("row").is_in(self._chosen) | by_answer)

    def _second_phase(self, concept: int) -> SecondPhase:
        """A label that was checked for another reason than the design stands only for itself."""
        units = self._first_answers(concept).filter(pl.col("chosen") | ~pl.col("checked"))
        first, final = _codes(units["first"]), _codes(units["answer"])
        classes = units.select(2 * pl.col("trained") + pl.col("certain")).to_series().to_numpy()
        final = np.where(units["checked"], final, MISSING)
        return SecondPhase(units["row"].to_numpy(), first, final, 2 * classes + first)

    def returned(self, concept: int) -> Returned:
        counts = dict(self._estimated(concept)["answer"].value_counts().rows())
        units, is_known = self._first_answers(concept), ~np.isnan(self.known[:, concept])
        waiting = units.filter(pl.col("chosen") & ~pl.col("checked"))
        uncovered = self.counted & ~is_known & (self.design.strata < 0)
        return Returned(
            yes=counts.get("yes", 0),
            no=counts.get("no", 0),
            unsure=counts.get("unsure", 0),
            skipped=counts.get("skipped", 0),
            unreturned=counts.get(None, 0),
            unconfirmed=len(units.filter(~pl.col("checked"), answer="yes")),
            from_training=int(is_known.sum()),
            second_coded=len(units.filter("checked")),
            second_waiting=len(waiting) if self.record.double_coding else 0,
            uncovered=int(uncovered.sum()),
        )

    @cached_property
    def answered(self) -> float:
        """The share of the sample that has a yes or no, for the concept where it is largest."""
        counts = (len(labels.filter(is_decided)) for labels in self._sampled.values())
        return max(counts, default=0) / len(self.sample)

    def unlike_training(self, concept: int) -> Mask:
        """The documents that are not an exact or near copy of one that the model learnt from."""
        groups = self.frozen.groups
        return ~np.isin(groups, groups[~np.isnan(self.frozen.coded[:, concept])])

    @property
    def first_copies(self) -> Mask:
        first: Mask = self.frozen.groups == np.arange(len(self.frozen.groups))
        return first


def _codes(answers: pl.Series) -> Rows:
    return answers.replace_strict(CODES, default=MISSING).to_numpy().astype(int)
