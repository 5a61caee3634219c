"""Convex functions and their minima: by how a function is built, or by its derivatives where it is smooth."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from ...language.declarations import Matrix, Scalar
from ...language.names import Names
from ...language.optima import Convexity, Minimum
from ...language.terms import RANGED, Condition, Term, Undecided, apply, new_index, number, squared_in
from ...ops import record_of
from ...report.sentences import order as say
from ..blocks import block_pairs
from ..gradients import without_derivatives
from .claims import Setting
from .goals import POSITIVE
from .squares import is_definite

LINEAR = ("add", "transpose", "tr", "sum", "E")
SMOOTH_OPERATIONS = (*LINEAR, "variable", "scale", "matmul")
SMOOTH_FUNCTIONS = ("exp", "sin", "cos", "tanh", "sigmoid", "erf")
SIDE_DEPTH = 4


def _is_function(term: Term, *names: str) -> bool:
    return term.op == "function" and term.value in names


def _is_affine(term: Term, x: Term) -> bool:
    moving = [part for part in term.parts if x in part.variables]
    if term is x or x not in term.variables:
        return True
    linear = term.op in LINEAR or (term.op in ("scale", "matmul") and len(moving) == 1)
    return linear and all(_is_affine(part, x) for part in moving)


def _without_false_kinks(term: Term) -> Term:
    """‖u‖² and |u|² are smooth, though ‖u‖ and |u| are not."""
    done: dict[Term, Term] = {}
    for part in term.walk():
        parts = tuple(done[inner] for inner in part.parts)
        done[part] = part if parts == part.parts or part.op in ("variable", "random") else replace(part, parts=parts)
        if part.op == "power" and parts[1].constant == 2:
            if _is_function(parts[0], "abs"):
                done[part] = parts[0].parts[0] ** parts[1]
            elif _is_function(parts[0], "sqrt") and squared_in(parts[0].parts[0]):
                done[part] = parts[0].parts[0]
    return done[term]


def _convex_domain(term: Term, x: Term) -> Iterator[Term]:
    """The parts whose having a value may be taken for granted: each leaves x a convex set."""
    if x not in term.variables or (_is_function(term, "log") and _is_affine(term.parts[0], x)):
        yield term
    elif term.op not in (*RANGED, "E"):
        yield from (found for part in term.parts for found in _convex_domain(part, x))


class Curve(Setting):
    """A function of x, and what can be shown of it all over its domain."""

    def __init__(
        self, names: Names, f: Term, x: Term, assumes: Sequence[Condition] = (), granted: Sequence[Term] = ()
    ) -> None:
        super().__init__(names, assumes, [*dict.fromkeys(_convex_domain(f, x)), *granted])
        self.x = x
        symmetric = isinstance(x.declaration, Matrix) and x.declaration.is_symmetric
        moving = Term("variable", shape=x.shape, value="u", declaration=Matrix("n", "n", symmetric=symmetric))
        self.direction = number(1) if x.is_scalar else moving

    def gradient(self, f: Term, point: Term) -> Term:
        free = Term("variable", shape=self.x.shape, value=self.x.value)
        return without_derivatives(Term("derivative", (f.substitute(self.x, free), free, point), self.x.shape), {})

    def slope(self, f: Term) -> Term:
        return (self.gradient(f, self.x).T @ self.direction).trace

    def curvature(self, f: Term) -> Term:
        return self.slope(self.slope(f))

    def is_smooth(self, f: Term) -> bool:
        """Whether f has no pole, kink or edge. Inner parts come first, so each is judged where it has a value."""
        return all(self._is_smooth_at_the_top(part) for part in f.walk() if self.x in part.variables)

    def _is_smooth_at_the_top(self, term: Term) -> bool:
        if term.op in SMOOTH_OPERATIONS or _is_function(term, *SMOOTH_FUNCTIONS):
            return True
        u = term.parts[0]
        exponent = term.parts[1].constant if term.op == "power" else None
        if term.op in ("inv", "det"):
            return is_definite(self.search, self.translate(u), u.shape[0], True)
        if exponent is not None and exponent.is_Integer:
            return exponent > 0 or self.has_sign(u, True) or self.has_sign(-u, True)
        return (term.op in ("power", "prod") or _is_function(term, "log", "sqrt", "abs")) and self.has_sign(u, True)

    def has_sign(self, term: Term, strict: bool = False) -> bool:
        """Of every entry."""
        rows, columns = (number(1) if size == 1 else new_index(size) for size in term.shape)
        return self.shows(rows.T @ term @ columns, strict, SIDE_DEPTH)

    def bends(self, term: Term, side: int) -> bool:
        """Whether each entry is convex, or with `side` -1 concave, on a convex set."""
        if _is_affine(term, self.x) or self._is_built_to_bend(term, side):
            return True
        return term.is_scalar and self.is_smooth(term) and self.shows(number(side) * self.curvature(term))

    def _is_built_to_bend(self, term: Term, side: int) -> bool:
        moving = [part for part in term.parts if self.x in part.variables]
        fixed = [part for part in term.parts if self.x not in part.variables]
        u = term.parts[0]
        if term.op in LINEAR or (term.op == "largest" and side > 0) or _is_function(term, "max" if side > 0 else "min"):
            return all(self.bends(part, side) for part in moving)
        if term.op in ("scale", "matmul") and fixed:
            return any(self.has_sign(number(k) * fixed[0]) and self.bends(moving[0], k * side) for k in (1, -1))
        if side < 0:
            return _is_function(term, "log", "sqrt") and self.bends(u, side)
        if _is_function(term, "sqrt") and (inside := squared_in(u)) is not None:
            return self._is_size_of_convex(inside)
        exponent = term.parts[1].constant if term.op == "power" else None
        if _is_function(term, "abs") or (exponent is not None and exponent.is_even and exponent > 0):
            return self._is_size_of_convex(u)
        if exponent is not None and exponent >= 1:
            return self.has_sign(u) and self.bends(u, side)
        return _is_function(term, "exp") and self.bends(u, side)

    def _is_size_of_convex(self, u: Term) -> bool:
        return _is_affine(u, self.x) or (self.has_sign(u) and self.bends(u, 1))


def _prepared(term: Term) -> Term:
    needs: list[Condition] = []
    [(plain, _)] = block_pairs(term, number(0), needs)
    if needs or any(part.op == "derivative" for part in term.walk()):
        raise Undecided(say.OPTIMUM_OF_DERIVATIVE)
    return _without_false_kinks(plain)


def is_convex(names: Names, claim: Convexity) -> bool:
    f = _prepared(claim.f)
    return Curve(names, f, claim.x).bends(f, 1)


def is_minimum(names: Names, claim: Minimum) -> bool:
    f, point, needs = _prepared(claim.f), claim.point, record_of(claim.least).needs(claim.least)
    inverted = [need.term for need in needs if need.kind == "invertible"]
    inverses = [each for matrix in inverted for each in (matrix.inverse, Term("det", (matrix,)).inverse)]
    curve = Curve(names, f, claim.x, needs, [point, _prepared(claim.least.parts[0]), *inverses])
    _prepared((point.T @ point).trace)
    if curve.is_smooth(f) and any(_by_derivatives(curve, g, point) for g in _same_optimum(curve, f)):
        return True
    return any(_by_comparison(curve, g, point) for g in _same_optimum(curve, f))


def _same_optimum(curve: Curve, f: Term) -> Iterator[Term]:
    """f, and first its logarithm if it is a product such as a likelihood."""
    if any(part.op == "prod" or _is_function(part, "exp") for part in f.walk()):
        for side in (number(-1), number(1)):
            if curve.shows(side * f, True, 1):
                yield side * _logarithm(curve, side * f)
    yield f


def _logarithm(curve: Curve, f: Term) -> Term:
    """log |f|, factor by factor, so that its derivative is a sum."""
    if curve.x not in f.variables:
        return number(0)  # a constant moves no optimum
    if f.op == "scale":
        return _logarithm(curve, f.parts[0]) + _logarithm(curve, f.parts[1])
    if f.op == "prod":
        return replace(f, op="sum", parts=(_logarithm(curve, f.parts[0]), f.parts[1]))
    return f.parts[0] if _is_function(f, "exp") else apply("log", apply("abs", f))


def _by_derivatives(curve: Curve, f: Term, point: Term) -> bool:
    """f rises all the way from the point: by the sign of its slope, or by a definite Hessian and no way down."""
    x = curve.x
    if x.is_scalar and curve.shows(curve.slope(f) * (x - point).inverse, True, SIDE_DEPTH):
        return True
    gradient = curve.gradient(f, point)
    if not curve.translate.is_zero(gradient) and not curve.shows((gradient.T @ (x - point)).trace, False, SIDE_DEPTH):
        return False
    algebra, u = curve.algebra, curve.translate(curve.direction)
    curve.search.nonzero.append(u)
    for letter in curve.search.inverses:
        if letter.rows == x.shape[0] and is_definite(curve.search, letter.content.parts, letter.rows, True):
            form = algebra.multiply(algebra.transpose(u), letter.content.parts, u)
            curve.search.facts.add((algebra.trace(form, x.shape[1]), POSITIVE))
    return curve.shows(curve.curvature(f), True)


def _by_comparison(curve: Curve, f: Term, point: Term) -> bool:
    """f(x) > f(point), where x is not the point."""
    x, least = curve.x, f.substitute(curve.x, point)
    if x.is_scalar:
        distance = Term("variable", value="s", declaration=Scalar(positive=True))
        return all(curve.shows(f.substitute(x, point + step) - least, True) for step in (distance, -distance))
    curve.search.nonzero.append(curve.translate(x - point))
    return curve.shows(f - least, True)
