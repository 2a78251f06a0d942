"""The OpenAPI description, completed with what Litestar leaves out, and the page that shows it."""

import json
import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from litestar import Litestar, Request, Router, get
from litestar.handlers import HTTPRouteHandler
from litestar.response import File, Redirect
from litestar.routes import HTTPRoute
from litestar.static_files import create_static_files_router
from pydantic.json_schema import models_json_schema

from nucleate.api.access import LONGEST_KEY
from nucleate.api.errors import MEDIA_TYPE
from nucleate.files.export import MEDIA_TYPES
from nucleate.studies.requests import Body

PAGE = Path(__file__).parent / "page"
ERRORS = {
    "400": "The request cannot be read.",
    "401": "The token is missing, unknown or revoked.",
    "403": "The token's role does not allow this.",
    "404": "There is no such record in the caller's lab.",
    "409": "Not possible in the present state.",
    "413": "The request is too large.",
    "422": "The request is not valid.",
    "500": "An error of the service.",
}
IDEMPOTENCY_KEY = {
    "name": "Idempotency-Key",
    "in": "header",
    "description": "A call repeated with the same key happens once.",
    "schema": {"type": "string", "maxLength": LONGEST_KEY},
}


@cache
def describe(app: Litestar) -> dict[str, Any]:
    generated = re.sub(
        r"Page_[\w.]+\.(\w+)_", r"\1Page", json.dumps(app.openapi_schema.to_schema())
    )
    description: dict[str, Any] = json.loads(generated)
    described = description["components"]["schemas"]
    # Litestar's own account of pydantic's constraints is incomplete, and wrong for mappings.
    _, bodies = models_json_schema(
        [(body, "validation") for body in _subclasses(Body) if body.__name__ in described],
        ref_template="#/components/schemas/{model}",
    )
    described |= bodies["$defs"]
    description["components"]["responses"] = {
        status: _response(meaning, MEDIA_TYPE, "ProblemDetails")
        for status, meaning in ERRORS.items()
    }
    for path, method, handler in _operations(app):
        operation = description["paths"][path][method]
        responses = operation["responses"]
        if path == "/v1/health":
            operation["security"] = []
            continue
        responses |= {status: {"$ref": f"#/components/responses/{status}"} for status in ERRORS}
        if handler.opt.get("may_defer"):
            meaning = "The work goes on as a job. Wait for it, then follow its result_url."
            responses["202"] = _response(meaning, "application/json", "Job")
        if any(parameter["name"] == "format" for parameter in operation.get("parameters", [])):
            responses["200"]["content"] |= {media_type: {} for media_type in MEDIA_TYPES.values()}
        if method == "post":
            operation.setdefault("parameters", []).append(IDEMPOTENCY_KEY)
        operation["responses"] = dict(sorted(responses.items()))
    return description


def _subclasses(kind: type[Body]) -> Iterator[type[Body]]:
    for child in kind.__subclasses__():
        yield child
        yield from _subclasses(child)


def _operations(app: Litestar) -> Iterator[tuple[str, str, HTTPRouteHandler]]:
    for route in app.routes:
        for handler in route.route_handlers if isinstance(route, HTTPRoute) else []:
            if handler.resolve_include_in_schema():
                for method in handler.http_methods:
                    yield route.path_format, method.lower(), handler


def _response(meaning: str, media_type: str, schema: str) -> dict[str, Any]:
    content = {media_type: {"schema": {"$ref": f"#/components/schemas/{schema}"}}}
    return {"description": meaning, "content": content}


@get("/v1/openapi.json", sync_to_thread=True)
def get_description(request: Request[Any, Any, Any]) -> dict[str, Any]:
    return describe(request.app)


@get("/docs")
async def get_docs() -> File:
    return File(PAGE / "docs.html", content_disposition_type="inline", media_type="text/html")


@get("/")
async def get_root() -> Redirect:
    return Redirect("/docs")


def docs_router() -> Router:
    swagger = find_spec("swagger_ui")  # only its files are used, so it is not imported
    folders = [PAGE, Path(str(swagger and swagger.origin)).parent / "static"]
    files = create_static_files_router("/static", directories=[*folders])
    return Router(
        "", route_handlers=[get_description, get_docs, get_root, files], include_in_schema=False
    )
