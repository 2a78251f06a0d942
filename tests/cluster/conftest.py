import json

import pytest

from tests.cluster.deployment import deployed
from tests.planted import CONCEPTS, nucleus


@pytest.fixture(scope="session")
def cluster(tmp_path_factory):
    with deployed(tmp_path_factory.mktemp("cluster")) as deployment:
        yield deployment
    ours = [json.loads(line) for line in deployment.log().splitlines() if line.startswith("{")]
    assert [
        line for line in ours if line["level"] == "ERROR" and "nucleate" in line["logger"]
    ] == []
    assert not any("Departure" in log.read_text() for log in deployment.logs.glob("qdrant.log"))


@pytest.fixture(scope="session")
def shared_corpus(cluster, documents):
    return cluster.corpus(documents)


@pytest.fixture
def shared_study(cluster, shared_corpus, documents):
    path = cluster.study(shared_corpus, CONCEPTS)
    cluster.label(path, nucleus(documents))
    return path
