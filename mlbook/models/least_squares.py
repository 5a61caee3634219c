"""Linear regression by least squares, with an optional ridge penalty."""

import math
import warnings
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, as_training_targets, one_of, precision
from mlbook._estimator import Regressor
from mlbook._numerics.centring import centre, column_lengths
from mlbook._numerics.gram_inverse import GramInverse, gram_inverse
from mlbook._numerics.refinement import refine
from mlbook.models._linear import as_penalty, linear_scores, weighted_rows


class LeastSquares(Regressor):
    r"""Minimise $\|y - b - Xw\|^2 + \lambda\, w^\top w$, which for centred data gives
    $w = (X^\top X + \lambda I)^{-1} X^\top y$.

    The solution is refined against its own residual, in extra precision if $X$ is badly conditioned or the fit
    is nearly exact. With no penalty, linearly dependent columns give the $w$ of least norm, and a warning.
    Dependence is judged at the precision in which $X$ is given, such as float32. With more columns than rows, the
    model keeps a copy of $X$, to work out standard errors only if they are asked for.

    Args:
        penalty: $\lambda \ge 0$. The intercept is never penalised.
        intercept: Whether to fit $b$.

    Attributes:
        coef_: $w$, of shape (d,).
        intercept_: $b$, or 0 if none is fitted.
        log_likelihood_: The Gaussian log-likelihood at variance RSS/n. It is infinite if RSS = 0.

    Example:
        >>> from mlbook import LeastSquares
        >>> line = LeastSquares().fit([0, 1, 2, 3], [1, 1, 2, 4])
        >>> print(f"y = {line.intercept_:.1f} + {line.coef_[0]:.1f} x")
        y = 0.5 + 1.0 x
        >>> print(line.stderr_.round(2))
        [0.59 0.32]
    """

    def __init__(self, penalty: float = 0, intercept: bool = True) -> None:
        self.penalty = penalty
        self.intercept = intercept

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to the rows of `X`, of shape (n, d), and the targets `y`, of shape (n,), and return the model.

        Each squared residual counts `sample_weight` times. The standard errors then take a row's noise variance to
        be inversely proportional to its weight, as statsmodels' `WLS` does. A row of weight 0 is left out.
        """
        intercept = bool(one_of(self.intercept, "intercept", (True, False)))
        X, eps = self._fit_points(X), precision(X, self.n_features_in_)
        X, y, s, unit = weighted_rows(X, as_training_targets(y, len(X)), sample_weight)
        penalty = as_penalty(self.penalty, unit)

        # With S = diag(s), and X and y centred: w = (XᵀSX + λI)⁻¹ XᵀSy, and b = ȳ − x̄ᵀw.
        y_centred, y_mean = centre(y, s) if intercept else (y, np.zeros(()))
        inverse = gram_inverse(X, penalty, intercept, eps, None if sample_weight is None else s)
        w = inverse.solve(X.T @ (s * y_centred))  # Sy sums to zero, so X need not be centred here.
        w, r = refine(w, X, y, s, penalty, intercept, inverse)
        self.coef_, self.intercept_ = w, float(y_mean - inverse.mean @ w)
        self._summarise(inverse, penalty, intercept, s, r)
        return self

    def predict(self, X: ArrayLike) -> Array:
        """Return $b + Xw$, of shape (m,), for `X` of shape (m, d)."""
        return linear_scores(self._predict_points(X), self.coef_, self.intercept_)

    @property
    def df_(self) -> float:
        """The degrees of freedom: the trace of the hat matrix, counting the intercept."""
        self._require_fit()
        inverse, penalty, intercept, _, _ = self._fitted
        return intercept + float(np.sum(inverse.shrinkage() ** 2) if penalty else inverse.rank)

    @property
    def stderr_(self) -> Array:
        """The standard deviation of each estimate over new noise of variance RSS/(n − `df_`).

        Its shape is (d + 1,) with the intercept first, or (d,) with none. It is infinite if n = `df_`.
        """
        self._require_fit()
        inverse, penalty, intercept, rss, n = self._fitted
        H = inverse.root
        N = H @ inverse.shrinkage().T if penalty else H  # The covariance of w is σ²NNᵀ.
        spread = column_lengths(N.T)
        if intercept:  # b = ȳ − x̄ᵀw, and ȳ is uncorrelated with w.
            spread = np.append(math.hypot(*inverse.mean @ N, n**-0.5), spread)
        # This is n − df_, without the cancellation that a tiny penalty would cause.
        spare = n - intercept - inverse.rank + np.sum((math.sqrt(penalty) * H) ** 2)
        return math.sqrt(rss / spare) * spread if spare else np.full(len(spread), np.inf)

    def _summarise(self, inverse: GramInverse, penalty: float, intercept: bool, s: Array, r: Array) -> None:
        """Find the likelihood from the residuals r, keep what the standard errors need, and warn of dependence."""
        n, d = len(r), len(self.coef_)
        interpolates = not penalty and inverse.rank + intercept == n
        rss = 0.0 if interpolates else float(s @ r**2)
        log_variances = math.log(rss / n) - float(np.log(s).mean()) if rss else -math.inf  # their mean over the rows
        self.log_likelihood_ = -n / 2 * (math.log(2 * math.pi * math.e) + log_variances)
        self._fitted = inverse, penalty, intercept, rss, n
        if not penalty and inverse.rank < d:
            warnings.warn(
                f"The columns of X are linearly dependent{' with the intercept' * intercept} (rank {inverse.rank} of "
                f"{d}), so coef_ is the solution of least norm. Drop the redundant columns, or set a penalty.",
                stacklevel=4,
            )
