"""Integrals, series and limits, each with an estimate of its own error."""

from contextlib import suppress
from decimal import Decimal, DecimalException
from fractions import Fraction
from itertools import chain, pairwise
from typing import TYPE_CHECKING, Any

from ..language.terms import Term
from ..report.sentences import evaluating as say
from .landmarks import Curve, plain
from .numbers import (
    ZERO,
    Ball,
    Declined,
    Diverges,
    Undefined,
    Unsure,
    Value,
    ball,
    compact,
    digits_now,
    size_of,
    sure_sign,
    widened,
    working_digits,
)
from .quadrature import INFINITY, NEGLIGIBLE, area

if TYPE_CHECKING:
    from .evaluation import Evaluation

MAX_SUMMANDS = 5000
# A series is looked at in blocks that start at these distances from its first term.
BLOCKS = [2**power for power in range(3, 27)]
LEAST_HEAD, LONGEST_HEAD = 128, 1024
KINKS = ("abs", "sign", "step", "max", "min")


def _end(evaluate: "Evaluation", end: Term) -> Any:
    return float(end.constant) if end.constant is not None and end.constant.is_infinite else evaluate(end)


def integral(evaluate: "Evaluation", term: Term) -> Value:
    curve, ends = Curve(evaluate, term), [_end(evaluate, end) for end in term.parts[2:]]
    total = area(curve, *(plain(end) if isinstance(end, Ball) else end for end in ends))
    for end in ends:
        if isinstance(end, Ball) and end.radius > NEGLIGIBLE * size_of(end):
            total = widened(total, curve(plain(end)) * Fraction(2 * end.radius))
    return total


def series(evaluate: "Evaluation", term: Term) -> Value:
    curve, (start, end) = Curve(evaluate, term), (_end(evaluate, end) for end in term.parts[2:])
    if isinstance(start, Ball) or isinstance(end, Ball):
        raise Unsure(say.BAD_RANGE.format(limit=MAX_SUMMANDS))
    if abs(start) == INFINITY or start % 1 or end < start - 1 or (end != INFINITY and end % 1):
        raise Undefined(say.BAD_RANGE.format(limit=MAX_SUMMANDS))
    if end == INFINITY and _heads_for_a_kink([evaluate.where({term.parts[1]: start + k}) for k in BLOCKS[-3:]], term):
        raise Declined(say.TOO_ROUGH)
    return _endless(curve, start) if end == INFINITY else _head(curve, start, int(end - start) + 1)


def _head(curve: Curve, start: Fraction, length: int) -> Value:
    if length > MAX_SUMMANDS:
        raise Unsure(say.BAD_RANGE.format(limit=MAX_SUMMANDS))
    total = ZERO
    for k in range(length):
        total = compact(total + curve(start + k))
    return total


def _endless(curve: Curve, start: Fraction) -> Value:
    """The terms up to past the last landmark, and an estimate of the rest."""
    bounds = _block_bounds(curve, start)
    grid = [start + offset for offset in (0, 2, 4, *bounds)]
    marks = chain(curve.crossings(grid), curve.extremes(grid))
    least = max((mark.high - start for mark in marks), default=0)
    rests = {offset: sum(bound for later, bound in bounds.items() if later >= offset) for offset in bounds}
    floor = NEGLIGIBLE * max(*bounds.values(), *(size_of(curve(start + k)) for k in range(BLOCKS[0])))
    enough = (offset for offset, rest in rests.items() if least <= offset <= max(least, LONGEST_HEAD) and rest <= floor)
    length = next(enough, max(int(least), LEAST_HEAD))
    head = _head(curve, start, length)
    if length not in rests:
        raise Declined(say.TOO_ROUGH)
    rough = widened(head, Fraction(2 * rests[length]))
    if rests[length] > floor and not curve.waves and all(part.value != "sign" for part in curve.body.walk()):
        with suppress(Undefined):
            return head + _smooth_rest(curve, start + length)
    return rough


