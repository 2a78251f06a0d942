"""What exports of literature databases share: a title and an abstract as the text."""

from collections.abc import Mapping, Sequence

from nucleate.files.table import Table, check_width, name_key, slices_of
from nucleate.problems import Refused

TEXTS = ("title", "abstract")


def references_table(
    records: Sequence[Mapping[str, str]], names: Mapping[str, Sequence[str]], id_: str | None
) -> Table:
    """Each of `names` takes the first of its tags that a record fills. Other tags stay columns."""
    if not records:
        raise Refused("It holds no reference.", "Export it again.")
    aliases = {name_key(tag): name for name, tags in names.items() for tag in tags}
    named = [_renamed(record, names) for record in records]
    found = dict.fromkeys(name for record in named for name in record)
    check_width(len(found))
    columns = list(dict.fromkeys([*TEXTS, *found]))
    rows = ([record.get(name, "") for name in columns] for record in named)
    return Table(
        columns,
        slices_of(enumerate(rows, 1)),
        "record",
        texts=TEXTS,
        id=id_ if id_ in columns else None,
        aliases=aliases,
        is_export=True,
    )


def _renamed(record: Mapping[str, str], names: Mapping[str, Sequence[str]]) -> dict[str, str]:
    rest, named = dict(record), {}
    for name, tags in names.items():
        if tag := next((tag for tag in tags if rest.get(tag)), None):
            named[name] = rest.pop(tag)
    return named | {tag: value for tag, value in rest.items() if value and tag not in named}


def identifies(records: Sequence[Mapping[str, str]], field: str) -> bool:
    """Whether every record has a value of its own."""
    return len({record.get(field, "") for record in records} - {""}) == len(records)


def check_ended(begun: int, ended: int) -> None:
    if begun != ended:
        raise Refused(
            f"It begins {begun:,} records, but only {ended:,} end with the line ER.",
            "The file was cut off or edited. Export it again.",
        )
