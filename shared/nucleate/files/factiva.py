"""Factiva's articles, saved as HTML with or without their indexing."""

import re
from pathlib import Path

lazy from selectolax.lexbor import LexborNode

from nucleate.files.lines import read_whole
from nucleate.files.markup import parsed, shown
from nucleate.files.news import DAY, day_of
from nucleate.files.references import identifies
from nucleate.files.table import Layout, Table, slices_of
from nucleate.problems import Refused

NAMES = {
    "SN": "outlet",
    "PD": "date",
    "HD": "headline",
    "BY": "byline",
    "SE": "section",
    "WC": "length",
    "LA": "language",
    "NS": "subject",
    "RE": "geographic",
    "AN": "accession",
    "CO": "company",
    "IN": "industry",
    "PG": "page",
    "ET": "time",
    "PUB": "publisher",
}


def read_factiva(path: Path, layout: Layout) -> Table:
    page = parsed(read_whole(path, layout.encoding))
    # An article may be wrapped in another of the same class, and css() includes the node itself.
    nodes = [
        node
        for node in page.css("div.article")
        if len(node.css("div.article")) == 1
        and node.css_first("td.index, .articleParagraph, #hd") is not None
    ]
    if not nodes:
        raise Refused(
            "The page holds no articles from Factiva.",
            'In Factiva, choose "Format for Saving" and "Article Format", and save that page. '
            "From Nexis, download Word files. Put other pages' HTML in a table's column.",
        )
    articles = [_indexed(node) if node.css_first("td.index") else _plain(node) for node in nodes]
    for article in articles:
        article["date"] = day_of(article.get("date", ""))
        article["accession"] = article.get("accession", "").rpartition(" ")[2]
    names = ["text", "outlet", "date", "headline", *(name for one in articles for name in one)]
    columns = list(dict.fromkeys(names))
    rows = ([article.get(name, "") for name in columns] for article in articles)
    id_ = "accession" if identifies(articles, "accession") else None
    return Table(columns, slices_of(enumerate(rows, 1)), "article", id=id_, is_export=True)


def _indexed(article: LexborNode) -> dict[str, str]:
    fields = {}
    for label in article.css("td.index"):
        if label.parent and (cells := [c for c in label.parent.iter() if c.tag == "td"][1:]):
            fields[label.text().strip()] = shown(cells[0])
    text = "\n\n".join(filter(None, [fields.pop("LP", ""), fields.pop("TD", "")]))
    return {NAMES.get(code, code): value for code, value in fields.items()} | {"text": text}


def _plain(article: LexborNode) -> dict[str, str]:
    """Unlabelled lines: the length, the date, perhaps a time, and the outlet."""
    text = "\n\n".join(filter(None, map(shown, article.css(".articleParagraph"))))
    found = {"text": text}
    for name, selector in (("headline", "#hd, [class$=Headline]"), ("byline", ".author")):
        if node := article.css_first(selector):
            found[name] = shown(node)
    lines = [shown(node) for node in article.iter() if node.tag == "div"]
    lines = [line for line in lines if line and line not in found.values()]
    if (at := next((k for k, line in enumerate(lines) if DAY.match(line)), None)) is not None:
        found["date"] = lines[at]
        found["outlet"] = next((s for s in lines[at + 1 :] if not re.match(r"\d\d?:\d\d", s)), "")
    if last := article.css("p")[-1:]:
        number = re.fullmatch(r"Do[ck]umento? (\w+)", shown(last[0]))
        found["accession"] = number[1] if number else ""
    return found
