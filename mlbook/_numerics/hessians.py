"""The Hessian of a penalised logistic likelihood, whose weights w (k, d) give the scores z = wXᵀ.

Minus the Hessian is A = Σᵢ Bᵢ ⊗ xᵢxᵢᵀ + 2·diag(penalties), with a (k, k) matrix Bᵢ for each row. It is formed only when
it must be. The K scores of a softmax sum to zero, so A is factored in the K − 1 coordinates of `zero_sum_basis`.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.linalg import block_diag, qr

from mlbook._checks import Array
from mlbook._numerics.blocks import require_room, row_blocks
from mlbook._numerics.centring import column_lengths
from mlbook._numerics.factor import CURABLE, Factor, blocks_of, factor
from mlbook._numerics.softmax import zero_sum_basis

Solver = Callable[[Array], Array]


class Inverse(NamedTuple):
    """A⁻¹, in the coordinates C of the scores. With a `basis`, `factor` holds A within it; outside, A is ridge²·I."""

    factor: Factor
    C: Array
    basis: Array | None = None
    ridge: float = 0

    def solve(self, g: Array) -> Array:
        """Return A⁻¹g, for g of shape (k, d)."""
        W, inside = self.factor.W, self.C.T @ (g if self.basis is None else g @ self.basis)
        solved = self.C @ (W @ (inside.ravel() @ W)).reshape(inside.shape)
        return solved if self.basis is None else solved @ self.basis.T + self._outside(self._outside(g))

    def deviations(self, origin: Array) -> Array:
        """Return the lengths of the rows of `root`, shape (k, d), without building a square matrix."""
        root = self._root_inside(origin)
        inside = column_lengths(root.reshape(-1, root.shape[2]).T).reshape(root.shape[:2])
        if self.basis is None:
            return inside
        shares = 1 - np.sum(self.basis**2, axis=1)
        outside = np.sqrt(abs(shares)) / self.ridge
        cancelled = np.flatnonzero(shares < 1e-4)  # The intercept is among them.
        outside[cancelled] = column_lengths(self._outside(_axes(cancelled, origin)).T)
        return np.hypot(inside, np.outer(column_lengths(self.C.T), outside))

    def root(self, origin: Array) -> Array:
        """Return a root of the covariance of w, once each intercept has lost wᵀ`origin`, if before that it is A⁻¹."""
        size = len(self.C) * len(origin)
        require_room(size, size, "The covariance of the weights", "Use stderr_, which is the root of its diagonal.")
        inside = self._root_inside(origin).reshape(size, -1)
        if self.basis is None:
            return inside
        return np.hstack([inside, np.kron(self.C, self._outside(_axes(np.arange(len(origin)), origin)))])

    def _root_inside(self, origin: Array) -> Array:
        W = self.factor.W
        root = np.tensordot(self.C, W.reshape(self.C.shape[1], -1, len(W)), 1)
        root = root if self.basis is None else self.basis @ root
        root[:, 0] -= origin @ root
        return root

    def _outside(self, rows: Array) -> Array:
        assert self.basis is not None
        return (rows - rows @ self.basis @ self.basis.T) / self.ridge


@dataclass
class Hessian(ABC):
    """−A, for the rows X (n, d) and `penalties` (d,) that are the same for all columns but a first one of ones."""

    X: Array
    penalties: Array

    @abstractmethod
    def diagonals(self) -> Array:
        """Return the diagonal of each Bᵢ, shape (k, n)."""

    @abstractmethod
    def _of_scores(self, change: Array) -> Array:
        """Return Bᵢ times each column of `change` (k, n)."""

    @abstractmethod
    def _factor(self, X: Array, ridge: Array) -> tuple[Factor, Array]:
        """Factor A, with this X, and ridge² for 2·penalties. Return the coordinates C of the scores too."""

    @cached_property
    def inverse(self) -> Inverse:
        """A⁻¹. With far more columns than rows, it is factored only within the span of the rows."""
        (n, d), ridge = self.X.shape, np.sqrt(2 * self.penalties)
        if d <= 2 * n or not ridge[-1]:
            return Inverse(*self._factor(self.X, ridge))
        basis = block_diag(1, qr(self.X[:, 1:].T, mode="economic", check_finite=False)[0])
        return Inverse(*self._factor(self.X @ basis, ridge[: n + 1]), basis, ridge[-1])

    def rough_solver(self, diagonal: bool) -> Solver:
        """Return roughly A⁻¹: from the mean of the scores' blocks, or its diagonal if that is slow or singular."""
        (n, d), each = self.X.shape, self.diagonals()
        b, k = each.mean(axis=0), len(each)
        to_zero_sum = np.eye(k) - 1 / k if k > 1 else np.eye(1)
        if not diagonal and d <= min(n, 400 * k):
            F = factor(blocks_of(self.X, np.sqrt(b)), np.sqrt(2 * self.penalties))
            if F.condition() < CURABLE:
                return lambda g: to_zero_sum @ g @ F.W @ F.W.T
        scales = b.mean() * np.einsum("ij,ij->j", self.X, self.X) + 2 * self.penalties
        if d > n:  # One scale for all the weights keeps them in the span of the rows, with the maximum.
            scales[self.penalties > 0] = scales.mean()
        scales[scales == 0] = 1
        return lambda g: to_zero_sum @ g / scales

    def conjugate_gradients(self, g: Array, guess: Solver, negligible: float) -> tuple[Array, Array] | None:
        """Return v ≈ A⁻¹g and its change in the scores, or None if that takes about as long as factoring A would.

        `guess` is roughly A⁻¹. The longer the step, the less exact it need be, since Newton's quadratic model is then
        rough too. It is also enough that what is left of g is no longer than `negligible`.
        """
        v, total_change, direction = np.zeros_like(g), np.zeros((len(g), 1)), guess(g)
        slope, enough = np.vdot(g, direction), None
        for _ in range(20 + len(g) * min(self.X.shape) // 12):
            change = direction @ self.X.T
            bent = self._of_scores(change) @ self.X + 2 * self.penalties * direction  # A · direction
            if not ((bend := np.vdot(direction, bent)) > 1e-200 and slope > 0):
                break
            rate = slope / bend
            v, total_change, g = v + rate * direction, total_change + rate * change, g - rate * bent
            if enough is None:
                enough = slope * np.clip(abs(total_change).max() / 10, 1e-4, 0.2) ** 2
            uphill = guess(g)
            slope, last_slope = np.vdot(g, uphill), slope
            if slope <= enough or np.linalg.norm(g) <= negligible:
                return v, total_change
            direction = uphill + slope / last_slope * direction
        return None


@dataclass
class TwoClassHessian(Hessian):
    """−Σ bᵢxᵢxᵢᵀ − 2·diag(penalties), for b of shape (1, n)."""

    b: Array

    def diagonals(self) -> Array:
        return self.b

    def _of_scores(self, change: Array) -> Array:
        return self.b * change

    def _factor(self, X: Array, ridge: Array) -> tuple[Factor, Array]:
        return factor(blocks_of(X, np.sqrt(self.b[0])), ridge), np.ones((1, 1))


@dataclass
class SoftmaxHessian(Hessian):
    """The Hessian with Bᵢ = sᵢ(diag(pᵢ) − pᵢpᵢᵀ), where the probabilities pᵢ are the columns of P (K, n)."""

    s: Array
    P: Array

    def diagonals(self) -> Array:
        return self.s * self.P * (1 - self.P)

    def _of_scores(self, change: Array) -> Array:
        gaps = change - np.einsum("kn,kn->n", self.P, change)
        gaps *= self.P
        gaps *= self.s
        return gaps

    def _factor(self, X: Array, ridge: Array) -> tuple[Factor, Array]:
        C = zero_sum_basis(len(self.P))
        (n, d), (K, k) = X.shape, C.shape
        require_room(K * d, K * d, "The Hessian", "Use fewer columns, or a larger penalty and no standard errors.")
        parts = list(row_blocks(n, K * d, least=4 * K * d if K * d < 500 else 2000))
        pairs = np.zeros((K * d, K * d))
        for rows in parts:
            block = _row_products((np.sqrt(self.s[rows]) * self.P[:, rows]).T, X[rows])
            pairs += block.T @ block
        # Writing p(1 − p) as the sum of p·q over the other classes' q avoids cancellation where p is near 1.
        gram, same = -pairs.reshape(K, d, K, d), np.arange(K)
        gram[same, :, same] = 0
        gram[same, :, same] = -gram.sum(axis=2)
        gram = C.T @ (C.T @ gram.reshape(K, -1)).reshape(k * d, K, d)

        def blocks() -> Iterator[Array]:
            for rows in parts:
                P = self.P[:, rows]
                for p, c in zip(P, C, strict=True):
                    yield _row_products(np.sqrt(self.s[rows] * p)[:, None] * (c - P.T @ C), X[rows])

        return factor(blocks, np.tile(ridge, k), gram.reshape(k * d, k * d)), C


def _row_products(U: Array, X: Array) -> Array:
    """Return the rows uᵢ ⊗ xᵢ."""
    return (U.T[:, None] * np.ascontiguousarray(X.T)).reshape(-1, len(X)).T


def _axes(positions: np.ndarray, origin: Array) -> Array:
    """Return these rows of the matrix that takes wᵀ`origin` from the intercept."""
    return (positions[:, None] == np.arange(len(origin))).astype(float) - np.outer(positions == 0, origin)
