"""Whether an answer only restates its question."""

import ast
from contextlib import suppress

import sympy

from ..budget import time_limit
from ..evaluator.evaluation import Evaluation
from ..evaluator.numbers import Undefined, Value, entries, sure_sign, working_digits
from ..evaluator.sampling import Point, generic
from ..language.declarations import Function
from ..language.terms import LEAVES, MEANS, RANGED, Term, Undecided
from ..ops import OPERATIONS
from .sentences import verdicts as say
from .statements import BUDGET_SECONDS, Statement

_UNWORKED = ("derivative", *RANGED)


def not_worked_out(statement: Statement) -> str | None:
    """An answer may not hold the question, nor an operation of the kind that the question asks to have carried out."""
    tree, [goal] = statement.formula.tree, statement.goals
    assert isinstance(tree, ast.Compare)
    question, attempt = tree.left, tree.comparators[0]
    outline = _outline(question)
    holds_it = _outline(attempt).has(outline) or any(
        _outline(node) == outline for node in ast.walk(attempt) if node in statement.reader.terms
    )
    if (holds_it and not _is_simplified(question, attempt)) or _holds_a_multiple(statement, _core(question), attempt):
        return say.QUESTION_AGAIN
    asked = {part.op for part in _without_leaves(goal.left)}
    for part in _without_leaves(goal.right):
        if part.op in _UNWORKED and asked.intersection(_UNWORKED) and not _is_slope_of_a_function(part):
            return say.NOT_WORKED_OUT.format(what=say.STILL_TO_DO[part.op])
        if part.op in MEANS and asked & MEANS and not _is_a_moment(part.parts[0]):
            return say.NOT_WORKED_OUT.format(what=say.STILL_TO_DO["E"])
    return None


def _is_simplified(question: ast.expr, attempt: ast.expr) -> bool:
    """Where the question is only arithmetic, as 1/2 + 1/3 is, to shorten it is to work it out."""
    asked, given = ([node for node in ast.walk(tree) if isinstance(node, ast.expr)] for tree in (question, attempt))
    return len(given) < len(asked) and not any(isinstance(node, ast.Call) for node in asked)


def _core(question: ast.expr) -> ast.expr:
    """The question without the numbers that scale or shift it."""
    match question:
        case ast.UnaryOp(_, inner) | ast.BinOp(ast.Constant(), ast.Add() | ast.Sub() | ast.Mult(), inner):
            return _core(inner)
        case ast.BinOp(inner, ast.Add() | ast.Sub() | ast.Mult() | ast.Div(), ast.Constant()):
            return _core(inner)
    return question


def _without_leaves(term: Term) -> list[Term]:
    """The operations of a term, but not those in the declarations of its names."""
    stated = {inner for leaf in term.walk() if leaf.op in LEAVES for part in leaf.parts for inner in part.walk()}
    return [part for part in term.walk() if part not in stated]


def _is_slope_of_a_function(term: Term) -> bool:
    """f′ of an unknown f cannot be worked out any further."""
    if term.op != "derivative":
        return False
    body, variable = term.parts[:2]
    if body.op == "unknown" and isinstance(body.declaration, Function):
        return body.parts[0] is variable
    while body.op == "matmul" and body.parts[0].op == "transpose" and body.parts[0].parts[0].op == "index":
        body = body.parts[1]  # a Hessian takes the gradient row by row
    return _is_slope_of_a_function(body) and body.parts[2] is variable


def _is_a_moment(term: Term) -> bool:
    """Whether a term is a product of random names, or of their distances from their means, as in Var and Cov."""
    if term.op in ("random", "index", "unit"):
        return True
    if term.op == "add":
        name, mean = term.parts[0], term.parts[1].parts[-1:]
        return bool(mean) and mean[0].op in MEANS and mean[0].parts[0] is name and _is_a_moment(name)
    if term.op == "power":
        return term.parts[1].constant is not None and _is_a_moment(term.parts[0])
    if term.op in ("function", "unknown"):
        return all(part.op == "random" for part in term.parts)
    return term.op in ("scale", "matmul", "transpose") and all(map(_is_a_moment, term.parts))


