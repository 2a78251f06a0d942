"""The way in."""

import os
from pathlib import Path
from typing import Any

import httpx

from nucleate.client.connection import Connection, NucleateError, given
from nucleate.client.corpus import Corpus
from nucleate.client.frames import Frame, Frames
from nucleate.client.study import Study


class Nucleate:
    """`url` and `token` default to NUCLEATE_URL and NUCLEATE_TOKEN. `frames` is what it gives."""

    def __init__(
        self,
        url: str | None = None,
        token: str | None = None,
        *,
        frames: Frames = "pandas",
        progress: bool = True,
        transport: httpx.BaseTransport | None = None,
    ) -> None:
        url = url or os.environ.get("NUCLEATE_URL") or "http://127.0.0.1:8765"
        if not (token := token or os.environ.get("NUCLEATE_TOKEN")):
            raise NucleateError.because(
                "There is no token.", "Set NUCLEATE_TOKEN, or pass `token`."
            )
        if not url.startswith(("http://", "https://")):
            raise ValueError(f"The address {url!r} must start with https:// or http://.")
        self._service = Connection(url, token, frames, progress, transport)

    def __repr__(self) -> str:
        return f"<Nucleate at {self._service.http.base_url}>"

    def import_corpus(
        self,
        documents: Frame | str | Path,
        name: str,
        *,
        encoder: str | None = None,
        pooling: str | None = None,
        precision: str | None = None,
        **layout: Any,
    ) -> Corpus:
        """From a data frame or a file, with a layout such as `text_column="body"`."""
        made = self._service.post(
            "/v1/corpora", name=name, encoder=encoder, pooling=pooling, precision=precision
        )
        try:
            return Corpus(self._service, made).append(documents, **layout)
        except Exception:
            if not self.corpus(made["id"]).record["documents"]:  # leave no empty corpus behind
                Corpus(self._service, made).delete(made["name"])
            raise

    def corpora(self) -> Frame:
        return self._service.frame(self._service.items("/v1/corpora"))

    def studies(self) -> Frame:
        return self._service.frame(self._service.items("/v1/studies"))

    def corpus(self, name_or_id: str) -> Corpus:
        return Corpus(self._service, self._named("corpora", name_or_id))

    def study(self, name_or_id: str) -> Study:
        return Study(self._service, self._named("studies", name_or_id))

    def create_token(self, name: str, role: str = "coder", lab: str | None = None) -> str:
        """The secret, which is shown only this once."""
        made = self._service.post("/v1/tokens", name=name, role=role, lab=lab)
        if made["token"] is None:
            self.revoke_token(made["id"])
            raise NucleateError.because("The token was lost on its way, and revoked.", "Ask again.")
        return str(made["token"])

    def tokens(self) -> Frame:
        """Without their secrets."""
        return self._service.frame(self._service.items("/v1/tokens"))

    def revoke_token(self, token_id: str) -> None:
        self._service.send("DELETE", f"/v1/tokens/{token_id}")

    def call(self, method: str, path: str, json: Any = None, **query: Any) -> Any:
        """Any call of the API. It waits for a job, and gives every page of a list."""
        method, body = method.upper(), given({"json": json})
        response = self._service.send(method, path, params=given(query) or None, **body)
        if response.headers.get("content-type") != "application/json" or not response.content:
            return response.content or None
        answer = response.json()
        if method == "GET" and answer.get("next") and "limit" not in query:
            path, _, written = path.partition("?")
            query = dict(httpx.QueryParams(written)) | query
            return answer | {"items": self._service.items(path, **query), "next": None}
        return answer

    def _named(self, kind: str, name_or_id: str) -> dict[str, Any]:
        records = self._service.items(f"/v1/{kind}")
        found = [one for one in records if name_or_id in (one["id"], one["name"])]
        if len(found) != 1:
            remedy = f"Give one's id; {kind}() lists them."
            raise NucleateError.because(f"{len(found)} {kind} are called {name_or_id!r}.", remedy)
        return found[0]
