"""Simulations that measure what only a known source of data can show: bias, variance and optimism."""

from collections.abc import Callable, Iterable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, Seed, as_labels, as_numbers, as_rng, as_targets, count, non_negative
from mlbook.assessment._any_model import Model, as_data, as_rows, blank_copy, draw_seed, refit_and_predict, take
from mlbook.assessment._estimates import bias_and_variance, standard_error
from mlbook.assessment._jobs import Failures, run_jobs
from mlbook.assessment._refits import Refits
from mlbook.assessment._scoring import Scoring, choose_scoring, warn_if_infinite
from mlbook.assessment.losses import Loss, is_numeric, squared_loss


@dataclass(frozen=True, eq=False)
class BiasVariance:
    """The outcome of `simulate_bias_variance`: error = noise + bias_squared + variance, each a mean over test points.

    Attributes:
        error: The expected test error, Err.
        stderr: The simulation's standard error for `error`, at these test points.
        noise: σ², as given.
        bias_squared: An unbiased estimate of (E f̂ − f)², so it can fall just below 0 when there is no bias.
        variance: An unbiased estimate of Var f̂.
        test_errors: Each training set's own test error, Err_T, shape (repeats,).
        predictions: Each fit at each test point, shape (repeats, m).
        loss: Always `"squared"`.
        failed: How many repeats were left out, of the arrays too, because the model could not be fitted.
    """

    error: float
    stderr: float
    noise: float
    bias_squared: float
    variance: float
    test_errors: Array = field(repr=False)
    predictions: Array = field(repr=False)
    loss: str
    failed: int


def simulate_bias_variance(
    model: Model,
    draw: Callable[[np.random.Generator], tuple[Any, ArrayLike]],
    X_test: Any,
    truth: ArrayLike | Callable[[Any], ArrayLike],
    noise_variance: float,
    repeats: int = 200,
    rng: Seed = 0,
    executor: Executor | None = None,
) -> BiasVariance:
    """Split a model's expected squared error into noise, squared bias and variance, by fitting many training sets.

    Args:
        model: Anything with `fit` and `predict`, which is left unchanged.
        draw: A function of a `Generator` that returns a fresh training set `(X, y)`.
        X_test: The points at which the fits are compared, shape (m, d).
        truth: The regression function f(x) = E(Y | x), or its values at `X_test`, shape (m,).
        noise_variance: Var(Y | x), averaged over the test points.
        repeats: The number of training sets.
        rng: A seed or a `Generator`. The same seed gives every model the same training sets.
        executor: As for `cross_validate`.

    Returns:
        A `BiasVariance`, with the error and its three parts.

    Example:
        >>> import numpy as np
        >>> from mlbook import LeastSquares, simulate_bias_variance
        >>> x = np.linspace(0, 1, 20)
        >>> def draw(rng):
        ...     return x, np.exp(x) + rng.normal(size=20)
        >>> round(simulate_bias_variance(LeastSquares(), draw, x, np.exp, noise_variance=1).variance, 1)
        0.1
    """
    rng, repeats = as_rng(rng), count(repeats, "repeats", least=2)
    noise = non_negative(noise_variance, "noise_variance")
    model, X_test = blank_copy(model, draw_seed(rng)), as_rows(X_test, "X_test")
    truth = as_targets(truth(X_test) if callable(truth) else truth, X_test.shape[0], "truth")
    training_sets = (_training_set(draw, rng) for _ in range(repeats))
    fits, made = _fit_each(partial(_fit_to_set, model, X_test), training_sets, repeats, executor)
    predictions = as_numbers(fits, "the model's prediction")

    errors = noise + squared_loss(truth, predictions).mean(axis=1)
    bias_squared, variance = bias_and_variance(predictions, truth)
    return BiasVariance(
        error=float(errors.mean()),
        stderr=float(standard_error(errors)),
        noise=noise,
        bias_squared=float(bias_squared.mean()),
        variance=float(variance.mean()),
        test_errors=errors,
        predictions=predictions,
        loss="squared",
        failed=repeats - len(made),
    )


@dataclass(frozen=True, eq=False)
class Optimism:
    """The outcome of `simulate_optimism`.

    Attributes:
        optimism: ω, the mean of `in_sample_error` − `training_error`.
        stderr: The simulation's standard error for `optimism`.
        training_error: The mean loss on the targets that were fitted.
        in_sample_error: The mean loss on fresh targets at the same points.
        covariance: (2/n)·Σ Cov(ŷᵢ, yᵢ). It equals ω under squared loss, under 0-1 loss with labels 0 and 1, and under
            deviance loss, where ŷ is the log odds, but not in general. It is None unless ŷ and y are finite numbers.
        optimisms: The optimism of each repeat, shape (repeats,).
        loss: The name of the loss.
        failed: How many repeats were left out, of the arrays too, because the model could not be fitted.
    """

    optimism: float
    stderr: float
    training_error: float
    in_sample_error: float
    covariance: float | None
    optimisms: Array = field(repr=False)
    loss: str
    failed: int


