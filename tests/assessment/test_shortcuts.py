"""Every shortcut equals refitting, and ordinary data never needs a refit."""

from dataclasses import astuple

import numpy as np
import pytest
import sympy

from mlbook import LeastSquares, bootstrap_error, cross_validate, gcv, mean_loss, select_model, simulate_optimism

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


class Refitted(LeastSquares):
    """A subclass gets no shortcut."""


def designs(seed=0):
    rng = np.random.default_rng(seed)
    X, t = rng.normal(size=(18, 4)), np.linspace(1, 2, 18)
    wide = rng.normal(size=(18, 30))
    return {
        "plain": X,
        "tiny": X * 1e-90,
        "huge": X * 1e90,
        "correlated": X + 10 * X[:, :1],
        "wide timestamps": 1.7e9 + np.round(100 * wide),
        "square": wide[:, :18],
        "units": X * [1e-9, 1, 1e9, 1e3],
        "timestamps": np.c_[1.7e9 + 60 * np.arange(18), X],
        "duplicate column": np.c_[X, X[:, 0]],
        "sum of columns": np.c_[X, X[:, 0] + 3 * X[:, 1]],
        "shifted copy": np.c_[X, X[:, 0] + 1e6],
        "float32": X.astype(np.float32),
        "float32 sum of columns": np.c_[X, X[:, 0] + X[:, 1]].astype(np.float32),
        "float32 sum with offset": (np.c_[X, X[:, 0] + X[:, 1]] + 1000).astype(np.float32),
        "near copy": np.c_[X, X[:, 0] + 1e-10 * rng.normal(size=18)],
        "constant and zero columns": np.c_[X, np.full(18, 0.1), np.zeros(18)],
        "all zero": np.zeros((18, 2)),
        "dummies": np.eye(3)[np.arange(18) % 3],
        "leverage one": np.c_[X, np.arange(18) == 4],
        "far outlier": np.r_[X[1:], 1e8 * X[:1]],
        "powers": t[:, None] ** np.arange(1, 8),
        "saturated": wide[:, :17],
        "wide": wide,
        "wide with units": wide * np.logspace(-4, 4, 30),
        "wide with repeated rows": np.r_[wide[:15], wide[:3]],
        "two rows": X[:2],
    }


@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("penalty", [0, 1e-9, 0.5, 1e7])
@pytest.mark.parametrize("name", designs())
def test_shortcuts_equal_refitting(name, penalty, intercept):
    X = designs()[name]
    y = 5 + np.random.default_rng(1).normal(size=len(X))
    fast, slow = LeastSquares(penalty, intercept), Refitted(penalty, intercept)
    for folds in {min(4, len(y)), len(y)}:
        expected = cross_validate(slow, X, y, folds).predictions
        assert cross_validate(fast, X, y, folds).predictions == pytest.approx(expected, rel=1e-6, abs=1e-6)
    expected = astuple(bootstrap_error(slow, X, y, 6))[:6]
    assert astuple(bootstrap_error(fast, X, y, 6))[:6] == pytest.approx(expected, rel=1e-6, abs=1e-9)
    optimisms = [simulate_optimism(model, X, lambda rng: rng.normal(y), 2).optimisms for model in (fast, slow)]
    assert optimisms[0] == pytest.approx(optimisms[1], rel=1e-6, abs=1e-6)


def test_known_values_for_a_line_through_four_points():
    x, y = [0, 1, 2, 3], [1, 1, 2, 4]
    fit = LeastSquares().fit(x, y)
    assert fit.log_likelihood_ == pytest.approx(-2.903165411)
    assert cross_validate(fit, x, y, folds=4).error == pytest.approx(1.643990930)
    assert gcv(mean_loss(y, fit.predict(x)), fit.df_, 4) == pytest.approx(1)


@pytest.mark.parametrize("folds", [2, 5])
def test_a_line_through_timestamps_is_predicted_exactly(folds):
    x, y = 1.7e9 + 60 * np.arange(5), [2, 5, 8, 11, 14]
    assert cross_validate(LeastSquares(), x, y, folds).predictions == pytest.approx(y, abs=1e-12)


def test_ridge_with_mixed_units_against_exact_arithmetic():
    X, y = designs()["units"][:8], np.arange(8) ** 2
    A, penalty = sympy.Matrix(np.c_[np.ones(8), X]).applyfunc(sympy.Rational), sympy.diag(0, 1, 1, 1, 1)
    expected = []
    for i in range(8):
        B = A[[j for j in range(8) if j != i], :]
        expected.append(float((A[i, :] * (B.T * B + penalty).solve(B.T * sympy.Matrix(np.delete(y, i))))[0]))
    assert cross_validate(LeastSquares(1), X, y, folds=8).predictions == pytest.approx(expected, rel=1e-11)


@pytest.mark.parametrize(
    ("name", "penalty", "refits"),
    [
        ("plain", 0, 0),
        ("units", 1, 0),
        ("timestamps", 0, 0),
        ("dummies", 0, 0),
        ("sum of columns", 1, 0),
        ("constant and zero columns", 0, 0),
        ("wide", 1e-6, 0),
        ("leverage one", 0, 1),
    ],
)
def test_leave_one_out_refits_only_where_it_must(name, penalty, refits, monkeypatch):
    calls, fit = [], LeastSquares.fit
    monkeypatch.setattr(LeastSquares, "fit", lambda *arguments: calls.append(1) or fit(*arguments))
    cross_validate(LeastSquares(penalty), designs()[name], np.arange(18), folds=18)
    assert len(calls) == refits


def test_folds_and_resamples_of_ordinary_data_need_no_fit(monkeypatch):
    monkeypatch.setattr(LeastSquares, "fit", None)
    X, y = np.random.default_rng(0).normal(size=(200, 5)), np.resize([-1, 1], 200)
    assert 1 < cross_validate(LeastSquares(), X, y).error < 1.2
    assert 1 < bootstrap_error(LeastSquares(), X, y).leave_one_out < 1.2
    assert simulate_optimism(LeastSquares(), X, lambda rng: rng.normal(y)).optimism > 0


@pytest.mark.parametrize("folds", [5, 18])
@pytest.mark.parametrize("name", ["units", "leverage one", "wide", "powers"])
def test_a_grid_of_penalties_equals_refitting(name, folds):
    X, y = designs()[name], np.sin(np.arange(18))
    settings = [(penalty, intercept) for penalty in (1e3, 1, 1e-3, 0) for intercept in (True, False)]
    fast, slow = (select_model([kind(*pair) for pair in settings], X, y, folds) for kind in (LeastSquares, Refitted))
    assert fast.errors == pytest.approx(slow.errors, rel=1e-6)
    assert fast.stderrs == pytest.approx(slow.stderrs, rel=1e-6)


@pytest.mark.parametrize("models", [1, 2])
def test_one_fold_of_one_row(models):
    X, y = np.random.default_rng(0).normal(size=(2, 12))
    choice = select_model([LeastSquares()] * models, X, y, [(range(11), [11])])
    assert choice.errors == pytest.approx([(np.polyval(np.polyfit(X[:11], y[:11], 1), X[11]) - y[11]) ** 2] * models)
