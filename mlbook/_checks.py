"""Input checks shared by the whole package. Each returns the clean value or raises a ValueError."""

import math
from collections.abc import Collection
from datetime import date, timedelta
from decimal import Decimal
from numbers import Integral, Real
from typing import Any, TypeVar

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
Seed = int | np.random.Generator
Option = TypeVar("Option")

# Data are held between these sizes, so that no model has to guard its squares and ratios.
SMALLEST, LARGEST = 1e-100, 1e100
COARSE_EPSILONS = {"float16": 2.0**-10, "float32": 2.0**-23}
NUMBERS = (Real, Decimal, np.bool_)


class NotNumbersError(ValueError, TypeError):
    """Bad input is a ValueError throughout mlbook, and scikit-learn expects a TypeError for this kind."""


def as_numbers(values: ArrayLike, name: str, largest: float = math.inf) -> Array:
    """Return a finite float64 array of any shape. It may be the caller's own array, so never write to it."""
    frame = as_frame(values)
    # polars would hand over dates as counts of days or microseconds. pandas keeps them dates, and its schema is slow.
    if frame is not None and not frame.implementation.is_pandas():
        for column, dtype in frame.schema.items():
            if dtype.is_temporal():
                raise _dates_error(name, f" in column {column!r}")
    array = as_array(values, name) if frame is None else frame.to_numpy()
    if array.dtype.kind in "biu":
        return array.astype(np.float64)
    if array.dtype != np.float64:
        array = _as_floats(array, name)
    _require_finite(array, name, largest)
    return array


def as_points(X: ArrayLike, name: str = "X", columns: int | None = None) -> Array:
    """Return float64 points of shape (n, d), with no entry beyond `LARGEST`. A 1-D input is one feature."""
    points = as_numbers(X, name, LARGEST)
    shape = points.shape
    if points.ndim == 1:
        points = points[:, None]
    if points.ndim != 2:
        raise ValueError(f"{name} must be 1-D or 2-D with a row for each point, but it has shape {shape}.")
    if points.size == 0:
        lack = "feature(s)" if len(points) else "sample(s)"
        raise ValueError(f"{name} is empty: it has 0 {lack} (shape={shape}) while a minimum of 1 is required.")
    if columns is not None and points.shape[1] != columns:
        raise ValueError(f"{name} must have {columns} column(s), but it has {points.shape[1]}.{flat_hint(X, name)}")
    return points


def as_training_points(X: ArrayLike, name: str = "X") -> Array:
    """Return `as_points(X)`, in which each column is all zeros or reaches `SMALLEST`."""
    points = as_points(X, name)
    _require_visible(points, name)
    return points


def as_targets(y: ArrayLike, rows: int | None, name: str = "y") -> Array:
    """Return float64 targets of shape (rows,), with none beyond `LARGEST`. A column is read as 1-D."""
    return _one_per_row(as_numbers(y, name, LARGEST), rows, name)


def as_training_targets(y: ArrayLike, rows: int | None, name: str = "y") -> Array:
    """Return `as_targets(y)`, which are all zeros or reach `SMALLEST`."""
    targets = as_targets(y, rows, name)
    _require_visible(targets[:, None], name)
    return targets


def as_weights(sample_weight: ArrayLike | None, rows: int) -> Array | None:
    """Return weights of shape (rows,), none negative and not all zero. None, for equal weights, stays None."""
    if sample_weight is None:
        return None
    weights = as_training_targets(sample_weight, rows, "sample_weight")
    if weights.min() < 0:
        raise ValueError(f"sample_weight must not be negative, but it is {weights.min():g} in row {weights.argmin()}.")
    if not weights.any():
        raise ValueError("sample_weight is zero in every row; at least one weight must be positive.")
    return weights


def precision(X: ArrayLike, columns: int) -> Array:
    """Return the machine epsilon of each column as it was given, shape (columns,). float32 has about 1e-7."""
    if (frame := as_frame(X)) is not None:
        types = [type(dtype).__name__.lower() for dtype in frame.schema.dtypes()]
        return np.array([COARSE_EPSILONS.get(name, math.ulp(1)) for name in types])
    return np.full(columns, COARSE_EPSILONS.get(as_array(X, "X").dtype.type.__name__, math.ulp(1)))


def as_frame(X: Any) -> nw.DataFrame[Any] | None:
    """Return a data frame of any library, such as pandas or polars, behind narwhals' one interface; else None."""
    if isinstance(X, (np.ndarray, list, tuple, int, float)):
        return None
    frame = nw.from_native(X, pass_through=True)
    if isinstance(frame, nw.LazyFrame):
        raise ValueError("A lazy frame has no rows yet; pass the result of its collect() or compute().")
    return frame if isinstance(frame, nw.DataFrame) else None


