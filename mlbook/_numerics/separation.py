"""Whether a hyperplane separates the classes, which is when the logistic likelihood has no maximum."""

import math

import numpy as np

from mlbook._checks import Array
from mlbook._numerics.centring import EPS, column_lengths, rounding_errors
from mlbook._numerics.factor import blocks_of, factor, triangular_factor
from mlbook._numerics.softmax import zero_sum_basis

MAX_WORK = 5e10  # multiplications, which take some seconds


def require_maximum(X: Array, y: Array, origin: Array, precision: Array) -> None:
    """Raise a ValueError if the classes are separated or the columns are dependent.

    Args:
        X: The centred points, shape (n, d), after a column of ones if there is an intercept.
        y: The labels: ±1 of shape (1, n), or one-hot of shape (K, n).
        origin: What centring took from each column.
        precision: The machine epsilon in which each column was given. A column of ones has 0.
    """
    n, d = X.shape
    if _classes_separated(X, y, origin, precision.max()):
        raise ValueError(
            "X and y show separation: hyperplanes split classes apart, except perhaps for points on them, so the "
            "likelihood has no maximum and the weights would grow for ever. Set penalty above 0, such as penalty=0.5."
        )
    enough = slice(min(d, n + 1))  # More columns than rows cannot be independent.
    F = factor(blocks_of(X[:, enough]), np.zeros(enough.stop))
    column = F.dependent_column(rounding_errors(F.lengths, math.sqrt(n) * abs(origin[enough]), precision[enough]))
    if column is not None:
        raise ValueError(
            f"Column {column - np.sum(precision == 0)} of X is constant or a combination of earlier columns, so the "
            "likelihood has no single maximum. Drop that column, or set penalty above 0."
        )


def _classes_separated(X: Array, y: Array, origin: Array, precision: float) -> bool:
    # Most often one class lies apart from all the rest. For two classes there is no other way.
    for members in y[y.sum(axis=1).argsort()[:10]]:
        if _separated(np.where(members > 0, 1, -1)[:, None] * X, origin, precision):
            return True
    (n, d), K, k = X.shape, len(y), len(y) - 1
    if K == 1:
        return False
    if n * k * (k * d) ** 2 > MAX_WORK:
        raise ValueError(
            f"The likelihood may have no maximum, and {K} classes of {n:,} rows are too many to test for separation. "
            "Set penalty above 0, such as penalty=0.5."
        )
    # A row of Z gives the lead of a point's own class over one other class.
    C, own = zero_sum_basis(K), y.argmax(axis=0)
    leads = C[own, None] - C[(own[:, None] + np.arange(1, K)) % K]
    Z = (leads[..., None] * X[:, None, None]).reshape(n * k, k * d)
    return _separated(Z, np.tile(origin, k), precision)


def _separated(Z: Array, offsets: Array, precision: float) -> bool:
    """Return whether some w has every margin zᵢᵀw ≥ 0, and at least one above 0.

    By Stiemke's theorem there is no such w exactly when some positive weights u balance the rows, Zᵀu = 0.
    So minimise ‖Zᵀu‖ over u ≥ 1: if anything is left, the optimality conditions make w = Zᵀu a separator.
    The answer is yes only after that w has been checked on the rows.

    Args:
        Z: The signed points yᵢ xᵢ, shape (n, d).
        offsets: What centring took from each column, shape (d,). It sets how finely the data is resolved.
        precision: The machine epsilon in which the points were given.
    """
    Z = np.compress(Z.any(axis=1), Z.T, axis=1).T  # A copy, stored by column.
    if not len(Z):
        return False
    # Scaling a row or a column changes no sign. Medians keep an outlier from flattening its column.
    units = np.array([_typical_size(column, offset) for column, offset in zip(Z.T, offsets, strict=True)])
    Z /= units
    lengths = column_lengths(Z.T)
    Z /= lengths[:, None]
    resolution = 7 * EPS * np.sqrt(Z.shape[1]) + precision * (1 + np.linalg.norm(offsets / units) / lengths)

    # In an orthonormal basis of the columns, nearly repeated columns do not hide a direction.
    values, directions = _singular_directions(Z, resolution)
    if not len(values):
        return False
    basis = directions.T / values
    Q = Z @ basis
    total = Q.sum(axis=0)
    # Rounding may have pushed points just across the hyperplane that they lay on. Every separator has a positive
    # margin on the sum of the rows, so a second try adds a trace of that sum to each.
    for trace in (0, 4 / values[-1]):
        rows = Q + np.outer(trace * resolution, total) if trace else Q
        if _separates(basis @ _least_imbalance(rows), Z, resolution):
            return True
    return False


def _typical_size(column: Array, offset: float) -> float:
    """Return a rough median of the entries that stand above rounding, or infinity if there are none."""
    sizes = np.abs(column)
    sizes = sizes[sizes > 4 * EPS * abs(offset)]
    return float(np.median(sizes[:: 1 + len(sizes) // 1000])) if sizes.size else np.inf


def _least_imbalance(Z: Array) -> Array:
    """Return the shortest w = Zᵀu with u ≥ 1.

    At most d of the weights exceed 1. So solve for a few rows, add those that w puts furthest on the wrong side, and
    repeat while that shortens w.
    """
    from scipy.optimize import nnls

    total, batch = Z.sum(axis=0), 1000 + 10 * Z.shape[1]
    w, chosen = total, np.zeros(len(Z), dtype=bool)
    while not chosen.all():
        margins = np.where(chosen, np.inf, Z @ w)
        if margins.min() >= 0:
            break
        chosen[margins.argpartition(min(batch, len(Z) - 1))[:batch]] = True
        extra = nnls(Z[chosen].T, -total, maxiter=100 * len(total) + 1000)[0]
        w, before = total + extra @ Z[chosen], w
        if w @ w >= before @ before:
            break
    return w


def _separates(w: Array, Z: Array, resolution: Array) -> bool:
    """Check w, which carries rounding errors, after moving its hyperplane onto the rows that it fails to clear."""
    on_plane = np.zeros(len(Z), dtype=bool)
    for _ in range(2 * Z.shape[1] + 2):
        margins, noise = Z @ w, resolution * np.linalg.norm(w)
        if not (margins > 8 * noise).any():
            return False
        if (margins >= -noise).all():
            return True
        on_plane |= margins < -noise
        _, directions = _singular_directions(Z[on_plane], resolution[on_plane])
        if len(directions) == len(w):
            return False
        for _ in range(2):  # The second pass removes the rounding errors of the first.
            w = w - directions.T @ (directions @ w)
    return False


def _singular_directions(Z: Array, resolution: Array) -> tuple[Array, Array]:
    """Return the singular values of Z that stand above the errors of its rows, and their directions as rows."""
    R = triangular_factor(Z) if len(Z) > Z.shape[1] else Z
    _, values, directions = np.linalg.svd(R, full_matrices=False)
    kept = values > np.linalg.norm(resolution) / 2
    return values[kept], directions[kept]
