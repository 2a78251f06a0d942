import os
import re
from importlib.resources import files
from pathlib import Path

import polars as pl
import pytest
from hypothesis import settings

from benchmarks.corpora import DEFAULT_FOLDER
from tests.planted import CONCEPTS, nucleus, planted
from tests.servers import PostgreSQL
from tests.serving import serving

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


def pytest_configure(config):
    os.environ["NUCLEATE_STRONGER"] = "false"  # it would take the cores from the other tests
    os.environ["PYTHONWARNINGS"] = ",".join(config.getini("filterwarnings"))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"Nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def public_corpus():
    if not (folder := Path(os.environ.get("NUCLEATE_CORPORA", DEFAULT_FOLDER))).exists():
        pytest.skip("needs the public corpora: python -m benchmarks.corpora")
    return lambda name: pl.read_parquet(folder / f"{name}.parquet")


@pytest.fixture(scope="session")
def api(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("served") / "data") as server:
        yield server
    assert not re.search("Traceback|[Dd]eprecat", server.log.read_text())


@pytest.fixture(scope="session")
def postgresql():
    """The URL of an empty database on a real server."""
    server = PostgreSQL()
    yield server.url
    server.remove()


@pytest.fixture(scope="session")
def documents():
    return planted()


@pytest.fixture(scope="session")
def corpus(api, documents):
    return api.corpus(documents)


@pytest.fixture
def study(api, corpus, documents):
    """Of the planted corpus, with five examples of each concept."""
    path = api.study(corpus, CONCEPTS)
    api.label(path, nucleus(documents))
    return path


@pytest.fixture(scope="session")
def headlines(api):
    """The example's texts, embedded by the default encoder."""
    path = api.corpus()
    api.upload(path, (files("nucleate.cli") / "example_headlines.csv").read_bytes(), "news.csv")
    return path
