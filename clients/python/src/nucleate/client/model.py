"""A study's present model, or the one that a validation froze."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import batched
from pathlib import Path

from nucleate.client.connection import Connection, Json
from nucleate.client.frames import Frame

MAX_TEXTS = 1_000  # in one call


@dataclass(frozen=True)
class Explanation:
    """`examples` are the nearest texts that the model learnt from, with their labels."""

    probability: float
    predicted: bool
    sentence: str | None
    examples: Frame


class Model:
    """`path` is that of a study or of a validation."""

    def __init__(self, service: Connection, path: str) -> None:
        self._service, self.path = service, path

    def __repr__(self) -> str:
        return f"<Model of {self.path}>"

    def save(self, file: str | Path) -> Path:
        """A zip for `nucleate predict`. It holds words and vectors of the corpus."""
        return self._service.save(f"{self.path}/model.zip", file)

    def predict(self, texts: str | Iterable[str]) -> Frame:
        """A row for each text and concept. `index` counts the texts from 0."""
        if len(getattr(texts, "shape", ())) > 1:
            raise TypeError("Give the column of texts, not a data frame.")
        rows: list[Json] = []
        parts = batched([texts] if isinstance(texts, str) else texts, MAX_TEXTS, strict=False)
        for number, some in enumerate(parts):
            items = self._service.post(f"{self.path}/predictions", texts=some)["items"]
            rows += [one | {"index": one["index"] + number * MAX_TEXTS} for one in items]
        return self._service.frame(rows)

    def words(self, concept: str, size: int | None = None) -> Frame:
        """Those that weigh most for the concept, and then those that weigh most against it."""
        return self._service.frame(self._ask("words", concept=concept, size=size)["items"])

    def explain(self, concept: str, document_id: str, size: int | None = None) -> Explanation:
        """A document's most telling sentence, and the `size` nearest examples of each label."""
        answer = self._ask("explanations", concept=concept, document_id=document_id, size=size)
        for note in answer["notes"]:
            warnings.warn(note, stacklevel=2)
        examples = self._service.frame(answer["examples"])
        return Explanation(answer["probability"], answer["predicted"], answer["sentence"], examples)

    def themes(self, concept: str, size: int | None = None) -> Frame:
        """A row for each typical document of each theme. `predicted` is not a prevalence."""
        return self._service.frame(
            [
                {key: theme[key] for key in ("theme", "predicted")}
                | {"words": ", ".join(theme["words"])}
                | {key: one[key] for key in ("document_id", "text")}
                for theme in self._ask("themes", concept=concept, size=size)["items"]
                for one in theme["typical"]
            ]
        )

    def _ask(self, what: str, **body: object) -> Json:
        return self._service.post(f"{self.path}/model/{what}", **body)
