"""The commands. Each imports what it needs, since spawned processes import this module too."""

import ipaddress
import json
from pathlib import Path

import click
from platformdirs import user_data_path

from nucleate.cli.file_commands import embed, simulate
from nucleate.problems import Problem

data_dir_option = click.option(
    "--data-dir",
    type=click.Path(file_okay=False, path_type=Path),
    default=user_data_path("nucleate", appauthor=False),
    envvar="NUCLEATE_DATA_DIR",
    show_default=True,
    help="Where corpora, labels and models are kept.",
)
pem_file = click.Path(exists=True, dir_okay=False)


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            raise click.ClickException(str(problem)) from None


@click.group(cls=Commands, commands=[embed, simulate])
@click.version_option(package_name="nucleate")
def main() -> None:
    """From a few examples of a rare concept to a classified corpus."""


@main.command()
@data_dir_option
@click.option("--host", default="127.0.0.1", show_default=True)
@click.option("--port", type=click.IntRange(1, 65535), default=8765, show_default=True)
@click.option("--tls-cert", type=pem_file, help="A certificate, to serve HTTPS.")
@click.option("--tls-key", type=pem_file, help="Its private key.")
@click.option("--behind-tls-proxy", is_flag=True, help="A proxy in front provides HTTPS.")
@click.option("--example", is_flag=True, help="Add an example study, unless there is one.")
def serve(
    data_dir: Path,
    host: str,
    port: int,
    tls_cert: str | None,
    tls_key: str | None,
    behind_tls_proxy: bool,
    example: bool,
) -> None:
    """Run the whole service on this machine."""
    if not (_is_loopback(host) or tls_cert or behind_tls_proxy):
        raise click.UsageError(
            f"On {host}, tokens and texts would cross the network unencrypted. Give --tls-cert and "
            "--tls-key, or --behind-tls-proxy if a proxy provides HTTPS."
        )
    from nucleate.cli.serving import run

    run(data_dir, host, port, tls_cert, tls_key, example)


@main.command()
@data_dir_option
def token(data_dir: Path) -> None:
    """Print a new token for the administrator, and revoke the old one."""
    from nucleate.cli.settings import Settings
    from nucleate.store.accounts import new_secret, set_administrator
    from nucleate.store.database import Database
    from nucleate.store.folder import Folder

    path, url = Folder(data_dir).database, Settings().database_url
    if not (url or path.exists()):
        raise click.ClickException(f"{data_dir} has no data. Give the --data-dir that you serve.")
    secret = new_secret()
    with Database(path, url).write() as tx:
        set_administrator(tx, secret)
    click.echo(secret)


@main.command()
def openapi() -> None:
    """Print the OpenAPI description of the API."""
    from nucleate.api.app import create_app
    from nucleate.api.description import describe

    click.echo(json.dumps(describe(create_app(None)), indent=1))


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
