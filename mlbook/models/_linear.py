"""What the linear models share: their scores, and the weights of their rows."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlbook._checks import Array, as_weights, finite_scores, non_negative


def linear_scores(X: Array, coef: Array, intercept: Array | float) -> Array:
    """Return xᵀw + w₀ for each row of X (m, d): shape (m,) for one w, or (m, K) for K of them."""
    with np.errstate(over="ignore", invalid="ignore"):
        scores = (coef @ X.T).T  # Stored by class, since numpy is slow along short rows.
        scores += intercept
    return finite_scores(scores)


def weighted_rows(
    X: Array, y: NDArray[Any], sample_weight: ArrayLike | None
) -> tuple[Array, NDArray[Any], Array, float]:
    """Leave out the rows of weight zero. Return X, y, the weights in units of their mean, and that mean."""
    if (s := as_weights(sample_weight, len(X))) is None:
        return X, y, np.ones(len(X)), 1.0
    if not s.all():
        X, y, s = X[s > 0], y[s > 0], s[s > 0]
    unit = float(s.mean())
    return X, y, s / unit, unit


def as_penalty(penalty: float, unit: float) -> float:
    """Check the penalty, and return it in the same `unit` as the weights, held within the range of floats."""
    return min(non_negative(penalty, "penalty") / unit, 1e300)
