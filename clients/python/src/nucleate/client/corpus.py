"""A corpus."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from nucleate.client.connection import Connection, Json, with_notes
from nucleate.client.frames import Frame
from nucleate.client.study import Study


class Corpus:
    """`record` is what the service said of it when this was made."""

    def __init__(self, service: Connection, record: Json) -> None:
        self._service, self.record = service, record
        self.id: str = record["id"]
        self.path = f"/v1/corpora/{self.id}"

    def __repr__(self) -> str:
        return f"<Corpus {self.record['name']!r}: {self.record['documents']:,} documents>"

    def append(self, documents: Frame | str | Path, **layout: Any) -> Corpus:
        """Returns once they are embedded."""
        self.record = self._service.upload(f"{self.path}/imports", documents, layout)
        return self

    def add_metadata(self, metadata: Frame | str | Path, by: str = "id", **options: Any) -> Json:
        """Join columns by the corpus's column `by`. Gives the import, with its `effect`.

        `replace=True` lets values change, `columns` picks some, and `preview=True` stores nothing.
        """
        options = {"by": by, **options}
        made = self._service.upload(f"{self.path}/metadata-imports", metadata, options)
        self.record = self._service.get(self.path)
        return with_notes(made)

    def metadata_imports(self) -> Frame:
        return self._service.frame(self._service.items(f"{self.path}/metadata-imports"))

    def documents(self) -> Frame:
        return self._service.table(f"{self.path}/documents")

    def vectors(self) -> Frame:
        return self._service.table(f"{self.path}/vectors")

    def split(self, unit: str) -> Corpus:
        """A new corpus of this one's "sentence" or "paragraph" units."""
        return Corpus(self._service, self._service.post(f"{self.path}/units", unit=unit))

    def create_study(
        self,
        name: str,
        concepts: Mapping[str, str] | Sequence[str] | str,
        *,
        exclusive: bool = False,
        seed: int | None = None,
        **settings: Any,
    ) -> Study:
        """`concepts` are definitions by name, or only names. `settings` are `team` and `method`."""
        names = [concepts] if isinstance(concepts, str) else concepts
        defined = names if isinstance(names, Mapping) else dict.fromkeys(names, "")
        listed = [{"name": one, "definition": words} for one, words in defined.items()]
        about = {"name": name, "corpus_id": self.id, "exclusive": exclusive, "seed": seed}
        made = self._service.post("/v1/studies", concepts=listed, **about, **settings)
        return Study(self._service, made)

    def simulate(self, label_column: str | None = None, **design: Any) -> Frame:
        """Learning curves, with the metadata for a coder."""
        result = self._service.post(f"{self.path}/simulations", label_column=label_column, **design)
        return self._service.frame(result["items"])

    def delete(self, name: str) -> None:
        """For good, once no study uses it. Give the corpus's name, against a slip."""
        self._service.send("DELETE", self.path, params={"name": name})
