"""psd, convex, argmin and argmax. Each is a claim, which is read as the inequality that defines it."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any

from ..evaluator import elimination, numbers
from ..language.declarations import Declaration, Scalar, Vector
from ..language.optima import Convexity, Minimum
from ..language.parsing import CLAIMS
from ..language.terms import ONE, Condition, Goal, Term, apply, new_index, number, show_shape
from ..report.sentences import order as say
from ..tex.pieces import Level, Piece
from .arithmetic import zero_as
from .hypotheses import hypotheses_of
from .records import Operation

if TYPE_CHECKING:
    from ..evaluator.evaluation import Evaluation
    from ..language.meaning import Place
    from ..tex.typesetting import Typesetter

OPTIMA = ("argmin", "argmax")
CONVEX_HYPOTHESES = ("positive", "nonnegative", "simplex", "symmetric", "positive_definite", "semidefinite")


def called_name(place: "Place", node: ast.expr) -> str | None:
    """The name of one of these claims, if the node calls it and no declaration hides it."""
    name = node.func.id if isinstance(node, ast.Call) and isinstance(node.func, ast.Name) else None
    return name if name in (*CLAIMS, *OPTIMA) and name not in place.declared else None


def _arguments(place: "Place", node: ast.expr) -> list[ast.expr]:
    assert isinstance(node, ast.Call)
    [record] = [record for record in RECORDS if record.name == called_name(place, node)]
    [usage] = record.usages
    fits = len(node.args) == usage.count(",") + 1 and not node.keywords
    place.require(fits, say.USAGE.format(name=record.name, usage=usage), node)
    return node.args


def read_claim(place: "Place", node: ast.expr) -> list[Goal]:
    """A statement that is a call."""
    place.require(called_name(place, node) in CLAIMS, say.NOT_A_CLAIM, node)
    if called_name(place, node) == "convex":
        return _convex(place, *_arguments(place, node))
    [inside] = _arguments(place, node)
    matrix = place.read(inside)
    place.require(matrix.is_square, say.PSD_OF_SQUARE.format(shape=show_shape(matrix.shape)), inside)
    return _semidefinite(place, matrix)


def _semidefinite(place: "Place", matrix: Term) -> list[Goal]:
    if matrix.is_scalar:
        return [Goal(">=", matrix, number(0))]
    heights = [block.shape[0] for block in matrix.parts[:: matrix.value]] if matrix.op == "blocks" else matrix.shape[:1]
    pieces = [
        _new_leaf(
            place, Term("variable", shape=(height, ONE)), Vector(str(height)), f"v_{k + 1}" if heights[1:] else "v"
        )
        for k, height in enumerate(heights)
    ]
    v = Term("blocks", tuple(pieces), (matrix.shape[0], ONE), 1) if heights[1:] else pieces[0]
    return [Goal(">=", v.T @ matrix @ v, number(0), wording=say.NOT_SEMIDEFINITE), _symmetric(matrix)]


def _symmetric(matrix: Term) -> Goal:
    return Goal("==", matrix, matrix.T, wording=say.NOT_SYMMETRIC)


def _new_leaf(place: "Place", model: Term, declaration: Declaration, *names: str) -> Term:
    """A variable that the claim itself brings in, under a name that is not in use."""
    taken = {*place.declared, *place.reader.names.sizes}
    spare = (f"{names[0]}_{k}" for k in range(1, len(taken) + 2))
    name = next(name for name in (*names, *spare) if name not in taken)
    return replace(model, value=name, declaration=declaration, spelling=ast.Name(name))


def _function_of(place: "Place", body: ast.expr, variable: ast.expr) -> tuple[Term, Term]:
    name, x = place.name_of(variable), place.read(variable)
    place.require(x.op == "variable" and x.value == name, say.NOT_A_VARIABLE.format(name=name), variable)
    for hypothesis in hypotheses_of(x.declaration):
        sentence = say.DOMAIN_NOT_CONVEX.format(name=name, hypothesis=hypothesis.words)
        place.require(hypothesis.name in CONVEX_HYPOTHESES, sentence, variable)
    f = place.scalar(body)
    _require_untied(place, f, x, variable)
    return f, x


def _require_untied(place: "Place", term: Term, x: Term, node: ast.expr) -> None:
    for leaf in (part for part in term.walk() if part.op in ("variable", "random")):
        tied = any(x in stated.variables for stated in leaf.parts)
        place.require(not tied, say.TIED.format(name=x.value, other=leaf.value), node)


def _convex(place: "Place", body: ast.expr, variable: ast.expr) -> list[Goal]:
    f, x = _function_of(place, body, variable)
    other = _new_leaf(place, x, x.declaration, f"{x.value}_prime")
    share = _new_leaf(place, Term("variable", (number(0), number(1))), Scalar(above=0, below=1), "t", "theta", "alpha")
    rest = number(1) - share
    chord = share * f + rest * f.substitute(x, other)
    return [Goal("<=", f.substitute(x, share * x + rest * other), chord, Convexity(f, x), say.NOT_CONVEX)]


def read_optimum(place: "Place", node: ast.expr, operator: ast.cmpop, answer: ast.expr) -> list[Goal]:
    """argmin(f, x) == answer: f is larger wherever x is not the answer."""
    place.require(isinstance(operator, ast.Eq), say.OPTIMUM_ALONE.format(name=called_name(place, node)), node)
    body, variable = _arguments(place, node)
    f, x = _function_of(place, body, variable)
    point = zero_as(place.read(answer), x.shape)
    place.require(point.shape == x.shape, say.LIKE_THE_VARIABLE.format(name=x.value, shape=show_shape(x.shape)), answer)
    place.require(x not in point.variables, say.ANSWER_VARIES.format(name=x.value), answer)
    _require_untied(place, point, x, answer)
    there = place.within(body, variable, replace(number(1) * point, spelling=point.spelling))
    needed = list(_needs_of(x, point))
    least = Term("provided", (there, point, *(term for _, term in needed)), value=tuple(kind for kind, _ in needed))
    at_the_point = number(1) - apply("step", ((x - point).T @ (x - point)).trace)
    if called_name(place, node) == "argmin":
        goal = Goal(">", f + at_the_point, least, Minimum(f, x, point, least), say.NOT_OPTIMAL)
    else:
        goal = Goal("<", f - at_the_point, least, Minimum(-f, x, point, least), say.NOT_OPTIMAL)
    return [goal, *_form_of(place, x, point)]


def _needs_of(x: Term, point: Term) -> Iterator[tuple[str, Term]]:
    """The bounds that x has. They become conditions, as data may put an optimum on the edge of its range."""
    stated = {hypothesis.name for hypothesis in hypotheses_of(x.declaration)}
    low, high = x.parts or (Term("unstated"), Term("unstated"))
    if "positive" in stated and low.constant is None:
        yield "positive", point
    if stated & {"nonnegative", "simplex"}:
        yield "nonnegative", point
    if "positive_definite" in stated:
        yield "nonzero" if x.is_scalar else "invertible", point
    if low.op != "unstated":
        yield "positive", point if low.constant == 0 else point - low
    if high.op != "unstated":
        yield "positive", high - point


def _form_of(place: "Place", x: Term, point: Term) -> list[Goal]:
    """The other hypotheses of x, which the point must be shown to meet."""
    stated = {hypothesis.name for hypothesis in hypotheses_of(x.declaration)}
    if "simplex" in stated:
        return [
            Goal(
                "==",
                point if x.is_scalar else Term("ones", shape=x.shape).T @ point,
                number(1),
                wording=say.NOT_A_DISTRIBUTION,
            )
        ]
    if stated & {"positive_definite", "semidefinite"}:
        return _semidefinite(place, point)
    return [_symmetric(point)] if "symmetric" in stated else []


def _provided_needs(term: Term) -> Sequence[Condition]:
    def entry(part: Term) -> Term:
        return part if part.is_scalar else replace(new_index(part.shape[0]).T @ part, spelling=part.spelling)

    pairs = zip(term.value, term.parts[2:], strict=True)
    return [Condition(kind, part if kind == "invertible" else entry(part)) for kind, part in pairs]


def _provided_value(evaluate: "Evaluation", term: Term) -> Any:
    """The parts are a value, the point at which it was taken, and what must have the signs in `term.value`."""
    evaluate(term.parts[1])
    for kind, part in zip(term.value, term.parts[2:], strict=True):
        values = evaluate.array(part)
        tested = [elimination.determinant(values)] if kind == "invertible" else values.flat
        if any(numbers.sign(value) not in Condition(kind, part).signs for value in tested):
            raise numbers.Undefined(say.OUTSIDE_THE_DOMAIN)
    return evaluate(term.parts[0])


def _only_as_a_claim(name: str) -> Any:
    sentence = say.CLAIM_ALONE if name in CLAIMS else say.OPTIMUM_ALONE
    return lambda place, *nodes: place.refuse(sentence.format(name=name))


def _optimum(name: str, summary: str, example: str) -> Operation:
    def tex(typeset: "Typesetter", body: ast.expr, variable: ast.expr) -> Piece:
        head = rf"\operatorname*{{arg\,{name[3:]}}}_{{{typeset.tex(variable)}}}"
        return Piece(f"{head} {typeset.piece(body).at_least(Level.OPEN)}", Level.OPEN)

    return Operation(name, ("f, x",), summary, example=example, read=_only_as_a_claim(name), tex=tex)


def _convex_tex(typeset: "Typesetter", body: ast.expr, variable: ast.expr) -> Piece:
    return Piece(rf"{typeset.tex(body)} \text{{ is convex in }} {typeset.tex(variable)}", Level.SUM)


RECORDS = [
    Operation(
        "psd",
        ("A",),
        "the claim that A is symmetric and positive semidefinite",
        example="psd(X.T @ X)",
        read=_only_as_a_claim("psd"),
        tex=lambda typeset, matrix: Piece(rf"{typeset.tex(matrix)} \succeq 0", Level.SUM),
    ),
    Operation(
        "convex",
        ("f, x",),
        "the claim that f is convex in x",
        example="convex(norm(X @ w), w)",
        read=_only_as_a_claim("convex"),
        tex=_convex_tex,
    ),
    _optimum("argmin", "the one x, of all that are allowed, at which f is least", "argmin((t - s)**2, t) == s"),
    _optimum("argmax", "the one x at which f is greatest", "argmax(t - exp(t), t) == 0"),
    Operation("provided", value=_provided_value, needs=_provided_needs),
]
