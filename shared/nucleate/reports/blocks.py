"""A report as blocks, written as HTML or Markdown. Users' text stays text in both."""

import base64
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from html import escape

from nucleate.methods.intervals import Interval

STYLE = """
body { font: 16px/1.55 Georgia, serif; max-width: 52rem; margin: 2rem auto; padding: 0 1rem; }
h1, h2, h3, table { font-family: system-ui, sans-serif; }
table { border-collapse: collapse; font-size: 0.85rem; margin: 1rem 0; }
table { display: block; overflow-x: auto; }
th, td { text-align: left; vertical-align: top; padding: 0.3rem 1rem 0.3rem 0; }
tr { border-bottom: 1px solid #ccc; }
img { max-width: 100%; }
"""


@dataclass(frozen=True)
class Heading:
    level: int
    text: str


@dataclass(frozen=True)
class Grid:
    """A table. Each row has its cells by their columns' names."""

    rows: Sequence[Mapping[str, object]]


@dataclass(frozen=True)
class Chart:
    """`draw` gives SVG. Markdown leaves charts out, so each has a table of its numbers."""

    description: str
    draw: Callable[[], bytes]


type Block = Heading | Grid | Chart | str


def as_html(title: str, blocks: Sequence[Block]) -> str:
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    head = (
        '<!doctype html>\n<html lang="en"><meta charset="utf-8">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        f"<title>{escape(title)}</title><style>{STYLE}</style>"
    )
    return "\n".join([head, *map(_html, [Heading(1, title), *blocks]), "</html>\n"])


def _html(block: Block) -> str:
    match block:
        case Heading(level, text):
            return f"<h{level}>{escape(text)}</h{level}>"
        case Grid(rows):
            lines = [("th", [*rows[0]]), *(("td", row.values()) for row in rows)]
            cells = (
                "".join(f"<{tag}>{escape(str(cell))}</{tag}>" for cell in row) for tag, row in lines
            )
            return f"<table><tr>{'</tr><tr>'.join(cells)}</tr></table>"
        case Chart(description, draw):
            source = f"data:image/svg+xml;base64,{base64.b64encode(draw()).decode()}"
            return f'<img alt="{escape(description)}" src="{source}">'
        case _:
            return f"<p>{escape(block)}</p>"


def as_markdown(title: str, blocks: Sequence[Block]) -> str:
    written = (
        _markdown(block) for block in [Heading(1, title), *blocks] if not isinstance(block, Chart)
    )
    return "\n\n".join(written) + "\n"


def _markdown(block: Heading | Grid | str) -> str:
    match block:
        case Heading(level, text):
            return f"{'#' * level} {_plain(text)}"
        case Grid(rows):
            lines = [rows[0], ["---"] * len(rows[0]), *(row.values() for row in rows)]
            return "\n".join(f"| {' | '.join(map(_plain, line))} |" for line in lines)
        case _:
            return _plain(block)


def _plain(value: object) -> str:
    return re.sub(r"([\\`*_\[\]<>|#&$~])", r"\\\1", " ".join(str(value).split()))


def shown(interval: Interval | None, form: str = ".2f") -> str:
    if interval is None:
        return "not measured"
    estimate = "unknown" if interval.estimate is None else format(interval.estimate, form)
    return f"{estimate} ({interval.lower:{form}} to {interval.upper:{form}})"
