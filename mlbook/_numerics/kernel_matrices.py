"""Large matrices of a formula k(X, Y), in blocks, so that the formula's intermediate arrays stay in the cache."""

from collections.abc import Callable, Iterator

import numpy as np

from mlbook._checks import Array
from mlbook._numerics.blocks import BLOCK_ENTRIES, require_room, row_blocks

Formula = Callable[[Array, Array], Array]

LEAST_LOG = -700.0
MOST_AT_ONCE = 2**23  # entries, or 67 MB


def matrix(k: Formula, X: Array, Y: Array, at_once: bool = False) -> Array:
    """Return the new (n, m) matrix k(X, Y). `at_once` suits a formula that works within one array."""
    require_room(len(X), len(Y), "The kernel matrix", "Use a subset of the rows.")
    if at_once and len(X) * len(Y) <= MOST_AT_ONCE:
        return k(X, Y)
    K = np.empty((len(X), len(Y)))
    for rows, columns in _tiles(X, Y):
        K[rows, columns] = k(X[rows], Y[columns])
    return K


def upper_triangle(k: Formula, X: Array) -> Array:
    """Return a new (n, n) array that holds k(X, X) on and above its diagonal, for half the work."""
    require_room(len(X), len(X), "The kernel matrix", "Use a subset of the rows.")
    K = np.zeros((len(X), len(X)))
    for rows, columns in _tiles(X, X, upper=True):
        K[rows, columns] = k(X[rows], X[columns])
    return K


def mirrored(K: Array) -> Array:
    """Copy the upper triangle of K over the lower, in place, and return K, now symmetric to the last bit."""
    for rows in row_blocks(len(K), 4 * len(K), least=64):
        K[rows.stop :, rows] = K[rows, rows.stop :].T
        np.copyto(K[rows, rows], K[rows, rows].T, where=np.tri(rows.stop - rows.start, dtype=bool))
    return K


def weighted_sums(k: Formula, X: Array, Y: Array, weights: Array) -> Array:
    """Return k(X, Y) @ weights, without ever holding the whole matrix."""
    sums = np.zeros(len(X))
    for rows, columns in _tiles(X, Y):
        sums[rows] += k(X[rows], Y[columns]) @ weights[columns]
    return sums


def relative_rows(log_k: Formula, X: Array, Y: Array) -> Iterator[tuple[slice, Array]]:
    """Yield blocks of k(X, Y) with each row divided by its largest entry, which works even if they all underflow.

    A row that has a negative entry, or no positive one, gives NaN.
    """
    for rows in row_blocks(len(X), 2 * len(Y), least=min(4 * X.shape[1], 256)):
        with np.errstate(all="ignore"):
            logs = log_k(X[rows], Y)
            block = exp_in_place(logs - logs.max(axis=1, keepdims=True))
        yield rows, block


def exp_in_place(logs: Array) -> Array:
    """Overwrite `logs` with exp(logs), taking values under 1e-304 as 0: numpy is far slower near underflow."""
    if not logs.min() < LEAST_LOG:
        return np.exp(logs, out=logs)
    kept = logs >= LEAST_LOG
    np.exp(logs.clip(LEAST_LOG, np.inf, out=logs), out=logs)
    return np.multiply(logs, kept, out=logs)


def whole_power(base: Array, degree: int) -> Array:
    """Return base**degree by repeated squaring, which is several times faster than numpy's general power."""
    if degree < 3:
        return base**degree
    even = whole_power(base * base, degree // 2)
    return even * base if degree % 2 else even


def _tiles(X: Array, Y: Array, upper: bool = False) -> Iterator[tuple[slice, slice]]:
    """Each tile makes a pass over its points, so wide points need taller tiles to repay it."""
    height = max(min(32 + 8 * X.shape[1], 512), BLOCK_ENTRIES // len(Y))
    if upper:  # Thin tiles follow the diagonal, but each costs some calls.
        height = min(height, max(len(X) // 8, 100))
    width = max(BLOCK_ENTRIES // min(height, len(X)), height)
    for top in range(0, len(X), height):
        for left in range(top if upper else 0, len(Y), width):
            yield slice(top, top + height), slice(left, left + width)
