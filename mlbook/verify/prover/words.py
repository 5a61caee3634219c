"""Products of matrices as words, sums of them as polynomials, and the rules that shorten them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import sympy
from sympy import Expr

from ..language.terms import ONE
from .scalars import expanded

_RANKS = count(1)


@dataclass(eq=False)
class Letter:
    """A matrix that is not taken apart. One built from others (an inverse, a sum) keeps them in `content`."""

    kind: str
    rows: Expr
    columns: Expr = ONE
    symmetric: bool = False
    positive: bool = False  # definite for a matrix, and in every entry for a vector
    nonnegative: bool = False  # in every entry
    signs: bool = False
    binary: bool = False
    invertible: bool = False
    content: Any = None
    depends: frozenset = frozenset()
    rank: int = field(default_factory=lambda: next(_RANKS))

    def __post_init__(self) -> None:
        self.plain = self
        self.T = self
        if self.kind in ("index", "noise"):
            self.depends = frozenset({self})
        if not self.symmetric and self.rank > 0:
            self.T = Letter(self.kind, self.columns, self.rows, rank=-self.rank)
            self.T.plain = self.T.T = self
            self.T.depends = self.depends
        self.key = 2 * abs(self.rank) + (self.rank < 0)

    @property
    def is_square(self) -> bool:
        return self.rows == self.columns

    def __repr__(self) -> str:
        return f"{self.kind}{abs(self.rank)}{'ᵀ' * (self.rank < 0)}"


Word = tuple[Letter, ...]
Poly = dict[Word, Expr]  # the empty word is the identity, so a scalar is {(): value}


def order(word: Word) -> tuple[int, list[int]]:
    return len(word), [letter.key for letter in word]


def flipped(word: Word) -> Word:
    return tuple(letter.T for letter in reversed(word))


def same_trace(word: Word) -> list[Word]:
    """The word and its transpose, in each of their cyclic orders."""
    turns = range(1 if not word or word[0].rows == 1 else len(word))
    return list(dict.fromkeys(side[at:] + side[:at] for side in (word, flipped(word)) for at in turns))


def collected(terms: Iterable[tuple[Word, Expr]]) -> Poly:
    parts: dict[Word, list[Expr]] = {}
    for word, coefficient in terms:
        parts.setdefault(word, []).append(coefficient)
    sums = {word: expanded(sympy.Add(*coefficients)) for word, coefficients in parts.items()}
    return {word: coefficient for word, coefficient in sums.items() if coefficient != 0}


def added(*polys: Poly) -> Poly:
    return collected(term for poly in polys for term in poly.items())


def scaled(poly: Poly, factor: Expr | int) -> Poly:
    return collected((word, coefficient * factor) for word, coefficient in poly.items())


def scalar(value: Expr) -> Poly:
    return {(): value} if value != 0 else {}


def value_of(poly: Poly) -> Expr:
    assert not any(poly), "only a scalar has a value"
    return poly.get((), sympy.S.Zero)


class Rules:
    """Known relations, each as: this word equals that polynomial of earlier words."""

    def __init__(self, can_divide: Callable[[Expr], bool]) -> None:
        self.can_divide = can_divide
        self.rules: dict[Word, Poly] = {}
        self._compared: set[tuple[Word, Word]] = set()
        self._reduced: dict[Word, Poly] = {}

    def reduce(self, word: Word) -> Poly:
        if word not in self._reduced:
            spans = ((a, b) for a in range(len(word)) for b in range(a + 1, len(word) + 1))
            if span := next((span for span in spans if word[span[0] : span[1]] in self.rules), None):
                self._reduced[word] = self._between(
                    word[: span[0]], self.rules[word[span[0] : span[1]]], word[span[1] :]
                )
            else:
                self._reduced[word] = {word: ONE}
        return self._reduced[word]

    def learn(self, zero: Poly) -> bool:
        """Record that a polynomial is zero. Returns whether that was news."""
        cancelled = {word: sympy.cancel(c) if c.is_Add else c for word, c in self._between((), zero, ()).items()}
        zero = {word: coefficient for word, coefficient in cancelled.items() if coefficient != 0}
        lead = max(zero, key=order, default=())
        if not lead or not self.can_divide(zero[lead]):
            return False
        rule = scaled({word: c for word, c in zero.items() if word != lead}, -1 / sympy.factor(zero[lead]))
        outdated = {word: self.rules.pop(word) for word in list(self.rules) if _contains(word, lead)}
        self.rules[lead] = rule
        self._reduced.clear()
        for word, poly in outdated.items():
            self.learn(added({word: -ONE}, poly))
        return True

    def complete(self, longest: int) -> bool:
        """Where two rules overlap, a word reduces in two ways, and their difference is zero. Returns any news."""
        overlaps = sorted(self._overlaps(longest), key=lambda overlap: overlap[0])
        return sum(self.learn(zero) for _, zero in overlaps) > 0

    def _overlaps(self, longest: int) -> Iterator[tuple[int, Poly]]:
        for first, one in list(self.rules.items()):
            for second, other in list(self.rules.items()):
                for shared in range(1, min(len(first), len(second))):
                    whole = first + second[shared:]
                    if (
                        first[-shared:] == second[:shared]
                        and len(whole) <= longest
                        and (first, whole) not in self._compared
                    ):
                        self._compared.add((first, whole))
                        ways = self._between((), one, second[shared:]), self._between(first[:-shared], other, ())
                        yield len(whole), added(ways[0], scaled(ways[1], -1))

    def _between(self, before: Word, poly: Poly, after: Word) -> Poly:
        return collected(
            (short, c * inner)
            for word, c in poly.items()
            for short, inner in self.reduce(before + word + after).items()
        )


def _contains(word: Word, part: Word) -> bool:
    return any(word[at : at + len(part)] == part for at in range(len(word)))
