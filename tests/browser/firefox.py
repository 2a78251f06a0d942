"""Firefox as users install it, which Playwright cannot drive, over WebDriver BiDi."""

import json
import re
from contextlib import contextmanager
from itertools import count

from websockets.sync.client import connect

from tests.servers import Process, program, until


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers = socket, count()
        self.command("session.new", capabilities={})
        self.context = self.command("browsingContext.create", type="tab")["context"]

    def command(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.numbers), "method": method, "params": params}))
        reply = json.loads(self.socket.recv(60))
        assert reply["type"] == "success", reply
        return reply["result"]

    def open(self, url):
        self.command("browsingContext.navigate", context=self.context, url=url, wait="complete")

    def value(self, expression):
        target = {"context": self.context}
        found = self.command(
            "script.evaluate", expression=expression, target=target, awaitPromise=False
        )
        return found["result"].get("value")

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.command("input.performActions", context=self.context, actions=[keyboard])


@contextmanager
def firefox(folder):
    command = [
        program("firefox-esr"),
        "--headless",
        "--profile",
        folder,
        "--remote-debugging-port=0",
    ]
    browser = Process(command, folder / "log")
    try:
        address = until(lambda: re.search(r"ws://\S+", (folder / "log").read_text()))[0]
        with connect(f"{address}/session", proxy=None) as socket:
            yield Tab(socket)
    finally:
        browser.kill()
