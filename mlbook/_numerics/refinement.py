"""Iterative refinement: correct a least-squares solution by solving again for its own residual."""

import math
from collections.abc import Callable

import numpy as np

from mlbook._checks import Array
from mlbook._numerics.centring import centre
from mlbook._numerics.gram_inverse import GramInverse

MAX_STEPS = 8
MILD = 1e3  # Up to this condition number, residuals need no extra precision.
NEARLY_EXACT = 1e-12  # An RSS this far below the total sum of squares has lost six digits to cancellation.


def refine(
    w: Array, X: Array, y: Array, s: Array, penalty: float, centred: bool, inverse: GramInverse
) -> tuple[Array, Array]:
    """Improve w, the minimum of Σ sᵢrᵢ² + penalty·wᵀw, and return it with r = y − Xw, less its mean if `centred`."""

    def less_mean(values: Array) -> Array:
        return centre(values, s)[0] if centred else values

    def plain(w: Array) -> tuple[Array, Array]:
        r = less_mean(y_centred - X @ w)
        return r, (s * r) @ X  # Once sᵀr is zero, XᵀSr is the same for X as for its centred columns.

    y_centred = less_mean(y)
    interpolates = not penalty and inverse.rank == len(y) - centred  # Then RSS is known to be 0.
    tiny_rss = 0 if interpolates else NEARLY_EXACT * (s @ y_centred**2)
    if inverse.condition < MILD:
        w, r = _descend(w, s, penalty, inverse, plain)
        if s @ r**2 >= tiny_rss:
            return w, r
    shift = np.append(inverse.mean, centre(y, s)[1]) if centred else None
    w, r = _descend(w, s, penalty, inverse, _SplitResidual(X, y, s, shift))
    if s @ r**2 < tiny_rss:  # The last steps are too small to change w, but not too small to change a tiny r.
        X = less_mean(X)
        for _ in range(2):
            r = less_mean(r - X @ inverse.solve((s * r) @ X - penalty * w))
    return w, r


def _descend(
    w: Array, s: Array, penalty: float, inverse: GramInverse, residuals: Callable[[Array], tuple[Array, Array]]
) -> tuple[Array, Array]:
    """Take Newton steps while they help. `residuals(w)` gives r and XᵀSr. Return w and r."""
    previous = math.inf
    for _ in range(MAX_STEPS):
        r, correlations = residuals(w)
        gradient = correlations - penalty * w
        step = inverse.solve(gradient)
        gain = abs(float(step @ gradient))  # What the step takes off the objective.
        if not gain < previous / 4:
            break
        w, previous = w + step, gain
        settled = inverse.condition < MILD or (abs(step) <= 1e-9 * abs(w)).all()  # One step mends a mild case.
        if settled and gain <= 1e-15 * (s @ r**2):
            break
    return w, r


class _SplitResidual:
    """Residuals with about six more digits than float64, from ordinary matrix products.

    [X y] is held exactly as shift + high + low, where `high` has few bits. Products of such short numbers, and their
    sums, fit in 53 bits and so are exact. Only the small remaining terms are rounded.

    Args:
        X: Of shape (n, d), not centred: centring would round it.
        y: Of shape (n,).
        s: The weights of the rows.
        means: The column means of [X y], if the residual should have mean zero.
    """

    def __init__(self, X: Array, y: Array, s: Array, means: Array | None) -> None:
        table = np.empty((len(X), X.shape[1] + 1), order="F")  # The work below goes column by column.
        table[:, :-1], table[:, -1] = X, y
        self.bits = (51 - max(table.shape).bit_length()) // 2
        self.s, self.centred = s, means is not None
        shift = np.zeros(table.shape[1]) if means is None else means
        self.sizes = np.maximum(table.max(axis=0) - shift, shift - table.min(axis=0)) + np.spacing(abs(shift))
        self.grid = self._grid(self.sizes)
        self.high = table / self.grid
        np.rint(self.high, out=self.high)
        self.high *= self.grid
        self.low = np.subtract(table, self.high, out=table)
        self.high -= np.rint(shift / self.grid) * self.grid

    def __call__(self, w: Array) -> tuple[Array, Array]:
        """Return r = y − Xw, of shape (n,), and XᵀSr, of shape (d,)."""
        v = np.append(-w, 1)
        # Round v so that every product high[i, j]·v_high[j] lies on one common grid.
        v_high = self._leading(v * self.grid, (abs(v) * self.sizes).max() / 2**self.bits) / self.grid
        r = self.high @ v_high + (self.high @ (v - v_high) + self.low @ v)
        for _ in range(2 * self.centred):  # The first mean is large, so it leaves a rounding error of its own.
            r -= self.s @ r / self.s.sum()
        u = self.s * r
        u_high = self._leading(u, abs(u).max())
        return r, (u_high @ self.high + ((u - u_high) @ self.high + u @ self.low))[:-1]

    def _grid(self, size: Array) -> Array:
        """The power of two whose multiples write numbers up to `size` in `bits` bits."""
        return np.ldexp(1.0, np.maximum(np.frexp(size)[1] - self.bits, -1022))

    def _leading(self, values: Array, size: Array) -> Array:
        grid = self._grid(size)
        return np.rint(values / grid) * grid
