"""The commands. Their imports are lazy, since spawned processes import this module too."""

import json
from pathlib import Path
from typing import Any

import click

from nucleate.cli.administration import backup, migrate, reindex, restore, token
from nucleate.cli.file_commands import embed, predict, simulate
from nucleate.cli.options import all_of, data_dir_option
from nucleate.problems import OutOfSpace, Problem, is_out_of_space
lazy from nucleate.api.app import create_app
lazy from nucleate.api.description import describe
lazy from nucleate.cli.deployed import api_service, work
lazy from nucleate.cli.serving import Address, serve_all, serving
lazy from nucleate.cli.settings import read_settings

pem_file = click.Path(exists=True, dir_okay=False)
ADDRESS_OPTIONS = [
    click.option("--host", default="127.0.0.1", show_default=True),
    click.option("--port", type=click.IntRange(1, 65535), default=8765, show_default=True),
    click.option("--tls-cert", type=pem_file, help="A certificate, to serve HTTPS."),
    click.option("--tls-key", type=pem_file, help="Its private key."),
    click.option("--behind-tls-proxy", is_flag=True, help="A proxy in front provides HTTPS."),
]


class Commands(click.Group):
    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except Problem as problem:
            raise click.ClickException(str(problem)) from None
        except Exception as error:
            if not is_out_of_space(error):
                raise
            raise click.ClickException(str(OutOfSpace())) from None


@click.group(
    cls=Commands, commands=[embed, predict, simulate, migrate, token, backup, restore, reindex]
)
@click.version_option(package_name="nucleate")
def main() -> None:
    """From a few examples of a rare concept to a classified corpus."""


@main.command()
@data_dir_option
@all_of(ADDRESS_OPTIONS)
@click.option("--example", is_flag=True, help="Add an example study, unless there is one.")
def serve(data_dir: Path, example: bool, **address: Any) -> None:
    """Run the whole service on this machine."""
    serve_all(data_dir, Address(**address), example)


@main.command()
@data_dir_option
@all_of(ADDRESS_OPTIONS)
def api(data_dir: Path, **address: Any) -> None:
    """Run a deployment's API, set by NUCLEATE_* variables."""
    with serving(Address(**address), api_service(data_dir, read_settings())):
        pass


@main.command()
@data_dir_option
@click.argument("service", type=click.Choice(["embedding", "sampling", "training", "connectors"]))
def worker(data_dir: Path, service: str) -> None:
    """Run one worker of a deployment's service, set by NUCLEATE_* variables."""
    work(service, data_dir, read_settings())


@main.command()
def openapi() -> None:
    """Print the OpenAPI description of the API."""
    click.echo(json.dumps(describe(create_app(None)), indent=1))
