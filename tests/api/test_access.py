import re

import httpx
import pytest
from sqlalchemy import NullPool, create_engine, make_url

from nucleate.store.tables import tunings
from tests.planted import nucleus, planted
from tests.scripted import scripted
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
    own = "codebook", "assignments/next", "assignments/release", "answers", "retractions"
    coding = {f"{study}/{path}" for path in own}
    assert allowed == {"/v1/me", "/v1/me/studies", *coding}


def stored_tuning(api, study_id):
    """Written straight to the store, since training even a tiny model must first load torch."""
    if server := getattr(api, "postgresql", None):
        url = make_url(server.url).set(drivername="postgresql+psycopg")
    else:
        url = f"sqlite:///{api.folder / 'nucleate.db'}"
    counts = dict.fromkeys(["log_length", "codebook_version", "labels", "documents", "seconds"], 1)
    about = {"request": {"model": "m"}, "revision": "r", "cuts": [0.0], "device": "cpu"}
    with create_engine(url, poolclass=NullPool).begin() as tx:
        made = tx.execute(tunings.insert().values(study_id=study_id, **counts, **about))
    [tuning_id] = made.inserted_primary_key
    (api.folder / "tunings" / tuning_id).mkdir(parents=True)
    return tuning_id


def kept_analysis(owner, study):
    [validation] = owner.get(f"{study}/validations")["items"]
    owner.post(f"{study}/validations/{validation['id']}/trends", time="year", keep="Trend")
    return owner.get(f"{study}/analyses")["items"][0]["id"]


def records_of(owner, api, platform):
    """The id of one real record of every kind in the owner's lab, by its name in the routes."""
    documents = planted(60, shares=(0.3, 0.3))
    corpus = owner.corpus(documents)
    study = owner.study(corpus, ["Red"])
    # Without a no, a request to fine-tune is accepted, and its job ends before it loads a model.
    owner.label(study, nucleus(documents, concepts=["Red"]))
    platform_id = api.post("/v1/platforms", **platform, lab=owner.get("/v1/me")["lab"])["id"]
    owner.call("PUT", f"{study}/link", json={"platform_id": platform_id, "poll_seconds": None})
    design = {"label_column": "truth", "examples": 2, "rounds": 1, "runs": 2, "size": 2}
    return {
        "corpus_id": corpus.split("/")[-1],
        "study_id": (study_id := study.split("/")[-1]),
        "batch_id": owner.post(f"{study}/batches", size=1, strategy="random")["id"],
        "key": owner.post(f"{study}/assignments/next")["items"][0]["key"],
        "search_id": owner.post(f"{study}/searches", keywords="w1")["id"],
        "job_id": owner.post(f"{corpus}/simulations", strategies=["random"], **design)["id"],
        "validation_id": owner.post(f"{study}/validations", size=20)["id"],
        "analysis_id": kept_analysis(owner, study),
        "machine_id": owner.post(f"{study}/machines", name="Recorded")["id"],
        "tuning_id": stored_tuning(api, study_id),
        "platform_id": platform_id,
        "token_id": owner.post("/v1/tokens", name="Coder", role="coder")["id"],
    }


def statuses(client, operations, ids, platform):
    """Each operation's status, when the client asks it of these records."""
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
        "link": {"json": {"platform_id": ids["platform_id"], "poll_seconds": None}},
        "sheets": {"json": {}},
        "returns": {"files": {"file": ("a.csv", b"item key")}},
        "codebooks": {"json": {}},
        "team": {"json": {}},
        "metadata-imports": {"files": {"file": ("a.csv", b"id,party\n0-00001,a")}},
        "label-imports": {"files": {"file": ("a.csv", b"id,Red\n0-00001,1")}},
        "answers": {"json": {"key": ids["key"], **label}},
        "retractions": {"json": {"key": ids["key"]}},
        "name": {"json": {"name": "Study"}},
        "reassignments": {"json": {"coder": "a"}},
        "exclusions": {"json": {"coder": "a"}},
        "withdrawals": {"json": {"entries": [1]}},
        "adjudications": {"json": {"decisions": [{"document_id": "0-00001", **label}]}},
        "validations": {"json": {"size": 20}},
        "validation-plans": {"json": {"size": 20}},
        "regressions": {"json": {"concept": "Red"}},
        "tables": {"json": {"rows": "year", "columns": "year"}},
        "trends": {"json": {"time": "year"}},
        "overlaps": {"json": {}},
        "comparisons": {"json": {"earlier": ids["validation_id"]}},
        "top-ups": {"json": {"width": 0.1}},
        "predictions": {"json": {"texts": ["a"]}},
        **{name: {"json": {"concept": "Red"}} for name in ["words", "themes"]},
        "explanations": {"json": {"concept": "Red", "document_id": "0-00001"}},
        **{name: {"json": {"name": "Recorded"}} for name in ["machines", "{machine_id}"]},
        **{name: {"json": {}} for name in ["next", "trials", "reading-plans", "readings"]},
    }
    query = {"params": {"concept": "Red", "name": "Study", "column": "year"}}
    deletions = sorted((one for one in operations if one[0] == "DELETE"), reverse=True)
    found = {}
    # Deletions come last, and a record's parts before the record.
    for method, path in [one for one in operations if one not in deletions] + deletions:
        request = query if method in ("GET", "DELETE") else bodies.get(path.split("/")[-1], {})
        if (method, path.split("/")[-2:]) == ("POST", ["{machine_id}", "answers"]):
            request = {"json": {"answers": [{"document_id": "0-00001", "scores": {"Red": 1}}]}}
        found[method, path] = client.http.request(method, path.format(**ids), **request).status_code
    return found


def test_one_lab_never_sees_anothers_data(api, operations):
    """The two leads differ only in their lab, so only the lab can explain a 404 for one of them."""
    owner, stranger = (api.account("lead", "Lead", lab=lab) for lab in ("here", "elsewhere"))
    of_records = [(method, path) for method, path in operations if "{" in path]
    of_parts = [(method, path) for method, path in operations if path.count("{") > 1]
    with scripted(400) as server:
        platform = {"name": "P", "kind": "doccano", "url": server.url, "key": "k"}
        ids = records_of(owner, api, platform)

        lists = ["corpora", "studies", "me/studies", "platforms"]
        assert [name for name in lists if stranger.get(f"/v1/{name}")["items"]] == []
        assert [name for name in lists if not owner.get(f"/v1/{name}")["items"]] == []
        assert {token["lab"] for token in stranger.get("/v1/tokens")["items"]} == {"elsewhere"}
        with pytest.raises(Failed, match="no corpus"):
            stranger.study(ids["corpus_id"], ["x"])

        assert statuses(stranger, of_records, ids, platform) == dict.fromkeys(of_records, 404)

        own_study = stranger.study(stranger.corpus(planted(30)), ["Red"])
        mixed = ids | {"study_id": own_study.split("/")[-1]}
        assert statuses(stranger, of_parts, mixed, platform) == dict.fromkeys(of_parts, 404)

        owners = statuses(owner, of_records, ids, platform)
    unproven = [operation for operation, status in owners.items() if status == 404]
    assert unproven == [], "Give these a real record in records_of, or a body that names one."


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
