"""The Cholesky factor of a large covariance matrix, kept in the matrix's own memory, and what follows from it."""

import math
from collections.abc import Callable, Iterable

import numpy as np
from scipy.linalg import blas, lapack

from mlbook._checks import Array
from mlbook._numerics.blocks import row_blocks
from mlbook._numerics.centring import EPS


def cholesky_with_noise(K: Array, noise_variance: float) -> Array:
    """Overwrite K, of which the upper triangle is read, and return the lower L with LLᵀ = K + noise_variance · I.

    Refuse a matrix that rounding cannot tell from a singular one.
    """
    K.flat[:: len(K) + 1] += noise_variance
    variances, rounding = K.diagonal().copy(), EPS * len(K)
    L, failed = lapack.dpotrf(K.T, lower=True, clean=True, overwrite_a=True)
    enough = 20 * rounding * variances.max()
    if failed and (noise_variance > enough or variances.min() < 0):
        raise ValueError("kernel is not positive semidefinite on X, so it is not the covariance of any function.")
    if not failed and noise_variance < rounding * variances.max():
        # The factorisation can succeed by luck, so estimate the least eigenvalue of the correlation matrix.
        least_eigenvalue, _ = lapack.dpocon(L / np.sqrt(variances)[:, None], 1.0, uplo="L")
        failed = least_eigenvalue < rounding
    if failed:
        raise ValueError(
            f"The kernel matrix is singular to rounding with noise_variance={noise_variance:g}: rows of X repeat, or "
            f"the kernel cannot tell them apart. Raise noise_variance above {enough:.1g}."
        )
    return L


def cholesky_solve(L: Array, y: Array) -> Array:
    """Return (LLᵀ)⁻¹y, by two triangular solves."""
    return blas.dtrsv(L, blas.dtrsv(L, y, lower=True), lower=True, trans=True)


def log_density(y: Array, L: Array, alpha: Array) -> float:
    """Return log N(y; 0, C) = −½·yᵀα − ½·log det C − (n/2)·log 2π, where C = LLᵀ and α = C⁻¹y."""
    log_det = 2 * np.log(L.diagonal()).sum()
    if not math.isfinite(density := -(np.vdot(y, alpha) + log_det + len(y) * math.log(2 * math.pi)) / 2):
        raise ValueError("y is so large for this kernel that its likelihood overflows: rescale y.")
    return float(density)


def solve_lower(L: Array, B: Array) -> Array:
    """Return L⁻¹B, overwriting the matrix B."""
    return blas.dtrsm(1.0, L, B, lower=True, overwrite_b=True)


def subtract_gram(K: Array, V: Array) -> None:
    """Subtract VᵀV from the upper triangle of K (m, m), in place."""
    blas.dsyrk(-1.0, V, beta=1.0, c=K.T, trans=True, lower=True, overwrite_c=True)


@np.errstate(all="ignore")
def likelihood_slopes(
    L: Array, a: Array, derivatives: Callable[[slice, slice], Iterable[Array]], p: int, noise: float, floor: float
) -> tuple[Array, Array]:
    """Return the gradient (p + 1,) of log N(y; 0, C) and a curvature, where C = LLᵀ and a = C⁻¹y. L is overwritten.

    The gradient is ½·aᵀ·dCᵢ·a − ½·tr(C⁻¹·dCᵢ). The curvature ½·(dCᵢ·a)ᵀC⁻¹(dCⱼ·a) is the "average information", a
    semidefinite stand-in for minus the Hessian that needs no second derivatives. In logarithms it lacks a term of the
    size of the gradient, which is added: that is all the curvature of a parameter on its way to 0 or infinity.

    Args:
        L: The factor of C = K + (noise + floor · tr K) · I.
        a: The weights, shape (n,).
        derivatives: Gives a block, by its rows and columns, of each of the p matrices dKᵢ.
        p: How many parameters the kernel has.
        noise: The last parameter. Its slope is by its logarithm.
        floor: The share of tr K that is added to the noise.
    """
    n = len(a)
    inverse, _ = lapack.dpotri(L, lower=True, overwrite_c=True)
    dC_a, trace_inverse_dC, trace_dK = np.zeros((p + 1, n)), np.zeros(p + 1), np.zeros(p + 1)
    for rows in row_blocks(n, (4 + p // 2) * n, least=max(8, 512 // (8 + p))):
        # A block holds a square on the diagonal and all to its right, which also stands for its mirror image.
        onward, size = slice(rows.start, None), rows.stop - rows.start
        counted = 2 * inverse.T[rows, onward]  # It is zero below the diagonal.
        np.fill_diagonal(counted, inverse.diagonal()[rows])
        for i, dK in enumerate(derivatives(rows, onward)):
            dC_a[i, rows] += dK @ a[onward]
            dC_a[i, rows.stop :] += a[rows] @ dK[:, size:]
            trace_inverse_dC[i] += np.vdot(counted, dK)
            trace_dK[i] += dK.trace()
    d_noise = floor * trace_dK
    d_noise[-1] = noise
    dC_a += np.outer(d_noise, a)
    trace_inverse_dC += d_noise * inverse.trace()
    gradient = (dC_a @ a - trace_inverse_dC) / 2
    curvature = dC_a @ blas.dsymm(0.5, inverse, dC_a.T, lower=True) + np.diag(abs(gradient) / 2)
    if not np.isfinite(curvature + gradient).all():
        raise ValueError("The likelihood's gradient overflows: rescale X and y, or start nearer to their scale.")
    return gradient, curvature
