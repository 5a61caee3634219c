"""The normal form: a matrix is a sum of scalar × word, and a scalar made from matrices is one sympy symbol."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import reduce
from itertools import product
from typing import Any

import sympy
from sympy import Expr

from ..language.terms import ONE, Undecided
from ..report.sentences import proving as say
from .scalars import MAX_MONOMIALS, Reals, expanded, finite
from .words import Letter, Poly, Rules, Word, added, collected, flipped, order, same_trace, scalar, value_of

Mapping = dict[Letter, Poly]


@dataclass(frozen=True)
class Atom:
    """What a scalar symbol stands for. `rebuild` makes it again with some letters replaced."""

    kind: str
    content: Any
    depends: frozenset
    rebuild: Callable[[Mapping], Expr]


@dataclass(frozen=True)
class Built:
    """The content of a letter that is made of other things."""

    parts: Any
    rebuild: Callable[[Mapping], Poly]


class Algebra:
    """With `is_continuous`, an identity may be carried by continuity across a thin set where a divisor vanishes."""

    def __init__(self, is_continuous: bool = False) -> None:
        self.is_continuous = is_continuous
        self.reals = Reals()
        self.rules = Rules(self.can_divide)
        self.atoms: dict[Expr, Atom] = {}
        self.signs: set[Expr] = set()
        self.binary: set[Expr] = set()
        self.for_every: list[tuple[Letter, Expr, tuple[int, ...]]] = []  # an index, a number, and its signs
        self.inverses: list[Letter] = []
        self.shared: dict[Hashable, Any] = {}

    def once(self, key: Hashable, make: Callable[[], Any]) -> Any:
        if key not in self.shared:
            self.shared[key] = make()
        return self.shared[key]

    def atom(
        self,
        kind: str,
        key: Hashable,
        content: Any,
        depends: frozenset,
        rebuild: Callable[[Mapping], Expr],
        **facts: bool,
    ) -> Expr:
        stated = {fact: True for fact, known in facts.items() if known}
        # sympy orders symbols by name, so equal names would make its results vary from run to run.
        symbol = self.once((kind, key), lambda: sympy.Dummy(f"{kind}{len(self.atoms)}", real=True, **stated))
        self.atoms.setdefault(symbol, Atom(kind, content, depends, rebuild))
        return symbol

    def depends(self, item: Poly | Expr) -> frozenset:
        """The indices, noise and scalar symbols inside `item`, however deep."""
        poly = item if isinstance(item, dict) else {(): item}
        symbols = set().union(*(coefficient.free_symbols for coefficient in poly.values()))
        inside = [self.atoms[symbol].depends if symbol in self.atoms else {symbol} for symbol in symbols]
        return frozenset().union(*inside, *(letter.depends for word in poly for letter in word))

    def assume_at(self, index: Letter) -> None:
        """Learn, of this index, what is assumed of every index with its range."""
        for every, expr, signs in self.for_every:
            if every.rows == index.rows:
                self.reals.assume(self.substitute_scalar(expr, {every: {(index,): ONE}}), signs)

    def ones(self, size: Expr) -> Letter:
        return self.once(("ones", size), lambda: Letter("ones", size))

    def multiply(self, *factors: Poly) -> Poly:
        return reduce(self._times, factors, {(): ONE})

    def transpose(self, poly: Poly) -> Poly:
        return self.normal({flipped(word): coefficient for word, coefficient in poly.items()})

    def normal(self, poly: Poly) -> Poly:
        return self._times(poly, {(): ONE})

    def trace(self, poly: Poly, size: Expr) -> Expr:
        return expanded(sympy.Add(*(c * (self._closed(word) if word else size) for word, c in poly.items())))

    def substitute(self, poly: Poly, mapping: Mapping) -> Poly:
        terms = []
        for word, coefficient in poly.items():
            factors = (self._replaced(letter, mapping) for letter in word)
            terms.append(self.multiply(scalar(self.substitute_scalar(coefficient, mapping)), *factors))
        return added(*terms)

    def substitute_scalar(self, expr: Expr, mapping: Mapping) -> Expr:
        touched = [s for s in expr.free_symbols if s in self.atoms and not self.atoms[s].depends.isdisjoint(mapping)]
        return finite(expr.xreplace({symbol: self.atoms[symbol].rebuild(mapping) for symbol in touched}))

    def with_signs_squared(self, expr: Expr) -> Expr:
        """s² = 1 for a sign, and b² = b for a binary number."""
        if not self.signs and not self.binary:
            return expr
        powers = [power for power in expr.atoms(sympy.Pow) if power.exp.is_Integer]
        reduced = {power: power.base ** (power.exp % 2) for power in powers if power.base in self.signs}
        reduced |= {power: power.base for power in powers if power.base in self.binary and power.exp > 0}
        return expr.xreplace(reduced)

    def _replaced(self, letter: Letter, mapping: Mapping) -> Poly:
        if letter.depends.isdisjoint(mapping):
            return {(letter,): ONE}
        plain = letter.plain
        poly = mapping[plain] if plain in mapping else plain.content.rebuild(mapping)
        return poly if letter is plain else self.transpose(poly)

    def _times(self, left: Poly, right: Poly) -> Poly:
        if len(left) * len(right) > MAX_MONOMIALS:
            raise Undecided(say.TOO_MANY_TERMS.format(limit=MAX_MONOMIALS))
        pairs = product(left.items(), right.items())
        return collected((word, a * b * c) for (u, a), (v, b) in pairs for word, c in self._word(u + v))

    def _word(self, word: Word) -> Iterator[tuple[Word, Expr]]:
        """A word reduced by the rules, with the scalars inside it, such as xᵀAy, taken out."""
        for short, coefficient in self.rules.reduce(word).items():
            starts = [at for at, letter in enumerate(short) if letter.rows == 1]
            ends = [at + 1 for at, letter in enumerate(short) if letter.columns == 1 and starts and at >= starts[0]]
            if not ends:
                yield short, coefficient
                continue
            inner = coefficient * self._closed(short[starts[0] : ends[0]])
            yield from ((rest, inner * c) for rest, c in self._word(short[: starts[0]] + short[ends[0] :]))

    def _closed(self, word: Word) -> Expr:
        """tr(word). A trace is unchanged by rotation and by transposing."""
        joints = [at for at, letter in enumerate(word) if letter.rows == 1]
        if joints and joints != [0]:
            return value_of(self.normal({word[joints[0] :] + word[: joints[0]]: ONE}))
        forms = same_trace(word)
        least = min(forms, key=order)
        for form in forms:
            shorter = self.rules.reduce(form)
            if form not in shorter and all(order(min(same_trace(w), key=order)) < order(least) for w in shorter):
                return self.trace(shorter, form[0].rows)
        return self._closed_atom(least)

    def _closed_atom(self, word: Word) -> Expr:
        kinds = sorted(letter.kind for letter in word)
        for at, letter in enumerate(word):
            if letter.kind == "sum":
                # A sum is moved outside the trace, where it can meet other sums.
                return letter.plain.content.parts.inside_trace(word[:at], letter, word[at + 1 :])
        is_pair = len(word) == 2 and word[0].rows == 1
        if is_pair and kinds in (["index", "ones"], ["ones", "simplex"]):
            return ONE
        if is_pair and word[0] is word[1].T and (word[1].kind in ("index", "ones") or word[1].signs):
            return ONE if word[1].kind == "index" else word[1].rows
        if is_pair and word[0] is word[1].T and word[1].binary:
            return value_of(self.normal({(word[0], self.ones(word[1].rows)): ONE}))
        entry = (
            next((letter.plain for letter in word if letter.kind != "index"), None)
            if is_pair and "index" in kinds
            else None
        )

        def rebuild(mapping: Mapping) -> Expr:
            return self.trace(self.substitute({word: ONE}, mapping), word[0].rows)

        symbol = self.atom(
            "delta" if is_pair and kinds == ["index", "index"] else "trace",
            word,
            word,
            frozenset().union(*(letter.depends for letter in word)),
            rebuild,
            positive=is_pair
            and all(x.plain.positive or x.kind == "ones" for x in word if x.kind != "index")
            and kinds != ["index", "index"],
            nonzero=entry is not None and entry.signs,
            nonnegative=is_semidefinite(word) or (is_pair and all(map(_has_no_negative_entry, word))),
        )
        if entry is not None and (entry.signs or entry.binary):
            (self.signs if entry.signs else self.binary).add(symbol)
        return symbol

    def can_divide(self, coefficient: Expr) -> bool:
        """Safe divisors are nonzero, or vanish only on a thin set, across which an identity extends by continuity."""

        def is_free(symbol: Expr) -> bool:
            atom = self.atoms.get(symbol)
            plain = atom is None or (atom.kind == "trace" and all(x.kind == "matrix" for x in atom.content))
            return plain and not symbol.is_integer and symbol not in self.signs | self.binary

        def vanishes_thinly(factor: Expr) -> bool:
            # Two traces can be tied at a small size, as tr(A)² is to tr(A²) at size 1.
            symbols = factor.free_symbols
            return factor.is_polynomial() and all(map(is_free, symbols)) and len(symbols & self.atoms.keys()) <= 1

        factors = (factor.as_base_exp()[0] for factor in sympy.Mul.make_args(sympy.factor(coefficient)))
        return all(
            factor.is_nonzero
            or factor in self.reals.nonzero
            or (self.is_continuous and not factor.is_number and vanishes_thinly(factor))
            for factor in factors
        )


def _has_no_negative_entry(vector: Letter) -> bool:
    return vector.kind in ("index", "ones") or vector.plain.positive or vector.plain.nonnegative


def is_semidefinite(word: Word) -> bool:
    """Whether the word is WᵀW, or WᵀPW with P positive definite."""
    return word == flipped(word) and (len(word) % 2 == 0 or word[len(word) // 2].positive)


def keyed(poly: Poly) -> Hashable:
    return frozenset(poly.items())
