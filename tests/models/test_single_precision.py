"""A column that depends on others to float32's precision is treated as one that depends on them exactly."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from mlbook import BayesClassifier, BestSubset, Gaussian, LeastSquares, LogisticRegression, cross_validate


@pytest.fixture(params=["plain", "many rows", "offset", "mixed units", "frame"])
def data(request):
    """X in float64 with column 4 = column 1 + column 2, the same in float32, and targets."""
    rng = np.random.default_rng(0)
    Z = rng.normal(size=(20_000 if request.param == "many rows" else 80, 4))
    X = {"offset": Z + 1000, "mixed units": Z * [1, 300, 1, 1e-3]}.get(request.param, Z)
    X = np.column_stack([X, X[:, 1] + X[:, 2]])
    single = pd.DataFrame(X).astype({4: np.float32}) if request.param == "frame" else X.astype(np.float32)
    return X, single, Z.sum(axis=1) / 2 + rng.normal(size=len(X))


def test_least_squares_gives_the_weights_of_least_norm(data):
    X, single, y = data
    with pytest.warns(UserWarning, match="rank 4 of 5"):
        assert_allclose(LeastSquares().fit(single, y).coef_, LeastSquares().fit(X, y).coef_, rtol=1e-3, atol=1e-3)
    assert_allclose(LeastSquares(1e-12).fit(single, y).coef_, LeastSquares(1e-12).fit(X, y).coef_, 1e-3, 1e-3)


@pytest.mark.parametrize("size", [3, 4, 5])
def test_best_subset_gains_nothing_from_rounding(data, size):
    X, single, y = data
    model = BestSubset(size).fit(single, y)
    assert_allclose(model.rss_, BestSubset(size).fit(X, y).rss_, rtol=1e-4)
    assert np.count_nonzero(model.coef_[[1, 2, 4]]) <= 2


@pytest.mark.parametrize("classes", [2, 3])
@pytest.mark.parametrize("model", [LogisticRegression(), BayesClassifier(), BayesClassifier("shared")], ids=repr)
def test_classifiers_name_the_column(data, model, classes):
    _, single, y = data
    with pytest.raises(ValueError, match=r"olumn 4 of X"):
        model.fit(single, np.digitize(y, [-0.5, 0.5][: classes - 1]))


def test_a_gaussian_has_no_density(data):
    X, single, _ = data
    for p in (Gaussian.fit(single), Gaussian(X.mean(axis=0), np.cov(X.T).astype(np.float32))):
        for singular in (p, p.marginal([1, 2, 4])):
            with pytest.raises(ValueError, match="singular"):
                singular.entropy()
        assert np.isfinite(p.marginal([0, 1, 2, 3]).entropy())


def test_independent_columns_keep_their_rank(data):
    X, single, y = data
    single = np.asarray(single, dtype=np.float32)[:, :4]
    assert_allclose(LeastSquares().fit(single, y).coef_, LeastSquares().fit(X[:, :4], y).coef_, rtol=1e-3)
    assert LogisticRegression().fit(single, y > 0).score(single, y > 0) > 0.6


def test_refits_to_a_frame_keep_its_precision():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(60, 2)), np.arange(60) % 2
    frame = pd.DataFrame({"a": X[:, 0], "b": X[:, 1], "sum": np.float32(X.sum(axis=1))})
    with pytest.raises(ValueError, match="Column 2 of X is constant or a combination"):
        cross_validate(LogisticRegression(), frame, y)
