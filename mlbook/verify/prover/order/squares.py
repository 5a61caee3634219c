"""Squares of vectors and matrices. A rule guesses a square, and the normal form works out exactly what is left."""

from collections.abc import Iterator
from functools import partial

import sympy
from sympy import Expr

from ...language.terms import ONE
from ..inverses import inverse, ratio_of
from ..normal_form import keyed
from ..scalars import vanishes
from ..words import Letter, Poly, Word, added, flipped, order, same_trace, scaled, value_of
from .arithmetic import factors
from .goals import NEGATIVE, NONNEGATIVE, NONPOSITIVE, POSITIVE, Goal, Signs, Ways, coefficients, symbols
from .search import Search

SIDE_DEPTH = 5


def is_definite(search: Search, matrix: Poly, size: Expr, strict: bool, depth: int = SIDE_DEPTH) -> bool:
    """Whether the matrix is symmetric, with vᵀMv > 0, or ≥ 0, for every v ≠ 0."""
    algebra, key = search.algebra, ("definite", keyed(matrix), size, strict)
    if key not in search.answers:
        search.answers[key] = False
        if all(map(vanishes, added(algebra.normal(matrix), scaled(algebra.transpose(matrix), -1)).values())):
            v = new_matrix(size, ONE)
            search.nonzero.append(v)
            form = value_of(algebra.multiply(algebra.transpose(v), matrix, v))
            inverted = (algebra.normal(letter.content.parts) for letter in search.inverses if letter.rows == size)
            invertible = any(ratio(matrix, other) in (POSITIVE, NEGATIVE) for other in inverted)
            search.answers[key] = search.shows(form, strict and not invertible, depth)
    return search.answers[key]


def new_matrix(rows: Expr, columns: Expr) -> Poly:
    return {(): sympy.Dummy(real=True)} if rows == columns == 1 else {(Letter("matrix", rows, columns),): ONE}


def ratio(poly: Poly, other: Poly) -> Signs | None:
    """The signs of c, if poly = c × other and c has a value everywhere."""
    c = ratio_of(poly, other)
    return Goal(c).signs(c) if c is not None and sympy.denom(c).is_nonzero else None


def is_nonzero(search: Search, poly: Poly) -> bool:
    for word, coefficient in poly.items() if len(poly) == 1 else ():
        while word and _is_positive(search, word[0]):
            word = word[1:]
        plain = (
            len(word) == 1
            and word[0].columns == 1
            and (word[0].kind in ("index", "ones", "simplex", "signs") or word[0].positive)
        )
        if coefficient.is_nonzero and (plain or not word or {word: ONE} in search.nonzero):
            return True
    return any(ratio(poly, known) in (POSITIVE, NEGATIVE) for known in search.nonzero)


def _is_positive(search: Search, letter: Letter) -> bool:
    """Whether a letter is a positive definite matrix."""
    if letter.kind == "inverse" and letter.symmetric and not letter.positive:
        return is_definite(search, letter.content.parts, letter.rows, False)
    return letter.positive and letter.symmetric


