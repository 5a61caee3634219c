"""A formula's meaning: a tree of operations with known shapes, in which definitions are written out."""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Literal

import sympy

Shape = tuple[sympy.Expr, sympy.Expr]
ONE = sympy.S.One
SCALAR: Shape = (ONE, ONE)

# These bind the variable that is their second part, within their first part.
BINDERS = frozenset({"sum", "prod", "largest", "series", "integral", "limit", "derivative"})
# These average their first part over every random name but their other parts, which are given.
MEANS = frozenset({"E", "given"})
RANGED = frozenset({"integral", "series", "limit"})
LEAVES = frozenset({"variable", "index", "random"})


class Undecided(Exception):
    """The checker cannot settle this. The message says why."""


@dataclass(frozen=True, eq=False)
class Term:
    """`op` applied to `parts`. `value` is a number's value, or the name of a variable or function.

    A declared name carries its `declaration`, and its parts are its stated bounds or moments. `spelling` is how the
    term was written, for the conditions that a verdict quotes.
    """

    op: str
    parts: tuple["Term", ...] = ()
    shape: Shape = SCALAR
    value: Any = None
    declaration: Any = None
    spelling: ast.expr | None = None

    @property
    def is_scalar(self) -> bool:
        return self.shape == SCALAR

    @cached_property
    def variables(self) -> frozenset["Term"]:
        """The variables, indices and random quantities that the value depends on."""
        if self.op in LEAVES:
            return frozenset({self})
        inside = [part.variables for part in self.parts]
        if self.op in BINDERS:
            inside[:2] = [inside[0] - inside[1]]
        found: frozenset[Term] = frozenset().union(*inside)
        if self.op in MEANS:
            return frozenset(leaf for leaf in found if leaf.op != "random" or leaf in self.parts[1:])
        return found

    @cached_property
    def constant(self) -> sympy.Expr | None:
        """The value, if the term is plain arithmetic on numbers, such as -1/2."""
        if self.op == "number":
            return self.value
        if self.op not in ("add", "scale", "power"):
            return None
        a, b = (part.constant for part in self.parts)
        if a is None or b is None or (self.op == "power" and (b != -1 or a == 0)):
            return None
        return a + b if self.op == "add" else a * b if self.op == "scale" else 1 / a

    @property
    def is_square(self) -> bool:
        return self.shape[0] == self.shape[1]

    @property
    def is_random(self) -> bool:
        return any(leaf.op == "random" for leaf in self.variables)

    def walk(self) -> Iterator["Term"]:
        """This term and all inside it, once each, the parts first."""
        seen: set[Term] = set()

        def visit(term: Term) -> Iterator[Term]:
            if term not in seen:
                seen.add(term)
                for part in term.parts:
                    yield from visit(part)
                yield term

        return visit(self)

    def substitute(self, variable: "Term", value: "Term") -> "Term":
        """`value` in place of `variable`. Each binder gets a new variable, so that it captures nothing."""
        done = {variable: value}

        def visit(term: Term) -> Term:
            if variable not in term.variables:
                return term
            if term not in done:
                parts = term.parts
                if term.op in BINDERS:
                    renamed = replace(parts[1])
                    parts = (parts[0].substitute(parts[1], renamed), renamed, *parts[2:])
                done[term] = replace(term, parts=tuple(map(visit, parts)))
            return done[term]

        return visit(self)

    def __add__(self, other: "Term") -> "Term":
        return Term("add", (self, other), self.shape)

    def __neg__(self) -> "Term":
        return self if self.op == "zeros" else number(-1) * self

    def __sub__(self, other: "Term") -> "Term":
        return self + -other

    def __mul__(self, other: "Term") -> "Term":
        scalar, rest = (self, other) if self.is_scalar else (other, self)
        return Term("scale", (scalar, rest), rest.shape)

    def __matmul__(self, other: "Term") -> "Term":
        if self.is_scalar or other.is_scalar:
            return self * other
        return Term("matmul", (self, other), (self.shape[0], other.shape[1]))

    def __pow__(self, exponent: "Term") -> "Term":
        return Term("power", (self, exponent))

    @property
    def T(self) -> "Term":
        return self if self.is_scalar else Term("transpose", (self,), (self.shape[1], self.shape[0]))

    @property
    def inverse(self) -> "Term":
        return self ** number(-1) if self.is_scalar else Term("inv", (self,), self.shape)

    @property
    def trace(self) -> "Term":
        return self if self.is_scalar else Term("tr", (self,))


