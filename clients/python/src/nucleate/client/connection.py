"""Calls to the service: retried safely, and followed to the end of their jobs."""

import io
import time
import uuid
import warnings
from collections.abc import Mapping
from datetime import datetime
from pathlib import Path
from typing import Any, Self

import httpx
from tqdm.auto import tqdm

from nucleate.client.frames import Frame, Frames, from_parquet, from_records, to_parquet

type Json = dict[str, Any]
PAUSES = (0.2, 1, 2, 4, 8, 15)
PASSING = (502, 503, 504)


class NucleateError(Exception):
    """An error whose message is its `cause` and then its `remedy`.

    `type` is the service's stable code, such as "not-found". It and `cause` are None if the answer
    did not give them, and `status` is None if there was no answer.
    """

    def __init__(
        self,
        detail: str,
        remedy: str = "",
        status: int | None = None,
        *,
        type: str | None = None,
        cause: str | None = None,
    ) -> None:
        super().__init__(detail)
        self.type, self.cause, self.remedy, self.status = type, cause, remedy, status

    @classmethod
    def because(cls, cause: str, remedy: str, status: int | None = None) -> Self:
        """An error in the client's own words."""
        return cls(f"{cause} {remedy}", remedy, status, cause=cause)


class Connection:
    def __init__(
        self,
        url: str,
        token: str,
        frames: Frames,
        progress: bool,
        transport: httpx.BaseTransport | None,
    ) -> None:
        self.frames, self.progress = frames, progress
        self.http = httpx.Client(
            base_url=url,
            headers={"Authorization": f"Bearer {token.strip()}"},
            timeout=httpx.Timeout(600, connect=10),
            trust_env=httpx.URL(url).scheme == "https",  # no proxy gets texts in the clear
            transport=transport,
        )

    def send(self, method: str, path: str, **request: Any) -> httpx.Response:
        """The answer, once any job that the call became is done."""
        if not path.startswith("/") or path.startswith("//"):
            raise ValueError(f"Give a path such as /v1/studies, not {path!r}.")
        response = self._persist(method, path, **request)
        while response.status_code == 202:
            job = self._finish(response.json())
            again = (path, request) if method == "GET" else (job["result_url"], {})
            method, (path, request) = "GET", again
            response = self._persist(method, path, **request)
        return response

    def get(self, path: str, **query: Any) -> Json:
        answer: Json = self.send("GET", path, params=given(query) or None).json()
        return answer

    def post(self, path: str, **body: Any) -> Json:
        answer: Json = self.send("POST", path, json=given(body)).json()
        return answer

    def items(self, path: str, **query: Any) -> list[Json]:
        """Every page of a list."""
        items: list[Json] = []
        cursor = None
        while True:
            page = self.get(path, **{"limit": 10_000, **query, "cursor": cursor})
            items += page["items"]
            if not (cursor := page.get("next")):
                return items

    def result_of(self, job_id: str) -> Json:
        """Once the job is done."""
        return self.get(self._finish(self.get(f"/v1/jobs/{job_id}"))["result_url"])

    def frame(self, records: list[Json]) -> Frame:
        return from_records(records, self.frames)

    def table(self, path: str, **query: Any) -> Frame:
        response = self.send("GET", path, params=given(query) | {"format": "parquet"})
        return from_parquet(response.content, self.frames)

    def save(self, path: str, target: str | Path, **query: Any) -> Path:
        Path(target).write_bytes(self.send("GET", path, params=given(query)).content)
        return Path(target)

    def upload(self, path: str, content: Frame | str | Path, layout: Mapping[str, Any]) -> Json:
        is_file = isinstance(content, str | Path)
        with Path(content).open("rb") if is_file else io.BytesIO(to_parquet(content)) as file:
            files = {"file": (Path(content).name if is_file else "data-frame.parquet", file)}
            answer: Json = self.send("POST", path, files=files, data=given(layout)).json()
        return answer

    def _persist(self, method: str, path: str, **request: Any) -> httpx.Response:
        """With one key for every attempt, so that the call happens once."""
        headers = {"Idempotency-Key": str(uuid.uuid4())}
        # httpx's own `retries` cover only connecting, and neither a lost answer nor a status.
        for pause in [*PAUSES, None]:
            try:
                response = self.http.request(method, path, headers=headers, **request)
            except httpx.TransportError as error:
                if pause is None or "CERTIFICATE" in str(error):
                    remedy = "Check the address, and that the service is running."
                    cause = f"{self.http.base_url} cannot be reached ({error})."
                    raise NucleateError.because(cause, remedy) from None
            else:
                if response.status_code not in PASSING or pause is None:
                    break
            time.sleep(pause or 0)
        if response.is_success:
            return response
        is_problem = response.headers.get("content-type") == "application/problem+json"
        if is_problem and "detail" in (problem := response.json()):
            raise _failure(problem | {"status": response.status_code})
        remedy = "Check that this is Nucleate's address."
        cause = f"{self.http.base_url} answered with the status {response.status_code}."
        raise NucleateError.because(cause, remedy, response.status_code)

    def _finish(self, job: Json) -> Json:
        shape, path = "{l_bar}{bar}| {elapsed}<{remaining}", f"/v1/jobs/{job['id']}"
        about = f"{job['kind']} {job['id']}"
        with tqdm(
            desc=about, total=1.0, bar_format=shape, delay=1, disable=not self.progress
        ) as bar:
            while job["state"] in ("queued", "running"):
                job = self._persist("GET", path, params={"wait": 1}).json()
                bar.update(job["progress"] - bar.n)
        if job["state"] != "done":
            raise _failure(job["error"])
        return job


def given(fields: Mapping[str, Any]) -> Json:
    """Without those that are None, and with NumPy's and pandas' values as plain ones."""
    return {name: _plain(value) for name, value in fields.items() if value is not None}


def with_notes(imported: Json) -> Json:
    """An import, after a warning for each of its notes."""
    for note in imported["effect"]["notes"]:
        warnings.warn(note, stacklevel=3)
    return imported


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {str(name): _plain(one) for name, one in value.items()}
    if isinstance(value, list | tuple | set | range):
        return [_plain(one) for one in value]
    if isinstance(value, datetime) and value.time() == datetime.min.time():
        return value.date().isoformat()
    for method in ("tolist", "to_list", "isoformat"):
        if hasattr(value, method):
            return _plain(getattr(value, method)())
    return value


def _failure(problem: Json) -> NucleateError:
    return NucleateError(
        problem["detail"],
        problem.get("remedy", ""),
        problem["status"],
        type=problem.get("type"),
        cause=problem.get("cause"),
    )
