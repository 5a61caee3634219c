"""Gaussian-process regression."""

from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, as_points, as_training_targets, non_negative, one_of
from mlbook._estimator import Regressor
from mlbook._numerics.blocks import row_blocks
from mlbook._numerics.gp_cholesky import cholesky_solve, cholesky_with_noise, log_density, solve_lower, subtract_gram
from mlbook._numerics.kernel_matrices import matrix, mirrored, upper_triangle, weighted_sums
from mlbook.gaussian import Gaussian
from mlbook.kernels.base import KernelLike, as_kernel
from mlbook.models._tuning import Tuning, slopes


class GaussianProcess(Regressor):
    r"""Regression with the model $y = f(x) + \varepsilon$, where $f$ has mean zero and the covariance `kernel`.

    With $C = K + \sigma^2 I$, and $k$ the row of $k(x, x_i)$, the posterior of $f(x)$ has mean $k C^{-1} y$ and
    variance $k(x, x) - k C^{-1} k^\top$. Far from the data it returns to zero, so centre `y` first.

    Fitting takes $O(n^3)$ time and one n×n matrix; more than 20,000 rows are refused. No jitter is added: if $C$ is
    singular to rounding, `fit` says what noise variance would mend it.

    Tuning climbs the marginal likelihood twice: from the values given, and from the data's own scales, so any units
    of `X` and `y` will do. It keeps the higher maximum. But if you chose scales that suit the data, their maximum
    stands unless the data's scales start higher and end over 10 nats higher. So you can explore local maxima.

    Args:
        kernel: The prior covariance of $f$, such as `RBF() + Linear()`, or a function `k(X, Y)`.
        noise_variance: $\sigma^2$. With 0, the mean passes through every training point.
        tune: Whether to choose the kernel's `tunable` parameters, and the noise variance, by the marginal
            likelihood. A noise variance of 0 stays 0. Any other is kept above the rounding error of $K$, about
            2e-15 · tr $K$.

    Attributes:
        kernel_: The kernel in use, tuned or not.
        noise_variance_: The noise variance in use.
        log_marginal_likelihood_: $\log N(y; 0, C)$.
        X_: The training points, shape (n, d).
        weights_: $C^{-1} y$, shape (n,). For a `term` in `kernel_.terms`, that term's share of the posterior
            mean is `term(X, X_) @ weights_`.

    Example:
        >>> from mlbook import RBF, GaussianProcess
        >>> gp = GaussianProcess(RBF(), noise_variance=1).fit([0], [1])
        >>> gp.predict([0, 10]).round(3).tolist()
        [0.5, 0.0]
        >>> gp.predict_variance([0, 10]).round(3).tolist()
        [0.5, 1.0]
    """

    def __init__(self, kernel: KernelLike, noise_variance: float, tune: bool = False) -> None:
        self.kernel = kernel
        self.noise_variance = noise_variance
        self.tune = tune

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Condition on the targets `y` (n,) at the points `X` (n, d), and return the model."""
        kernel, noise_variance = as_kernel(self.kernel), non_negative(self.noise_variance, "noise_variance")
        X = self._fit_points(X).copy()
        y = as_training_targets(y, len(X))
        kernel.require_symmetry(X)
        if one_of(self.tune, "tune", (False, True)):
            kernel, noise_variance = Tuning(kernel, noise_variance, X, y).best()

        K = upper_triangle(kernel.checked, X)  # K is symmetric, so half of it is enough.
        L = cholesky_with_noise(K, noise_variance)  # LLᵀ = C = K + σ²I
        alpha = cholesky_solve(L, y)  # α = C⁻¹y
        self.log_marginal_likelihood_ = log_density(y, L, alpha)
        self.kernel_, self.noise_variance_, self.X_, self.weights_, self._L = kernel, noise_variance, X, alpha, L
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return the posterior mean at each point of `X` (m, d), shape (m,)."""
        X = self._predict_points(X)
        return weighted_sums(self.kernel_.checked, X, self.X_, self.weights_)

    def predict_variance(self, X: ArrayLike, noisy: bool = False) -> Array:
        """Return the posterior variance at each point, shape (m,): of f(x), or if `noisy` of a new observation."""
        return self.predict_mean_and_variance(X, noisy)[1]

    def predict_mean_and_variance(self, X: ArrayLike, noisy: bool = False) -> tuple[Array, Array]:
        """Return `predict(X)` and `predict_variance(X, noisy)`, from one evaluation of the kernel."""
        X, noisy = self._predict_points(X), one_of(noisy, "noisy", (False, True))
        prior, mean, explained = self.kernel_.diagonal(X), np.empty(len(X)), np.empty(len(X))
        for rows in row_blocks(len(X), len(self.X_), least=768):  # A triangular solve is slow on thin blocks.
            k = matrix(self.kernel_.checked, X[rows], self.X_)
            mean[rows] = k @ self.weights_
            V = solve_lower(self._L, k.T)
            explained[rows] = np.einsum("ij,ij->j", V, V)  # kC⁻¹kᵀ = VᵀV
        return mean, _not_negative(prior - explained, prior) + noisy * self.noise_variance_

    def prior(self, X: ArrayLike) -> Gaussian:
        """Return N(0, K), the distribution of f at the points `X` (m, d) under `kernel`. It needs no fit."""
        X = as_points(X)
        return Gaussian._computed(np.zeros(len(X)), as_kernel(self.kernel)(X))

    def posterior(self, X: ArrayLike) -> Gaussian:
        """Return the joint distribution of f at the points `X` (m, d), given the data. Its `sample` draws curves."""
        X = self._predict_points(X)
        cov = upper_triangle(self.kernel_.checked, X)
        k = matrix(self.kernel_.checked, X, self.X_)
        mean, prior = k @ self.weights_, cov.diagonal().copy()
        subtract_gram(cov, solve_lower(self._L, k.T))  # K − VᵀV, with V = L⁻¹kᵀ
        np.fill_diagonal(cov, _not_negative(cov.diagonal(), prior))
        return Gaussian._computed(mean, mirrored(cov))

    def log_marginal_likelihood_gradient(self) -> Array:
        r"""Return $\frac12 y^\top C^{-1} C' C^{-1} y - \frac12 \operatorname{tr}(C^{-1} C')$ for each parameter.

        $C'$ is the derivative by the parameter's *logarithm*. The parameters come in the order of
        `kernel_.tunable()`, and the noise variance comes last.
        """
        self._require_fit()
        return slopes(self.kernel_, self.noise_variance_, self.X_, self._L.copy(order="F"), self.weights_)[0]


def _not_negative(variances: Array, prior: Array) -> Array:
    """Where the data fix f(x), rounding can leave a variance just below zero. Far below, the kernel is at fault."""
    if (variances < -0.01 * abs(prior)).any():
        raise ValueError("kernel gives a negative variance on X: it is not positive semidefinite, or needs more noise.")
    return np.maximum(variances, 0)
