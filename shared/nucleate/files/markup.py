"""HTML as a person reads it."""

import re

lazy from selectolax.lexbor import LexborHTMLParser, LexborNode

from nucleate.problems import Refused

MAX_OPEN_TAGS = 5_000
BLOCKS = "p|div|h[1-6]|ul|ol|dl|table|blockquote|pre|article|section|header|footer|figure|hr"
BREAKS = {
    **dict.fromkeys(BLOCKS.replace("h[1-6]", "h1|h2|h3|h4|h5|h6").split("|"), "\n\n"),
    **dict.fromkeys(["li", "tr", "dt", "dd"], "\v"),  # a line's end, unless there is one
    **dict.fromkeys(["td", "th"], " "),
}
UNSEEN = {"script", "style", "head", "template"}


def parsed(html: str) -> LexborHTMLParser:
    """Parsing takes the square of the depth in time, so that is limited first."""
    if html.count("<") > MAX_OPEN_TAGS:
        depth = 0
        for end in re.finditer(r"(?i)<(/?)(?:div|span|ul|ol|table|blockquote|section|b|i)\b", html):
            depth = max(0, depth + (-1 if end[1] else 1))
            if depth > MAX_OPEN_TAGS:
                raise Refused("Its HTML is nested too deeply.", "Save the texts without markup.")
    return LexborHTMLParser(html)


def html_text(html: str) -> str:
    body = parsed(html).body
    return shown(body) if body else ""


def shown(root: LexborNode) -> str:
    pieces: list[str] = []
    waiting: list[LexborNode | str] = [root]
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            pieces.append(node)
        elif node.tag == "-text":
            pieces.append(re.sub(r"\s+", " ", node.text_content or ""))
        elif node.tag == "br":
            pieces.append("\n")
        elif node.tag not in UNSEEN:
            edge = BREAKS.get(node.tag or "", "")
            waiting += [edge, *reversed(list(node.iter(include_text=True))), edge]
    return re.sub(r"\s{2,}|\v", _one_gap, "".join(pieces)).strip()


def _one_gap(gap: re.Match[str]) -> str:
    return "\n" * min(2, gap[0].count("\n")) or ("\n" if "\v" in gap[0] else " ")
