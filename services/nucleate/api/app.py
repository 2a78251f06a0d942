"""The routes, put together."""

from dataclasses import dataclass
from importlib import import_module
from typing import Any

from litestar import Litestar, Router, get
from litestar.datastructures import MutableScopeHeaders, State
from litestar.di import Provide
from litestar.openapi import OpenAPIConfig
from litestar.openapi.spec import Components, SecurityScheme
from litestar.types import Message, Scope

from nucleate.api.access import authenticate, provide_call
from nucleate.api.context import Deferred, Service
from nucleate.api.errors import MAX_BODY_BYTES, answer_error
from nucleate.api.jobs import answer_deferred
from nucleate.api.measuring import measured
from nucleate.api.pages import provide_view, provide_window
from nucleate.api.site import site_router

# The modules with routes, in the order of the description.
RESOURCES = """
    corpora uploads imports studies codebooks searches labels label_imports batches coding teams
    metadata_imports sheets platforms links machines predictions models tunings simulations
    validations analyses reports names deletions jobs tokens
"""
HEADERS = {
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; object-src 'none'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
}


@dataclass(frozen=True)
class Health:
    ready: bool


@get("/v1/health", tags=["service"], sync_to_thread=True)
def get_health(state: State) -> Health:
    state.service.store.database.ping()
    return Health(ready=True)


def create_app(service: Service | None) -> Litestar:
    """Without a service, the app can only describe itself."""
    data_routes = Router(
        "/v1",
        route_handlers=[import_module(f"nucleate.api.{name}").router for name in RESOURCES.split()],
        guards=[authenticate],
        dependencies={
            "call": Provide(provide_call),
            "window": Provide(provide_window),
            "view": Provide(provide_view),
        },
    )
    return Litestar(
        [get_health, data_routes, site_router()],
        state=State({"service": service}),
        exception_handlers={Deferred: answer_deferred, Exception: answer_error},
        request_max_body_size=MAX_BODY_BYTES,
        before_send=[_add_headers],
        middleware=[measured],
        logging_config=None,
        openapi_config=OpenAPIConfig(
            title="Nucleate",
            version="1",
            description="From a few examples of a rare concept to a classified corpus.",
            use_handler_docstrings=True,
            operation_id_creator=_operation_id,
            components=Components(
                security_schemes={"token": SecurityScheme(type="http", scheme="bearer")}
            ),
            security=[{"token": []}],
        ),
    )


async def _add_headers(message: Message, _scope: Scope) -> None:
    if message["type"] == "http.response.start":
        MutableScopeHeaders.from_message(message).update(HEADERS)


def _operation_id(handler: Any, *_: Any) -> str:
    first, *rest = handler.handler_name.split("_")
    return str(first + "".join(word.title() for word in rest))
