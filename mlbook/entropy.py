"""Differential entropy from samples."""

import math
import warnings

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, as_training_points, count, precision
from mlbook._numerics.centring import EPS, middling, scatter
from mlbook._numerics.covariance import cholesky_pair
from mlbook._numerics.neighbor_radii import neighbor_radii

MOST_COLUMNS = 20
JITTER = "If it is rounded, add uniform noise as wide as the rounding step."


def estimate_entropy(X: ArrayLike, k: int = 3) -> float:
    r"""Return an estimate of the differential entropy, in nats, by Kozachenko and Leonenko's nearest-neighbour method.

    $\hat h = \psi(n) - \psi(k) + \log V_d + \frac{d}{n} \sum_i \log r_i$, where $r_i$ is the distance from $x_i$ to
    its $k$-th nearest neighbour, $V_d$ is the volume of the unit ball and $\psi$ is the digamma function.

    Distances are taken after whitening the sample, and the whitening's log-determinant is added back. So units do
    not matter, and the estimate obeys $h(AX + c) = h(X) + \log|\det A|$ exactly, by construction.

    A sample with no density is refused: one with copied rows or a discrete column, or one that lies on a curve or a
    surface. The bias grows with $d$. For a uniform cube it is about $\frac d3 (k/n)^{1/d}$ nats; where that is over
    1 there is a warning, and more than 20 columns are refused.

    Args:
        X: Independent draws from a continuous distribution, of shape (n, d), or (n,) if d = 1.
        k: Which neighbour to use. A larger one gives less variance and more bias.

    Example:
        The entropy of a standard normal is 1.42.

        >>> import numpy as np
        >>> from mlbook import estimate_entropy
        >>> round(estimate_entropy(np.random.default_rng(0).normal(size=10_000)), 1)
        1.4
    """
    from scipy.special import digamma

    sample, k = as_training_points(X), count(k, "k")
    n, d = sample.shape
    if n <= max(k, d):
        raise ValueError(f"X needs more rows than k = {k} and than its {d} column(s), but it has {n}.")
    reach = (k / n) ** (1 / d)  # the share of each column's range that a point's neighbours span
    too_sparse = f"{n:,} rows are too sparse in {d} dimensions: the estimate may be off by {d * reach / 3:.1f} nats."
    if d > MOST_COLUMNS:
        raise ValueError(f"X has more than {MOST_COLUMNS} columns, and {too_sparse} Use fewer columns.")
    columns = np.sort(sample.T, axis=1)
    _require_continuous(columns, max(k, int(n * min(reach, 0.15))) if d > 1 else k)

    points, log_det = (columns.T, 0.0) if d == 1 else _whiten(sample, precision(X, d))
    r1, r2, r = neighbor_radii(points, k)
    if (r <= abs(points) @ np.full(d, d * EPS)).any():  # Equal, but for rounding.
        raise ValueError(f"X repeats a point more than k = {k} times, so it has no density. {JITTER}")
    log_unit_ball = d / 2 * math.log(math.pi) - math.lgamma(d / 2 + 1)
    log_volumes = log_unit_ball + d * np.log(r) + log_det

    _require_distinct(columns, r1 == 0, log_volumes - math.log(k))
    _require_full_dimension(r2[r1 > 0] / r1[r1 > 0], d, reach)
    if d * reach / 3 > 1:
        warnings.warn(f"X's {too_sparse} Use fewer columns.", stacklevel=2)
    return float(digamma(n) - digamma(k) + log_volumes.mean())


def _whiten(X: Array, precision: Array) -> tuple[Array, float]:
    """Return the sample mapped to covariance I, and the entropy that the map took away."""
    centred = X - middling(X)  # A skewed sample's mean is far from most points, whose small gaps would be lost.
    rounding = precision * np.sqrt(np.einsum("ij,ij->j", X, X) / len(X))
    if (pair := cholesky_pair(scatter(centred)[0] / len(X), rounding)) is None:
        raise ValueError("X has a column that follows linearly from the others, so it has no density.")
    factor, whitener = pair
    return centred @ whitener.T, float(np.log(factor.diagonal()).sum())


def _require_continuous(columns: Array, most: int) -> None:
    """Refuse a sorted column in which one value fills more than a neighbourhood: over `most` rows."""
    if (repeated := columns[:, most:] == columns[:, :-most]).any():
        j, i = np.unravel_index(repeated.argmax(), repeated.shape)
        what = f"Column {j} of X" if len(columns) > 1 else "X"
        raise ValueError(
            f"{what} repeats the value {columns[j, i]:g} in {np.sum(columns[j] == columns[j, i]):,} rows, so it is "
            f"constant, discrete or rounded and has no density. {JITTER}"
        )


def _require_distinct(columns: Array, has_copy: Array, log_room: Array) -> None:
    """Refuse more copies than rounding to the columns' finest steps explains, given the room around each point."""
    if has_copy.mean() > 0.1:
        gaps = np.diff(columns, axis=1)
        log_cell = np.log(np.where(gaps > 0, gaps, np.inf).min(axis=1)).sum()
        by_chance = np.exp(np.minimum(log_cell - log_room, 0)).mean()
        if has_copy.mean() > 0.1 + 2 * min(by_chance, 0.3):
            raise ValueError(
                f"X repeats its points: {has_copy.mean():.0%} of the rows have a copy, which independent draws from a "
                f"density never do. Drop the copies. {JITTER}"
            )


def _require_full_dimension(ratios: Array, d: int, reach: float) -> None:
    """In m dimensions, log(r₂/r₁) for a point's two nearest neighbours has mean 1/m."""
    if len(ratios) < 20:
        return
    spread = np.log(ratios).mean() / (1 + 4 / math.sqrt(len(ratios)))  # less four standard errors
    if spread * (d - 0.5 - (d - 1) * reach / 2) > 1:  # The edge of a sparse sample lowers m too.
        raise ValueError(
            f"X has {d} column(s), but near each point it fills only about {1 / np.log(ratios).mean():.1f} "
            "dimension(s), so it has no density to estimate: a column follows from the others, or rows nearly repeat."
        )
