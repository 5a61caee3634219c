"""Kernels that depend on the gap x − x' alone, in the forms of Rasmussen and Williams, section 4.2."""

from abc import abstractmethod
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import LARGEST, SMALLEST, Array, as_array, one_of, positive
from mlbook._numerics.distances import squared_distances
from mlbook._numerics.kernel_matrices import exp_in_place as exp
from mlbook.kernels.base import Derivatives, Names, Standard


class Stationary(Standard):
    """A kernel that is `variance` at x = x', and falls with r², the squared distance measured in length scales."""

    variance: float
    length_scale: Any  # a float, or an array with one for each feature

    def evaluate_diagonal(self, X: Array) -> Array:
        return np.full(len(X), self.variance)

    def derivatives(self, X: Array, Y: Array) -> Derivatives:
        K, slopes = super().derivatives(X, Y)
        if isinstance(self.length_scale, np.ndarray):  # r² is a sum, with a term for each feature's length scale.
            terms = [self._distances(X[:, [j]], Y[:, [j]], scale) for j, scale in enumerate(self.length_scale)]
        else:
            terms = [self._r2(X, Y)]
        pull = self._decay(sum(terms[1:], terms[0])) * K
        return K, slopes | {"length_scale": [pull * term for term in terms]}

    @abstractmethod
    def _decay(self, r2: Array) -> Array | float:
        """Return −2 · d(log k)/d(r²)."""

    def _r2(self, X: Array, Y: Array, times: float = 1.0) -> Array:
        """Return times · r². Scaling the distances once is quicker than twice."""
        if isinstance(self.length_scale, np.ndarray) and len(self.length_scale) != X.shape[1]:
            raise ValueError(f"length_scale has {len(self.length_scale)} values, but X has {X.shape[1]} column(s).")
        return self._distances(X, Y, self.length_scale, times)

    def _distances(self, X: Array, Y: Array, scale: Array | float, times: float = 1.0) -> Array:
        return squared_distances(X, Y, scale, times)

    def _check(self, name: str, value: Any) -> Any:
        if name != "length_scale":
            return positive(value, name)
        if isinstance(value, float | None) or (np.ndim(as_array(value, name)) != 1 or len(value) == 0):
            return _length(value)
        return np.array([_length(each) for each in value])


class RBF(Stationary):
    """The Gaussian kernel, k(x, x') = variance · exp(−‖x − x'‖² / (2 · length_scale²)).

    Written as a · exp(−‖x − x'‖² / b), it has a = variance and b = 2 · length_scale².

    Args:
        variance: k(x, x).
        length_scale: The distance at which the similarity has fallen to 0.61 of that. A list gives each feature its
            own, and tuning then learns a long one for a feature that does not matter.
        fixed: Names of the parameters that tuning must leave alone.

    Example:
        >>> from mlbook import RBF
        >>> RBF()([0], [0, 1, 2]).round(3).tolist()
        [[1.0, 0.607, 0.135]]
        >>> RBF(length_scale=[1, 100])([[0, 0]], [[1, 0], [0, 1]]).round(3).tolist()
        [[0.607, 1.0]]
    """

    _at_once = True  # Its steps reuse one array, so blocks would only add a copy.

    def __init__(self, variance: float = 1.0, length_scale: ArrayLike = 1.0, *, fixed: Names = ()) -> None:
        super().__init__(fixed, variance=variance, length_scale=length_scale)

    def evaluate(self, X: Array, Y: Array) -> Array:
        return self.variance * exp(self._r2(X, Y, times=-0.5))

    def log_evaluate(self, X: Array, Y: Array) -> Array:
        return np.log(self.variance) + self._r2(X, Y, times=-0.5)

    def _decay(self, r2: Array) -> float:
        return 1.0


class Matern(Stationary):
    """The Matérn kernel, k(x, x') = variance · p(s) · exp(−s), where s = √(2ν) · ‖x − x'‖ / length_scale.

    For ν = ½, 3/2 and 5/2, p(s) is 1, 1 + s and 1 + s + s²/3. Functions drawn from it have no, one and two
    derivatives, where those from `RBF` have them all.

    Args:
        variance: k(x, x).
        length_scale: The distance over which the function changes, or a list with one for each feature.
        nu: The smoothness ν: 0.5, 1.5 or 2.5. It is never tuned.
        fixed: Names of the parameters that tuning must leave alone.

    Example:
        >>> from mlbook import Matern
        >>> Matern(nu=0.5)([0], [0, 1, 2]).round(3).tolist()
        [[1.0, 0.368, 0.135]]
    """

    nu: float

    def __init__(
        self, variance: float = 1.0, length_scale: ArrayLike = 1.0, nu: float = 1.5, *, fixed: Names = ()
    ) -> None:
        super().__init__(fixed, variance=variance, length_scale=length_scale, nu=nu)

    def evaluate(self, X: Array, Y: Array) -> Array:
        s = np.sqrt(self._r2(X, Y, times=2 * self.nu))
        return self.variance * self._p(s) * exp(-s)

    def log_evaluate(self, X: Array, Y: Array) -> Array:
        s = np.sqrt(self._r2(X, Y, times=2 * self.nu))
        return np.log(self.variance * self._p(s)) - s

    def _decay(self, r2: Array) -> Array:
        s = np.sqrt(2 * self.nu * r2)
        if self.nu == 0.5:  # It is infinite at r = 0, but there no length scale has any effect.
            return 1 / np.where(s > 0, s, np.inf)
        return np.asarray(3 / self._p(s) if self.nu == 1.5 else 5 / 3 * (1 + s) / self._p(s))

    def _p(self, s: Array) -> Array | float:
        if self.nu == 0.5:
            return 1.0
        return 1 + s if self.nu == 1.5 else 1 + s + s * s * (1 / 3)

    def _check(self, name: str, value: Any) -> Any:
        return float(one_of(value, name, (0.5, 1.5, 2.5))) if name == "nu" else super()._check(name, value)

    def _counts(self) -> list[str]:
        return ["nu", *super()._counts()]


