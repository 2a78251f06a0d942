"""The API and its workers as separate processes, on PostgreSQL, Redis and Qdrant."""

import os
import subprocess
from contextlib import ExitStack, contextmanager
from types import SimpleNamespace

import psycopg

from tests import servers
from tests.servers import Process, answers
from tests.serving import NUCLEATE, Client, free_port

TOKEN = "the-administrators-test-token"


def qdrant(folder, stack):
    if url := os.environ.get("NUCLEATE_TEST_QDRANT_URL"):
        return SimpleNamespace(url=url, key=os.environ.get("NUCLEATE_TEST_QDRANT_KEY", "none"))
    stack.callback((server := servers.qdrant_stand_in(folder)).kill)
    return server


class Deployment(Client):
    patience = 300

    def __init__(self, folder, stack, services):
        self.logs, self.folder, self.stack = folder, folder / "data", stack
        self.redis = servers.redis(folder)
        stack.callback(self.redis.kill)
        self.qdrant, self.postgresql = qdrant(folder, stack), servers.PostgreSQL()
        stack.callback(self.postgresql.remove)
        self.environment = os.environ | {
            "NUCLEATE_DATA_DIR": str(self.folder),
            "NUCLEATE_ADMIN_TOKEN": TOKEN,
            "NUCLEATE_DATABASE_URL": self.postgresql.url,
            "NUCLEATE_REDIS_URL": self.redis.url,
            "NUCLEATE_QDRANT_URL": self.qdrant.url,
            "NUCLEATE_QDRANT_KEY": self.qdrant.key,
        }
        assert self.command("migrate").returncode == 0
        self.processes = {
            "api": self.add_api(),
            **{name: self.add("worker", name) for name in services},
        }
        for process in self.processes.values():
            process.wait()
        super().__init__(self.processes["api"].url, TOKEN)

    def command(self, *arguments, **environment):
        environment = self.environment | environment
        return subprocess.run(
            [NUCLEATE, *arguments], env=environment, capture_output=True, text=True
        )

    def add(self, *arguments):
        probes = f"http://127.0.0.1:{(port := free_port())}"
        process = Process(
            [NUCLEATE, *arguments],
            self.logs / f"nucleate-{port}.log",
            answers(f"{probes}/readyz"),
            env=self.environment | {"NUCLEATE_PROBE_PORT": str(port)},
            cwd=self.logs,
        )
        self.stack.callback(process.kill)
        process.probes = probes
        return process

    def add_api(self):
        process = self.add("api", "--port", str(port := free_port()))
        process.url = f"http://127.0.0.1:{port}"
        return process

    def sql(self, query, *values):
        with psycopg.connect(self.postgresql.url) as connection:
            return connection.execute(query, values).fetchall()

    def log(self):
        return "".join(path.read_text() for path in self.logs.glob("nucleate-*.log"))


@contextmanager
def deployed(folder, services=("embedding", "sampling", "training", "connectors")):
    with ExitStack() as stack:
        yield Deployment(folder, stack, services)
