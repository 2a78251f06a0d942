"""A study's codebook, team and method."""

from typing import Any

from nucleate.client.connection import Json, given
from nucleate.client.frames import Frame
from nucleate.client.study_part import StudyPart
from nucleate.client.validation import to_code


class Settings(StudyPart):
    def codebook(self, history: bool = False) -> Frame:
        """A row for each concept of the latest version, or of every version."""
        versions = self._service.items(f"{self.path}/codebooks")
        return self._service.frame(
            [
                {"version": version["version"]}
                | {name: concept[name] for name in ("name", "definition", "retired")}
                | {"note": version["note"]}
                for version in (versions if history else versions[-1:])
                for concept in version["concepts"]
            ]
        )

    def add_concept(self, name: str, definition: str = "", note: str | None = None) -> None:
        added = {"name": name, "definition": definition}
        self._service.post(f"{self.path}/codebooks", add=[added], note=note)

    def change_concept(
        self, concept: str, *, recode: int | None = None, note: str | None = None, **change: Any
    ) -> Frame:
        """Give a new `name`, `retired`, or a `definition` with its `meaning`.

        The meaning is "same", "widened", "narrowed" or "shifted". Returns the texts whose labels
        that puts in doubt, to code and give to `label`.
        """
        changes = [given({"concept": concept, **change})]
        made = self._service.post(
            f"{self.path}/codebooks", change=changes, recode=recode, note=note
        )
        drawn = self._service.result_of(made["job_id"]) if made["job_id"] else {}
        items = drawn["items"] if "id" in drawn else []  # else nothing was in doubt
        return to_code(self._service, items, batch_id=drawn.get("id", ""))

    def team(self, **changes: Any) -> Json:
        """The team's settings, after any changes. None sets one back to its default."""
        return self._settings("team", changes)

    def method(self, **changes: Any) -> Json:
        """The classifier and its options, after any changes. None sets one back to its default."""
        return self._settings("method", changes)

    def _settings(self, part: str, changes: Json) -> Json:
        self.record = self._service.get(self.path)
        if changes:
            body = given(self.record[part] | changes)
            self.record[part] = self._service.send("PUT", f"{self.path}/{part}", json=body).json()
        return dict(self.record[part])
