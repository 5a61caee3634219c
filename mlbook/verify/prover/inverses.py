"""Inverses and determinants. An inverse is a new letter Z with the two rules ZP = I and PZ = I."""

from collections.abc import Iterator

import sympy
from sympy import Expr

from ..language.terms import ONE, Undecided
from ..report.sentences import proving as say
from . import diagonals
from .equality import is_zero_matrix
from .normal_form import Algebra, Built, is_semidefinite, keyed
from .scalars import finite, vanishes
from .words import Letter, Poly, added, order, scalar, scaled, value_of

MAX_DETERMINANT_FORMS = 60


def inverse(algebra: Algebra, poly: Poly, size: Expr) -> Poly:
    poly = algebra.normal(poly)
    if not poly:
        raise Undecided(say.ZERO_MATRIX)
    if len(poly) == 1:
        [(word, coefficient)] = poly.items()
        if coefficient != 1 or (len(word) != 1 and all(letter.is_square for letter in word)):
            pieces = [(letter,) for letter in reversed(word)] if coefficient == 1 else [word]
            factors = (inverse(algebra, {piece: ONE}, size) for piece in pieces)
            return algebra.multiply(scalar(algebra.reals.power(coefficient, -ONE)), *factors)
        if len(word) == 1 and word[0].kind == "inverse":
            inverted = word[0].plain.content.parts
            return algebra.normal(inverted) if word[0] is word[0].plain else algebra.transpose(inverted)
    if found := _rank_one_update(algebra, poly, size) or _known(algebra, poly):
        return found
    if diagonalised := diagonals.diagonalised(algebra, poly, size):
        basis, index, entry = diagonalised
        inverted = diagonals.diagonal(algebra, index, algebra.reals.power(entry, -ONE))
        return algebra.multiply(basis, inverted, algebra.transpose(basis))
    return _new_letter(algebra, poly, size)


def _known(algebra: Algebra, poly: Poly) -> Poly | None:
    for letter, inverted in _inverted(algebra):
        if (ratio := ratio_of(poly, inverted)) is not None:
            return algebra.normal({(letter,): finite(1 / ratio)})
        has_sums = any(x.kind == "sum" for word in poly for x in word)
        same_size = all(word[0].rows == letter.rows for word in poly if word)
        if has_sums and same_size and is_zero_matrix(algebra, added(poly, scaled(inverted, -1)), (letter.rows,) * 2):
            return algebra.normal({(letter,): ONE})
    return None


def _inverted(algebra: Algebra) -> Iterator[tuple[Letter, Poly]]:
    for letter in list(algebra.inverses):
        yield letter, algebra.normal(letter.content.parts)
        if not letter.symmetric:
            yield letter.T, algebra.transpose(letter.content.parts)


def ratio_of(poly: Poly, other: Poly) -> Expr | None:
    """c, if poly = c × other."""
    if poly.keys() != other.keys() or not poly:
        return None
    lead = max(poly, key=order)
    ratio = sympy.factor(poly[lead] / other[lead])
    return ratio if all(vanishes(poly[word] - ratio * other[word]) for word in poly) else None


def _new_letter(algebra: Algebra, poly: Poly, size: Expr) -> Poly:
    symmetric = ratio_of(algebra.transpose(poly), poly) == 1
    letter = Letter(
        "inverse",
        size,
        size,
        symmetric=symmetric,
        positive=symmetric and _is_semidefinite(poly),
        content=Built(poly, lambda mapping: inverse(algebra, algebra.substitute(poly, mapping), size)),
        depends=algebra.depends(poly),
    )
    algebra.inverses.append(letter)
    for z, p in ((letter, poly), (letter.T, algebra.transpose(poly))):
        algebra.rules.learn({(z, *word): c for word, c in p.items()} | {(): -ONE})
        algebra.rules.learn({(*word, z): c for word, c in p.items()} | {(): -ONE})
    return algebra.normal({(letter,): ONE})


def _rank_one_update(algebra: Algebra, poly: Poly, size: Expr) -> Poly | None:
    """Sherman-Morrison, where the formula also inverts the matrix that is updated."""
    for word, coefficient in poly.items():
        if any(letter.rows == 1 for letter in word) and (rest := {w: c for w, c in poly.items() if w != word}):
            is_identity = list(rest) == [()] and rest[()].is_nonzero
            if base := scalar(1 / rest[()]) if is_identity else _known(algebra, rest):
                update = algebra.multiply(base, {word: coefficient})
                shrink = algebra.reals.power(1 + algebra.trace(update, size), -ONE)
                return added(base, scaled(algebra.multiply(update, base), -shrink))
    return None


def pseudoinverse(algebra: Algebra, poly: Poly, shape: tuple[Expr, Expr]) -> Poly:
    """A new letter Z of this `shape`, with Penrose's four rules: AZA = A, ZAZ = Z, and AZ and ZA are symmetric."""
    if not poly:
        return poly
    if shape == (1, 1):
        raise Undecided(say.NO_RULE.format(op="pinv"))
    known = algebra.once("pseudoinverses", list)
    for letter in known:
        for z, a in (
            (letter, algebra.normal(letter.content.parts)),
            (letter.T, algebra.transpose(letter.content.parts)),
        ):
            if (z.rows, z.columns) == shape and (ratio := ratio_of(poly, a)) is not None and ratio.is_nonzero:
                return algebra.normal({(z,): 1 / ratio})
    letter = Letter(
        "pinv",
        *shape,
        symmetric=shape[0] == shape[1] and ratio_of(algebra.transpose(poly), poly) == 1,
        content=Built(poly, lambda mapping: pseudoinverse(algebra, algebra.substitute(poly, mapping), shape)),
        depends=algebra.depends(poly),
    )
    known.append(letter)
    Z: Poly = {(letter,): ONE}
    AZ, ZA = algebra.multiply(poly, Z), algebra.multiply(Z, poly)
    pairs = [(algebra.multiply(AZ, poly), poly), (algebra.multiply(ZA, Z), Z)]
    pairs += [(algebra.transpose(AZ), AZ), (algebra.transpose(ZA), ZA)]
    zeros = [added(left, scaled(right, -1)) for left, right in pairs]
    for zero in [*zeros, *map(algebra.transpose, zeros)]:
        algebra.rules.learn(zero)
    return algebra.normal(Z)


