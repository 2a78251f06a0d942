"""A lead's work on the labels: importing, deciding and undoing them."""

from collections import defaultdict
from datetime import date
from pathlib import Path
from typing import Any

from nucleate.client.answers import answered_rows, as_id
from nucleate.client.connection import Json, with_notes
from nucleate.client.frames import Frame, to_arrow
from nucleate.client.study_part import StudyPart

DISPUTE = ("document_id", "text", "concept", "current", "votes", "batch_id", "validation_id")


class Review(StudyPart):
    def import_labels(
        self, labels: Frame | str | Path, coder: str | None = None, **options: Any
    ) -> Json:
        """From a data frame or a file. Gives the import's `id`, for `withdraw`, and its `effect`.

        `preview=True` stores nothing. `outside_examples=True` also takes the texts that are not in
        the corpus.
        """
        options = {"coder": coder, **options}
        return with_notes(self._service.upload(f"{self.path}/label-imports", labels, options))

    def label_imports(self) -> Frame:
        return self._service.frame(self._service.items(f"{self.path}/label-imports"))

    def examples(self) -> Frame:
        """The texts from outside the corpus."""
        return self._service.table(f"{self.path}/examples")

    def coders(self) -> Frame:
        """How much each has answered and has waiting, and whether they are excluded."""
        return self._service.frame(self._service.items(f"{self.path}/coders"))

    def disputes(self) -> Frame:
        """A row for each label in doubt. Add the column answer, and give it to `adjudicate`."""
        rows = [
            {name: one[name] for name in DISPUTE} | {"votes": "; ".join(map(_vote, one["votes"]))}
            for one in self._service.items(f"{self.path}/disputes")
        ]
        return self._service.frame(rows or [dict.fromkeys(DISPUTE, "")])[: len(rows)]

    def adjudicate(self, decisions: Frame) -> int:
        """Rows of document_id, concept and answer, with any batch_id and comment.

        A row without an answer stays undecided.
        """
        needed = {"document_id", "concept", "answer"}
        if absent := needed - set(to_arrow(decisions).column_names):
            raise ValueError(f"The decisions have no column {', '.join(sorted(absent))}. Add it.")
        calls: dict[str | None, list[Json]] = defaultdict(list)
        for row, said in answered_rows(decisions, ["answer"], "document_id"):
            decision = {
                "document_id": as_id(row["document_id"]),
                "answers": {row["concept"]: said["answer"]},
                "comment": row.get("comment") or None,
            }
            calls[row.get("batch_id") or None].append(decision)
        return sum(
            self._service.post(f"{self.path}/adjudications", decisions=own, batch_id=id_)["stored"]
            for id_, own in calls.items()
        )

    def withdraw(self, **which: Any) -> int:
        """Undo labels by `import_id`, `batch_id`, `document_id` or the log's `entries`.

        `coder` and `concept` narrow that, and `reason` goes in the log.
        """
        if which.get("document_id") is not None:
            which["document_id"] = as_id(which["document_id"])
        return int(self._service.post(f"{self.path}/withdrawals", **which)["stored"])

    def exclude(
        self, coder: str, since: date | str | None = None, reason: str | None = None
    ) -> int:
        """Stop counting a coder's answers. Gives how many items went back to the queue."""
        return self._exclusion(coder=coder, since=since, reason=reason)

    def include(self, coder: str, reason: str | None = None) -> int:
        """Count an excluded coder's answers again."""
        return self._exclusion(coder=coder, excluded=False, reason=reason)

    def reassign(self, coder: str, to: str | None = None, batch_id: str | None = None) -> int:
        """Hand a coder's waiting items to another, or to whoever asks next."""
        body = {"coder": coder, "to": to, "batch_id": batch_id}
        return int(self._service.post(f"{self.path}/reassignments", **body)["requeued"])

    def _exclusion(self, **body: Any) -> int:
        return int(self._service.post(f"{self.path}/exclusions", **body)["requeued"])


def _vote(vote: Json) -> str:
    comment = f" ({vote['comment']})" if vote["comment"] else ""
    return f"{vote['coder']}: {vote['answer']}{comment}"
