"""A live study, as a strategy sees it."""

from collections.abc import Mapping, Sequence

from nucleate.methods.arrays import Floats, Mask, Rows
from nucleate.methods.features import Features
from nucleate.modelling.fitting import score
from nucleate.modelling.snapshot import Snapshot
from nucleate.sampling.similarity import most_similar, stored_centroid
from nucleate.studies.batches import spoken_for
from nucleate.studies.filters import selected
from nucleate.studies.items import one_of_each_text
from nucleate.studies.labels import answered
from nucleate.studies.models import BALANCED, DEFAULT, Scored
from nucleate.studies.requests import Condition
from nucleate.vectors.index import Index


class LivePool:
    def __init__(
        self,
        now: Snapshot,
        index: Index,
        where: Mapping[str, Condition] | None,
        concepts: Sequence[str] | None,
        edges: Sequence[float] | None,
        far: float = 0,
    ) -> None:
        study, groups = now.study, now.groups
        free = selected(now.documents, where)[: len(groups)] & ~spoken_for(now.tx, study, groups)
        unasked = ~answered(now.labels, groups, len(study.concepts))
        self.eligible: Mask = one_of_each_text(free, groups)[:, None] & unasked
        self.concepts: Sequence[int] = (
            sorted(set(map(study.number_of, concepts or []))) or study.active
        )
        self.exclusive = study.exclusive
        self.edges: Sequence[float] | None = edges or study.method.edges
        self.far = far
        self.scored: Scored | None = None
        self._now, self._index = now, index

    def logits(self, finding: bool = False) -> Floats:
        is_balanced = finding and self._now.study.method.classifier == DEFAULT
        self.scored = self.scored or score(self._now, BALANCED if is_balanced else None)
        return self.scored.logits

    @property
    def labelled(self) -> Rows:
        return self._now.training.rows[self._now.training.rows >= 0]

    def features(self, rows: Rows) -> Features:
        return self._now.features[rows]

    def similar(
        self, concept: int, wanted: Mask, count: int, least: float | None
    ) -> tuple[Rows, Floats]:
        centroid = stored_centroid(self._now, self._index, concept)
        return most_similar(self._now, self._index, centroid, wanted, count, least)
