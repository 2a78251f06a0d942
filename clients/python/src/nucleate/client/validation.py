"""A validation."""

import warnings
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nucleate.client.connection import Connection, Json
from nucleate.client.findings import Findings, Regression, Trend
from nucleate.client.frames import Frame
from nucleate.client.model import Model

MEASURES = ("prevalence", "precision", "recall", "f1")


def to_code(service: Connection, items: list[Json], **link: str) -> Frame:
    """The link goes with each row, so that answers find their batch after any join or file."""
    rows = [{"document_id": item["document_id"], "text": item["text"], **link} for item in items]
    return service.frame(rows or [{"document_id": "", "text": "", **link}])[: len(rows)]


class Validation:
    """`items` is its sample. Add the answers, and give it to the study's `label`."""

    def __init__(self, service: Connection, study: str, record: Json) -> None:
        self._service, self.record = service, record
        self.id: str = record["id"]
        self.path = f"{study}/validations/{self.id}"
        self.model = Model(service, self.path)
        self.items = to_code(service, record["items"], batch_id=record["batch_id"])

    def __repr__(self) -> str:
        return f"<Validation {self.record['number']} of {self.record['size']:,} documents>"

    def estimates(self, **counting: Any) -> Frame:
        """A row for each concept and measure, with its 95% interval."""
        return self._service.frame(
            [
                {
                    "concept": one["concept"],
                    "measure": name,
                    **one[name],
                    "judgement": one["judgement"],
                }
                for one in self._items("estimates", counting)
                for name in MEASURES
            ]
        )

    def machine_estimates(self, **counting: Any) -> Frame:
        """Each machine's own precision, recall and F1, among the documents that it read."""
        return self._service.frame(
            [
                {key: one[key] for key in ("machine", "concept", "unread")}
                | {"measure": name, **one[name]}
                for one in self._items("estimates", counting, "machines")
                for name in MEASURES[1:]
            ]
        )

    def prevalence_by(self, by: str | None = None, **groups: Any) -> Frame:
        """In each group, and its difference from the first. By default the validation's groups."""
        return self._service.frame(self._items("groups", {"by": by, **groups}))

    def analysis_table(self, concept: str) -> Frame:
        """A row for each document, with its label, weight and metadata."""
        return self._service.table(f"{self.path}/documents", concept=concept)

    def document_predictions(self) -> Frame:
        """In a study of sentences or paragraphs, a row for each whole document and concept."""
        return self._service.table(f"{self.path}/document-predictions")

    def regress(self, formula: str, family: str = "logit", **options: Any) -> Regression:
        """Like `Housing ~ outlet * year`, corrected for the model's errors."""
        found = self._analyse("regressions", formula=formula, family=family, **options)
        return Regression(self._service, found)

    def table(self, rows: str, columns: str, **options: Any) -> Findings:
        """Prevalence by two columns, with each row's difference from the first."""
        return Findings(
            self._service, self._analyse("tables", rows=rows, columns=columns, **options)
        )

    def trend(self, time: str, **options: Any) -> Trend:
        """Prevalence over time, with a line for each value of `by`."""
        return Trend(self._service, self._analyse("trends", time=time, **options))

    def overlaps(self, **options: Any) -> Findings:
        """How often two concepts occur together."""
        return Findings(self._service, self._analyse("overlaps", **options))

    def compare(self, earlier: Validation, **options: Any) -> Findings:
        """Whether prevalence and accuracy have moved; and both validations pooled."""
        return Findings(self._service, self._analyse("comparisons", earlier=earlier.id, **options))

    def _analyse(self, kind: str, pool: Sequence[Validation] = (), **body: Any) -> Json:
        others = [one.id for one in pool] or None
        return _warned(self._service.post(f"{self.path}/{kind}", chart=True, pool=others, **body))

    def _items(self, part: str, query: Json, field: str = "items") -> list[Json]:
        return list(_warned(self._service.get(f"{self.path}/{part}", **query))[field])


def _warned(answer: Json) -> Json:
    for note in answer["notes"]:
        warnings.warn(note, skip_file_prefixes=(str(Path(__file__).parent),))
    return answer