def simulate_optimism(
    model: Model,
    X: Any,
    draw: Callable[[np.random.Generator], ArrayLike],
    repeats: int = 1000,
    loss: str | Loss | None = None,
    rng: Seed = 0,
    executor: Executor | None = None,
) -> Optimism:
    """Measure by how much the training error understates the error on fresh targets at the same points.

    Args:
        model: Anything with `fit` and `predict`, which is left unchanged. `LeastSquares` takes an exact shortcut.
        X: The fixed points, shape (n, d).
        draw: A function of a `Generator` that returns fresh targets for `X`, shape (n,).
        repeats: The number of fits. Each draws targets twice, once to fit and once to test.
        loss: As for `cross_validate`.
        rng: A seed or a `Generator`.
        executor: As for `cross_validate`.

    Returns:
        An `Optimism`. For least squares with d parameters its `optimism` is near 2·d·σ²/n.

    Example:
        >>> import numpy as np
        >>> from mlbook import LeastSquares, simulate_optimism
        >>> x = np.linspace(0, 1, 20)
        >>> result = simulate_optimism(LeastSquares(), x, lambda rng: x + rng.normal(size=20))
        >>> print(f"{result.optimism:.1f} {result.covariance:.1f}")
        0.2 0.2
    """
    rng, repeats = as_rng(rng), count(repeats, "repeats", least=2)
    model, X = blank_copy(model, draw_seed(rng)), as_rows(X)
    # Each is copied, because `draw` may refill one array.
    targets = np.array([as_labels(_call(draw, rng), X.shape[0], "draw(rng)").copy() for _ in range(2 * repeats)])
    seen, fresh = targets[:repeats], targets[repeats:]
    scoring = choose_scoring(loss, [model], targets)

    shortcuts = Refits([model], X, seen[0]).paths
    fitted = shortcuts[0][1].retargeted(as_numbers(seen, "draw(rng)")) if shortcuts else None
    if fitted is None:
        fitted, made = _fit_each(partial(_fit_to_targets, model, X, scoring.classes), seen, repeats, executor)
        seen, fresh = seen[made], fresh[made]

    training, in_sample = scoring.cost(seen, fitted).mean(axis=1), scoring.cost(fresh, fitted).mean(axis=1)
    optimisms = in_sample - training
    warn_if_infinite(training + in_sample)
    return Optimism(
        optimism=float(optimisms.mean()),
        stderr=float(standard_error(optimisms)),
        training_error=float(training.mean()),
        in_sample_error=float(in_sample.mean()),
        covariance=_covariance(scoring, fitted, seen),
        optimisms=optimisms,
        loss=scoring.name,
        failed=repeats - len(seen),
    )


def _covariance(scoring: Scoring, fitted: np.ndarray, y: np.ndarray) -> float | None:
    """(2/n)·Σ Cov(ŷᵢ, yᵢ) over the repeats, which run along the first axis."""
    fitted = scoring.shown(fitted)
    if scoring.name == "deviance" and scoring.classes is not None:
        y = y == scoring.classes[1]
    if scoring.name == "log" or not (is_numeric(y) and np.isfinite(fitted).all()):
        return None
    if scoring.name == "zero_one" and np.isin(y, (0, 1)).all():
        fitted = fitted > 0.5  # The theorem is about the predicted label, not the score behind it.
    products = np.vdot(fitted - fitted.mean(axis=0), y - y.mean(axis=0))
    return float(2 * products / y.shape[1] / (len(y) - 1))


def _call(draw: Callable[[np.random.Generator], Any], rng: np.random.Generator) -> Any:
    if not callable(draw):
        raise ValueError(f"draw must be a function of a Generator, not a {type(draw).__name__}.")
    return draw(rng)


def _training_set(draw: Callable[[np.random.Generator], Any], rng: np.random.Generator) -> tuple[Any, np.ndarray]:
    pair = _call(draw, rng)
    if not (isinstance(pair, tuple | list) and len(pair) == 2):
        raise ValueError("draw must return a pair (X, y).")
    X, y = as_data(*pair)
    return take(X, np.arange(len(y))), y.copy()  # `draw` may refill the same arrays while an executor holds them.


def _fit_each(
    fit: Callable[[Any], Any], items: Iterable[Any], repeats: int, executor: Executor | None
) -> tuple[np.ndarray, list[int]]:
    """The predictions of the fits that could be made, and which repeats those were."""
    failures, made = Failures(repeats, "repeats"), {}
    for k, outcome in enumerate(run_jobs(fit, items, repeats, executor, "Simulation")):
        if not failures.record(outcome):
            made[k] = outcome
    if len(made) < 2:
        raise ValueError(f"Only one of the {repeats} repeats could be fitted; use more. {failures.cause}")
    failures.warn(stacklevel=3)
    return np.array(list(made.values())), list(made)


def _fit_to_set(model: Model, X_test: Any, training_set: tuple[Any, np.ndarray]) -> np.ndarray | ValueError:
    X, y = training_set
    return refit_and_predict(model, X, y, np.arange(len(y)), X_test, np.arange(X_test.shape[0]), None)


def _fit_to_targets(model: Model, X: Any, classes: np.ndarray | None, y: np.ndarray) -> np.ndarray | ValueError:
    rows = np.arange(len(y))
    return refit_and_predict(model, X, y, rows, X, rows, classes)
