"""Probabilities from scores, without overflow. Scores have a row for each class and a column for each point."""

import math
from functools import lru_cache

import numpy as np

from mlbook._checks import Array


def sigmoid(t: Array) -> Array:
    """Return 1/(1 + e⁻ᵗ), with full relative precision in both tails."""
    with np.errstate(over="ignore"):
        e = np.exp(-t)
    e += 1
    return np.reciprocal(e, out=e)


def both_sigmoids(t: Array) -> Array:
    """Return σ(−t) and σ(t) as two rows, from one exponential."""
    with np.errstate(over="ignore", divide="ignore"):
        odds = np.exp(t)
        return 1 / (1 + np.array([odds, 1 / odds]))


def log_sigmoid(t: Array) -> Array:
    """Return ln σ(t)."""
    return np.minimum(t, 0) - np.log1p(np.exp(-np.abs(t)))


def softmax(scores: Array) -> Array:
    """Return exp(scores), scaled so that each column sums to 1."""
    odds = _below_top(scores)
    np.exp(odds, out=odds)
    odds /= odds.sum(axis=0)
    return odds


def log_softmax(scores: Array) -> Array:
    """Return ln softmax(scores)."""
    gaps = _below_top(scores)
    return gaps - np.log(np.exp(gaps).sum(axis=0))


def log_likelihood(z: Array, y: Array, s: Array) -> float:
    """Return Σ sᵢ ln P(yᵢ), for log odds z (1, n) with y = ±1, or for scores z (K, n) with one-hot y."""
    return float(np.vdot(s, log_sigmoid(y * z) if len(y) == 1 else np.einsum("kn,kn->n", y, log_softmax(z))))


def residuals(y: Array, P: Array) -> Array:
    """Return y − P for one-hot y, keeping the digits of 1 − P where P is near 1."""
    wrong = P - y * P
    return y * wrong.sum(axis=0) - wrong


@lru_cache(maxsize=4)
def zero_sum_basis(K: int) -> Array:
    """Return orthonormal columns, shape (K, K − 1), that span the vectors whose entries sum to zero."""
    return np.vstack([np.full(K - 1, -1 / math.sqrt(K)), np.eye(K - 1) - 1 / (K + math.sqrt(K))])


def _below_top(scores: Array) -> Array:
    gaps = np.array(scores, order="C")  # numpy is slow to reduce along short runs.
    gaps -= gaps.max(axis=0)
    return gaps