def _is_semidefinite(search: Search, word: Word) -> bool:
    return word == flipped(word) and (len(word) % 2 == 0 or _is_positive(search, word[len(word) // 2]))


def sign_of_trace(search: Search, word: Word) -> Signs | None:
    """tr(AB) ≥ 0 if A and B are semidefinite. It is positive if one is definite and the other is not zero."""
    if (
        len(word) == 2
        and word[0].rows == 1
        and any(x.plain.positive for x in word)
        and "simplex" in {x.kind for x in word if not x.plain.positive}
    ):
        return POSITIVE  # a weighted mean of positive numbers
    found = None
    for form in same_trace(word):
        for cut in range(len(form)):
            first, second = form[:cut], form[cut:]
            if _is_semidefinite(search, first) and _is_semidefinite(search, second):
                half = second[(len(second) + 1) // 2 :]
                if all(_is_positive(search, letter) for letter in first) and is_nonzero(search, {half: ONE}):
                    return POSITIVE
                found = NONNEGATIVE
    return found


def _traces(search: Search, term: Expr) -> Iterator[tuple[Word, Expr]]:
    """The ways to read a term as a coefficient times the trace of a word."""
    for factor in sympy.Mul.make_args(term):
        atom = search.algebra.atoms.get(factor)
        if atom is not None and atom.kind == "trace" and not (term / factor).has(factor):
            yield from ((form, term / factor) for form in same_trace(atom.content))


def _pivots(search: Search, goal: Goal) -> list[tuple[Word, Word, Expr]]:
    """Each u, M and c for which a term is c tr(uᵀMu), the longest u first."""
    found = [
        (form[len(form) - k :], form[k : len(form) - k], c)
        for term in goal.terms
        for form, c in _traces(search, term)
        for k in range(int(form[0].rows == 1), len(form) // 2 + 1)
        if form[:k] == flipped(form[len(form) - k :])
    ]
    return sorted(found, key=lambda pivot: (order(pivot[0]), order(pivot[1])), reverse=True)


def _around(search: Search, goal: Goal, u: Word, middle: Word = ()) -> tuple[Poly, Poly]:
    """A and b, where the terms that end in `middle` u are tr(uᵀAu) + 2 tr(bᵀ `middle` u)."""
    square: Poly = {}
    linear: Poly = {}
    end = middle + u
    for term in goal.terms:
        readings = [(form, c) for form, c in _traces(search, term) if form[-len(end) :] == end]
        both = [(form, c) for form, c in readings if form[: len(u)] == flipped(u) and len(form) >= 2 * len(u)]
        both = [(form, c) for form, c in both if not middle or form == flipped(u) + end]
        for form, c in both[:1]:
            inner = form[len(u) : len(form) - len(u)]
            square = added(square, {inner: c / 2}, {flipped(inner): c / 2})
        for form, c in [] if both else readings[:1]:
            linear = added(linear, {flipped(form[: -len(end)]): c / 2})
    return search.algebra.normal(square), search.algebra.normal(linear)


def _inner(search: Search, left: Poly, middle: Poly, right: Poly, columns: Expr) -> Expr:
    algebra = search.algebra
    return algebra.trace(algebra.multiply(algebra.transpose(left), middle, right), columns)


def with_traces_of_inverses(search: Search, goal: Goal) -> Ways:
    """tr(P⁻¹P) = n, which the normal form misses once a trace has taken the product apart."""
    algebra = search.algebra
    for letter in (letter for letter in search.inverses if len(letter.content.parts) > 1):
        product = {(letter, *word): c for word, c in letter.content.parts.items()}
        zero = algebra.once(("trace", "of inverse", letter), partial(algebra.trace, product, letter.rows)) - letter.rows
        for symbol in [symbol for symbol in symbols(zero) if symbol in algebra.atoms][:1]:
            found = coefficients(sympy.Add.make_args(zero), symbol, 1) if goal.expr.has(symbol) else None
            if found and found[1].is_nonzero:
                yield [goal.to(goal.expr.xreplace({symbol: -found[0] / found[1]}))]


def by_completing_a_square(search: Search, goal: Goal) -> Ways:
    """uᵀAu + 2bᵀu = (u + A⁻¹b)ᵀA(u + A⁻¹b) - bᵀA⁻¹b, and the square is not negative if A is definite."""
    algebra = search.algebra
    for u in dict.fromkeys(u for u, _, c in _pivots(search, goal) if u and not goal.signs(c) <= NONPOSITIVE):
        square, linear = _around(search, goal, u)
        rows, columns = u[0].rows, u[-1].columns
        scale, matrix = ONE, square
        if len(square) == 1:
            [(word, scale)] = square.items()
            matrix = {word: ONE}
        shift = {word: sympy.cancel(c / scale) for word, c in linear.items()}
        if not square or not all(_is_definite_for(search, matrix, rows, strict=True) for _ in shift):
            continue
        if not shift and not _is_definite_for(search, matrix, rows, strict=False):
            continue
        # The inverse is made only now that it is known to exist, since its rules stay in the algebra.
        base = added({u: ONE}, algebra.multiply(inverse(algebra, matrix, rows), shift) if shift else {})
        rest = goal.expr - scale * _inner(search, base, matrix, base, columns)
        divides = any(sympy.denom(c).free_symbols for c in shift.values())
        yield [goal.to(scale, divides), goal.to(rest)]
        if goal.strict and is_nonzero(search, base) and _is_definite_for(search, matrix, rows, strict=True):
            yield [goal.to(scale, True), goal.to(rest, False)]


def _is_definite_for(search: Search, matrix: Poly, size: Expr, strict: bool) -> bool:
    plain = (c == 1 and len(word) <= 1 and all(_is_positive(search, x) for x in word) for word, c in matrix.items())
    return all(plain) or is_definite(search, matrix, size, strict)


def by_schur_complement(search: Search, goal: Goal) -> Ways:
    """-bᵀP⁻¹b is the value of vᵀPv - 2bᵀv at v = P⁻¹b, so it is enough to prove the goal for every v."""
    for u, middle, _ in _pivots(search, goal):
        is_inverse = len(middle) == 1 and middle[0].kind == "inverse" and middle[0].symmetric
        if not is_inverse and (middle or not any(letter.kind == "orthonormal" for letter in u)):
            continue
        square, linear = _around(search, goal, u, middle)
        c = square.get(middle, sympy.S.Zero)
        if c != 0 and goal.signs(c) <= (NEGATIVE if linear else NONPOSITIVE):
            b = added({u: ONE}, scaled(linear, 1 / c))
            columns = (middle + u)[-1].columns
            v, p = new_matrix((middle + u)[0].rows, columns), middle[0].content.parts if middle else {(): ONE}
            free = _inner(search, v, p, v, columns) - 2 * _inner(search, b, {(): ONE}, v, columns)
            yield [goal.to(goal.expr - c * (_inner(search, b, {middle: ONE}, b, columns) + free))]
            return


def by_cauchy_schwarz(search: Search, goal: Goal) -> Ways:
    """cm² ≤ pq if c > 0 and p - 2tcm + t²cq ≥ 0 for every t."""
    for symbol in symbols(goal.expr):
        is_mean = symbol in search.algebra.atoms or symbol.name.startswith("cov")
        found = coefficients(goal.terms, symbol, 2) if is_mean else None
        if found is None or goal.signs(found[2]) != NEGATIVE:
            continue
        c, t = -found[2], sympy.Dummy("t", real=True)
        m = symbol - found[1] / (2 * c)
        product = sympy.Mul(*factors(sympy.expand(found[0] + found[1] ** 2 / (4 * c))))
        choices = [part for part in sympy.Mul.make_args(product) if part.free_symbols & search.algebra.atoms.keys()]
        choices = choices or [part for part in sympy.Mul.make_args(product) if not part.is_number]
        for q in [*choices[: 2 * (len(choices) > 1)], ONE]:
            for side in (1, -1) if q.is_Add else (1,):
                everywhere = goal.to(side * product / q - 2 * t * c * m + t**2 * c * side * q)
                yield [everywhere, goal.to(side * q)] if goal.strict else [everywhere]
