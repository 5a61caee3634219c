"""Choose a Gaussian process's kernel parameters and noise variance by maximising the marginal likelihood."""

import math
import warnings
from contextlib import suppress
from typing import Any

import numpy as np

from mlbook._checks import Array
from mlbook._numerics.centring import EPS
from mlbook._numerics.gp_cholesky import cholesky_solve, cholesky_with_noise, likelihood_slopes, log_density
from mlbook._numerics.kernel_matrices import upper_triangle
from mlbook._numerics.trust_region import MAX_STEPS, Point, climb
from mlbook.kernels import Kernel
from mlbook.models._starts import RUNG, Amplitudes, trial_values

NOISE_FLOOR = 10 * EPS  # times tr K: less noise than this is lost in the rounding of K
DECISIVE = 10.0  # nats, or odds of 22,000 to 1: what another maximum needs to overrule a start that was chosen


def slopes(kernel: Kernel, noise: float, X: Array, L: Array, weights: Array, floor: float = 0) -> tuple[Array, Array]:
    """Return the likelihood's gradient and curvature by the logs of the tunable parameters, and then of the noise."""
    tunable = kernel.tunable()

    def derivatives(rows: slice, columns: slice) -> list[Array]:
        by_name = kernel.derivatives(X[rows], X[columns])[1]
        return [dK for name in tunable for dK in by_name[name]]

    sizes = sum(np.size(value) for value in tunable.values())
    return likelihood_slopes(L, weights, derivatives, sizes, noise, floor)


class Tuning:
    """The search for a maximum. A place is the logs of the kernel's tunable parameters, and then of the noise."""

    def __init__(self, kernel: Kernel, noise_variance: float, X: Array, y: Array) -> None:
        if not y.any():
            raise ValueError("y is all zeros, so its likelihood has no maximum to tune to; use tune=False.")
        self.kernel, self.noise_variance, self.X, self.y = kernel, noise_variance, X, y
        self.given = kernel.tunable()
        self.floor = NOISE_FLOOR if noise_variance > 0 else 0.0
        few = X[:: len(X) // 8 + 1]
        for name, value in self.given.items():
            try:
                kernel.replace(**{name: value * (1 - 1e-9)}).checked(few, few)
            except (ValueError, TypeError, IndexError) as error:
                own_name = name.rpartition("__")[2]
                raise ValueError(f"{name} of {kernel!r} cannot be tuned; give it fixed={own_name!r}.") from error

    @np.errstate(all="ignore")
    def best(self) -> tuple[Kernel, float]:
        """Climb from the given parameters, and from the data's own scales, and return the better maximum."""
        self.amplitudes = Amplitudes(self.kernel, self.X)
        trials = trial_values(self.kernel, self.X, self.y, self.amplitudes)
        kernel, noise, height = self._scan(trials)
        try:
            top, finished = self._climb(self.kernel, self.noise_variance)
        except ValueError:  # singular or overflowing at the given parameters
            if height == -math.inf:
                raise
            top, finished = self._climb(kernel, noise)
        else:
            chosen = any(_suits(self.given[name], options) for name, options in trials.items())
            worth_a_climb = height > top.height or not (chosen or self._same_hill(top, kernel, trials))
            if worth_a_climb and height > -math.inf:
                with suppress(ValueError):
                    other, other_finished = self._climb(kernel, noise)
                    if other.height > top.height + (DECISIVE if chosen else 1e-6):
                        top, finished = other, other_finished
        if not finished:
            warnings.warn(f"Tuning was still climbing after {MAX_STEPS} steps; fit again from kernel_.", stacklevel=5)
        kernel, noise = self._parameters(top.place)
        return kernel, float(noise + self.floor * kernel.evaluate_diagonal(self.X).sum())

    def _scan(self, trials: dict[str, list[Any]]) -> tuple[Kernel, float, float]:
        """Try each parameter's values in turn. Return the likeliest kernel, a noise, and their likelihood."""
        y, n = self.y, len(self.y)
        noise = 0.1 * float(y.var() or y[0] ** 2) if self.noise_variance > 0 else 0.0
        values = {name: each[0] for name, each in trials.items()}
        changes = [{name: option} for name, options in trials.items() for option in options[1:]]
        best, height = self.kernel, -math.inf
        for change in [{}, *changes]:
            with suppress(ValueError):
                trial = values | change
                kernel = self.amplitudes.balanced(self.kernel.replace(**trial), float(y @ y) / n)
                weights, likelihood = self._condition(kernel, noise)[1:]
                factor = float(y @ weights) / n  # Multiplying C by this would raise the likelihood by the gain below.
                likelihood += n / 2 * (factor - 1 - np.log(factor))
                if likelihood > height:
                    best, height, values = kernel, likelihood, trial
        return best, noise, height

    def _same_hill(self, top: Point, kernel: Kernel, trials: dict[str, list[Any]]) -> bool:
        found, scanned = self._parameters(top.place)[0].tunable(), kernel.tunable()
        reach = {name: 0.01 if name.endswith("period") else math.log(RUNG) for name in trials}
        return all(np.all(abs(np.log(found[name] / scanned[name])) < reach[name]) for name in trials)

    def _climb(self, kernel: Kernel, noise: float) -> tuple[Point, bool]:
        """First multiply C by its best factor, yᵀC⁻¹y/n, so that the climb does not depend on the units of y."""
        weights, likelihood = self._condition(kernel, noise)[1:]
        factor = float(self.y @ weights) / len(self.y)
        # A fixed variance does not follow the factor, and the given point may then be the better one.
        start = self._attempt(self._place(self.amplitudes.scaled(kernel, factor), factor * noise), likelihood)
        if not (start := start or self._attempt(self._place(kernel, noise), -math.inf)):
            raise ValueError("The likelihood's gradient overflows: rescale X and y, or start nearer to their scale.")
        return climb(self._attempt, start)

    def _attempt(self, place: Array, to_beat: float) -> Point | None:
        with suppress(ValueError):  # singular or overflowing there
            kernel, noise = self._parameters(place)
            L, weights, likelihood = self._condition(kernel, noise)
            if likelihood > to_beat:
                return Point(place, likelihood, *slopes(kernel, noise, self.X, L, weights, self.floor))
        return None

    def _condition(self, kernel: Kernel, noise: float) -> tuple[Array, Array, float]:
        K = upper_triangle(kernel.checked, self.X)
        L = cholesky_with_noise(K, noise + self.floor * K.trace())
        weights = cholesky_solve(L, self.y)
        return L, weights, log_density(self.y, L, weights)

    def _place(self, kernel: Kernel, noise: float) -> Array:
        return np.log(np.hstack([*kernel.tunable().values(), noise]))

    def _parameters(self, place: Array) -> tuple[Kernel, float]:
        numbers = iter(np.exp(place).tolist())
        values = {
            name: np.fromiter(numbers, float, len(value)) if isinstance(value, np.ndarray) else next(numbers)
            for name, value in self.given.items()
        }
        return self.kernel.replace(**values), next(numbers)


def _suits(given: float | Array, options: list[Any]) -> bool:
    """Whether a given scale says something about the data: it is not the default 1, nor far outside their range."""
    within = (np.min(options, axis=0) / RUNG < given) & (given < np.max(options, axis=0) * RUNG)
    return bool(np.all(within) and np.any(given != 1))
