"""A normal form becomes formula text that a person would write. Nothing here is trusted: the text is then checked."""

import ast
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

import sympy

from ..language.declarations import Matrix, Random
from ..language.meaning import Reader
from ..language.names import Names
from ..language.parsing import FormulaError
from ..language.terms import RANGED, Term, Undecided
from ..prover.all_sizes import Translation
from ..prover.blocks import block_pairs
from ..prover.entries import Entries
from ..prover.gradients import without_derivatives
from ..prover.normal_form import Algebra
from .matrices import Writer
from .phrases import Level, Phrase

UNWORKED = ("derivative", *RANGED, "E", "given")


def closed_forms(names: Names, formula: str) -> Iterator[str]:
    """Guesses at a closed form, the likeliest first. Raises `Undecided` if there are none."""
    # The prover writes a semidefinite matrix through a root, which has no name.
    plain = {
        name: replace(each, semidefinite=False, symmetric=True)
        if isinstance(each, Matrix) and each.semidefinite
        else each
        for name, each in names.declared.items()
    }
    reader = Reader(Names(plain))
    term = reader.expression(formula)
    is_fixed = all(size.is_Integer for part in term.walk() for size in part.shape)
    try:
        yield _for_all_sizes(reader, term)
    except Undecided:
        if not is_fixed:
            raise
    if is_fixed:
        yield _by_entries(reader, term)


def _for_all_sizes(reader: Reader, term: Term) -> str:
    translate = Translation(reader.names, Algebra())
    plain = without_derivatives(term, {})
    [(plain, _), *other_blocks] = block_pairs(plain, plain, [])
    if other_blocks:
        raise Undecided
    poly = translate(plain)
    writer = Writer(translate.algebra, reader.names)
    with translate.algebra.reals.learning_nothing():
        for phrase, part in _own_words(reader, term):
            with suppress(Undecided):
                writer.learn(phrase, translate(part), part.shape)
        return writer.matrix(translate.algebra.normal(poly), term.shape).text


def _own_words(reader: Reader, question: Term) -> Iterator[tuple[Phrase, Term]]:
    """The question's names and parts, and the plain moments of its random names, to be used again in the answer."""
    randoms = [name for name in reader.used if isinstance(reader.names.declared.get(name), Random)]
    moments = [f"E({name})" for name in randoms if reader.leaves[name].parts[0].op == "unstated"]
    free = [name for name in randoms if reader.leaves[name].parts[1].op == "unstated"]
    moments += [f"{'Var' if reader.leaves[name].is_scalar else 'Cov'}({name})" for name in free]
    moments += [f"Cov({first}, {second})" for k, first in enumerate(randoms) for second in randoms[k + 1 :]]
    parts = [ast.unparse(term.spelling) for term in reader.terms.values() if term.spelling and term is not question]
    for text in [*reader.used, *moments, *sorted(dict.fromkeys(parts), key=len)]:
        with suppress(FormulaError):
            is_index = text in reader.leaves and reader.leaves[text].op == "index"
            term = reader.expression(f"unit({text})" if is_index else text)
            is_worked = text in moments or not any(part.op in UNWORKED for part in term.walk())
            if is_worked and not term.is_random and term.constant is None:
                yield Phrase(f"unit({text})") if is_index else _phrase(text), term


def _phrase(text: str) -> Phrase:
    text = text.replace(" ** ", "**")
    match ast.parse(text, mode="eval").body:
        case ast.BinOp(_, ast.Add() | ast.Sub(), _) | ast.UnaryOp():
            return Phrase(text, Level.SUM)
        case ast.BinOp(_, ast.Pow(), _):
            return Phrase(text, Level.POWER)
        case ast.BinOp():
            return Phrase(text, Level.MATRIX_PRODUCT)
    return Phrase(text)


def _by_entries(reader: Reader, term: Term) -> str:
    entries = Entries(reader.names)
    matrix = entries.of(term, {})
    writer = Writer(Algebra(), reader.names)
    for leaf, values in entries.variables.items():
        for (row, column), value in values.todok().items():
            place = f"[{row + 1}]" if values.cols == 1 else f"[{row + 1}, {column + 1}]"
            writer.learn(Phrase(leaf.value + place * (not leaf.is_scalar)), {(): value}, (sympy.S.One,) * 2)
    cells = [[writer.scalar(cell).text for cell in row] for row in matrix.tolist()]
    rows = [", ".join(row) if matrix.cols == 1 else f"[{', '.join(row)}]" for row in cells]
    return rows[0] if term.is_scalar else f"[{', '.join(rows)}]"
