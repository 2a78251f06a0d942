"""A real `nucleate serve`, and a small client for it."""

import io
import os
import secrets
import shutil
import signal
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import httpx
import polars as pl
import psycopg

NUCLEATE = Path(sys.executable).parent / "nucleate"


class Failed(Exception):
    def __init__(self, problem):
        super().__init__(problem["detail"])
        self.status, self.type = problem["status"], problem["type"]


class Client:
    patience = 7200  # seconds, for a job

    def __init__(self, url, token):
        self.url, self.token = url, token
        headers = {"Authorization": f"Bearer {token}"}
        self.http = httpx.Client(base_url=url, headers=headers, timeout=600, trust_env=False)

    def call(self, method, path, **request):
        """The call's answer, after waiting for its job if it became one."""
        response = self.http.request(method, path, **request)
        if response.is_error:
            raise Failed(response.json())
        if response.status_code != 202:
            return response
        url = self.finish(response.json())["result_url"]
        return self.call("GET", url, **(request if method == "GET" else {}))

    def finish(self, job):
        deadline = time.monotonic() + self.patience
        while job["state"] in ("queued", "running"):
            assert time.monotonic() < deadline, job
            job = self.get(f"/v1/jobs/{job['id']}", wait=60)
        if job["state"] != "done":
            raise Failed(job["error"])
        return job

    def get(self, path, **params):
        return self.call("GET", path, params=params).json()

    def post(self, path, **body):
        return self.call("POST", path, json=body).json()

    def table(self, path, **params):
        params["format"] = "parquet"
        return pl.read_parquet(self.call("GET", path, params=params).content)

    def start_import(self, corpus, content, name="documents.parquet", **options):
        if isinstance(content, pl.DataFrame):
            content.write_parquet(buffer := io.BytesIO())
            content = buffer.getvalue()
        response = self.http.post(
            f"{corpus}/imports", files={"file": (name, content)}, data=options
        )
        if response.is_error:
            raise Failed(response.json())
        return response.json()

    def upload(self, corpus, content, name="documents.parquet", **options):
        return self.get(
            self.finish(self.start_import(corpus, content, name, **options))["result_url"]
        )

    def corpus(self, documents=None, **settings):
        """The path of a new corpus. A column named vector is supplied as its vectors."""
        path = f"/v1/corpora/{self.post('/v1/corpora', name='Corpus', **settings)['id']}"
        if documents is not None:
            supplied = {"vector_column": "vector"} if "vector" in documents else {}
            self.upload(path, documents, **supplied)
        return path

    def study(self, corpus, concepts, **settings):
        concepts = [{"name": c} if isinstance(c, str) else c for c in concepts]
        body = {
            "name": "Study",
            "corpus_id": corpus.split("/")[-1],
            "concepts": concepts,
            "seed": 0,
        }
        return f"/v1/studies/{self.post('/v1/studies', **body | settings)['id']}"

    def label(self, study, answers, coder=None, **links):
        labels = [{"document_id": k, "answers": v, "coder": coder} for k, v in answers.items()]
        return self.post(f"{study}/labels", labels=labels, **links)

    def account(self, role, name=None, **lab):
        issued = self.post("/v1/tokens", name=name or secrets.token_hex(4), role=role, **lab)
        return Client(self.url, issued["token"])


class Server(Client):
    def __init__(self, folder, *options, port=None, **environment):
        self.folder, self.log = folder, folder.with_suffix(".log")
        self.port = port or free_port()
        super().__init__(f"http://127.0.0.1:{self.port}", "the-administrators-test-token")
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                [NUCLEATE, "serve", "--data-dir", folder, "--port", str(self.port), *options],
                env=os.environ | {"NUCLEATE_ADMIN_TOKEN": self.token} | environment,
                stdout=log,
                stderr=log,
                cwd=folder.parent,
                start_new_session=True,
            )

    def command(self, *arguments, folder=None):
        command = [NUCLEATE, *arguments, "--data-dir", folder or self.folder]
        return subprocess.run(command, capture_output=True, text=True)

    def wait_until_ready(self):
        while self.process.poll() is None:
            with suppress(httpx.TransportError):
                return self.get("/v1/health")
            time.sleep(0.02)
        raise AssertionError(self.log.read_text())

    def kill(self):
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


@contextmanager
def serving(folder, *options, **environment):
    server = Server(folder, *options, **environment)
    try:
        server.wait_until_ready()
        yield server
    finally:
        server.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            server.process.wait(20)
        server.kill()


def succeeds(program, *arguments):
    found = shutil.which(program)
    return bool(found) and subprocess.run([found, *arguments], capture_output=True).returncode == 0


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


def new_database(postgresql):
    name = f"test_{secrets.token_hex(4)}"
    with psycopg.connect(postgresql, autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    return f"{postgresql.rpartition('/')[0]}/{name}"


def ids_of(answer):
    return [item["document_id"] for item in answer["items"]]
