"""Names, numbers and the operators. Where the shapes allow one reading it is taken, and two are refused."""

import ast
from fractions import Fraction
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import sympy

from ..evaluator import numbers
from ..language.terms import (
    ONE,
    SCALAR,
    Condition,
    Shape,
    Term,
    apply,
    entry_by_entry,
    identity,
    number,
    show_shape,
    squared_in,
)
from ..report.sentences import evaluating
from ..report.sentences import reading as say
from .records import Operation, Passed

if TYPE_CHECKING:
    from ..evaluator.evaluation import Evaluation
    from ..language.meaning import Place

CONSTANTS = {"pi": sympy.pi, "oo": sympy.oo}
MAX_MATRIX_POWER = 20


def is_zero(term: Term) -> bool:
    return term.op == "number" and term.value == 0


def zero_as(term: Term, shape: Shape) -> Term:
    """A bare 0 takes any shape."""
    return Term("zeros", shape=shape, spelling=term.spelling) if is_zero(term) and shape != SCALAR else term


def shapes(left: Term, right: Term) -> dict[str, str]:
    return {"left": show_shape(left.shape), "right": show_shape(right.shape)}


def is_square_matrix(term: Term) -> bool:
    return term.is_square and not term.is_scalar


def require_pairs(place: "Place", left: Term, right: Term) -> None:
    fit = left.is_scalar or right.is_scalar or left.shape == right.shape
    place.require(fit, say.CANNOT_PAIR.format(**shapes(left, right)))


def read_arithmetic(place: "Place", node: ast.BinOp) -> Term:
    left, right = place.read(node.left), place.read(node.right)
    match node.op:
        case ast.Add() | ast.Sub():
            left, right = _summands(place, zero_as(left, right.shape), zero_as(right, left.shape))
            return left + right if isinstance(node.op, ast.Add) else left - right
        case ast.Mult() if left.is_scalar or right.is_scalar:
            return left * right
        case ast.Mult() if left.shape == right.shape:
            both = {"left": ast.unparse(node.left), "right": ast.unparse(node.right)}
            place.require(not left.is_square, say.TWO_PRODUCTS.format(**both))
            return entry_by_entry(Term.__mul__, left, right)
        case ast.Mult() | ast.MatMult():
            return _product(place, left, right)
        case ast.Div() if right.is_scalar:
            return left * right.inverse
        case ast.Div():
            place.require(not right.is_square, say.TWO_QUOTIENTS)
            require_pairs(place, left, right)
            return entry_by_entry(lambda a, b: a * b.inverse, left, right)
    if _is_norm(left) and right.constant == 2:
        return left.parts[0]  # with no root in it, a squared length is smooth at zero too
    if is_square_matrix(left):
        return _matrix_power(place, left, right)
    place.require(not is_square_matrix(right), say.TWO_FUNCTIONS.format(name="exp"))
    require_pairs(place, left, right)
    return entry_by_entry(Term.__pow__, left, right)


def _is_norm(term: Term) -> bool:
    return term.op == "function" and term.value == "sqrt" and squared_in(term.parts[0]) is not None


def _summands(place: "Place", left: Term, right: Term) -> tuple[Term, Term]:
    """A scalar beside a vector or an oblong matrix is in every entry."""
    if left.shape == right.shape:
        return left, right
    place.require(left.is_scalar or right.is_scalar, say.CANNOT_ADD.format(**shapes(left, right)))
    rows, columns = right.shape if left.is_scalar else left.shape
    place.require(rows != columns, say.TWO_SUMS.format(size=rows))
    filled = ones(rows) @ ones(columns).T
    return (left * filled, right) if left.is_scalar else (left, right * filled)


def ones(size: sympy.Expr) -> Term:
    return number(1) if size == 1 else Term("ones", shape=(size, ONE))


def _product(place: "Place", left: Term, right: Term) -> Term:
    sentence = say.MISSING_TRANSPOSE if left.shape[0] == right.shape[0] else say.CANNOT_MULTIPLY
    sentence = say.SCALAR_PRODUCT if left.is_scalar or right.is_scalar else sentence
    place.require(left.shape[1] == right.shape[0], sentence.format(**shapes(left, right)))
    return left @ right


def _matrix_power(place: "Place", matrix: Term, exponent: Term) -> Term:
    times: sympy.Expr = exponent.constant
    whole = times is not None and times.is_Integer and abs(times) <= MAX_MATRIX_POWER
    place.require(whole, say.MATRIX_POWER.format(limit=MAX_MATRIX_POWER))
    factors = [matrix.inverse if int(times) < 0 else matrix] * abs(int(times))
    return reduce(Term.__matmul__, factors) if factors else identity(matrix.shape[0])