def _block_bounds(curve: Curve, start: Fraction) -> dict[int, Decimal]:
    """For each block, about the most that its terms can add up to. The last stands for all that follow."""
    bounds: dict[int, Decimal] = {}
    with suppress(Unsure, DecimalException):
        for offset in BLOCKS:
            samples = [ball(curve(start + offset + k)) for k in range(7 if curve.waves else 2)]
            bounds[offset] = offset * max(abs(sample.mid) + sample.radius for sample in samples)
    if len(bounds) < 6:
        raise Unsure(say.TOO_LARGE)
    *_, before, _, last = bounds
    if bounds[last] > bounds[before] * Decimal("0.8") and bounds[last] > NEGLIGIBLE**2 * max(bounds.values()):
        terms_fall = bounds[last] < 4 * bounds[before]
        raise Declined(say.TOO_ROUGH) if terms_fall or curve.waves else Diverges(say.DIVERGES)
    bounds[last] *= 10
    return bounds


def _smooth_rest(curve: Curve, first: Fraction) -> Value:
    """The midpoint rule of Euler and Maclaurin. Its next term is far less than the third difference."""
    a, b, c, d = (curve(first + k) for k in range(-2, 2))
    return widened(area(curve, first - Fraction(1, 2), INFINITY) + (c - b) * Fraction(1, 24), d - 3 * c + 3 * b - a)


def limit(evaluate: "Evaluation", term: Term) -> Value:
    body, variable, at = term.parts
    closeness = [3 * 2**k for k in range(8) if 3 * 2**k <= 2 * digits_now()]
    # Close to the point, leading terms cancel and take digits with them, so the parameters' parts are worked anew.
    fresh = type(evaluate)(evaluate.point, {leaf: evaluate(leaf) for leaf in term.variables})
    with working_digits(digits_now() + 4 * closeness[-1]):
        point, sides = _end(fresh, at), []
        for side in (1,) if isinstance(point, float) else (1, -1):
            # These gaps and their reciprocals are not whole, so that no wave is met only at its zeros.
            gaps = [Fraction(7, 9 * 10**digits) for digits in closeness]
            path = [(1 if point > 0 else -1) / gap if isinstance(point, float) else point + side * gap for gap in gaps]
            places = [fresh.where({variable: x}) for x in path]
            if _holds_a_far_number(fresh, body, Decimal(10) ** closeness[-2]) or _heads_for_a_kink(places, term):
                raise Declined(say.TOO_ROUGH)
            sides.append(_settled(places, body))
        if sure_sign(sides[0] - sides[-1]):
            raise Diverges(say.DIVERGES)
        return widened(sides[0], sides[0] - sides[-1] if len(sides) > 1 else ZERO)


def _holds_a_far_number(evaluate: "Evaluation", body: Term, reach: Decimal) -> bool:
    """Whether a constant is so large or so small that the body may change only beyond `reach`."""
    for part in body.walk():
        if part.is_scalar and not part.variables and part.op != "unstated":
            with suppress(Undefined):
                if sure_sign(value := evaluate(part)) and not 1 / reach < size_of(value) < reach:
                    return True
    return False


def _heads_for_a_kink(path: list["Evaluation"], term: Term) -> bool:
    """Whether the body of a limit or a series has a kink that the end of `path` is still moving towards."""
    body, variable = term.parts[:2]
    for part in body.walk():
        if part.op == "function" and part.value in KINKS and part.variables - term.variables == {variable}:
            u = part.parts[0] - part.parts[1] if part.parts[1:] else part.parts[0]
            with suppress(Undefined):
                a, b, c = (evaluate(u) for evaluate in path[-3:])
                towards_zero = (sure_sign(c) or 0) * (sure_sign(c - b) or 0) < 0
                if towards_zero and size_of(c - b) > size_of(b - a) * Decimal("0.8"):
                    return True
    return False


def _settled(path: list["Evaluation"], body: Term) -> Ball:
    """The last value along a path, if its steps shrink fast. The error is the last step."""
    values: list[Ball] = []
    with suppress(Unsure, DecimalException):
        for evaluate in path:
            value = ball(evaluate(body))
            if len(values) >= 3 and value.radius > size_of(values[-1] - values[-2]) + values[-1].radius:
                break
            values.append(value)
    if len(values) < 3:
        raise (Declined if values else Unsure)(say.TOO_LARGE)
    before, last = (later - earlier for earlier, later in pairwise(values[-3:]))
    if sure_sign(last) and size_of(last) > size_of(before) / 100:
        explodes = size_of(values[-1]) > 100 * size_of(values[-2]) > 10_000 * size_of(values[-3]) > 10**9
        raise Diverges(say.DIVERGES) if explodes else Declined(say.TOO_ROUGH)
    return widened(values[-1], last)
