"""K-fold and leave-one-out cross-validation."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass, field
from typing import Any, Generic

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, Seed, as_rng
from mlbook.assessment._any_model import Model, as_data, blank_copy, draw_seed
from mlbook.assessment._estimates import Estimate, standard_error
from mlbook.assessment._folds import Fold, Folds, as_folds
from mlbook.assessment._jobs import Failures, run_jobs
from mlbook.assessment._refits import Refits
from mlbook.assessment._scoring import choose_scoring, classifies, warn_if_infinite
from mlbook.assessment.losses import Loss


@dataclass(frozen=True, eq=False)
class CrossValidation(Generic[Estimate]):
    """The outcome of `cross_validate`. From `cross_validation_curves`, its numbers gain the axes (sets, models).

    Attributes:
        error: The mean loss over all held-out rows.
        stderr: The standard deviation of the K fold errors over √K, with folds weighted by their sizes. It treats
            the folds as independent, which they are not, so take it as a guide. Where rows are tested r times each,
            K/r takes the place of K. For a single fold it comes from the rows' own losses.
        fold_errors: The mean loss in each fold that was not left out, shape (K,).
        predictions: Each row's prediction from the last fit that held it out, shape (n,): log odds under deviance
            loss, and probabilities of shape (n, classes) under log loss. It is NaN, or None among labels, for a row
            that no fit predicted.
        folds: The number of that fit's fold, or −1 for such a row, shape (n,).
        loss: The name of the loss.
        failed: How many folds were left out because the model could not be refitted.
    """

    error: Estimate
    stderr: Estimate
    fold_errors: Array = field(repr=False)
    predictions: np.ndarray = field(repr=False)
    folds: np.ndarray = field(repr=False)
    loss: str
    failed: int


def cross_validate(
    model: Model,
    X: Any,
    y: ArrayLike,
    folds: Any = 10,
    loss: str | Loss | None = None,
    rng: Seed = 0,
    executor: Executor | None = None,
) -> CrossValidation[float]:
    """Estimate the expected test error as (1/n)·Σ L(yᵢ, f̂(xᵢ)), each f̂ fitted without the fold that holds row i.

    `LeastSquares` takes an exact shortcut, at about the cost of one fit. Any other model is refitted for each fold,
    with a progress bar once that takes more than two seconds. A fold for which the model raises a ValueError is left
    out, counted and warned of; if most are, that is an error.

    Args:
        model: Anything with `fit` and `predict`, which is left unchanged. Put every step that learns from the data,
            such as scaling or screening, inside it.
        X: The points, shape (n, d), in any form that the model takes. A data frame keeps its type.
        y: The targets or labels, shape (n,).
        folds: A count (shuffled, and stratified for classifiers; `len(y)` is leave-one-out); each row's fold, with
            −1 for rows that only train; a scikit-learn splitter such as `TimeSeriesSplit()`; or (train, test) pairs
            of row numbers, as from `GroupKFold().split(X, y, groups)`.
        loss: `"squared"`, `"absolute"`, `"zero_one"`, or a function of `(y, predictions)` that gives one cost a row:
            these score `predict`. `"log"`, and `"deviance"` for two classes, score the model's probabilities. (If
            a model of your own has no `predict_proba`, deviance takes its `predict` as log odds.) The default is 0-1
            for classifiers and for labels that are not numbers, and otherwise squared.
        rng: A seed or a `Generator`, for the folds and for any unset `random_state` of a model or a splitter.
        executor: A `concurrent.futures.Executor` to run the refits on, such as a `ProcessPoolExecutor` or Dask's
            `client.get_executor()`. Each worker uses one thread. It changes the result only by rounding.

    Returns:
        A `CrossValidation`, with the `error`, its `stderr` and the held-out `predictions`.

    Example:
        >>> from mlbook import LeastSquares, cross_validate
        >>> result = cross_validate(LeastSquares(), [0, 1, 2, 3], [1, 1, 2, 4], folds=4)
        >>> print(f"{result.loss} error {result.error:.2f} ± {result.stderr:.2f}")
        squared error 1.64 ± 0.65
    """
    rng = as_rng(rng)
    return cross_validate_each([blank_copy(model, draw_seed(rng))], *as_data(X, y), folds, loss, rng, executor)[0]


def cross_validate_each(
    models: list[Model],
    X: Any,
    y: np.ndarray,
    folds: Any,
    loss: str | Loss | None,
    rng: np.random.Generator,
    executor: Executor | None,
) -> list[CrossValidation[float]]:
    """Cross-validate copies of several models on checked data, all on the same folds and under the same loss."""
    scoring = choose_scoring(loss, models, y)
    folds = as_folds(folds, X, y, classifies(models, y), rng)
    refits, failures = Refits(models, X, y, scoring.classes), Failures(len(folds), "folds")

    if refits.all_shortcuts and folds.leave_one_out:
        rows, numbers = folds.rows, np.arange(len(folds))
        predictions: Any = refits.leave_one_out(rows, executor)
        costs = scoring.cost(y[rows], predictions).reshape(predictions.shape)
    else:
        executor = refits.where_to_run(len(folds), executor)
        predictions, rows, numbers = held_out_predictions(refits.held_out, folds, failures, executor)
        costs = np.array([scoring.cost(y[rows], each) for each in predictions])
    errors, stderrs, fold_errors = summarise_folds(costs, rows, numbers)

    failures.warn(stacklevel=3)
    warn_if_infinite(errors, stacklevel=3)
    latest, fold_of_row = latest_tests(rows, numbers, len(y))
    predictions = [in_row_order(scoring.shown(each), latest, axis=0) for each in predictions]
    summaries = zip(errors.tolist(), stderrs.tolist(), fold_errors, predictions, strict=True)
    return [CrossValidation(*summary, fold_of_row, scoring.name, failures.count) for summary in summaries]


def held_out_predictions(
    refit: Callable[[Fold], Any], folds: Folds, failures: Failures, executor: Executor | None
) -> tuple[list[np.ndarray], np.ndarray, np.ndarray]:
    """Predict each fold in turn. Return each model's predictions end to end, with their rows and fold numbers."""
    pieces, made = [], np.zeros(len(folds), dtype=bool)
    for k, outcome in enumerate(run_jobs(refit, folds, len(folds), executor, "Cross-validation")):
        if not failures.record(outcome):
            pieces.append(outcome)
            made[k] = True
    predictions = [np.concatenate(of_one_model, axis=-1) for of_one_model in zip(*pieces, strict=True)]
    numbers = np.repeat(np.arange(len(folds)), folds.sizes)
    return predictions, folds.rows[made[numbers]], numbers[made[numbers]]