def column_names(X: Any) -> list[Any] | None:
    """Return the names of a frame's columns, which need not be text, or None if X is no frame."""
    return None if (frame := as_frame(X)) is None else frame.columns


def require_columns(X: Any, fitted: list[Any] | None, name: str = "X") -> None:
    """Refuse a frame whose columns are not the `column_names` of the training data, in the same order."""
    if fitted is not None and (names := column_names(X)) not in (None, fitted):
        raise ValueError(f"{name} has the columns {names}, but the model was fitted on {fitted}, in that order.")


def flat_hint(X: ArrayLike, name: str = "X") -> str:
    """Return the end of a message about the wrong number of columns, for a caller who gave a 1-D array."""
    hint = f" Reshape your data: a 1-D {name} is read as one feature, so write one point as [[x1, x2, ...]]."
    return hint if np.ndim(X) == 1 else ""


def as_labels(y: ArrayLike, rows: int | None, name: str = "y") -> NDArray[Any]:
    """Return labels of any type, of shape (rows,), none of them missing."""
    labels = _one_per_row(as_array(y, name), rows, name)
    if labels.dtype.kind == "T":  # numpy's variable-width text, which may have gaps.
        labels = labels.astype(object)
    if labels.dtype.kind == "U" and not isinstance(y, np.ndarray):
        # numpy turns ["a", nan] into ["a", "nan"], which would hide the gap.
        _require_one_kind(np.asarray(y, dtype=object).ravel(), name)
    elif labels.dtype.kind == "O":
        _require_one_kind(labels, name)
        if isinstance(labels[0], NUMBERS):
            labels = np.array([label if isinstance(label, Integral | np.bool_) else float(label) for label in labels])
    if labels.dtype.kind in "fc":
        _require_finite(labels if labels.dtype.kind == "f" else abs(labels), name)
    elif labels.dtype.kind in "mM" and np.isnat(labels).any():
        raise ValueError(f"{name} has missing values (NaT).")
    return labels


def encode_labels(y: ArrayLike, rows: int | None, two_classes: bool = False) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted classes and each row's position among them. There must be two classes or more."""
    labels = as_labels(y, rows)
    classes, codes = distinct_labels(labels)
    if len(classes) == 1:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}; a classifier needs at least two.")
    if len(classes) > max(2, len(labels) // 2) and classes.dtype.kind == "f" and (classes % 1).any():
        raise ValueError(f"y looks continuous ({len(classes)} values in {len(labels)} rows), not like class labels.")
    if two_classes and len(classes) > 2:
        raise ValueError(
            f"y has {len(classes)} classes, but this model is for two classes. Only binary classification is supported."
        )
    return classes, codes


def distinct_labels(labels: NDArray[Any]) -> tuple[NDArray[Any], NDArray[np.intp]]:
    """Return the sorted values of a 1-D array, and each entry's position among them."""
    if labels.dtype.kind in "biu" and int(labels.max()) < len(labels) and (low := int(labels.min())) >= -1:
        cells = np.subtract(labels, low, dtype=np.intp, casting="unsafe")  # Small whole numbers need no sorting.
        present = np.bincount(cells) > 0
        return (low + present.nonzero()[0]).astype(labels.dtype), (present.cumsum() - 1).take(cells)
    classes = np.unique(labels)
    return classes, classes.searchsorted(labels)


def all_finite(values: Array) -> bool:
    """Return whether there is no NaN or infinity. One dot product usually settles it, and is the quickest scan."""
    entries = values.ravel("K")
    return math.isfinite(np.vdot(entries, entries)) or bool(np.isfinite(entries).all())


def finite_scores(scores: Array) -> Array:
    """Return the values of a fitted linear function, none of which may have overflowed."""
    if not all_finite(scores):
        raise ValueError("X has a point so far from the training data that xᵀw overflows.")
    return scores


def positive(value: Any, name: str) -> float:
    """Return a finite number above zero."""
    if not (_is_number(value) and 0 < value < math.inf):
        raise ValueError(f"{name} must be a positive finite number, not {value!r}.")
    return float(value)


def non_negative(value: Any, name: str) -> float:
    """Return a finite number that is zero or more."""
    if not (_is_number(value) and 0 <= value < math.inf):
        raise ValueError(f"{name} must be a non-negative finite number, not {value!r}.")
    return float(value)


def count(value: Any, name: str, least: int = 1) -> int:
    """Return a whole number that is `least` or more. A float such as 1e4 counts as whole."""
    if not (_is_number(value) and least <= value < math.inf and value == int(value)):
        raise ValueError(f"{name} must be a whole number, at least {least}, not {value!r}.")
    return int(value)


def one_of(value: Option, name: str, options: Collection[Option]) -> Option:
    """Return the value, which must be one of the options."""
    if isinstance(value, np.ndarray) or value not in tuple(options):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
    return value


def as_rng(rng: Seed) -> np.random.Generator:
    """Return the generator itself, or a new one from a seed."""
    if not (isinstance(rng, np.random.Generator | np.random.SeedSequence) or (isinstance(rng, Integral) and rng >= 0)):
        raise ValueError(f"rng must be a seed (a non-negative integer) or a numpy Generator, not {rng!r}.")
    return np.random.default_rng(rng)


def as_array(values: ArrayLike, name: str) -> NDArray[Any]:
    """Return a dense, rectangular array of any type."""
    if type(values) is np.ndarray:
        return values
    if values is None:
        raise ValueError(f"{name} should be a 1d array or a table of values, not None.")
    if hasattr(type(values), "toarray"):
        raise ValueError(f"{name} is a sparse matrix; pass {name}.toarray() instead.")
    if isinstance(values, np.ndarray) and np.ma.is_masked(values):
        raise ValueError(f"{name} has masked entries; drop or fill them first.")
    if (frame := as_frame(values)) is not None:
        return frame.to_numpy()
    try:
        return np.asarray(values)
    except ValueError as error:
        raise ValueError(f"{name} has rows of different lengths.") from error


def _is_number(value: Any) -> bool:
    if isinstance(value, np.ndarray):
        value = value[()]
    return isinstance(value, float | int | Real | Decimal) and not isinstance(value, bool)


def _as_floats(array: NDArray[Any], name: str) -> Array:
    if array.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} must hold real numbers.")
    types = set(map(type, array.flat)) if array.dtype.kind == "O" else {array.dtype.type}
    if any(issubclass(t, date | timedelta | np.datetime64 | np.timedelta64) for t in types):
        raise _dates_error(name)
    try:
        return array.astype(np.float64)
    except (TypeError, ValueError, OverflowError) as error:
        raise NotNumbersError(f"{name} must hold only numbers, with no missing values: {error}.") from error


