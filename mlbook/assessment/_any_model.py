"""Fitting and querying a model that we know nothing about, without changing it or the caller's data."""

import copy
from typing import Any, Protocol

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike

from mlbook._checks import Array, as_array, as_frame, as_labels
from mlbook._estimator import Classifier, Estimator, Regressor


class Model(Protocol):
    """Anything with `fit(X, y)` and `predict(X)`."""

    def fit(self, X: Any, y: Any, /) -> Any: ...

    def predict(self, X: Any, /) -> Any: ...


def blank_copy(model: Model, seed: int, name: str = "model") -> Model:
    """A copy to refit from. A scikit-learn model forgets any earlier fit, and `seed` fills an unset `random_state`."""
    if isinstance(model, type):
        raise ValueError(f"{name} must be an instance, not a class: write {model.__name__}().")
    if not (hasattr(model, "fit") and hasattr(model, "predict")):
        raise ValueError(f"{name} must have the methods fit(X, y) and predict(X), but it is a {type(model).__name__}.")
    if not hasattr(model, "__sklearn_clone__"):
        return copy.deepcopy(model)
    blank = model.__sklearn_clone__()
    unset = [key for key, value in blank.get_params().items() if key.endswith("random_state") and value is None]
    return blank.set_params(**dict.fromkeys(unset, seed))


def draw_seed(rng: np.random.Generator) -> int:
    """A seed that scikit-learn accepts, from a side stream that leaves the draws of `rng` as they were."""
    return int(copy.copy(rng.bit_generator).random_raw()) % 2**32


def kind_of(model: Any) -> str | None:
    """Return "classifier" or "regressor", by the model's own account, or None if it gives none."""
    if isinstance(model, Estimator):  # Asking our own models for their tags would import scikit-learn.
        return "regressor" if isinstance(model, Regressor) else "classifier" if isinstance(model, Classifier) else None
    return model.__sklearn_tags__().estimator_type if hasattr(model, "__sklearn_tags__") else None


def fitted_copy(model: Model, X: Any, y: np.ndarray, rows: np.ndarray) -> Model:
    """A copy of the model, fitted to the given rows."""
    model = copy.deepcopy(model)
    model.fit(_input_for(model, X, rows), y[rows])
    return model


def refit_and_predict(
    model: Model, X: Any, y: np.ndarray, fit_on: np.ndarray, X_new: Any, rows: np.ndarray, classes: np.ndarray | None
) -> np.ndarray | ValueError:
    """Predict `rows` of `X_new` from the rows `fit_on` of X, or return the error with which the model refuses.

    The predictions have shape (m,). With `classes`, they are the log-probability of each, of shape (classes, m).
    """
    try:
        fitted, points = fitted_copy(model, X, y, fit_on), _input_for(model, X_new, rows)
        if classes is not None:
            return _log_probabilities(fitted, points, classes)
        predictions = fitted.predict(points)
    except ValueError as cause:
        place = f"{model!r} to {len(np.unique(fit_on))} of the {len(y)} rows"
        refusal = ValueError(f"On refitting {place}: {str(cause).rstrip('.')}.")
        refusal.__cause__ = cause
        return refusal
    return as_labels(predictions, len(rows), "the model's prediction")


def as_rows(X: Any, name: str = "X") -> Any:
    """X in a form whose rows can be picked. Its values are the model's to judge: a pipeline may take text or gaps."""
    if hasattr(X, "tocsr"):
        X = X.tocsr()
    elif as_frame(X) is None and not _is_series(X) and not isinstance(X, np.ma.MaskedArray):
        X = _as_table(X, name)
    if len(X.shape) == 0 or X.shape[0] == 0:
        raise ValueError(f"{name} must have a row for each point, but it has shape {X.shape}.")
    return X


def as_data(X: Any, y: ArrayLike) -> tuple[Any, np.ndarray]:
    """Rows and their targets, as many of one as of the other."""
    X = as_rows(X)
    return X, as_labels(y, X.shape[0])


def take(X: Any, rows: np.ndarray) -> Any:
    """A copy of some rows of an array, a sparse matrix, a frame or a series, of the same type."""
    if isinstance(X, np.ndarray):
        return X.take(rows, axis=0)
    return X[rows] if hasattr(X, "tocsr") else nw.from_native(X, allow_series=True)[rows].to_native()


def _log_probabilities(fitted: Any, points: Any, classes: np.ndarray) -> Array:
    with np.errstate(divide="ignore"):  # A probability may be 0.
        if hasattr(fitted, "predict_log_proba"):
            logs = np.asarray(fitted.predict_log_proba(points), dtype=float)
        else:
            logs = np.log(np.asarray(fitted.predict_proba(points), dtype=float))
    known = np.asarray(getattr(fitted, "classes_", classes))
    if logs.shape != (points.shape[0], len(classes)) or np.isnan(logs).any():
        raise ValueError(
            f"it must give a probability for each of the {len(classes)} classes, and may not have seen all"
        )
    return logs.T[np.argsort(known)]


def _is_series(X: Any) -> bool:
    return not isinstance(X, np.ndarray) and nw.dependencies.is_into_series(X)


def _as_table(X: Any, name: str) -> np.ndarray:
    if isinstance(X, list | tuple) and X and isinstance(X[0], str):
        return np.array(X, dtype=object)  # A string array would pad every document to the longest.
    table = as_array(X, name)
    # Rows that mix text and numbers must keep their numbers.
    return np.array(X, dtype=object) if table.dtype.kind == "U" and table is not X else table


def _input_for(model: Model, X: Any, rows: np.ndarray) -> Any:
    """scikit-learn's models need a lone feature as a column. A reader's own model gets X in the shape it was given."""
    X = take(X, rows)
    if len(X.shape) == 1 and hasattr(model, "__sklearn_clone__") and np.asarray(X).dtype.kind in "biuf":
        return X.to_frame() if hasattr(X, "to_frame") else np.asarray(X)[:, None]
    return X
