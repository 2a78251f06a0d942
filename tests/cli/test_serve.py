import io
import os
import pty
import re
import shutil
import subprocess
import time

import polars as pl
import pytest

from tests.planted import CONCEPTS, nucleus, planted
from tests.serving import NUCLEATE, Client, Failed, free_port, ids_of, serving


def nucleate(*arguments, **environment):
    run = subprocess.run(
        [NUCLEATE, *map(str, arguments)],
        capture_output=True,
        text=True,
        env=os.environ | environment,
    )
    return run.returncode, run.stdout + run.stderr


def test_a_crash_and_the_loss_of_every_cache_lose_and_double_nothing(tmp_path):
    documents = planted(400)
    documents.write_parquet(content := io.BytesIO())
    labels = [{"document_id": k, "answers": v} for k, v in nucleus(documents).items()]

    def everything(server):
        def post(path, **request):
            headers = {"Idempotency-Key": path.split("/")[-1]}
            return server.call("POST", path, headers=headers, **request).json()

        corpus = post("/v1/corpora", json={"name": "Corpus"})["id"]
        file = {
            "files": {"file": ("a.parquet", content.getvalue())},
            "data": {"vector_column": "vector"},
        }
        post(f"/v1/corpora/{corpus}/imports", **file)
        new = {"name": "Study", "corpus_id": corpus, "concepts": [{"name": c} for c in CONCEPTS]}
        study = f"/v1/studies/{post('/v1/studies', json=new)['id']}"
        post(f"{study}/labels", json={"labels": labels})
        batch = post(f"{study}/batches", json={"size": 5})
        with pytest.raises(Failed, match="different request"):
            post(f"{study}/batches", json={"size": 6})
        tables = [server.table(f"{study}/{name}").rows() for name in ("label-log", "predictions")]
        return (
            batch,
            tables,
            server.post(f"{study}/strata", concept="Red"),
            server.get("/v1/corpora"),
        )

    with serving(tmp_path / "data") as server:
        before = everything(server)
        server.kill()
    shutil.rmtree(server.folder / "cache")
    with serving(tmp_path / "data") as server:
        assert everything(server) == before
        server.kill()
    for path in server.folder.glob("cache/qdrant/*/segments/*/*.json"):
        path.write_text("damaged")
    with serving(tmp_path / "data") as server:
        assert everything(server) == before
    assert not list(server.folder.glob("uploads/*"))


def test_embedding_can_be_searched_killed_cancelled_and_resumed(tmp_path):
    # The encoder reads the first few tokens of each, but their size makes many chunks of them.
    texts = pl.DataFrame({"text": [f"Report {k} " + "x" * 100_000 for k in range(600)]})

    def embedded_more(server, than):
        while (embedded := server.get(corpus)["embedded"]) <= than:
            time.sleep(0.01)
        return embedded

    with serving(tmp_path / "data") as server:
        corpus = server.corpus(encoder="all-MiniLM-L6-v2", pooling="truncate")
        study = server.study(corpus, ["x"])
        job = server.start_import(corpus, texts)
        embedded = embedded_more(server, 0)
        assert ids_of(server.post(f"{study}/searches", keywords='"report 599"')) == ["600"]
        assert 0 < server.get(f"/v1/jobs/{job['id']}")["progress"] < 1
        server.kill()
    first_chunks = set(server.folder.glob("corpora/*/vectors/*"))
    with serving(tmp_path / "data") as server:
        embedded_more(server, max(embedded, server.get(corpus)["embedded"]))
        server.post(f"/v1/jobs/{job['id']}/cancel")
        with pytest.raises(Failed, match="cancelled"):
            server.finish(job)
        with pytest.raises(Failed, match="Resume it"):
            server.post(f"{study}/batches", size=1)
        assert server.post(f"{corpus}/embeddings")["embedded"] == 600
        assert server.table(f"{corpus}/vectors")["document_id"].n_unique() == 600
    assert first_chunks < set(server.folder.glob("corpora/*/vectors/*"))


def test_the_folder_is_private_and_has_one_server(api):
    assert api.folder.stat().st_mode & 0o777 == 0o700
    code, output = nucleate("serve", "--data-dir", api.folder, "--port", free_port())
    assert (code, "Another Nucleate is serving" in output) == (1, True)


def test_another_address_needs_tls_and_a_weak_token_is_refused(tmp_path):
    code, output = nucleate("serve", "--data-dir", tmp_path, "--host", "0.0.0.0")
    assert (code, "unencrypted" in output) == (2, True)
    code, output = nucleate("serve", "--data-dir", tmp_path, NUCLEATE_ADMIN_TOKEN="admin")
    assert (code, "NUCLEATE_ADMIN_TOKEN" in output) == (1, True)


def test_a_terminal_is_shown_a_sign_in_link_to_the_example_and_the_token_can_be_replaced(tmp_path):
    ours, theirs = pty.openpty()
    command = [NUCLEATE, "serve", "--data-dir", tmp_path, "--port", str(free_port()), "--example"]
    process = subprocess.Popen(command, stdout=theirs)
    os.close(theirs)
    try:
        with open(ours) as terminal:  # noqa: PTH123
            shown = "".join(terminal.readline() for _ in range(4))
        client = Client(*re.search(r"(http\S+)/#token=(\S+)", shown).groups())
        study = re.search(r"/v1/studies/\w+", shown).group()
        assert len(client.post(f"{study}/batches", size=10)["items"]) == 10
        _, token = nucleate("token", "--data-dir", tmp_path)
        assert Client(client.url, token.strip()).get("/v1/me")["role"] == "administrator"
        assert client.http.get("/v1/me").status_code == 401
    finally:
        process.terminate()
    assert process.wait(20) == 0


def test_a_log_is_never_shown_a_token(tmp_path):
    with serving(tmp_path / "data", NUCLEATE_ADMIN_TOKEN="") as server:
        assert "token=" not in server.log.read_text()
        assert "nucleate token" in server.log.read_text()
