import re

import httpx
import pytest

from tests.serving import Failed


@pytest.fixture(scope="module")
def operations(api):
    paths = api.get("/v1/openapi.json")["paths"]
    return [
        (method.upper(), path) for path in paths for method in paths[path] if path != "/v1/health"
    ]


def test_every_route_wants_a_token(api, operations):
    for method, path in operations:
        response = httpx.request(method, api.url + re.sub(r"{\w+}", "x", path), trust_env=False)
        assert (response.status_code, response.headers["content-type"]) == (
            401,
            "application/problem+json",
        )


def test_a_coder_reaches_only_the_coders_routes(api, operations):
    coder = api.account("coder")
    allowed = {
        path
        for method, path in operations
        if coder.http.request(method, re.sub(r"{\w+}", "x", path)).status_code != 403
    }
    study = "/v1/studies/{study_id}"
    coding = {f"{study}/{path}" for path in ("codebook", "assignments/next", "answers")}
    assert allowed == {"/v1/me", "/v1/me/studies", *coding}


def test_one_lab_never_sees_anothers_data(api, operations, corpus, study):
    stranger = api.account("lead", lab="elsewhere")
    platform = {"name": "P", "kind": "doccano", "url": "http://127.0.0.1:1", "key": "k"}
    ids = {
        "corpus_id": corpus.split("/")[-1],
        "study_id": study.split("/")[-1],
        "batch_id": api.post(f"{study}/batches", size=1)["id"],
        "search_id": api.post(f"{study}/searches", keywords="w1")["id"],
        "job_id": api.http.post(f"{corpus}/embeddings").json()["id"],
        "validation_id": api.post(f"{study}/validations", size=20)["id"],
        "tuning_id": "x",
        "platform_id": api.post("/v1/platforms", **platform)["id"],
        "token_id": api.get("/v1/tokens")["items"][0]["id"],
    }
    label = {"answers": {"Red": "yes"}}
    bodies = {
        "imports": {"files": {"file": ("a.csv", b"text\na")}},
        "labels": {"json": {"labels": [{"document_id": "0-00001", **label}]}},
        "examples": {"json": {"examples": [{"text": "a", **label}]}},
        "searches": {"json": {"keywords": "a"}},
        "batches": {"json": {"size": 1}},
        "strata": {"json": {"concept": "Red"}},
        "units": {"json": {"unit": "sentence"}},
        "encodings": {"json": {"encoder": "all-MiniLM-L6-v2"}},
        "corpus": {"json": {"corpus_id": ids["corpus_id"]}},
        "method": {"json": {}},
        "tunings": {"json": {}},
        "simulations": {"json": {}},
        "{platform_id}": {"json": platform},
        "link": {"json": {"platform_id": ids["platform_id"]}},
        "sheets": {"json": {}},
        "returns": {"files": {"file": ("a.csv", b"item key")}},
        "codebooks": {"json": {}},
        "team": {"json": {}},
        "label-imports": {"files": {"file": ("a.csv", b"id,Red\n0-00001,1")}},
        "answers": {"json": {"key": "a", **label}},
        "reassignments": {"json": {"coder": "a"}},
        "exclusions": {"json": {"coder": "a"}},
        "withdrawals": {"json": {"entries": [1]}},
        "adjudications": {"json": {"decisions": [{"document_id": "0-00001", **label}]}},
        "validations": {"json": {"size": 20}},
        "validation-plans": {"json": {"size": 20}},
        "top-ups": {"json": {"width": 0.1}},
        "predictions": {"json": {"texts": ["a"]}},
    }
    for method, path in operations:
        if "{" in path:
            body = (
                bodies.get(path.split("/")[-1], {})
                if method not in ("GET", "DELETE")
                else {"params": {"concept": "Red", "name": "Study"}}
            )
            assert stranger.http.request(method, path.format(**ids), **body).status_code == 404, (
                path
            )
    assert stranger.get("/v1/corpora")["items"] == stranger.get("/v1/studies")["items"] == []
    assert {token["lab"] for token in stranger.get("/v1/tokens")["items"]} == {"elsewhere"}
    with pytest.raises(Failed, match="no corpus"):
        stranger.study(corpus, ["x"])


def test_a_lead_manages_only_their_own_coders_and_allowed_encoders(api):
    lead = api.account("lead", lab="ours")
    assert lead.account("coder").get("/v1/me")["lab"] == "ours"
    for forbidden in [
        lambda: lead.account("administrator"),
        lambda: lead.account("coder", lab="main"),
        lambda: lead.corpus(lab="main"),
        lambda: lead.corpus(encoder="someone/model"),
    ]:
        with pytest.raises(Failed) as failure:
            forbidden()
        assert failure.value.status == 403


def test_a_token_is_stored_hashed_and_can_be_revoked(api):
    request = {"json": {"name": "Leaver", "role": "lead"}, "headers": {"Idempotency-Key": "leaver"}}
    issued, repeated = (api.call("POST", "/v1/tokens", **request).json() for _ in range(2))
    assert repeated == issued | {"token": None}
    stored = b"".join(path.read_bytes() for path in [api.log, *api.folder.glob("nucleate.db*")])
    assert issued["token"].encode() not in stored
    assert api.token.encode() not in stored
    headers = {"Authorization": f"Bearer {issued['token']}"}
    assert api.http.get("/v1/me", headers=headers).status_code == 200
    api.call("DELETE", f"/v1/tokens/{issued['id']}")
    assert api.http.get("/v1/me", headers=headers).status_code == 401


@pytest.mark.parametrize(
    ("request_", "status"),
    [
        ({"content": b"{not json"}, 400),
        ({"content": b"[" * 100_000}, 422),
        ({"content": b" " * (33 * 2**20)}, 413),
        ({"json": {"name": "a", "colour": "red"}}, 422),
    ],
    ids=["syntax", "nesting", "size", "field"],
)
def test_a_bad_request_gets_a_problem_with_a_remedy(api, request_, status):
    response = api.http.post("/v1/corpora", **request_)
    assert (response.status_code, response.headers["content-type"]) == (
        status,
        "application/problem+json",
    )
    assert response.json()["remedy"]