def _outline(node: ast.AST) -> sympy.Expr:
    """A tree up to the order of its terms and scalar factors, and arithmetic such as 1 * x or x + 0."""
    match node:
        case ast.Constant(int() | float() as value):
            return sympy.Rational(repr(value))
        case ast.Name(name):
            return sympy.Symbol(name)
        case ast.UnaryOp(op, operand):
            return -_outline(operand) if isinstance(op, ast.USub) else _outline(operand)
        case ast.BinOp(left, ast.Add() | ast.Sub() as op, right):
            return _outline(left) + _outline(right) * (1 if isinstance(op, ast.Add) else -1)
        case ast.BinOp(left, ast.Mult() | ast.Div() as op, right):
            return _outline(left) * _outline(right) ** (1 if isinstance(op, ast.Mult) else -1)
        case ast.BinOp(base, ast.Pow(), ast.Constant(1)) | ast.Attribute(ast.Attribute(base)):
            return _outline(base)
    parts = [_outline(part) for part in ast.iter_child_nodes(node) if not isinstance(part, ast.expr_context)]
    return sympy.Function(type(node).__name__)(*parts)


def _holds_a_multiple(statement: Statement, question: ast.expr, attempt: ast.expr) -> bool:
    """Whether the attempt applies the question's own operation to get a fixed multiple of the question.

    An operation that is plainer than the question's is worked out, as E(x) is for E(2 * x).
    """
    kind = _operation(question)
    if kind is None or question not in statement.reader.terms:
        return False
    calls = [node for node in ast.walk(attempt) if _operation(node) == kind and node in statement.reader.terms]
    terms = statement.reader.terms
    asked = _plainness(question, terms[question])
    calls = [node for node in calls if _plainness(node, terms[node]) <= asked]
    return any(_is_a_multiple(statement, terms[question], terms[node]) for node in calls)


def _operation(node: ast.AST) -> str | None:
    name = ast.unparse(node.func) if isinstance(node, ast.Call) else None
    if name in ("Var", "Cov", "P"):
        return "E"
    return name if name in OPERATIONS and OPERATIONS[name].symbolic is None else None


def _plainness(call: ast.AST, term: Term) -> int:
    """2 for an operation on bare names or entries, 1 for one with no number or summand to take out, and otherwise 0."""
    assert isinstance(call, ast.Call)
    names = (arg.value if isinstance(arg, ast.Subscript) else arg for arg in call.args)
    is_slope = ast.unparse(call.func) in ("grad", "jacobian", "hessian") and all(
        _is_slope_of_a_function(part) for part in term.walk() if part.op == "derivative"
    )
    if is_slope or all(isinstance(name, ast.Name) for name in names):
        return 2
    # Every moment of a Gaussian can be worked out further.
    is_gaussian = any(part.op == "random" and part.declaration.gaussian for part in term.walk())
    return int(not is_gaussian and all(map(_is_a_product, call.args)))


def _is_a_product(node: ast.expr) -> bool:
    match node:
        case ast.BinOp(left, ast.Mult(), right):
            return _is_a_product(left) and _is_a_product(right)
        case ast.BinOp(inner, ast.Pow(), ast.Constant()) | ast.Subscript(inner):
            return _is_a_product(inner)
    return isinstance(node, ast.Name)


def _is_a_multiple(statement: Statement, question: Term, part: Term) -> bool:
    [search] = statement.searches
    if part.shape != question.shape or any(leaf.declaration is None for leaf in part.variables):
        return False
    pairs: list[tuple[Value, Value]] = []
    with suppress(Undefined, Undecided), time_limit(BUDGET_SECONDS), working_digits(search.digits()):
        for seed, sizes in zip(range(6), search.size_choices(), strict=False):
            with suppress(Undefined):
                evaluate = Evaluation(Point(statement.names, sizes, seed, generic))
                pairs += zip(entries(evaluate(question)), entries(evaluate(part)), strict=True)
        first = next(((a, b) for a, b in pairs if sure_sign(a) and sure_sign(b)), None)
        return first is not None and not any(sure_sign(a * first[1] - b * first[0]) for a, b in pairs)
    return False