@dataclass(frozen=True)
class Goal:
    """That `left` stands in a `relation` to `right`: the name of a record in `ops.RELATIONS`."""

    relation: str
    left: Term
    right: Term
    about: Any = None  # the claim in `optima.py` that the inequality defines, if any
    wording: str | None = None  # for a counterexample, where "the left side" would mean nothing to a reader


@dataclass(frozen=True)
class Condition:
    """Something that a formula needs of one of its parts, in order to have a value.

    The base of a power may need less, by what is known of its `exponent`. `for_rule` marks what only a rule of the
    prover needs, such as the inverse in Jacobi's formula.
    """

    kind: Literal["positive", "nonnegative", "nonzero", "invertible"]
    term: Term
    exponent: Term | None = None
    relaxed: Literal["never", "if whole", "if whole or positive"] = "never"
    for_rule: bool = False

    @property
    def signs(self) -> tuple[int, ...]:
        """The signs that the term, or its determinant, may have."""
        return {"positive": (1,), "nonnegative": (0, 1)}.get(self.kind, (-1, 1))


def apply(name: str, *parts: Term) -> Term:
    """A function of numbers, such as log."""
    return Term("function", parts, value=name)


def identity(size: sympy.Expr) -> Term:
    return number(1) if size == 1 else Term("eye", shape=(size, size))


def new_index(size: sympy.Expr, name: str = "k") -> Term:
    """An index stands for its unit vector, so that x[i] is x.T @ i."""
    return Term("index", shape=(size, ONE), value=name)


def total(summand: Term, index: Term) -> Term:
    return Term("sum", (summand, index), summand.shape)


def entry_by_entry(function: Callable[..., Term], *terms: Term) -> Term:
    """The vector or matrix of `function` at each entry, as Σ f(eᵢᵀv) eᵢ. A scalar stands for all its entries."""
    shape = next((term.shape for term in terms if not term.is_scalar), SCALAR)
    if shape == SCALAR:
        return function(*terms)
    indices = [None if size == 1 else new_index(size) for size in shape]
    row, column = indices

    def entry(term: Term) -> Term:
        if term.is_scalar:
            return term
        found = term if row is None else row.T @ term
        return replace(found if column is None else found @ column, spelling=term.spelling)

    units = [unit for unit in (row, column and column.T) if unit]
    result = function(*map(entry, terms)) * reduce(Term.__matmul__, units)
    for index in filter(None, indices):
        result = total(result, index)
    return result


def squared_in(term: Term) -> Term | None:
    """u, if the term is the sum of squares uᵀu or tr(uᵀu)."""
    product = term.parts[0] if term.op == "tr" else term
    if product.op == "matmul" and product.parts[0].op == "transpose" and product.parts[0].parts[0] is product.parts[1]:
        return product.parts[1]
    return None


def sizes_in(*terms: Term) -> list[sympy.Symbol]:
    """The names of sizes, in the order in which they are met."""
    found: dict[sympy.Symbol, None] = {}
    for part in (part for term in terms for part in term.walk()):
        for size in (*part.shape, part.value if part.op == "size" else ONE):
            found |= dict.fromkeys(sorted(size.free_symbols, key=str))
    return list(found)


def number(value: Any) -> Term:
    return Term("number", value=sympy.sympify(value))


def size_symbol(name: str) -> sympy.Symbol:
    return sympy.Symbol(name, integer=True, positive=True)


def show_shape(shape: Shape) -> str:
    return "a scalar" if shape == SCALAR else "×".join(f"({size})" if size.is_Add else str(size) for size in shape)
