"""Logistic regression for any number of classes, with its Laplace approximation."""

import math
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from mlbook._checks import Array, as_labels, encode_labels, one_of, precision
from mlbook._estimator import Classifier
from mlbook._numerics.hessians import Hessian, Inverse, SoftmaxHessian, TwoClassHessian
from mlbook._numerics.newton import Climb, Rows
from mlbook._numerics.softmax import (
    both_sigmoids,
    log_likelihood,
    log_sigmoid,
    log_softmax,
    residuals,
    sigmoid,
    softmax,
)
from mlbook.gaussian import Gaussian
from mlbook.models._linear import as_penalty, linear_scores, weighted_rows


class LogisticRegression(Classifier):
    """The model P(y = +1 | x) = σ(xᵀw + w₀), fitted by maximising Σ ln σ(yᵢ (xᵢᵀw + w₀)) − penalty · wᵀw.

    Here y is −1 for `classes_[0]` and +1 for `classes_[1]`. With K > 2 classes, each has a w and a w₀ of its own,
    and the probabilities are the softmax of the K scores. The weights then sum to zero over the classes.

    The penalty is the prior w ~ N(0, I/(2 · penalty)), and is scikit-learn's 1/(2C). Without it, predictions do not
    depend on the units or offsets of the columns, and `fit` raises a ValueError where there is no single maximum: if
    a hyperplane separates classes, even with some points on it, or if the columns are dependent.

    A penalised fit of over 150 weights may keep a copy of X, to work out standard errors only if they are asked for.

    Args:
        penalty: The weight of wᵀw. The intercept is not penalised.
        intercept: Whether to fit w₀.
        solver: `"newton"` takes damped Newton steps. `"ascent"` first follows the gradient on centred and scaled
            columns, for up to 10,000 steps, and leaves to Newton's method only what remains.

    Attributes:
        classes_: The K sorted labels.
        coef_: The weights w, shape (d,) for two classes, and otherwise (K, d).
        intercept_: The offset w₀: a number for two classes, and otherwise of shape (K,). It is 0 if none is fitted.
        log_likelihood_: The log-likelihood at the fit, without the penalty.
        n_iter_: How many steps the solver took. On large data, most are cheap ones that need no new Hessian.

    Example:
        >>> from mlbook import LogisticRegression
        >>> hours = [1, 2, 3, 4, 5, 6]
        >>> model = LogisticRegression().fit(hours, ["fail", "fail", "pass", "fail", "pass", "pass"])
        >>> print(model.predict_proba([5]).round(2))
        [[0.14 0.86]]
        >>> grades = LogisticRegression(penalty=0.1).fit(hours, ["C", "C", "B", "B", "A", "A"])
        >>> print(grades.predict([1, 3.5, 6]))
        ['C' 'B' 'A']
    """

    coef_: Array
    intercept_: float | Array

    def __init__(self, penalty: float = 0, intercept: bool = True, solver: str = "newton") -> None:
        self.penalty = penalty
        self.intercept = intercept
        self.solver = solver

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Find the maximum for the points `X` (n, d) and their labels `y` (n,), and return the model.

        A row counts as `sample_weight` copies of itself, in the standard errors too. A row of weight 0 is left out.
        """
        intercept = bool(one_of(self.intercept, "intercept", (True, False)))
        by_ascent = one_of(self.solver, "solver", ("newton", "ascent")) == "ascent"
        X, eps = self._fit_points(X), precision(X, self.n_features_in_)
        X, labels, counts, unit = weighted_rows(X, as_labels(y, len(X)), sample_weight)
        self.classes_, codes = encode_labels(labels, len(X))
        K = len(self.classes_)
        y = np.array([2.0 * codes - 1]) if K == 2 else 1.0 * np.equal.outer(range(K), codes)  # ±1, or one-hot

        climb = Climb(Rows(X, y, counts), as_penalty(self.penalty, unit), intercept, eps, by_ascent)
        while not climb.finished:
            X, y, counts = climb.rows  # X is shifted, and has ones for an intercept. At first it may be a sample.
            w, z, lam = climb.w, climb.z, climb.penalties  # z = wXᵀ
            if K == 2:
                wrong = sigmoid(-y * z)  # the probability of the other label
                gradient = (counts * wrong * y) @ X - 2 * lam * w
                s = counts * wrong * (1 - wrong)
                hessian: Hessian = TwoClassHessian(X, lam, s)  # −Σ sᵢxᵢxᵢᵀ − 2·diag(lam)
            else:
                P = softmax(z)
                gradient = (counts * residuals(y, P)) @ X - 2 * lam * w
                hessian = SoftmaxHessian(X, lam, counts, P)
            step = climb.solve(hessian, gradient)  # (−hessian)⁻¹ · gradient
            climb.take(step)

        self._keep(climb, intercept, unit)
        return self

    def decision_function(self, X: ArrayLike) -> Array:
        """Return xᵀw + w₀: for two classes the log odds of `classes_[1]`, shape (m,), and otherwise shape (m, K)."""
        return linear_scores(self._predict_points(X), self.coef_, self.intercept_)

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """Return the most probable class of each point, shape (m,)."""
        z = self.decision_function(X)
        return self.classes_.take(z > 0 if z.ndim == 1 else z.argmax(axis=1))

    def predict_proba(self, X: ArrayLike) -> Array:
        """Return the probability of each of `classes_` at the fitted weights, shape (m, K)."""
        z = self.decision_function(X)
        return (both_sigmoids(z) if z.ndim == 1 else softmax(z.T)).T

    def predict_log_proba(self, X: ArrayLike) -> Array:
        """Return the logarithm of `predict_proba`. It stays finite where the probability underflows."""
        z = self.decision_function(X)
        return (log_sigmoid(np.array([-z, z])) if z.ndim == 1 else log_softmax(z.T)).T

    @property
    def stderr_(self) -> Array:
        """The standard deviations of `posterior_`, the intercept's first, with a row for each class if K > 2.

        With no penalty these are the usual standard errors.
        """
        deviations = self._inverse_hessian().deviations(self._origin) / math.sqrt(self._unit)
        return deviations[0] if len(deviations) == 1 else deviations

    @property
    def posterior_(self) -> Gaussian:
        """The Laplace approximation N(ŵ, (−∇²L(ŵ))⁻¹), the intercept first.

        If K > 2 it runs through the classes in turn, and is singular, because their weights sum to zero.
        """
        root = self._inverse_hessian().root(self._origin) / math.sqrt(self._unit)
        return Gaussian._from_root(self._mode.flatten(), root, definite=True)

    def _keep(self, climb: Climb, intercept: bool, unit: float) -> None:
        """Record the maximum, for the columns and the row weights as they were given."""
        w = climb.w
        w[:, 0] -= w @ climb.origin
        coef, w0 = w[:, intercept:], w[:, 0] if intercept else np.zeros(len(w))
        self.coef_, self.intercept_ = (coef[0], float(w0[0])) if len(w) == 1 else (coef, w0)
        self.log_likelihood_, self.n_iter_ = unit * log_likelihood(climb.z, climb.rows.y, climb.rows.s), climb.steps
        self._mode, self._hessian, self._origin, self._unit = w, climb.hessian, climb.origin, unit

    def _inverse_hessian(self) -> Inverse:
        self._require_fit()
        if isinstance(self._hessian, Hessian):
            self._hessian = self._hessian.inverse  # This lets go of X.
        return self._hessian
