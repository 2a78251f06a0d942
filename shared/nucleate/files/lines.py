"""The lines of a text file, or a refusal that says where it cannot be decoded."""

import io
from collections.abc import Iterator
from pathlib import Path
from typing import IO

from nucleate.files.table import MAX_BYTES_READ_WHOLE, MAX_CHARACTERS, check_size
from nucleate.problems import Refused, quoted

MAX_LINE_LENGTH = 10 * MAX_CHARACTERS
OPENING_BYTES = 4_096


def opening(content: bytes, encoding: str) -> str:
    """The first filled lines, trimmed, by which exports are told apart. It refuses nothing."""
    try:
        text = content[:OPENING_BYTES].decode(encoding, "replace").lstrip("\ufeff")
    except LookupError, UnicodeError:
        return ""
    return "".join(f"{line.strip()}\n" for line in text.splitlines() if line.strip())


def read_whole(path: Path, encoding: str) -> str:
    """Exports that were pasted together have a byte order mark at each seam."""
    check_size(path.stat().st_size, MAX_BYTES_READ_WHOLE)
    lines = read_lines(path.open("rb"), encoding, MAX_BYTES_READ_WHOLE)
    return "".join(lines).replace("\ufeff", "")


def read_lines(file: IO[bytes], encoding: str, longest: int = MAX_LINE_LENGTH) -> Iterator[str]:
    """Every kind of line end becomes a line feed. Closes the file."""
    number = 0
    try:
        with file, io.TextIOWrapper(file, encoding) as text:
            while line := text.readline(longest):
                number += 1
                if len(line) == longest:
                    raise Refused(
                        f"Line {number} is longer than {longest:,} characters.", "Split it."
                    )
                if number == 1 and line.startswith("ï»¿"):
                    raise Refused(
                        f"It is marked as utf-8, not {encoding}.", "Leave out `encoding`."
                    )
                yield line if number > 1 else line.removeprefix("\ufeff")
    except LookupError:
        raise Refused(
            f"There is no encoding {quoted(encoding)}.", "Usual ones are utf-8, cp1252 and utf-16."
        ) from None
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            number += error.object[: error.start].count(b"\n")
        raise Refused(
            f"Line {number + 1} is not {encoding} text.",
            'Save the file as "CSV UTF-8", or name its encoding: encoding=cp1252 for Excel in '
            'western Europe and the Americas, encoding=utf-16 for "Unicode text".',
            code="file-encoding",
        ) from None
