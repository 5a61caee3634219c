"""Bootstrap estimates of prediction error."""

import copy
from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, Seed, as_rng, count
from mlbook.assessment._any_model import Model, as_data, blank_copy, draw_seed
from mlbook.assessment._estimates import Estimate
from mlbook.assessment._jobs import Failures, run_jobs
from mlbook.assessment._refits import Refits
from mlbook.assessment._scoring import Scoring, choose_scoring, warn_if_infinite
from mlbook.assessment.blends import mean_over_pairs, point632, point632_plus
from mlbook.assessment.losses import Loss

Refit = Callable[[np.ndarray], np.ndarray | ValueError]


@dataclass(frozen=True)
class BootstrapError(Generic[Estimate]):
    """The outcome of `bootstrap_error`. From `bootstrap_curves`, each error has shape (sets, models).

    Attributes:
        naive: The mean loss of every refit on every row. Optimistic, since each refit has seen most of the rows.
        leave_one_out: Each row's mean loss under the refits that did not see it, averaged over the rows. A row that
            was in every resample is skipped. Pessimistic, since a refit sees only 63.2% of the rows.
        point632: The blend of `training_error` and `leave_one_out` by `point632`.
        point632_plus: Their blend by `point632_plus`, which holds up when the model overfits.
        training_error: The mean loss of the fit to all the data, on that data.
        no_information: That fit's mean loss when any target is paired with any point.
        loss: The name of the loss.
        failed: How many resamples were left out because the model could not be refitted.
    """

    naive: Estimate
    leave_one_out: Estimate
    point632: Estimate
    point632_plus: Estimate
    training_error: Estimate
    no_information: Estimate
    loss: str
    failed: int


def bootstrap_error(
    model: Model,
    X: Any,
    y: ArrayLike,
    resamples: int = 200,
    loss: str | Loss | None = None,
    rng: Seed = 0,
    executor: Executor | None = None,
) -> BootstrapError[float]:
    """Estimate the expected test error from refits to resamples: n rows drawn with replacement.

    The resamples are the rows of `rng.integers(n, size=(resamples, n))`. `LeastSquares` takes an exact shortcut. A
    resample for which the model raises a ValueError, as when it holds one class only, is left out, counted and warned
    of; if most are, that is an error. The other arguments are those of `cross_validate`.

    Returns:
        A `BootstrapError`, with the naive, leave-one-out, .632 and .632+ estimates.

    Example:
        >>> from mlbook import LeastSquares, bootstrap_error
        >>> from mlbook.datasets import load_stackloss
        >>> plant = load_stackloss()
        >>> result = bootstrap_error(LeastSquares(), plant.X, plant.y)
        >>> print(f"training error {result.training_error:.1f}, estimated test error {result.point632:.1f}")
        training error 8.5, estimated test error 13.6
    """
    rng, resamples = as_rng(rng), count(resamples, "resamples")
    model = blank_copy(model, draw_seed(rng))
    X, y = as_data(X, y)
    scoring = choose_scoring(loss, [model], y)
    refits = Refits([model], X, y, scoring.classes)
    executor = refits.where_to_run(resamples, executor)
    return estimate_by_resampling(partial(_only_model, refits), y, resamples, [scoring], rng, executor)[0]


def estimate_by_resampling(
    refit: Refit,
    y: np.ndarray,
    resamples: int,
    losses: list[Scoring],
    rng: np.random.Generator,
    executor: Executor | None,
) -> list[BootstrapError[Any]]:
    """The estimates under each loss. `refit(drawn)` fits to the rows drawn and predicts all n rows.

    Either `y` has shape (n,), or it has shape (sets, 1, n) and the predictions (sets, models, n).
    """
    n = y.shape[-1]
    fitted = refit(np.arange(n))
    if isinstance(fitted, ValueError):  # Not even all the rows will do.
        raise fitted.__cause__ or fitted
    training = np.array([loss.cost(y, fitted).mean(axis=-1) for loss in losses])
    no_information = np.array([_no_information(loss.cost, y, fitted) for loss in losses])

    all_costs, unseen_costs = np.zeros((2, *training.shape, n))
    times_unseen, failures = np.zeros(n), Failures(resamples, "resamples")
    generators = (rng for _ in range(resamples)) if executor is None else _snapshots(rng, n, resamples)
    for predictions, unseen in run_jobs(partial(_resample, refit, n), generators, resamples, executor, "Bootstrap"):
        if not failures.record(predictions):
            costs = np.array([loss.cost(y, predictions) for loss in losses])
            all_costs += costs
            unseen_costs += np.where(unseen, costs, 0)
            times_unseen += unseen
    scored = times_unseen > 0
    if not scored.any():
        raise ValueError(f"None of the {resamples} resamples left out any of the {n} row(s); use more of either.")
    naive = all_costs.mean(axis=-1) / (resamples - failures.count)
    leave_one_out = np.mean(unseen_costs[..., scored] / times_unseen[scored], axis=-1)

    failures.warn(stacklevel=3)
    warn_if_infinite(naive + training, stacklevel=3)
    point632s, point632_pluses = _blends(training, leave_one_out, no_information)

    def under(k: int, errors: Array) -> Any:
        return float(errors[k]) if y.ndim == 1 else errors[k]

    return [
        BootstrapError(
            naive=under(k, naive),
            leave_one_out=under(k, leave_one_out),
            point632=under(k, point632s),
            point632_plus=under(k, point632_pluses),
            training_error=under(k, training),
            no_information=under(k, no_information),
            loss=loss.name,
            failed=failures.count,
        )
        for k, loss in enumerate(losses)
    ]


def _resample(refit: Refit, n: int, rng: np.random.Generator) -> tuple[np.ndarray | ValueError, np.ndarray]:
    """Draw n rows with replacement and refit. Return the predictions, and which rows were not drawn."""
    drawn = rng.integers(n, size=n)
    return refit(drawn), np.bincount(drawn, minlength=n) == 0


def _snapshots(rng: np.random.Generator, n: int, resamples: int) -> Iterator[np.random.Generator]:
    """The generator as it stands before each resample, which is far less to send to a worker than the rows drawn."""
    for _ in range(resamples):
        yield copy.deepcopy(rng)
        rng.integers(n, size=n)


def _only_model(refits: Refits, drawn: np.ndarray) -> np.ndarray | ValueError:
    outcome = refits.resampled(drawn)
    return outcome if isinstance(outcome, ValueError) else outcome[0]


def _blends(training: Array, leave_one_out: Array, no_information: Array) -> tuple[Array, Array]:
    if np.isinf(both := training + leave_one_out).any():  # Log loss may be infinite, and then any blend is.
        return both, both
    return point632(training, leave_one_out), point632_plus(training, leave_one_out, np.nan_to_num(no_information))


def _no_information(cost: Loss, y: np.ndarray, fitted: np.ndarray) -> Array:
    if y.ndim == 1:
        return mean_over_pairs(cost, y, fitted)
    return np.array([mean_over_pairs(cost, targets, fits) for [targets], fits in zip(y, fitted, strict=True)])
