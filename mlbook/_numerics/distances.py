"""Distances between two sets of points."""

import numpy as np

from mlbook._checks import Array

FEW_COLUMNS = 8  # up to here, plain differences are as fast as a matrix product
CANCELLATION = 2.0**-8  # a distance this far below the squared norms has lost more than two digits


def squared_distances(X: Array, Y: Array, scale: Array | float = 1.0, times: float = 1.0) -> Array:
    """Return the new (n, m) matrix of times · ‖(x − y) / scale‖², for X (n, d), Y (m, d) and one scale or d of them.

    Each entry is right to about 13 digits whatever the offset of the data, and equal points are at exactly 0.
    """
    many_columns = X.shape[1] > FEW_COLUMNS and min(len(X), len(Y)) >= 16
    if many_columns and (distances := _by_product(X, Y, scale)) is not None:
        distances *= times
        return distances
    weights = 1 / np.square(scale)  # Scaling comes after subtracting, so that offsets cancel exactly.
    if X.shape[1] == 1:
        distances = X - Y.T
        distances *= distances
    else:
        from scipy.spatial.distance import cdist

        distances = cdist(X, Y, "sqeuclidean", w=weights if weights.size > 1 else None)
    distances *= times if weights.size > 1 else times * weights.item()
    return distances


def _by_product(X: Array, Y: Array, scale: Array | float) -> Array | None:
    """‖x‖² − 2xᵀy + ‖y‖² is one matrix product. Return None if it overflows, or if too many entries cancel."""
    (A, a), (B, b) = _padded(X, Y[0], scale), _padded(Y, Y[0], scale)
    if not np.isfinite(4 * (a.max() + b.max())):
        return None
    A *= -2
    A[:, -2], A[:, -1], B[:, -2], B[:, -1] = a, 1, 1, b
    distances = A @ B.T
    if distances.min() > CANCELLATION * a.max():
        return distances

    cancelled = np.flatnonzero(distances <= CANCELLATION * a[:, None])
    if len(cancelled) * X.shape[1] > 2 * distances.size:
        return None
    rows, columns = np.divmod(cancelled, len(Y))
    gaps = (X[rows] - Y[columns]) / scale
    distances[rows, columns] = np.einsum("ij,ij->i", gaps, gaps)
    return distances


def _padded(X: Array, origin: Array, scale: Array | float) -> tuple[Array, Array]:
    """Return (X − origin) / scale with two spare columns, and the squared length of each of its rows."""
    A = np.zeros((len(X), X.shape[1] + 2))
    np.multiply(X - origin, 1 / scale, out=A[:, :-2])
    return A, np.einsum("ij,ij->i", A, A)
