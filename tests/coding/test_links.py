"""What needs no real platform. tests/integrations has the rest."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from tests.serving import Failed

KEY = "the-platforms-key"


@pytest.fixture
def babbler():
    """A server that gives every call its `answer`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.rfile.read(int(self.headers.get("Content-Length", 0)))
            server.calls += 1
            self.send_response(server.answer[0])
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(server.answer[1].encode())

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.calls = 0
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        yield server
        server.shutdown()


@pytest.mark.parametrize("kind", ["label_studio", "doccano"])
@pytest.mark.parametrize(
    ("answer", "words"),
    [
        ((200, f"<html>{KEY}"), "did not answer as"),
        ((200, "[" * 5000), "did not answer as"),
        ((500, KEY), "status 500"),
        ((307, ""), "status 307"),
    ],
)
def test_nonsense_fails_clearly_and_never_shows_the_key(api, study, babbler, kind, answer, words):
    babbler.answer, url = answer, f"http://127.0.0.1:{babbler.server_port}"
    platform = api.post("/v1/platforms", name="P", kind=kind, url=url, key=KEY)
    api.call("PUT", f"{study}/link", json={"platform_id": platform["id"], "poll_seconds": None})
    with pytest.raises(Failed, match=words) as failure:
        api.post(f"{study}/link/syncs")
    assert KEY not in f"{failure.value} {platform} {api.get(f'{study}/link')} {api.log.read_text()}"
    assert babbler.calls == 1


def test_only_an_administrator_opens_a_platform_and_for_one_lab(api, study):
    about = {"name": "P", "kind": "doccano", "url": "https://doccano.invalid", "key": KEY}
    with pytest.raises(Failed, match="Only an administrator"):
        api.account("lead").post("/v1/platforms", **about)
    with pytest.raises(Failed, match="in the clear") as failure:
        api.post("/v1/platforms", **about | {"url": "http://doccano.invalid"})
    assert KEY not in str(failure.value)
    theirs = api.post("/v1/platforms", lab="theirs", **about)
    with pytest.raises(Failed, match="no platform"):
        api.call("PUT", f"{study}/link", json={"platform_id": theirs["id"]})
    assert theirs not in api.account("lead").get("/v1/platforms")["items"]
