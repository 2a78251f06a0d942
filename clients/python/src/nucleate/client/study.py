"""A study."""

import io
import zipfile
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from nucleate.client.answers import ABOUT, answered_rows, as_id
from nucleate.client.connection import Json, given
from nucleate.client.frames import Frame
from nucleate.client.machine import Machine
from nucleate.client.model import Model
from nucleate.client.review import Review
from nucleate.client.settings import Settings
from nucleate.client.validation import Validation, to_code
lazy from nucleate.client.plots import diagnostics_figure

LINKS = ("batch_id", "search_id")


class Study(Settings, Review):
    """Further keyword arguments of its methods are fields of the API's call."""

    def __repr__(self) -> str:
        return f"<Study {self.record['name']!r}>"

    def search(self, keywords: str | None = None, **search: Any) -> Frame:
        """By `keywords`, `meaning`, `like` or `concept`. Add your answers, and `label` the hits."""
        found = self._service.post(f"{self.path}/searches", keywords=keywords, **search)
        return to_code(self._service, found["items"], search_id=found["id"])

    def draw(self, size: int, strategy: str = "auto", **batch: Any) -> Frame:
        """The next batch: document_id, text and batch_id, with no score that could sway a coder."""
        drawn = self._service.post(f"{self.path}/batches", size=size, strategy=strategy, **batch)
        return to_code(self._service, drawn["items"], batch_id=drawn["id"])

    def label(self, answers: Frame, coder: str | None = None) -> int:
        """Store a column for each concept, beside document_id and any batch_id or search_id.

        `coder` is for the rows that have none in a column of that name.
        """
        calls: dict[tuple[Any, ...], list[Json]] = defaultdict(list)
        for row, said in answered_rows(answers, self.concepts, "document_id"):
            about = {"coder": coder} | given({name: row.get(name) for name in ABOUT})
            about["coder"] = None if about["coder"] in (None, "") else as_id(about["coder"])
            label = {"document_id": as_id(row["document_id"]), "answers": said, **about}
            calls[tuple(row.get(link) or None for link in LINKS)].append(label)
        stored = (
            self._service.post(
                f"{self.path}/labels", labels=labels, **dict(zip(LINKS, ids, strict=True))
            )
            for ids, labels in calls.items()
        )
        return sum(answer["stored"] for answer in stored)

    def add_examples(self, examples: Frame) -> int:
        """Texts from outside the corpus: the column text, and one for each concept."""
        rows = answered_rows(examples, self.concepts, "text")
        listed = [{"text": row["text"], "answers": said} for row, said in rows]
        return int(self._service.post(f"{self.path}/examples", examples=listed)["stored"])

    def write_sheets(
        self, folder: str | Path, coders: Sequence[str] | None = None, **sheets: Any
    ) -> list[Path]:
        """A workbook for each coder. No file is overwritten, since it may hold answers."""
        body = given({"coders": coders, **sheets})
        content = self._service.send("POST", f"{self.path}/sheets", json=body).content
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            if taken := [name for name in archive.namelist() if (Path(folder) / name).exists()]:
                raise FileExistsError(f"{folder} has {', '.join(taken)}. Choose a new folder.")
            return [Path(archive.extract(name, folder)) for name in archive.namelist()]

    def read_sheet(self, file: str | Path, **layout: Any) -> Json:
        """Store the answers of a workbook that has come back."""
        return self._service.upload(f"{self.path}/returns", Path(file), layout)

    def labels(self) -> Frame:
        return self._service.table(f"{self.path}/labels")

    def label_log(self) -> Frame:
        return self._service.table(f"{self.path}/label-log")

    def agreement(self, **sample: Any) -> Frame:
        """On the training documents, unless a `validation_id` or `batch_id` is given."""
        answer = self._service.get(f"{self.path}/agreement", **sample)
        items = ({k: v for k, v in item.items() if k != "coders"} for item in answer["items"])
        return self._service.frame([item | {"sample": answer["sample"]} for item in items])

    def diagnostics(self) -> Frame:
        """For each concept: whether to go on, why, and what its band chart suggests."""
        return self._service.frame(
            [
                {
                    "concept": one["concept"],
                    "verdict": one["advice"]["verdict"],
                    "reasons": " ".join(one["advice"]["reasons"]),
                    "reading": one["reading"] and one["reading"]["words"],
                }
                for one in self._service.get(f"{self.path}/diagnostics")["items"]
            ]
        )

    def plot_diagnostics(self) -> Any:
        """A Matplotlib figure of the positives found, the centroid's movement and the bands."""
        return diagnostics_figure(self._service.get(f"{self.path}/diagnostics")["items"])

    def predictions(self) -> Frame:
        """A row for each document and concept. A count of these is not a prevalence."""
        return self._service.table(f"{self.path}/predictions")

    def classified(self) -> Frame:
        """A row for each document, with its text and metadata."""
        return self._service.table(f"{self.path}/classified")

    @property
    def model(self) -> Model:
        """The present one, to save, to explain, or to classify new texts with."""
        return Model(self._service, self.path)

    def add_machine(self, name: str, **settings: Any) -> Machine:
        """With a `platform_id` and a `model`, the service can ask it. Nothing is sent yet."""
        made = self._service.post(f"{self.path}/machines", name=name, **settings)
        return Machine(self._service, self.path, made)

    def machine(self, name_or_id: str) -> Machine:
        for one in self._service.items(f"{self.path}/machines"):
            if name_or_id in (one["id"], one["settings"]["name"]):
                return Machine(self._service, self.path, one)
        raise LookupError(f"The study has no machine called {name_or_id!r}.")

    def plan_validation(
        self, size: int | None = None, width: float | None = None, **sample: Any
    ) -> Frame:
        """The widths of the intervals for a `size`, or the size for a `width`. Nothing is drawn."""
        plan = self._service.post(f"{self.path}/validation-plans", size=size, width=width, **sample)
        return self._service.frame(
            [{"concept": one["concept"], "size": plan["size"]} | one for one in plan["items"]]
        )

    def top_up(self, validation: Validation, width: float | None = None) -> Frame:
        """More texts to code for a validation: for a `width`, or for documents that came later."""
        drawn = self._service.post(f"{self.path}/validations/{validation.id}/top-ups", width=width)
        return to_code(self._service, drawn["items"], batch_id=drawn["id"])

    def validate(self, size: int, **sample: Any) -> Validation:
        """Freeze the model and draw a sample, spread over the groups of `by` if that is given."""
        made = self._service.post(f"{self.path}/validations", size=size, **sample)
        return Validation(self._service, self.path, made)

    def validation(self, number: int | None = None) -> Validation:
        """An earlier one; by default the latest."""
        made = self._service.items(f"{self.path}/validations")
        for one in reversed(made):
            if number in (None, one["number"]):
                record = self._service.get(f"{self.path}/validations/{one['id']}")
                return Validation(self._service, self.path, record)
        raise LookupError(f"The study has {len(made)} validations.")

    def report(self, file: str | Path) -> Path:
        """As HTML, or as Markdown if the name ends in .md."""
        form = "md" if Path(file).suffix.lower() == ".md" else "html"
        return self._service.save(f"{self.path}/report.{form}", file)

    def archive(self, file: str | Path, texts: bool = False) -> Path:
        return self._service.save(f"{self.path}/archive.zip", file, texts=texts)

    def delete(self, name: str) -> None:
        """For good, with every label. Give the study's name, against a slip."""
        self._service.send("DELETE", self.path, params={"name": name})
