"""Small public data sets. Each is a CSV file in `data/` whose last column is the target."""

from dataclasses import dataclass, field
from importlib.resources import files
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Array, one_of


@dataclass(frozen=True, eq=False)
class Dataset:
    """A table of features, with a target for each row.

    Attributes:
        X: The features, of shape (n, d).
        y: The targets, of shape (n,): real numbers, or class labels.
        feature_names: The names of the columns of `X`.
        target_name: What `y` is.
        credit: The source and its terms of use.
    """

    X: Array = field(repr=False)
    y: NDArray[Any] = field(repr=False)
    feature_names: tuple[str, ...]
    target_name: str
    credit: str

    def columns(self, *names: str) -> Array:
        """Return the named features, in that order, as an array of shape (n, len(names))."""
        return self.X[:, [self.feature_names.index(one_of(name, "each name", self.feature_names)) for name in names]]


def load_longley() -> Dataset:
    """Return a `Dataset` of US employment from 1947 to 1962, against six nearly collinear economic series (16 × 6).

    Example:
        >>> from mlbook.datasets import load_longley
        >>> data = load_longley()
        >>> data.X.shape, data.target_name
        ((16, 6), 'employed')
    """
    source = "Longley (1967), Journal of the American Statistical Association 62, 819-841"
    return _load("longley", float, _public_domain(source))


def load_co2() -> Dataset:
    """Return a `Dataset` of monthly mean CO₂ at Mauna Loa in parts per million, from 1958 to 2001 (521 × 1).

    The feature is year + (month − 1)/12. Each target is the mean of that month's weekly values, and the five months
    with none are left out.

    Example:
        >>> from mlbook.datasets import load_co2
        >>> data = load_co2()
        >>> data.y[:3].round(1)
        array([316.1, 317.2, 317.4])
    """
    source = "Monthly means of Keeling and Whorf (2004), Carbon Dioxide Information Analysis Center"
    return _load("co2", float, _public_domain(source))


def load_engel() -> Dataset:
    """Return a `Dataset` of Belgian workers' annual household spending on food against income, in francs (235 × 1).

    Example:
        >>> from mlbook.datasets import load_engel
        >>> data = load_engel()
        >>> data.feature_names, data.target_name
        (('income',), 'food_expenditure')
    """
    source = "Engel (1857), as used by Koenker and Bassett (1982), Econometrica 50, 43-61"
    return _load("engel", float, _public_domain(source))


def load_stackloss() -> Dataset:
    """Return a `Dataset` of the ammonia that a nitric acid plant lost, against its operating conditions (21 × 3).

    The loss is in tenths of a percent.

    Example:
        >>> from mlbook.datasets import load_stackloss
        >>> data = load_stackloss()
        >>> data.feature_names
        ('air_flow', 'water_temperature', 'acid_concentration')
    """
    source = "Brownlee (1965), Statistical Theory and Methodology in Science and Engineering, 2nd edition"
    return _load("stackloss", float, _public_domain(source))


def load_anes96() -> Dataset:
    """Return a `Dataset` of expected US votes in 1996, "Clinton" or "Dole", against survey answers (944 × 9).

    `population` is the home town's, in thousands, and `tv_news` is viewings a week. The three `left_right` scales run
    from 1 (liberal) to 7 (conservative), and `party` from 0 (strong Democrat) to 6 (strong Republican).
    `education` (1 to 7) and `income` (1 to 24) are ordered bands.

    Example:
        >>> from mlbook.datasets import load_anes96
        >>> data = load_anes96()
        >>> data.columns("party")[:2].tolist(), data.y[:2].tolist()
        ([[6.0], [1.0]], ['Dole', 'Clinton'])
    """
    return _load("anes96", str, _public_domain("The American National Election Studies (1996)"))


def load_wine() -> Dataset:
    """Return a `Dataset` of the cultivars of Italian wines, 1, 2 or 3, against their chemical analysis (178 × 13).

    Example:
        >>> from mlbook.datasets import load_wine
        >>> data = load_wine()
        >>> data.X.shape, sorted(set(data.y.tolist()))
        ((178, 13), [1, 2, 3])
    """
    return _load("wine", int, _uci("Forina et al., Wine"))


def load_breast_cancer() -> Dataset:
    """Return a `Dataset` of breast masses, "benign" or "malignant", against measurements of their nuclei (569 × 30).

    Example:
        >>> from mlbook.datasets import load_breast_cancer
        >>> data = load_breast_cancer()
        >>> data.X.shape, sorted(set(data.y.tolist()))
        ((569, 30), ['benign', 'malignant'])
    """
    source = "Wolberg, Street and Mangasarian (1995), Breast Cancer Wisconsin (Diagnostic)"
    return _load("breast_cancer", str, _uci(source))


def _load(name: str, target_type: type, credit: str) -> Dataset:
    header, *lines = files("mlbook.datasets").joinpath(f"data/{name}.csv").read_text(encoding="utf-8").splitlines()
    *feature_names, target_name = header.split(",")
    X = np.loadtxt(lines, delimiter=",", usecols=range(len(feature_names)), ndmin=2)
    y = np.array([target_type(line.rpartition(",")[2]) for line in lines])
    return Dataset(X, y, tuple(feature_names), target_name, credit)


def _public_domain(source: str) -> str:
    return f"{source}. Public domain; taken from statsmodels, with the columns renamed."


def _uci(source: str) -> str:
    return f"{source}, UCI Machine Learning Repository. CC BY 4.0; taken from scikit-learn, with the columns renamed."
