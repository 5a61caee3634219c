"""What least squares and ridge would predict after a refit, from one decomposition and no refitting.

Write the hat matrix as H = QQᵀ, where Q = U·diag(√shrinkage). U is orthonormal and serves every penalty. With
residuals e, and each row's weight changed from 1 to 1 + cᵢ, the fitted values move by

    Q (I + QᵀCQ)⁻¹ QᵀCe,    C = diag(c).

A held-out row has c = −1, and a row that a resample drew three times has c = 2. Holding out row i alone turns its
residual into eᵢ/(1 − hᵢ). Where the matrix inverted is nearly singular, the remaining rows hardly determine the fit and
rounding would decide the answer. The shortcut then declines, and the caller really refits.
"""

import numpy as np
from scipy.linalg.lapack import dpocon, dposv

from mlbook._checks import Array
from mlbook._numerics.blocks import row_blocks
from mlbook._numerics.centring import centre
from mlbook._numerics.singular_vectors import decompose


class RidgePath:
    """The fits of y on X for several penalties, given each column's machine epsilon. `fitted` is (penalties, n)."""

    def __init__(self, X: Array, y: Array, penalties: Array, intercept: bool, precision: Array) -> None:
        U, singular_values, self.least_divisor = decompose(X, penalties, intercept, precision)
        roots = np.sqrt(penalties)[:, None]
        length = np.hypot(singular_values, roots)
        # A direction keeps s²/(s² + λ) of its share of y, and loses the rest.
        kept, lost = (singular_values / length) ** 2, (roots / length) ** 2
        if intercept:
            kept, lost = np.hstack([np.ones_like(roots), kept]), np.hstack([np.zeros_like(roots), lost])
        self.U, self.y, self.root_kept, self.lost = U, y, np.sqrt(kept), lost
        self.intercept, self.spans_all = intercept, U.shape[1] == len(y)

        centred = centre(y)[0] if intercept else y
        shares = centred @ U
        self.residuals = (lost * shares) @ U.T
        if not self.spans_all:
            self.residuals += centred - U @ shares
        self.fitted = y - self.residuals

    def leave_one_out(self) -> tuple[Array, np.ndarray]:
        """Each row's prediction from the other rows, and whether it can be trusted; both (penalties, n)."""
        floor = self.least_divisor[:, None]
        if self.spans_all:  # 1 − h is then a sum of positive parts, and keeps its digits however small it is.
            slack, floor = self.lost @ (self.U**2).T, floor * self.lost.max(axis=1, keepdims=True)
        else:
            slack = 1 - np.hstack([self.root_kept**2 @ (self.U[rows] ** 2).T for rows in row_blocks(*self.U.shape)])
        trusted = slack > floor
        return self.y - self.residuals / np.where(trusted, slack, 1), trusted

    def without(self, rows: np.ndarray) -> list[Array | None]:
        """For each penalty, the predictions for `rows` of the fit that leaves them out, or None."""
        U = self.U[rows]
        return self._moved(U, self.fitted[:, rows], -(U.T @ U), -(self.residuals[:, rows] @ U))

    def resampled(self, drawn: np.ndarray) -> list[Array | None]:
        """For each penalty, the predictions for all rows of the fit to the rows `drawn`, or None."""
        change = np.bincount(drawn, minlength=len(self.y)) - 1
        # A row drawn once keeps its weight, which spares over a third of the work.
        absent, repeated = (change < 0).nonzero()[0], (change > 0).nonzero()[0]
        A, R = self.U.take(absent, axis=0), self.U.take(repeated, axis=0)
        R *= np.sqrt(change.take(repeated))[:, None]
        return self._moved(self.U, self.fitted, R.T @ R - A.T @ A, (self.residuals * change) @ self.U)

    def retargeted(self, targets: Array) -> Array | None:
        """The first penalty's fitted values for each row of `targets` (repeats, n) in place of y, or None."""
        Q, level = self.U * self.root_kept[0], targets[:, :1] * self.intercept
        if self.least_divisor[0] >= 1:
            return None
        fitted = (targets - level) @ Q @ Q.T
        fitted += level
        return fitted

    def _moved(self, U: Array, fitted: Array, UCU: Array, UCe: Array) -> list[Array | None]:
        if len(UCU) == 0:  # No intercept and only zeros in X: every fit predicts 0.
            return list(fitted)
        predictions: list[Array | None] = []
        for k, root in enumerate(self.root_kept):
            factor, step, singular = dposv(np.eye(len(root)) + root[:, None] * UCU * root, root * UCe[k])
            trusted = not singular and dpocon(factor, 1.0)[0] > self.least_divisor[k]
            predictions.append(fitted[k] + U @ (root * step) if trusted else None)
        return predictions