def _dates_error(name: str, place: str = "") -> ValueError:
    return ValueError(f"{name} holds dates or durations{place}; convert them to numbers in a unit of your choice.")


def _require_finite(array: NDArray[Any], name: str, largest: float = math.inf) -> None:
    # One dot product is the quickest scan: it is small only if every entry is.
    entries = array.T if array.flags.f_contiguous else array  # A frame is stored by column.
    if entries.flags.c_contiguous and math.sqrt(np.vdot(entries, entries)) < largest:
        return
    if not array.size or float(max(array.max(), -array.min())) < largest:
        return
    index = np.unravel_index(abs(array).argmax(), array.shape)  # It finds the first NaN, if there is one.
    place = f" at {name}[{', '.join(map(str, index))}]" if index else ""
    if np.isfinite(array[index]):
        raise ValueError(f"{name} has {array[index]:.3g}{place}, and the limit is ±{largest:g}; rescale {name}.")
    cause = "NaN (a missing value)" if np.isnan(array[index]) else "infinity"
    raise ValueError(f"{name} contains {cause}{place}; every value must be a finite number.")


def _require_visible(table: Array, name: str) -> None:
    if abs(table[0]).min() >= SMALLEST:  # The first row usually settles it.
        return
    doubtful = np.flatnonzero(abs(table[:: len(table) // 64 + 1]).max(axis=0) < SMALLEST)
    sizes = abs(table[:, doubtful]).max(axis=0)
    if len(faint := doubtful[(sizes > 0) & (sizes < SMALLEST)]):
        what = f"Column {faint[0]} of {name}" if table.shape[1] > 1 else name
        raise ValueError(f"{what} is not zero, but is all within ±{SMALLEST:g}, too small to square; rescale {name}.")


def _require_one_kind(labels: NDArray[Any], name: str) -> None:
    types = set(map(type, labels))
    kinds = {"number" if issubclass(t, NUMBERS) else "str" if issubclass(t, str) else t.__name__ for t in types}
    if len(kinds) > 1 or kinds == {"NoneType"}:
        raise ValueError(f"{name} has missing values (None, NaN) or labels of mixed types: {', '.join(sorted(kinds))}.")


def _one_per_row(values: NDArray[Any], rows: int | None, name: str) -> NDArray[Any]:
    if values.ndim == 2 and values.shape[1] == 1:
        values = values[:, 0]
    if values.ndim != 1:
        raise ValueError(f"{name} must be 1-D or a single column, but it has shape {values.shape}.")
    if rows is not None and len(values) != rows:
        raise ValueError(f"{name} has {len(values)} values, but there are {rows} rows; it needs one for each row.")
    if len(values) == 0:
        raise ValueError(f"{name} is empty.")
    return values
