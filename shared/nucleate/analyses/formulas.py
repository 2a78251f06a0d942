"""The part of R's formulas that names terms. A formula is never evaluated as code."""

import re
from dataclasses import dataclass
from itertools import combinations, product

from nucleate.problems import Refused, quoted

TOKEN = re.compile(r"`[^`]+`|[~+*:()]|[^~+*:()`]+")
CATEGORICAL = ("factor", "as.factor", "C")
MAX_DEPTH, MAX_TERMS = 10, 200
type Term = tuple[str, ...]


@dataclass(frozen=True)
class Formula:
    outcome: str
    terms: list[Term]
    categorical: list[str]


def parse(text: str) -> Formula:
    parser = _Parser(text)
    outcome = parser.name()
    parser.expect("~")
    terms = parser.sum(0)
    parser.expect("")
    return Formula(outcome, distinct(terms), parser.categorical)


def distinct(terms: list[Term]) -> list[Term]:
    """Main effects first, as R has them."""
    first = {frozenset(term): tuple(dict.fromkeys(term)) for term in reversed(terms)}
    return sorted((first[key] for key in dict.fromkeys(map(frozenset, terms)) if key), key=len)


def with_margins(term: Term) -> list[Term]:
    return [part for size in range(len(term)) for part in combinations(term, size + 1)]


class _Parser:
    def __init__(self, text: str) -> None:
        self.text, self.categorical = text, list[str]()
        self.tokens = ["", *reversed([one.strip() for one in TOKEN.findall(text) if one.strip()])]

    def sum(self, depth: int) -> list[Term]:
        terms = self.crossing(depth)
        while self.takes("+"):
            terms += self.crossing(depth)
        return terms

    def crossing(self, depth: int) -> list[Term]:
        terms = self.interaction(depth)
        while self.takes("*"):
            other = self.interaction(depth)
            terms = terms + other + self.products(terms, other)
        return terms

    def interaction(self, depth: int) -> list[Term]:
        terms = self.atom(depth)
        while self.takes(":"):
            terms = self.products(terms, self.atom(depth))
        return terms

    def atom(self, depth: int) -> list[Term]:
        if depth < MAX_DEPTH and self.takes("("):
            terms = self.sum(depth + 1)
        elif self.takes("1"):
            return [()]
        elif (name := self.name()) in CATEGORICAL and self.takes("("):
            self.categorical.append(name := self.name())
            terms = [(name,)]
        else:
            return [(name,)]
        self.expect(")")
        return terms

    def products(self, one: list[Term], other: list[Term]) -> list[Term]:
        if len(one) * len(other) > MAX_TERMS:
            raise Refused(f"The formula has over {MAX_TERMS} terms.", "Use fewer interactions.")
        return [a + b for a, b in product(one, other)]

    def name(self) -> str:
        if self.tokens[-1] in ("", *"~+*:()"):
            raise self.misplaced()
        return self.tokens.pop().strip("`")

    def takes(self, token: str) -> bool:
        if is_next := self.tokens[-1] == token:
            self.tokens.pop()
        return is_next

    def expect(self, token: str) -> None:
        if not self.takes(token):
            raise self.misplaced()

    def misplaced(self) -> Refused:
        place = f"at {quoted(self.tokens[-1])}" if self.tokens[-1] else "to its end"
        return Refused(
            f"The formula {quoted(self.text)} cannot be read {place}.",
            "Write it like `Housing ~ outlet * factor(year) + length`. For a function of a column, "
            "such as its logarithm, add that as metadata.",
        )
