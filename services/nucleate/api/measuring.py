"""Time and log each request, by its route: an address may hold a user's words."""

import logging
import time

from litestar.types import ASGIApp, Message, Receive, Scope, Send
from prometheus_client import Histogram

REQUEST_SECONDS = Histogram(
    "nucleate_request_seconds",
    "The time to the start of an answer.",
    ["method", "route", "status"],
    buckets=[0.01, 0.05, 0.25, 1, 5, 30],
)
log = logging.getLogger(__name__)


def measured(app: ASGIApp) -> ASGIApp:
    async def measuring(scope: Scope, receive: Receive, send: Send) -> None:
        start = time.monotonic()

        async def sending(message: Message) -> None:
            if message["type"] == "http.response.start":
                route = {"method": scope.get("method"), "route": scope["path_template"]}
                fields = route | {"status": message["status"]}
                REQUEST_SECONDS.labels(**fields).observe(seconds := time.monotonic() - start)
                log.info("Request", extra={"fields": fields | {"seconds": round(seconds, 3)}})
            await send(message)

        await app(scope, receive, sending)

    return measuring
