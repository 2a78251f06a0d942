"""One contract for both ways to reach Qdrant."""

from contextlib import ExitStack, closing

import numpy as np
import pytest

from nucleate.methods.arrays import unit
from nucleate.problems import Problem, Unavailable
from nucleate.sampling.similarity import scanned
from nucleate.store.tables import new_id
from nucleate.store.vector_files import Chunk, VectorFiles
from nucleate.vectors.edge import EdgeIndex
from nucleate.vectors.server import ServerIndex
from tests import servers
from tests.cluster.deployment import qdrant

VECTORS = unit(np.random.default_rng(0).normal(size=(1300, 16)).astype(np.float32))
VECTORS[[7, 499]] = 0  # empty texts
FILLED = np.flatnonzero(VECTORS.any(axis=1))


@pytest.fixture(scope="module", params=["edge", "server"])
def index(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("index")
    with ExitStack() as stack:
        server = request.param == "server" and qdrant(folder, stack)
        made = ServerIndex(server.url, server.key) if server else EdgeIndex(folder)
        yield stack.enter_context(closing(made))


@pytest.fixture
def files(tmp_path):
    chunks = [Chunk(np.arange(700), tmp_path / "a"), Chunk(np.arange(700, 1300), tmp_path / "b")]
    for chunk in chunks:
        VECTORS[chunk.rows].tofile(chunk.path)
    return VectorFiles(new_id(), len(VECTORS), 16, chunks)


def test_a_search_is_exact_and_leaves_out_empty_texts(index, files):
    rows, cosines = index.nearest(files, 3 * VECTORS[0], 2000)
    assert sorted(rows) == list(FILLED)
    assert cosines == pytest.approx(np.sort(VECTORS[FILLED] @ VECTORS[0])[::-1], abs=1e-6)
    assert list(index.nearest(files, VECTORS[0], 5)[0]) == list(rows[:5])


def test_a_range_includes_its_edge(index, files):
    rows, cosines = index.nearest(files, VECTORS[0], 50)
    assert list(index.nearest(files, VECTORS[0], 2000, cosines[-1])[0]) == list(rows)


@pytest.mark.parametrize(("count", "least"), [(1, None), (40, None), (2000, 0.3), (2000, -1.0)])
def test_a_scan_of_the_files_gives_what_the_index_does(index, files, count, least):
    wanted = VECTORS.any(axis=1) & (np.random.default_rng(0).random(len(VECTORS)) < 0.5)
    rows, cosines = index.nearest(files, 3 * VECTORS[0], 2000, least)
    found = scanned(files, 3 * VECTORS[0], wanted, count, least)
    assert list(found[0]) == list(rows[wanted[rows]][:count])
    assert found[1] == pytest.approx(cosines[wanted[rows]][:count], abs=1e-6)


def test_appended_and_dropped_rows_are_caught_up_with(index, files):
    earlier = VectorFiles(files.corpus_id, 700, 16, files.chunks[:1])
    assert len(index.nearest(earlier, VECTORS[0], 2000)[0]) == 698
    assert len(index.nearest(files, VECTORS[0], 2000)[0]) == 1298
    for _ in range(2):
        index.drop(files.corpus_id)
    assert len(index.nearest(earlier, VECTORS[0], 2000)[0]) == 698


def test_a_centroid_is_stored_at_unit_length_and_is_no_document(index, files):
    for vector in VECTORS[:2]:
        assert index.store_centroid(files, "a", 2 * vector) == pytest.approx(vector, abs=1e-6)
    assert len(index.nearest(files, VECTORS[0], 2000)[0]) == 1298


def test_a_wrong_key_fails_and_an_outage_waits(tmp_path):
    server = servers.qdrant_stand_in(tmp_path)
    try:
        with pytest.raises(Problem, match="refuses the key"):
            ServerIndex(server.url, "wrong").ping()
    finally:
        server.kill()
    with pytest.raises(Unavailable):
        ServerIndex(server.url, server.key).ping()
