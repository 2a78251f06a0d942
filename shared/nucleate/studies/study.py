"""A study and its concepts."""

import secrets
from dataclasses import asdict, dataclass, field
from datetime import datetime
from functools import cached_property

from sqlalchemy import Connection, select

from nucleate.files.table import name_key
from nucleate.files.units import PARENT
from nucleate.problems import Missing, Refused, listed, quoted
from nucleate.store.corpora import Corpus
from nucleate.store.database import from_row, insert
from nucleate.store.tables import codebooks, studies
from nucleate.studies.requests import Method, NewStudy, Team

STUDIES = select(studies)


@dataclass(frozen=True)
class Concept:
    """A concept. `meanings` are the codebook versions that added it, and changed what it covers.

    `restored` is the version that last brought it back from retirement.
    """

    name: str
    definition: str
    meanings: list[int]
    retired: bool = False
    restored: int = 0
    former_names: list[str] = field(default_factory=list)

    def meaning_at(self, version: int) -> int:
        return max(meaning for meaning in self.meanings if meaning <= version)

    @property
    def description(self) -> str:
        return f"{self.name}: {self.definition}" if self.definition else self.name


@dataclass(frozen=True)
class Study:
    """A study. A concept's number is its position, which never changes.

    `log_length` counts the entries of the label log, and `training_length` those up to the last
    that is not a validation's. `machine_version` rises whenever machines' answers change.
    """

    id: str
    lab: str
    corpus_id: str
    name: str
    concepts: list[Concept]
    exclusive: bool
    seed: int
    team: Team
    method: Method
    codebook_version: int
    log_length: int
    training_length: int
    machine_version: int
    created_at: datetime

    @property
    def url(self) -> str:
        return f"/v1/studies/{self.id}"

    @property
    def names(self) -> list[str]:
        return [concept.name for concept in self.concepts]

    @property
    def active(self) -> list[int]:
        return [number for number, concept in enumerate(self.concepts) if not concept.retired]

    @property
    def asked_since(self) -> int:
        """The codebook version since which coders have been asked what they are asked now."""
        return max(max(c.meanings[-1], c.restored) for c in self.concepts if not c.retired)

    def asked_at(self, version: int) -> list[int]:
        """The concepts in use that a coder with that version of the codebook was asked about."""
        since = {
            k: max(self.concepts[k].meanings[0], self.concepts[k].restored) for k in self.active
        }
        return [k for k in self.active if since[k] <= version]

    @cached_property
    def numbers(self) -> dict[str, int]:
        """By the key of each name, former ones too, since a coder may have an older codebook."""
        return {
            name_key(name): number
            for number, concept in enumerate(self.concepts)
            for name in (concept.name, *concept.former_names)
        }

    def numbers_of(self, names: list[str] | None) -> list[int]:
        """By default all that are in use."""
        return sorted(set(map(self.number_of, names or []))) or self.active

    def number_of(self, name: str) -> int:
        if (number := self.numbers.get(name_key(name))) is None:
            raise Refused(
                f"The study has no concept {quoted(name)}.",
                f"Its concepts are {listed(self.names[k] for k in self.active)}.",
            )
        return number


def create_study(tx: Connection, corpus: Corpus, new: NewStudy) -> str:
    study_id: str = insert(
        tx,
        studies,
        lab=corpus.lab,
        corpus_id=corpus.id,
        name=new.name,
        exclusive=new.exclusive,
        seed=secrets.randbits(31) if new.seed is None else new.seed,
        team={},
        method=new.method.model_dump(),
    ).id
    set_team(tx, study_id, corpus, new.team)
    concepts = [Concept(concept.name, concept.definition, [1]) for concept in new.concepts]
    record_codebook(tx, study_id, 1, concepts, None)
    return study_id


def set_team(tx: Connection, study_id: str, corpus: Corpus, team: Team) -> None:
    allowed = {name_key(name): name for name in corpus.columns if name != PARENT}
    if unknown := [name for name in team.shown if name_key(name) not in allowed]:
        raise Refused(
            f"Coders cannot be shown {listed(unknown)}.",
            f"The columns that they can be shown are {listed(allowed.values()) or 'none'}.",
        )
    team = team.model_copy(update={"shown": [allowed[name_key(name)] for name in team.shown]})
    tx.execute(studies.update().filter_by(id=study_id).values(team=team.model_dump()))


def set_name(tx: Connection, study: Study, name: str) -> None:
    tx.execute(studies.update().filter_by(id=study.id).values(name=name))


def set_method(tx: Connection, study: Study, method: Method) -> None:
    tx.execute(studies.update().filter_by(id=study.id).values(method=method.model_dump()))


def hash_key(tx: Connection, study: Study) -> str:
    return str(tx.scalar(select(studies.c.hash_key).filter_by(id=study.id)))


def record_codebook(
    tx: Connection, study_id: str, version: int, concepts: list[Concept], note: str | None
) -> None:
    owners: dict[str, int] = {}
    for number, concept in enumerate(concepts):
        for name in (concept.name, *concept.former_names):
            if owners.setdefault(name_key(name), number) != number:
                raise Refused(f"Two concepts are or were named {quoted(name)}.", "Rename one.")
    described = [asdict(concept) for concept in concepts]
    insert(tx, codebooks, study_id=study_id, version=version, concepts=described, note=note)
    tx.execute(studies.update().filter_by(id=study_id).values(codebook_version=version))


def get_study(tx: Connection, study_id: str) -> Study:
    current = (codebooks.c.study_id == study_id) & (
        codebooks.c.version == studies.c.codebook_version
    )
    query = select(studies, codebooks.c.concepts).where(studies.c.id == study_id, current)
    if (row := tx.execute(query).first()) is None:
        raise Missing("study", study_id)
    concepts = [Concept(**concept) for concept in row.concepts]
    return from_row(
        Study, row, concepts=concepts, team=Team(**row.team), method=Method(**row.method)
    )
