"""Choosing among models by cross-validation."""

from collections.abc import Iterable, Mapping
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, Seed, as_labels, as_numbers, as_rng, one_of
from mlbook.assessment._any_model import Model, as_data, blank_copy, draw_seed, fitted_copy
from mlbook.assessment.cross_validation import cross_validate_each
from mlbook.assessment.losses import Loss


@dataclass(frozen=True, eq=False)
class Selection:
    """The outcome of `select_model`.

    Attributes:
        model: A copy of the chosen model, fitted to all the data.
        index: Its place among the candidates.
        errors: Each candidate's cross-validation error. The least of them is optimistic, having won a contest.
        stderrs: Their standard errors.
        loss: The name of the loss.
        failed: How many folds were left out, for every candidate alike, because one of them could not be refitted.
    """

    model: Any
    index: int
    errors: Array
    stderrs: Array
    loss: str
    failed: int


def select_model(
    models: Iterable[Model],
    X: Any,
    y: ArrayLike,
    folds: Any = 10,
    loss: str | Loss | None = None,
    rng: Seed = 0,
    executor: Executor | None = None,
    rule: str = "minimum",
) -> Selection:
    """Cross-validate every candidate on the same folds, choose one, and fit it to all the data.

    `LeastSquares` candidates share one decomposition, so a grid of penalties costs little more than one of them.
    The arguments not listed here are those of `cross_validate`.

    Args:
        models: The candidates, **simplest first**: large penalties before small, few columns before many.
        rule: `"minimum"` takes the least error. `"one_standard_error"` takes the first candidate whose error is
            within one standard error of the least.

    Returns:
        A `Selection`, with the chosen `model` and every candidate's error.

    Example:
        >>> from mlbook import LeastSquares, select_model
        >>> from mlbook.datasets import load_stackloss
        >>> plant = load_stackloss()
        >>> choice = select_model([LeastSquares(penalty) for penalty in (1000, 10, 0)], plant.X, plant.y, folds=21)
        >>> choice.errors.round(1), choice.model
        (array([31.3, 13.6, 13.9]), LeastSquares(penalty=10))
    """
    one_of(rule, "rule", ("minimum", "one_standard_error"))
    if hasattr(models, "fit") or isinstance(models, Mapping) or not isinstance(models, Iterable):
        raise ValueError(f"models must be a list of models, simplest first, not a {type(models).__name__}.")
    rng = as_rng(rng)
    seed = draw_seed(rng)
    blanks = [blank_copy(model, seed, "each of models") for model in models]
    if not blanks:
        raise ValueError("models is empty.")
    X, y = as_data(X, y)
    results = cross_validate_each(blanks, X, y, folds, loss, rng, executor)
    errors, stderrs = np.array([(result.error, result.stderr) for result in results]).T
    finite = np.flatnonzero(np.isfinite(errors))
    if len(finite) == 0:
        raise ValueError(f"Every candidate has an infinite {results[0].loss} loss, so none can be chosen.")
    index = int(errors.argmin() if rule == "minimum" else finite[one_standard_error(errors[finite], stderrs[finite])])
    model = fitted_copy(blanks[index], X, y, np.arange(len(y)))
    return Selection(model, index, errors, stderrs, results[0].loss, results[0].failed)


def one_standard_error(errors: ArrayLike, stderrs: ArrayLike) -> int:
    """Return the place of the first model whose error is at most the least error plus its standard error.

    Args:
        errors: The estimated errors, simplest model first, shape (m,).
        stderrs: Their standard errors, shape (m,).

    Example:
        >>> from mlbook import one_standard_error
        >>> one_standard_error(errors=[9.0, 5.2, 5.0, 5.1], stderrs=[0.5, 0.3, 0.3, 0.3])
        1
    """
    errors, stderrs = as_numbers(errors, "errors"), as_numbers(stderrs, "stderrs")
    errors = as_labels(errors, None, "errors")  # One number for each model, of any size.
    stderrs = as_labels(stderrs, len(errors), "stderrs")
    if (stderrs < 0).any():
        raise ValueError("stderrs must not be negative.")
    best = errors.argmin()
    return int(np.argmax(errors <= errors[best] + stderrs[best]))
