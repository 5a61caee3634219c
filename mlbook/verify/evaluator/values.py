"""A caller's numbers as a point at which to evaluate a formula."""

from fractions import Fraction
from typing import Any

import numpy as np
import sympy

from ..language.declarations import Index, Matrix, Scalar, Vector
from ..language.names import Names, normalised
from ..language.terms import RANGED, Term, show_shape, sizes_in
from ..ops import hypotheses_of
from ..report.sentences import evaluating as say
from .differences import digits_factor
from .evaluation import Evaluation
from .numbers import Unsure, as_floats, ball, entries, size_of, working_digits
from .sampling import Point, is_between

DIGITS = 48
# Exact fractions grow long in a large matrix, so past this many entries a caller's numbers become balls.
MOST_EXACT_ENTRIES = 30


def point_at(names: Names, values: dict[str, Any], terms: list[Term]) -> Point:
    """Sizes come from the arrays. Every variable in `terms` needs a value, which must meet its hypotheses."""
    values = {normalised(name): value for name, value in values.items()}
    sizes = {names.sizes[name]: _whole(name, value) for name, value in values.items() if name in names.sizes}
    given = {name: _value(names, name, value, sizes) for name, value in values.items() if name not in names.sizes}
    stated = [inner for term in terms for part in term.walk() if part.declaration for inner in part.parts]
    needed = {leaf.value for term in terms + stated for leaf in term.variables if leaf.op != "random"} - set(given)
    if missing := sorted(needed) or sorted(map(str, set(sizes_in(*terms)) - set(sizes))):
        raise ValueError(say.GIVE_A_VALUE.format(names=", ".join(missing)))
    for name, position in given.items():
        declaration = names.declared[name]
        if isinstance(declaration, Index) and position >= (size := names.shape(declaration)[0].subs(sizes)):
            raise ValueError(say.INDEX_RANGE.format(name=name, size=size))
    return Point(names, sizes, values=given)


def value_at(point: Point, term: Term) -> Any:
    """A term's value in floats, with more digits if cancellation has used up the first ones."""
    given = point.values
    for digits in (DIGITS, 8 * DIGITS):
        with working_digits(digits * digits_factor(term)):
            point.values = {name: _shortened(value) for name, value in given.items()}
            try:
                value = Evaluation(point)(term)
            except Unsure:
                if digits == DIGITS:
                    continue
                raise
            is_rough = any(part.op in RANGED for part in term.walk())
            sharp = all(ball(x).radius * 10**17 <= size_of(x) or ball(x).radius < 1e-30 for x in entries(value))
            if sharp or is_rough or digits > DIGITS:
                return as_floats(value)


def _shortened(value: Any) -> Any:
    if np.size(value) <= MOST_EXACT_ENTRIES:
        return value
    return np.vectorize(lambda x: x if x.denominator == 1 else ball(x), otypes=[object])(value)


def _whole(name: str, value: Any) -> int:
    if not isinstance(value, int | np.integer) or value < 1:
        raise ValueError(say.NOT_A_COUNT.format(name=name, value=value))
    return int(value)


def _value(names: Names, name: str, value: Any, sizes: dict[sympy.Symbol, int]) -> Any:
    declaration = names.declared.get(name)
    if isinstance(declaration, Index):
        return _whole(name, value) - 1
    if not isinstance(declaration, Scalar | Vector | Matrix):
        raise ValueError(say.TAKES_NO_VALUE.format(name=name))
    array = np.array(value, dtype=object)
    array = array.reshape(-1, 1) if array.ndim < 2 else array
    shape = names.shape(declaration)
    for size, length in zip(shape, array.shape, strict=False):
        if array.ndim > 2 or not length or (size if size.is_Integer else sizes.setdefault(size, length)) != length:
            known = " and ".join(f"{size} = {sizes[size]}" for size in dict.fromkeys(shape) if size in sizes)
            sentence = say.WRONG_SIZE if known else say.WRONG_SHAPE
            raise ValueError(sentence.format(name=name, wanted=show_shape(shape), known=known, shape=np.shape(value)))
    try:
        fractions = np.vectorize(_fraction, otypes=[object])(array)
    except (ValueError, TypeError, OverflowError):
        raise ValueError(say.NOT_FINITE.format(name=name)) from None
    if not admits(declaration, fractions):
        raise ValueError(say.BREAKS_HYPOTHESES.format(name=name))
    return fractions


def admits(declaration: Any, value: np.ndarray) -> bool:
    """Whether exact entries meet the hypotheses, and those bounds that are numbers."""
    if isinstance(declaration, Scalar):
        ends = [Fraction(str(end)) if isinstance(end, sympy.Rational) else None for end in declaration.bounds]
        if not is_between(value.item(), *ends):
            return False
    return all(hypothesis.holds(value) for hypothesis in hypotheses_of(declaration))


def _fraction(entry: Any) -> Fraction:
    if isinstance(entry, sympy.Rational):
        return Fraction(entry.p, entry.q)
    return Fraction(entry if isinstance(entry, int | Fraction) else float(entry))
