"""Steering Newton's method up a logistic likelihood: where to start, how far to step, and when to stop.

Weights w have shape (k, d), and the scores z = wXᵀ have shape (k, n), where k is 1 for two classes and otherwise K.
A step is measured by how far it moves the scores, which does not depend on the units of the columns.

On large data a Hessian costs many gradients. So the climb starts on a sample of the rows, and its steps are solved by
conjugate gradients, which only multiply by the Hessian. It is factored where they are slow, and to confirm the top.
With many weights and a penalty, a negligible gradient confirms the top instead.
"""

from typing import NamedTuple

import numpy as np

from mlbook._checks import Array
from mlbook._numerics.centring import EPS, after_ones, column_lengths
from mlbook._numerics.factor import CURABLE
from mlbook._numerics.hessians import Hessian, Inverse, Solver
from mlbook._numerics.separation import require_maximum
from mlbook._numerics.softmax import log_likelihood

# Moves in the scores. The climb ends with an exact step under TOLERANCE, which leaves an error of about its square.
TOLERANCE = 1e-7
NEAR = 5e-4  # After a move under this, the next is likely to end the climb.
NOISY, VERY_NOISY = 1e-3, 1e-2  # Moves that stop shrinking below the first, or for long below the second, are rounding.
SAFE = 0.5  # Within this the curvature hardly doubles, so a step is sure to ascend.
LONG = 5  # After this, an earlier Hessian is a poor guide.

LARGE = 40_000  # entries of X times scores, above which a Hessian costs several gradients
MANY_WEIGHTS = 150  # Above this, it costs more than a whole climb without one.
PATIENCE = 15  # steps, after which separation is suspected: it keeps some scores moving for ever
MAX_STEPS, MAX_ASCENT_STEPS, MAX_SAMPLE_STEPS = 1000, 10_000, 6


class Rows(NamedTuple):
    """Points X (n, d), their labels y (k, n), and their weights s (n,)."""

    X: Array
    y: Array
    s: Array


class Step(NamedTuple):
    """A step v in the weights, its `change` in the scores, and whether it is `exact` enough to end the climb."""

    v: Array
    change: Array
    exact: bool


