"""`nucleate serve`."""

import logging
import signal
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import click
import uvicorn

from nucleate.api.app import create_app
from nucleate.api.context import Service
from nucleate.cli.embedded import embedded_service
from nucleate.cli.example import add_example
from nucleate.cli.settings import read_settings
from nucleate.store.accounts import has_administrator, new_secret, set_administrator


def run(
    data_dir: Path, host: str, port: int, cert: str | None, key: str | None, example: bool
) -> None:
    logging.basicConfig(format="%(asctime)s %(levelname)s %(name)s: %(message)s")
    settings = read_settings()
    # Uvicorn raises the signal again once it has stopped, which must not skip the clean-up.
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(0))
    with _listen(host, port) as listener, embedded_service(data_dir, settings) as service:
        tempfile.tempdir = str(service.store.folder.scratch)  # uploads stay in the private folder
        name = f"[{host}]" if ":" in host else host
        _greet(service, f"http{'s' if cert else ''}://{name}:{port}", data_dir)
        if example:
            click.echo(f"The example study is {add_example(service)}")
        config = uvicorn.Config(
            create_app(service),
            ssl_certfile=cert,
            ssl_keyfile=key,
            log_config=None,
            access_log=False,
            timeout_graceful_shutdown=3,
        )
        with suppress(KeyboardInterrupt):
            uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host}:{port} ({error.strerror}). Choose another --port."
        ) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _greet(service: Service, url: str, data_dir: Path) -> None:
    """A token is shown only on a terminal, since anything else may be a log."""
    click.echo(f"Nucleate is serving {data_dir} at {url}")
    with service.store.database.write() as tx:
        secret = new_secret() if sys.stdout.isatty() and not has_administrator(tx) else None
        if secret:
            set_administrator(tx, secret)
    if secret:
        click.echo(f"Sign in: {url}/#token={secret}")
        click.echo("Keep the token at the end of that link. It is not shown again.")
    else:
        click.echo(f"For a new administrator's token: {sys.argv[0]} token --data-dir {data_dir}")