def read_blocks(place: "Place", rows: list[list[ast.expr]]) -> Term:
    """A bare 0 takes its shape from the blocks beside it, and is a scalar if there are none."""
    place.require(rows and rows[0] and len(set(map(len, rows))) == 1, say.RAGGED_BLOCKS)
    grid = [[place.read(cell) for cell in row] for row in rows]
    heights = [_block_size(row, 0) for row in grid]
    widths = [_block_size(list(column), 1) for column in zip(*grid, strict=True)]
    cells = []
    for row, nodes, height in zip(grid, rows, heights, strict=True):
        for cell, node, width in zip(row, nodes, widths, strict=True):
            cells.append(zero_as(cell, (height, width)))
            wrong = say.BLOCK_SHAPE.format(wanted=show_shape((height, width)), shape=show_shape(cell.shape))
            place.require(cells[-1].shape == (height, width), wrong, node)
    return Term("blocks", tuple(cells), (sum(heights), sum(widths)), len(widths)) if len(cells) > 1 else cells[0]


def _block_size(line: list[Term], axis: int) -> sympy.Expr:
    return next((cell.shape[axis] for cell in line if not is_zero(cell)), ONE)


def _number_value(evaluate: "Evaluation", term: Term) -> numbers.Value:
    if term.value.is_infinite:
        raise numbers.Undefined(evaluating.LONE_INFINITY)
    return Fraction(term.value.p, term.value.q) if term.value.is_Rational else numbers.pi()


def _variable_value(evaluate: "Evaluation", leaf: Term) -> np.ndarray:
    return evaluate.point.value(leaf, [None if end.op == "unstated" else evaluate(end) for end in leaf.parts])


def _blocks_value(evaluate: "Evaluation", term: Term) -> np.ndarray:
    cells = [evaluate.array(part) for part in term.parts]
    return np.block([cells[at : at + term.value] for at in range(0, len(cells), term.value)])


def _product_value(evaluate: "Evaluation", term: Term) -> np.ndarray:
    left, right = term.parts
    # Picking a row or a column is far cheaper than multiplying by a unit vector.
    if right.op == "index":
        return evaluate(left)[:, np.flatnonzero(evaluate(right))]
    if left.op == "transpose" and left.parts[0].op == "index":
        return evaluate(right)[np.flatnonzero(evaluate(left))]
    return evaluate(left) @ evaluate(right)


def _power_needs(term: Term) -> list[Condition]:
    base, exponent = term.parts
    if (fixed := exponent.constant) is None:
        return [Condition("positive", base, exponent, relaxed="if whole or positive")]
    if fixed.is_integer:
        return [Condition("nonzero", base)] if fixed < 0 else []
    return [Condition("nonnegative" if fixed > 0 else "positive", base)]


def _power_smooth(term: Term) -> list[Condition]:
    base, exponent = term.parts
    if exponent.constant is not None:
        return [] if exponent.constant.is_integer else [Condition("positive", base)]
    # An exponent that moves is not whole nearby, whatever is known of it at the point.
    moves = any(leaf.op == "variable" and leaf.declaration is None for leaf in exponent.variables)
    return [Condition("positive", base, exponent, relaxed="never" if moves else "if whole")]


def _power_pull(term: Term, weight: Term) -> Passed:
    base, exponent = term.parts
    by_base = number(0) if exponent.constant == 0 else exponent * base ** (exponent - number(1))
    return [(base, weight * by_base), (exponent, weight * term * apply("log", base))]


def _scale_pull(term: Term, weight: Term) -> Passed:
    scalar, rest = term.parts
    return [(scalar, (weight.T @ rest).trace), (rest, scalar * weight)]


def _product_pull(term: Term, weight: Term) -> Passed:
    left, right = term.parts
    return [(left, weight @ right.T), (right, left.T @ weight)]


RECORDS = [
    Operation("number", value=_number_value),
    Operation("size", value=lambda evaluate, term: Fraction(int(term.value.xreplace(evaluate.point.sizes)))),
    Operation("variable", value=_variable_value),
    Operation("index", value=lambda evaluate, term: evaluate.units(term)[evaluate.point.position(term)]),
    Operation("unstated"),
    Operation("blocks", value=_blocks_value),
    Operation(
        "add",
        value=lambda evaluate, term: evaluate(term.parts[0]) + evaluate(term.parts[1]),
        pull=lambda term, weight: [(part, weight) for part in term.parts],
    ),
    Operation(
        "scale", value=lambda evaluate, term: evaluate(term.parts[1]) * evaluate(term.parts[0]), pull=_scale_pull
    ),
    Operation("matmul", value=_product_value, pull=_product_pull),
    Operation(
        "transpose",
        value=lambda evaluate, term: evaluate(term.parts[0]).T,
        pull=lambda term, weight: [(term.parts[0], weight.T)],
    ),
    Operation(
        "power",
        value=lambda evaluate, term: numbers.power(*map(evaluate, term.parts)),
        needs=_power_needs,
        smooth=_power_smooth,
        pull=_power_pull,
    ),
]
