"""A CSV file into a corpus, beside the sqlite3 command's bulk load and an index on the ids."""

import subprocess
import tempfile
import time
from pathlib import Path

import click

from benchmarks.generated import generated
from benchmarks.replaying import row
from benchmarks.scale import Memory
from benchmarks.studies import corpora_option, fresh_service
from tests.servers import until

PART = 50_000


def stored(api, file):
    """Seconds until its documents can be searched. Their embedding is then cancelled."""
    corpus, start = api.corpus(), time.perf_counter()
    with file.open("rb") as content:
        job = api.start_import(corpus, content, file.name)
    until(lambda: api.get(corpus)["documents"], 600)
    seconds = time.perf_counter() - start
    api.post(f"/v1/jobs/{job['id']}/cancel")
    api.get(f"/v1/jobs/{job['id']}", wait=60)
    return seconds


@click.command(help=__doc__)
@corpora_option
def main(corpora):
    row("Texts", "MB", "Nucleate (s)", "sqlite3 (s)", "Most memory of its own (MB)")
    with tempfile.TemporaryDirectory() as folder, fresh_service() as api:
        file, memory = Path(folder) / "corpus.csv", Memory(api.process.pid)
        generated(corpora, 100, "long", 0).write_csv(file)
        stored(api, file)  # starts the encoder, which checks the first text
        for kind, parts in [("long", 1), ("long", 10), ("short", 40)]:
            with file.open("wb") as content:
                for seed in range(parts):
                    part = generated(corpora, PART, kind, 0, seed)
                    part.write_csv(content, include_header=not seed)
            memory.peak *= 0
            ours, start = stored(api, file), time.perf_counter()
            load = [f".import --csv {file} documents", "CREATE UNIQUE INDEX ids ON documents (id)"]
            subprocess.run(["sqlite3", f"{folder}/{kind}{parts}.db", *load], check=True)
            row(
                kind,
                file.stat().st_size >> 20,
                ours,
                time.perf_counter() - start,
                int(memory.peak[0]),
            )


if __name__ == "__main__":
    main()
