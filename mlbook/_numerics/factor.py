"""The factorisation ladder: AᵀA = RᵀR, by the quickest method that the conditioning of A allows.

1. Cholesky on the Gram matrix AᵀA. It is the quickest, but it squares the condition number.
2. The same again, on the nearly orthonormal columns that the first rung leaves.
3. Householder QR, which squares nothing and takes any A.

A comes as blocks of rows, and is never held whole. The rung does not depend on the units of the columns.
"""

from collections.abc import Callable, Iterable
from itertools import chain
from typing import NamedTuple

import numpy as np
from scipy.linalg.blas import dgemv
from scipy.linalg.lapack import dgeqrf, dgeqrt, dpotrf, dtrtri

from mlbook._checks import Array
from mlbook._numerics.blocks import row_blocks
from mlbook._numerics.centring import EPS, column_lengths, gram

Blocks = Callable[[], Iterable[Array]]

# Forming AᵀA squares the factor by which whitening amplifies rounding errors. Up to these factors, one pass
# leaves columns orthonormal to about 12 digits, to 9 digits, and nearly enough for a second pass to finish the job.
SLIGHT, MODERATE, CURABLE = 1e2, 3e3, 3e6
MANY_COLUMNS = 80  # From here on, LAPACK's recursive QR is quicker than its plain one.


class Factor(NamedTuple):
    """An upper triangular R with RᵀR = AᵀA, and W = R⁻¹. So AW has orthonormal columns, and (AᵀA)⁻¹ = WWᵀ."""

    R: Array
    W: Array
    lengths: Array  # of the columns of A

    def amplified(self, errors: Array) -> Array:
        """Bound the error in each column of AW, given errors of these lengths in the columns of A."""
        amplified = dgemv(1, abs(self.W), errors, trans=True)  # Unlike numpy, BLAS overflows without a warning.
        amplified[self.lengths == 0] = np.inf
        return amplified

    def condition(self) -> float:
        """Return roughly the condition number of A, with its columns scaled to one length."""
        return float(self.amplified(self.lengths).max())

    def dependent_column(self, errors: Array) -> int | None:
        """Return the first column that, within errors of these lengths, is zero or a combination of those before."""
        distinct = self.amplified(errors) < 1
        return None if distinct.all() else int(distinct.argmin())


def factor(blocks: Blocks, ridge: Array, products: Array | None = None) -> Factor:
    """Factor AᵀA + diag(ridge²), of shape (d, d).

    Args:
        blocks: Each call yields the rows of A afresh, in blocks.
        ridge: Of shape (d,).
        products: AᵀA, if the caller has it already.
    """
    first = first_rung(gram(blocks()) if products is None else products, ridge)
    condition = first.condition() if first else np.inf
    if first and condition < MODERATE:
        return first
    if first and condition < CURABLE:
        second = first_rung(gram(block @ first.W for block in chain(blocks(), [np.diag(ridge)])), 0 * ridge)
        if second and second.condition() < SLIGHT:
            return Factor(second.R @ first.R, first.W @ second.W, first.lengths)
    return _by_qr(blocks(), np.diag(ridge))


def first_rung(products: Array, ridge: Array) -> Factor | None:
    """Factor `products` + diag(ridge²) by Cholesky alone, or return None."""
    total, squares = products.T.copy("F"), products.diagonal() + ridge**2
    total.flat[:: len(total) + 1] = squares
    R, failed = dpotrf(total, overwrite_a=True)
    return None if failed else Factor(R, triangular_inverse(R), np.sqrt(squares))


def blocks_of(A: Array, row_scales: Array | None = None) -> Blocks:
    """Return the `Blocks` of A (n, d), with each row times its entry of `row_scales`."""
    n, d = A.shape
    parts = list(row_blocks(n, 2 * d, least=4 * d))
    return lambda: (A[rows] if row_scales is None else A[rows] * row_scales[rows, None] for rows in parts)


def triangular_factor(A: Array) -> Array:
    """Return R (d, d) from the top rung alone, for A (n, d) whose columns are likely to be dependent."""
    return _stacked_qr(blocks_of(A)(), np.zeros((A.shape[1], A.shape[1])))


def triangular_inverse(R: Array) -> Array:
    """Return the inverse of an upper triangular matrix."""
    return dtrtri(R)[0]


def _by_qr(blocks: Iterable[Array], R: Array) -> Factor:
    R = _stacked_qr(blocks, R)
    lengths = column_lengths(R)
    units = np.where(lengths > 0, lengths, 1)
    # A pivot of zero becomes one of rounding size, so that W exists and `dependent_column` finds the place.
    invertible = R / units + np.diag(EPS * (R.diagonal() == 0))
    with np.errstate(over="ignore"):
        return Factor(R, triangular_inverse(invertible) / units[:, None], lengths)


def _stacked_qr(blocks: Iterable[Array], R: Array) -> Array:
    d = len(R)
    for block in blocks:
        stack = np.empty((len(block) + d, d), order="F")
        stack[:-d], stack[-d:] = block, R
        packed = dgeqrf(stack, overwrite_a=True) if d < MANY_COLUMNS else dgeqrt(32, stack, overwrite_a=True)
        R = np.triu(packed[0][:d])
    return R