def summarise_folds(costs: Array, rows: np.ndarray, numbers: np.ndarray) -> tuple[Array, Array, Array]:
    """The error, its standard error and the fold errors, from the costs (..., m) in the order of the folds."""
    starts = np.flatnonzero(np.diff(numbers, prepend=-1))
    sizes = np.diff(starts, append=len(numbers))
    fold_errors = costs if len(sizes) == len(rows) else np.add.reduceat(costs, starts, axis=-1) / sizes
    stderr = standard_error(fold_errors, sizes) if len(sizes) > 1 else standard_error(costs)
    tests_of_each_row = len(rows) / np.count_nonzero(np.bincount(rows))  # Testing a row again brings no new data.
    return costs.mean(axis=-1), stderr * np.sqrt(tests_of_each_row), fold_errors


def latest_tests(rows: np.ndarray, numbers: np.ndarray, n: int) -> tuple[np.ndarray, np.ndarray]:
    """For each of the n rows, its last place among `rows` and that place's fold number; both −1 if it has none."""
    latest = np.full(n, -1)
    np.maximum.at(latest, rows, np.arange(len(rows)))
    return latest, np.where(latest < 0, -1, numbers[latest])


def in_row_order(predictions: np.ndarray, latest: np.ndarray, axis: int) -> np.ndarray:
    """The predictions at the places `latest`, with a gap for each row that has none."""
    ordered = predictions.take(latest, axis=axis)
    if latest.min() < 0:
        ordered, gap = (ordered, np.nan) if ordered.dtype.kind == "f" else (ordered.astype(object), None)
        np.moveaxis(ordered, axis, 0)[latest < 0] = gap
    return ordered
