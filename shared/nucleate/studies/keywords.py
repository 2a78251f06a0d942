"""Keyword search: words, "phrases", wildcard*, AND (or a space), OR (or a comma), NOT, brackets."""

import re
from collections import deque

import polars as pl

from nucleate.methods.arrays import Mask
from nucleate.methods.words import UNSPACED
from nucleate.problems import Refused

MOST_TOKENS, MOST_BRACKETS, LONGEST_TERM = 500, 20, 200
TOKEN = re.compile(r'["“„][^"“”„]*["”“]|[(),;]|-(?=[\w"“„(])|[^\s(),;"“”„]+')
EITHER = ("OR", ",", ";")
SYNTAX = 'Write it like: (immigra* OR "asylum seeker") AND border NOT football.'


def matching(texts: pl.Series, query: str) -> Mask:
    tokens = deque(TOKEN.findall(query))
    if len(tokens) > MOST_TOKENS or tokens.count("(") > MOST_BRACKETS:
        raise Refused(
            f"The search has over {MOST_TOKENS} terms and operators, or {MOST_BRACKETS} brackets.",
            "Split it.",
        )
    found = _any_of(tokens)
    if tokens:
        raise Refused("The search closes a bracket that it did not open.", SYNTAX)
    return texts.to_frame("text").select(found).to_series().to_numpy()


def _any_of(tokens: deque[str]) -> pl.Expr:
    options = []
    while tokens and tokens[0] != ")":
        if tokens[0] in EITHER:
            tokens.popleft()
        else:
            options.append(_all_of(tokens))
    if not options:
        raise Refused("The search, or a bracket in it, has no word to look for.", SYNTAX)
    return pl.any_horizontal(options)


def _all_of(tokens: deque[str]) -> pl.Expr:
    needs, negated = [], False
    while tokens and tokens[0] not in (")", *EITHER):
        token = tokens.popleft()
        if token in ("NOT", "-"):
            negated = not negated
        elif token != "AND":
            need = _bracket(tokens) if token == "(" else _term(token)
            needs.append(~need if negated else need)
            negated = False
    if negated or not needs:
        raise Refused("An AND or NOT in the search has no word to apply to.", SYNTAX)
    return pl.all_horizontal(needs)


def _bracket(tokens: deque[str]) -> pl.Expr:
    inner = _any_of(tokens)
    if not tokens:
        raise Refused("The search opens a bracket that it does not close.", SYNTAX)
    tokens.popleft()
    return inner


def _term(token: str) -> pl.Expr:
    term = " ".join(token.strip('"“”„').split())
    core = term.strip("* ")
    if not core or len(core) > LONGEST_TERM or core.count("*") > 5:
        raise Refused(
            f"A term needs 1 to {LONGEST_TERM} characters, and at most five inner asterisks.",
            SYNTAX,
        )
    special = {"*": r"\w*", " ": r"[\s-]+", "'": "['’]", "’": "['’]"}
    body = "".join(special.get(sign) or pl.escape_regex(sign) for sign in core)
    return pl.col("text").str.contains(f"(?i){_edge(term[0])}{body}{_edge(term[-1])}")


def _edge(sign: str) -> str:
    unspaced = pl.Series([sign]).str.contains(UNSPACED).item()
    return r"\b" if sign.isalnum() and not unspaced else ""
