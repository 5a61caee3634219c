"""A proof at fixed sizes, entry by entry. It uses none of the matrix rules, so it can confirm them."""

from collections.abc import Iterator
from functools import partial, reduce

import sympy
from sympy import Expr, ImmutableMatrix

from ..language.conditions import kinks_on_a_range
from ..language.declarations import Matrix, Scalar, Vector
from ..language.names import Names
from ..language.terms import RANGED, Term, Undecided
from ..report.sentences import proving as say
from . import calculus
from .leaves import unknown
from .scalars import Reals, Step, finite, is_zero

MAX_SIZE = 8
_WRITTEN_OUT = [
    "number",
    "size",
    "unit",
    "eye",
    "ones",
    "zeros",
    "add",
    "scale",
    "matmul",
    "transpose",
    "tr",
    "det",
    "inv",
    "blocks",
    "power",
    "function",
]


def equal_by_entries(names: Names, left: Term, right: Term) -> bool:
    return all(entries.is_zero(entry) for entries, matrix in written_out(names, left - right) for entry in matrix)


def written_out(names: Names, difference: Term) -> Iterator[tuple["Entries", ImmutableMatrix]]:
    """The entries, for each value of the free indices."""
    cases: list[dict[Term, ImmutableMatrix]] = [{}]
    for index in (leaf for leaf in difference.variables if leaf.op == "index"):
        cases = [case | {index: unit} for case in cases for unit in _units(index)]
    for case in cases:
        entries = Entries(names)
        # The first reading only learns which quantities this case needs to be positive.
        entries.of(difference, case)
        yield entries, entries.of(difference, case)