def _is_semidefinite(poly: Poly) -> bool:
    return all(is_semidefinite(word) and coefficient.is_nonnegative for word, coefficient in poly.items())


def determinant(algebra: Algebra, poly: Poly, size: Expr) -> Expr:
    """Search the forms that the rules reach from `poly`, and name the determinant after the simplest."""
    forms = [(ONE, algebra.normal(poly), size)]
    seen = set()
    for factor, form, form_size in forms:
        if (value := _outright(algebra, form, form_size)) is not None:
            return factor * value
        for more, other, other_size in _moves(algebra, form, form_size):
            if len(forms) < MAX_DETERMINANT_FORMS and len(other) <= len(poly) and frozenset(other) not in seen:
                seen.add(frozenset(other))
                forms.append((factor * more, other, other_size))
    factor, form, size = min(forms, key=lambda entry: _complexity(entry[1]))
    lead = sympy.factor(form[min(form, key=order)])
    lead = lead if algebra.can_divide(lead) else ONE
    return factor * algebra.reals.power(lead, size) * _determinant_atom(algebra, scaled(form, 1 / lead), size)


def _complexity(poly: Poly) -> tuple:
    inverses = sum(letter.kind == "inverse" for word in poly for letter in word)
    return inverses, sum(map(len, poly)), sorted(map(order, poly))


def _outright(algebra: Algebra, poly: Poly, size: Expr) -> Expr | None:
    """det(cAB) = cⁿ det A det B, and det(A⁻¹) = 1/det A."""
    if size == 1 or not poly:
        return value_of(poly)
    [(word, coefficient), *others] = poly.items()
    if any(letter.kind == "sum" for word in poly for letter in word) and (
        diagonalised := diagonals.diagonalised(algebra, poly, size)
    ):
        return diagonals.product(algebra, *diagonalised[1:])
    if others:
        return None
    scale = algebra.reals.power(coefficient, size)
    if len(word) == 1 and word[0].kind == "inverse":
        return scale / determinant(algebra, word[0].plain.content.parts, size)
    if not all(letter.is_square for letter in word):
        return scale * determinant(algebra, {word: ONE}, size) if coefficient != 1 else None
    if len(word) == 1:
        return scale * _determinant_atom(algebra, {(word[0].plain,): ONE}, size)
    return scale * sympy.Mul(*(determinant(algebra, {(letter,): ONE}, size) for letter in word))


def _moves(algebra: Algebra, poly: Poly, size: Expr) -> Iterator[tuple[Expr, Poly, Expr]]:
    """Triples (c, Q, size of Q) with det(poly) = c det(Q). The transpose makes each move work from either side."""
    yield ONE, algebra.transpose(poly), size
    firsts = {word[0] for word in poly if word}
    if len(firsts) == 1:
        first, rest = firsts.pop(), {word[1:]: c for word, c in poly.items() if word}
        if () not in poly and first.is_square:
            yield determinant(algebra, {(first,): ONE}, size), rest, size
        if () in poly and algebra.can_divide(poly[()]):
            # det(cI + AB) = cⁿ det(I + BA/c)
            turned = scaled(algebra.multiply(rest, {(first,): ONE}), 1 / poly[()])
            yield algebra.reals.power(poly[()], size), added({(): ONE}, turned), first.columns
    letters = {letter for word in poly for letter in word}
    for letter, inverted in _inverted(algebra):
        single = len(inverted) == 1
        if letter.rows == size and any(word[:1] == (letter,) for word in poly):
            yield 1 / determinant(algebra, inverted, size), algebra.multiply(inverted, poly), size
        elif letter.rows == size and single and letters.issuperset(*inverted) and len(poly) > 1:
            yield determinant(algebra, inverted, size), algebra.multiply({(letter,): ONE}, poly), size


def _determinant_atom(algebra: Algebra, poly: Poly, size: Expr) -> Expr:
    semidefinite = _is_semidefinite(poly)
    definite = any(c.is_positive and all(x.positive and x.is_square for x in word) for word, c in poly.items())
    letters = [letter.plain for word in poly for letter in word]
    is_orthogonal = len(letters) == len(poly) == 1 and letters[0].kind == "orthonormal"
    symbol = algebra.atom(
        "det",
        (keyed(poly), size),
        poly,
        algebra.depends(poly),
        lambda mapping: determinant(algebra, algebra.substitute(poly, mapping), size),
        nonnegative=semidefinite,
        positive=semidefinite and definite,
        nonzero=is_orthogonal or (len(letters) == len(poly) == 1 and letters[0].invertible),
    )
    if is_orthogonal:
        algebra.signs.add(symbol)
    return symbol
