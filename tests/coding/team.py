"""Simulated coders, who know the truth only by a document's text."""

import secrets

from tests.planted import CONCEPTS


class Coder:
    def __init__(self, api, study, documents, name=None):
        self.name = name or f"coder-{secrets.token_hex(3)}"
        self.client, self.study = api.account("coder", self.name), study
        self.truth = dict(documents["text", "truth"].rows())
        self.seen = []

    def next(self, size=1):
        return self.client.post(f"{self.study}/assignments/next", size=size)["items"]

    def answer(self, item, concepts=CONCEPTS, **changes):
        self.seen.append(item["text"])
        true = {name: "yes" if self.truth[item["text"]] == name else "no" for name in concepts}
        return self.client.post(
            f"{self.study}/answers", key=item["key"], answers=true | changes, seconds=2
        )

    def work(self, size=5, **changes):
        """Answer until nothing is left, and give how many that were."""
        before = len(self.seen)
        while items := self.next(size):
            for item in items:
                self.answer(item, **changes)
        return len(self.seen) - before


def team(api, study, documents, size, **settings):
    coders = [Coder(api, study, documents) for _ in range(size)]
    api.call("PUT", f"{study}/team", json={"coders": [c.name for c in coders], **settings})
    return coders


def current(api, study):
    labels = api.table(f"{study}/labels")["document_id", "concept", "answer"]
    return {(document, concept): answer for document, concept, answer in labels.rows()}