class Entries:
    def __init__(self, names: Names) -> None:
        self.names, self.reals = names, Reals()
        self.variables: dict[Term, ImmutableMatrix] = {}
        self.choices: dict[Expr, tuple[int, int]] = {}  # the symbols that have only two values

    def is_zero(self, expr: Expr) -> bool:
        if symbol := min(expr.free_symbols & self.choices.keys(), key=sympy.default_sort_key, default=None):
            return all(self.is_zero(expr.xreplace({symbol: sympy.Integer(value)})) for value in self.choices[symbol])
        return is_zero(expr, self.reals)

    def of(self, term: Term, bound: dict[Term, ImmutableMatrix]) -> ImmutableMatrix:
        if term in bound:
            return bound[term]
        shape = _dimensions(term)
        if term.op in ("sum", "prod", "largest", "derivative", *RANGED):
            return self._bind(term, bound)
        if term.op == "variable":
            return self._variable(term)
        if term.op not in _WRITTEN_OUT:
            raise Undecided(say.NO_ENTRIES.format(op=term.op))
        parts = [self.of(part, bound) for part in term.parts]
        match term.op:
            case "number" | "size":
                return _one(term.value)
            case "unit":
                return _units(term)[term.value]
            case "eye" | "ones" | "zeros":
                return ImmutableMatrix(getattr(sympy, term.op)(*shape))
            case "add":
                return parts[0] + parts[1]
            case "scale":
                return parts[0][0] * parts[1]
            case "matmul":
                return parts[0] @ parts[1]
            case "transpose":
                return parts[0].T
            case "tr":
                return _one(parts[0].trace())
            case "det":
                return _one(_determinant(parts[0]))
            case "inv":
                return parts[0].adjugate() * self.reals.power(_determinant(parts[0]), -sympy.S.One)
            case "blocks":
                rows = (ImmutableMatrix.hstack(*parts[at : at + term.value]) for at in range(0, len(parts), term.value))
                return ImmutableMatrix.vstack(*rows)
            case "power":
                return _one(self.reals.power(parts[0][0], parts[1][0]))
        return _one(self.reals.function(term.value, *(part[0] for part in parts)))

    def _bind(self, term: Term, bound: dict[Term, ImmutableMatrix]) -> ImmutableMatrix:
        body, variable, *rest = term.parts
        if term.op in ("sum", "prod"):
            values = [self.of(body, bound | {variable: unit}) for unit in _units(variable)]
            return sum(values[1:], values[0]) if term.op == "sum" else _one(sympy.Mul(*(value[0] for value in values)))
        if term.op == "largest":
            values = [self.of(body, bound | {variable: unit})[0] for unit in _units(variable)]
            return _one(reduce(partial(self.reals.function, "max"), values))
        points = [self.of(part, bound) for part in rest]
        if term.op == "derivative":
            free = ImmutableMatrix(*points[0].shape, lambda r, c: sympy.Dummy(real=True))
            f = self.of(body, bound | {variable: free})[0]
            if f.has(sympy.sign, Step):
                raise Undecided(say.NO_DERIVATIVE.format(op="sign"))
            if kinks_on_a_range(term) and _may_bend(f, free):
                raise Undecided(say.NO_DERIVATIVE.format(op="abs"))
            slopes = free.applyfunc(f.diff)
            slopes = slopes.xreplace(dict(zip(free, points[0], strict=True))).applyfunc(finite)
            return slopes.replace(sympy.Abs, lambda u: self.reals.function("abs", u))
        ends = [point[0] for point in points]
        x = calculus.variable_for(term, ends)
        inside = bound | {variable: _one(x)}
        return _one(calculus.closed_form(term, x, ends, lambda part: self.of(part, inside)[0], self.reals))

    def _variable(self, leaf: Term) -> ImmutableMatrix:
        if leaf not in self.variables:
            self.variables[leaf] = self._entries(leaf)
            if getattr(leaf.declaration, "signs", False) or getattr(leaf.declaration, "binary", False):
                self.choices |= dict.fromkeys(self.variables[leaf], (-1 if leaf.declaration.signs else 0, 1))
        return self.variables[leaf]

    def _entries(self, leaf: Term) -> ImmutableMatrix:
        """Symbols that take all the allowed values. A hypothesis that is not used here leaves them more general."""
        declaration = leaf.declaration
        if declaration is None:
            raise Undecided(say.NO_ENTRIES.format(op=leaf.op))
        if isinstance(declaration, Scalar):
            ends = [None if end.op == "unstated" else self.of(end, {})[0] for end in leaf.parts]
            return _one(unknown(leaf.value, declaration, *ends))
        free = ImmutableMatrix(*_dimensions(leaf), lambda r, c: unknown(f"{leaf.value}{r}_{c}", declaration))
        if isinstance(declaration, Vector) and (declaration.simplex or declaration.one_hot):
            return free / sum(free)
        if isinstance(declaration, Matrix) and declaration.positive_definite:
            # Every positive definite matrix is L Lᵀ, for a triangular L with a positive diagonal.
            root = free.lower_triangular(-1) + sympy.diag(*(sympy.Dummy(positive=True) for _ in range(free.rows)))
            return root @ root.T
        if isinstance(declaration, Matrix) and declaration.symmetric:
            return free.lower_triangular() + free.lower_triangular(-1).T
        return free


def _may_bend(f: Expr, free: ImmutableMatrix) -> bool:
    """Whether an absolute value or a root in `f` may meet zero as the `free` symbols move."""
    roots = [power for power in f.atoms(sympy.Pow) if not power.exp.is_integer]
    return any(part.args[0].has(*free) and not part.args[0].is_positive for part in (*f.atoms(sympy.Abs), *roots))


def _dimensions(term: Term) -> tuple[int, int]:
    if not all(size.is_Integer and size <= MAX_SIZE for size in term.shape):
        raise Undecided(say.ENTRIES_LIMIT.format(limit=MAX_SIZE))
    return int(term.shape[0]), int(term.shape[1])


def _determinant(matrix: ImmutableMatrix) -> Expr:
    return matrix.det(method="berkowitz")


def _units(index: Term) -> list[ImmutableMatrix]:
    size = _dimensions(index)[0]
    return [ImmutableMatrix(sympy.eye(size)[:, k]) for k in range(size)]


def _one(value: Expr) -> ImmutableMatrix:
    return ImmutableMatrix([[value]])