class Climb:
    """The state of Newton's method. `take` raises a ValueError if there is no maximum to find.

    Args:
        rows: The data as given. With an intercept, the attribute `rows` holds (1, x − `origin`) in place of x.
        penalty: The weight of wᵀw. The attribute `penalties` has it for each column, and 0 for the intercept.
        intercept: Whether to fit one.
        precision: The machine epsilon in which each column was given.
        ascending: Whether to begin with steepest ascent.
    """

    def __init__(self, rows: Rows, penalty: float, intercept: bool, precision: Array, ascending: bool) -> None:
        X, self.origin = after_ones(rows.X) if intercept else (rows.X.copy(), np.zeros(len(precision)))
        (n, d), k = X.shape, len(rows.y)
        self.penalties, self.precision = np.zeros((2, d))
        self.penalties[intercept:], self.precision[intercept:] = penalty, precision
        self.all_rows, self.ascending = rows._replace(X=X), ascending
        self.steps, self.finished, self.unproved = 0, False, not penalty
        if ascending or n <= k * d:  # Ascent cannot tell when to give up, and so few rows hardly ever have a maximum.
            self._require_maximum()

        # Without a factored Hessian, the fit must keep X for its standard errors. That is no saving if X is very tall.
        self.avoid_factoring = penalty > 0 and k * d > MANY_WEIGHTS and n < 50 * k * k * d
        self.large = self.avoid_factoring or k * n * d > LARGE
        self.radius = (column_lengths(X.T).max() or 1) if self.avoid_factoring else np.inf
        self.factored: Inverse | None = None  # the latest Hessian to be factored
        self._begin(np.zeros((k, d)), sample=k * n >= 30_000 and n >= 100 * k * d and not ascending)

    def solve(self, hessian: Hessian, gradient: Array) -> Step:
        """Return the Newton step, (−hessian)⁻¹ · gradient. On large data it is rough while the top is still far."""
        self.hessian: Hessian | Inverse = hessian  # Once it is factored, the inverse alone is kept.
        self.gradient = gradient
        negligible = self._negligible(hessian) if self.avoid_factoring and self.last_move < SAFE else 0
        if self.last_move < NOISY and np.linalg.norm(gradient) < negligible:
            return Step(np.zeros_like(self.w), np.zeros_like(self.z), exact=True)
        must_confirm = self.stalled or (self.last_move < NEAR and not self.avoid_factoring)
        if self.ascending or (self.large and not must_confirm):
            enough = np.inf if self.ascending else negligible / 2  # The first conjugate step is steepest ascent.
            if found := hessian.conjugate_gradients(gradient, self._guess(hessian), enough):
                return Step(*found, exact=False)
        self.hessian, self.factored, self.ascending = hessian.inverse, hessian.inverse, False
        with np.errstate(over="ignore", invalid="ignore"):
            v = hessian.inverse.solve(gradient)
            return Step(v, v @ hessian.X.T, exact=True)

    def take(self, step: Step) -> None:
        """Take as much of the step as is sure to ascend, and decide whether the climb has finished."""
        self.steps += 1
        move = _reach(self.z, step.change)
        if move < 1e100:
            # Steepest ascent stops short of the top of each line, which avoids a slow zigzag.
            self._advance(step, move, length=0.9 if self.ascending else 1.0)
        if self.ascending:
            self.ascending = move > TOLERANCE and self.steps < MAX_ASCENT_STEPS
        elif self.rows is self.all_rows:
            self._judge(step, move)
        elif move < SAFE or self.steps == MAX_SAMPLE_STEPS:
            self._leave_sample(move)

    def _leave_sample(self, move: float) -> None:
        """Start on all the rows from the sample's top, unless it looks separated or its columns look dependent."""
        inverse = self._inverse()
        usable = move < 1 and abs(self.z).max() < 30 and inverse.factor.condition() < CURABLE
        self.factored = inverse if usable else None
        self._begin(self.w if usable else np.zeros_like(self.w), sample=False)

    def _begin(self, w: Array, sample: bool) -> None:
        X, y, s = self.all_rows
        self.rows = Rows(X[::8].copy("K"), y[:, ::8].copy(), 8 * s[::8]) if sample else self.all_rows
        self.w, self.z = w, w @ self.rows.X.T
        self.height = None if w.any() else -self.rows.s.sum() * np.log(max(len(w), 2))  # the objective, if it is known
        self.newton_steps, self.last_move, self.stalled = 0, np.inf, False

    def _guess(self, hessian: Hessian) -> Solver:
        """Return roughly (−hessian)⁻¹. With many weights, that is worth renewing after each long move."""
        if self.factored:
            return self.factored.solve
        if not self.w.any() or (self.avoid_factoring and LONG < self.last_move < np.inf):
            self.rough_solver = hessian.rough_solver(diagonal=self.ascending)
        return self.rough_solver

    def _advance(self, step: Step, move: float, length: float) -> None:
        """Halve the step until it ascends, or is so short that it must."""
        before = self._objective(self.w, self.z) if self.height is None and move > SAFE else self.height
        while True:
            w, z = self.w + length * step.v, self.z + length * step.change
            height = self._objective(w, z) if length * move > SAFE else None
            if height is None or before is None or height >= before * (1 + 4 * EPS):
                break
            length /= 2
        self.w, self.z, self.height = w, z, height

    def _objective(self, w: Array, z: Array) -> float:
        return log_likelihood(z, self.rows.y, self.rows.s) - float(np.vdot(self.penalties * w, w))

    def _judge(self, step: Step, move: float) -> None:
        self.newton_steps += 1
        if not move < 1e100 or self.newton_steps > MAX_STEPS:
            self._require_maximum()
            raise ValueError("X and y are so near separation that rounding hides the maximum; use a larger penalty.")
        noise = NOISY if self.newton_steps < 100 else VERY_NOISY
        stuck = (self.stalled or move >= self.last_move) and move < noise and np.vdot(step.v, self.gradient) < 1e-8
        self.finished = step.exact and (move < TOLERANCE or bool(stuck))
        self.last_move, self.stalled = move, bool(stuck)
        if self.unproved and (not self._clearly_at_maximum() if self.finished else self.newton_steps == PATIENCE):
            self._require_maximum()

    def _negligible(self, hessian: Hessian) -> float:
        """Return the length of a gradient that leaves the scores right to 1e-5, and the weights to a relative 1e-6.

        No direction curves much less than the penalty or an intercept does.
        """
        least_curvature = min(2 * self.penalties[-1], hessian.diagonals().sum(axis=1).min())
        return least_curvature * min(1e-5 / self.radius, 1e-6 * np.linalg.norm(self.w[:, self.penalties > 0]))

    def _clearly_at_maximum(self) -> bool:
        """Whether rounding cannot have faked the convergence, which spares the slower test."""
        F = self._inverse().factor
        lengths = F.lengths.reshape(-1, len(self.origin))
        offsets = lengths[:, :1] * abs(self.origin)
        errors = (1e-5 + 4 * self.precision) * lengths + (1e-14 + 4 * self.precision) * offsets
        no_underflow = abs(self.z).max() < 225  # Further out, a row's pull on the gradient can vanish.
        return bool(no_underflow and F.dependent_column(errors.ravel()) is None)

    def _inverse(self) -> Inverse:
        return self.hessian.inverse if isinstance(self.hessian, Hessian) else self.hessian

    def _require_maximum(self) -> None:
        if self.unproved:
            require_maximum(self.all_rows.X, self.all_rows.y, self.origin, self.precision)
        self.unproved = False


def _reach(z: Array, change: Array) -> float:
    """Return the largest change in a row's scores. Beyond 1000 a row has no curvature, so its change is relative."""
    moves = abs(change)
    if not np.vdot(z, z) < 1e6 and abs(z).max() > 1000:  # The first test is quicker.
        moves *= 1000 / np.maximum(abs(z).max(axis=0), 1000)
    return float(moves.max()) * min(len(z), 2)  # The gap between two scores can change twice as much.
