import mimetypes

from litestar.testing import create_test_client

from nucleate.api.site import site_router

FILES = {
    "main.js": "text/javascript",
    "swagger-ui-bundle.js": "text/javascript",
    "styles/base.css": "text/css",
    "index.html": "text/html",
}


def test_the_pages_files_keep_their_media_types_whatever_the_registry_says():
    for suffix in (".js", ".css", ".html"):
        mimetypes.add_type("text/plain", suffix)  # as read_windows_registry does
    with create_test_client([site_router()], logging_config=None) as client:
        served = {name: client.get(f"/static/{name}").headers["content-type"] for name in FILES}
    assert {name: kind.partition(";")[0] for name, kind in served.items()} == FILES