class Periodic(RBF):
    """k(x, x') = variance · exp(−2 · sin²(π(x − x') / period) / length_scale²).

    This is the RBF kernel after wrapping x around a circle. With several columns each has its own circle, and the
    sin² terms add. (The sine of the Euclidean distance would not give a kernel.)

    Args:
        variance: k(x, x).
        length_scale: Smoothness within a period, without units: small values allow sharp features. A list gives
            each feature its own.
        period: The distance after which the function repeats.
        fixed: Names of the parameters that tuning must leave alone, often `"period"`.

    Example:
        >>> from mlbook import Periodic
        >>> Periodic(period=12)([0], [0, 6, 12]).round(3).tolist()
        [[1.0, 0.135, 1.0]]
    """

    period: float

    def __init__(
        self, variance: float = 1.0, length_scale: ArrayLike = 1.0, period: float = 1.0, *, fixed: Names = ()
    ) -> None:
        Standard.__init__(self, fixed, variance=variance, length_scale=length_scale, period=period)

    def derivatives(self, X: Array, Y: Array) -> Derivatives:
        K, slopes = super().derivatives(X, Y)
        return K, slopes if "period" in self.fixed else slopes | {"period": [self._period_slope(X, Y) * K]}

    def _circle(self, X: Array) -> Array:
        angles = np.fmod(X, self.period) * (2 * np.pi / self.period)  # fmod is exact, at any offset
        return np.hstack([np.cos(angles), np.sin(angles)])

    def _distances(self, X: Array, Y: Array, scale: Array | float, times: float = 1.0) -> Array:
        scale = np.tile(scale, 2) if isinstance(scale, np.ndarray) else scale
        return squared_distances(self._circle(X), self._circle(Y), scale, times)

    def _period_slope(self, X: Array, Y: Array) -> Array:
        # Σ (x − y)·sin(a − b) / length_scale² over the columns, with sin(a − b) = sin a·cos b − cos a·sin b
        (cos_a, sin_a), (cos_b, sin_b) = np.hsplit(self._circle(X), 2), np.hsplit(self._circle(Y), 2)
        cos_a, sin_a = cos_a / self.length_scale**2, sin_a / self.length_scale**2
        x, y = X - Y[0], Y - Y[0]
        of_x = np.hstack([x * sin_a, -x * cos_a, -sin_a, cos_a])
        of_y = np.hstack([cos_b, sin_b, y * cos_b, y * sin_b])
        return 2 * np.pi / self.period * (of_x @ of_y.T)


class RationalQuadratic(Stationary):
    """k(x, x') = variance · (1 + ‖x − x'‖² / (2 · alpha · length_scale²))^(−alpha), a mixture of RBF kernels.

    Args:
        variance: k(x, x).
        length_scale: The typical length scale in the mixture, or a list with one for each feature.
        alpha: How alike the mixed length scales are. As it grows, the kernel tends to `RBF`.
        fixed: Names of the parameters that tuning must leave alone.

    Example:
        >>> from mlbook import RationalQuadratic
        >>> RationalQuadratic()([0], [0, 1, 2]).round(3).tolist()
        [[1.0, 0.667, 0.333]]
    """

    alpha: float

    def __init__(
        self, variance: float = 1.0, length_scale: ArrayLike = 1.0, alpha: float = 1.0, *, fixed: Names = ()
    ) -> None:
        super().__init__(fixed, variance=variance, length_scale=length_scale, alpha=alpha)

    def evaluate(self, X: Array, Y: Array) -> Array:
        return self.variance * exp(self._log_falloff(self._r2(X, Y)))

    def log_evaluate(self, X: Array, Y: Array) -> Array:
        return np.log(self.variance) + self._log_falloff(self._r2(X, Y))

    def derivatives(self, X: Array, Y: Array) -> Derivatives:
        (K, slopes), r2 = super().derivatives(X, Y), self._r2(X, Y)
        return K, slopes | {"alpha": [(self._log_falloff(r2) + 0.5 * r2 * self._decay(r2)) * K]}

    def _log_falloff(self, r2: Array) -> Array:
        u = r2 * (0.5 / self.alpha)
        # log1p takes twice as long, and its extra digits count only when a large alpha multiplies them.
        return -self.alpha * (np.log1p(u) if self.alpha > 10 else np.log(1 + u))

    def _decay(self, r2: Array) -> Array:
        return 2 * self.alpha / (2 * self.alpha + r2)


def _length(value: Any) -> float:
    if not SMALLEST**1.5 < (length := positive(value, "length_scale")) < LARGEST**1.5:
        raise ValueError(f"length_scale is {length:g}, too far from 1 to square; rescale X.")
    return length
