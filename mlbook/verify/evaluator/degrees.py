"""How a term depends on random names: as a polynomial of some degree, or through functions of linear forms."""

from ..language.terms import MEANS, RANGED, Term, squared_in

LINEAR = ("add", "transpose", "tr", "sum", "blocks", "given")


class Degrees:
    """Degrees in `leaves`. A part that is no polynomial counts as 0, and the linear forms inside it go in `forms`."""

    def __init__(self, leaves: list[Term]) -> None:
        self.leaves = leaves
        self.forms: list[Term] = []
        self.known: dict[Term, int] = {}

    def of(self, term: Term) -> int:
        if term not in self.known:
            self.known[term] = 0 if term.variables.isdisjoint(self.leaves) else self._of(term)
        return self.known[term]

    def _of(self, term: Term) -> int:
        if term in self.leaves:
            return 1
        if term.op in LINEAR:
            return max(map(self.of, term.parts))
        if term.op in ("scale", "matmul"):
            return sum(map(self.of, term.parts))
        if term.op == "derivative" and term.parts[2].variables.isdisjoint(self.leaves):
            return self.of(term.parts[0])
        if term.op == "power" and (n := term.parts[1].constant) is not None and n.is_Integer and n >= 0:
            base = term.parts[0]
            if base.op == "function" and base.value == "abs" and n % 2 == 0:
                return int(n) * self.of(base.parts[0])
            is_root = base.op == "function" and base.value == "sqrt" and squared_in(base.parts[0]) is not None
            return int(n) // 2 * self.of(base.parts[0]) if is_root and n % 2 == 0 else int(n) * self.of(base)
        for part in term.parts:
            self._note_forms(part)
        return 0

    def _note_forms(self, term: Term) -> None:
        if term.variables.isdisjoint(self.leaves):
            return
        inner = Degrees(self.leaves)
        if term in self.leaves or (term.is_scalar and inner.of(term) == 1 and not inner.forms):
            self.forms.append(term)
        else:
            for part in term.parts:
                self._note_forms(part)


def is_rough(term: Term) -> bool:
    """Whether its own value is an estimate with few good digits."""
    if term.op not in MEANS:
        return term.op in RANGED
    body, *given = term.parts
    degrees = Degrees([x for x in body.variables if x.op == "random" and x.declaration.gaussian and x not in given])
    degrees.of(body)
    return bool(degrees.forms)


def needs_more_than_moments(mean: Term, leaf: Term) -> bool:
    """Whether an expectation may depend on more of a name than its mean and covariance."""
    degrees = Degrees([leaf])
    return degrees.of(mean.parts[0]) > 2 or bool(degrees.forms)
