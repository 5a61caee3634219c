"""Cross-validation, selection and the bootstrap, beside scikit-learn and mlxtend."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import polars as pl
from mlxtend.evaluate import bias_variance_decomp, bootstrap_point632_score
from sklearn.linear_model import LinearRegression, LogisticRegression, Ridge, RidgeCV
from sklearn.metrics import log_loss, mean_squared_error, zero_one_loss
from sklearn.model_selection import (
    GridSearchCV,
    PredefinedSplit,
    StratifiedKFold,
    TimeSeriesSplit,
    cross_val_score,
    train_test_split,
)
from sklearn.naive_bayes import GaussianNB
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeRegressor
from statsmodels.tools import eval_measures

from benchmarks.harness import Case, close
from mlbook import (
    BayesClassifier,
    LeastSquares,
    aic,
    assign_folds,
    bic,
    bootstrap_error,
    cross_validate,
    mean_loss,
    select_model,
    simulate_bias_variance,
    simulate_optimism,
    split_data,
)

SQUARED = "neg_mean_squared_error"
PENALTIES = np.logspace(4, -2, 50)


def cases() -> Iterator[Case]:
    for n, d in [(100, 5), (1_000, 20), (10_000, 20)]:
        yield from _least_squares(n, d)
        yield from _other_models(n, d)
        yield from _simulations(n, d)
    for n, d in [(100, 5), (20_000, 20)]:
        yield from _splitters_losses_and_frames(n, d)
    for n, d in [(100, 5), (1_000, 20), (10_000, 20), (2_000, 300), (200, 2_000)]:
        yield from _ridge_leave_one_out(*_data(n, d), f"{n:,}×{d:,}")
    X, y = _data(1_000, 20)
    yield from _ridge_leave_one_out(X * np.logspace(-2, 2, 20), y, "1,000×20, mixed units")
    yield from _ridge_leave_one_out(X + 30 * X[:, :1], y, "1,000×20, nearly collinear")
    X, y = _data(50_000, 40)
    yield from _ridge_leave_one_out(X * np.logspace(-2, 2, 40), y, "50,000×40, mixed units")
    for n in [1_000, 200_000]:
        yield from _small_tools(n)


def _data(n: int, d: int) -> tuple[np.ndarray, np.ndarray]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(n, d))
    return X, X @ rng.normal(size=d) / np.sqrt(d) + rng.normal(size=n)


def _least_squares(n: int, d: int) -> Iterator[Case]:
    X, y = _data(n, d)
    folds = PredefinedSplit(assign_folds(y))
    yield Case(
        f"cross_validate, least squares, 10 folds, {n:,}×{d}",
        lambda: cross_validate(LeastSquares(), X, y).error,
        {"cross_val_score": lambda: -cross_val_score(LinearRegression(), X, y, cv=folds, scoring=SQUARED).mean()},
        target=10,
        limit="one decomposition, and a small solve for each fold",
    )
    # The peer would need up to a minute a run, so it leaves out only the first hundred rows.
    rows = min(n, 100)
    singly = PredefinedSplit(np.where(np.arange(n) < rows, np.arange(n), -1))
    peer = "cross_val_score" if rows == n else f"cross_val_score, first {rows} folds only"
    yield Case(
        f"cross_validate, least squares, leave-one-out, {n:,}×{d}",
        lambda: cross_validate(LeastSquares(), X, y, folds=n).fold_errors[:rows],
        {peer: lambda: -cross_val_score(LinearRegression(), X, y, cv=singly, scoring=SQUARED)},
        target=50,
    )
    search = GridSearchCV(Ridge(), {"alpha": PENALTIES[::5]}, cv=folds, scoring=SQUARED)
    yield Case(
        f"select_model, 10 penalties, 10 folds, {n:,}×{d}",
        lambda: select_model([LeastSquares(penalty) for penalty in PENALTIES[::5]], X, y).errors,
        {"GridSearchCV": lambda: -search.fit(X, y).cv_results_["mean_test_score"]},
        target=10,
    )
    yield Case(
        f"bootstrap_error, least squares, 100 resamples, {n:,}×{d}",
        lambda: bootstrap_error(LeastSquares(), X, y, 100).point632,
        {"mlxtend": lambda: bootstrap_point632_score(LinearRegression(), X, y, 100, random_seed=0).mean()},
        agree=close(rtol=0.03),  # The two draw different resamples.
        target=10,
        limit="gathering each resample's rows and their Gram matrix takes about 60% of the time",
    )


def _ridge_leave_one_out(X: np.ndarray, y: np.ndarray, label: str) -> Iterator[Case]:
    n = len(y)
    yield Case(
        f"cross_validate, ridge, leave-one-out, {label}",
        lambda: cross_validate(LeastSquares(1.0), X, y, folds=n).error,
        {"RidgeCV": lambda: -RidgeCV([1.0]).fit(X, y).best_score_},
        target=1,
        limit="badly conditioned X is factored again once XᵀX is found too inexact; the peer keeps XᵀX",
    )
    yield Case(
        f"select_model, 50 penalties, leave-one-out, {label}",
        lambda: select_model([LeastSquares(penalty) for penalty in PENALTIES], X, y, folds=n).errors.min(),
        {"RidgeCV": lambda: -RidgeCV(PENALTIES).fit(X, y).best_score_},
        target=1,
        limit="the chosen model is fitted afresh; the peer reads its weights off the decomposition",
    )


def _other_models(n: int, d: int) -> Iterator[Case]:
    X, y = _data(n, d)
    tree = DecisionTreeRegressor(max_depth=2, random_state=0)
    pipeline = make_pipeline(StandardScaler(), LogisticRegression())
    folds, stratified = PredefinedSplit(assign_folds(y)), PredefinedSplit(assign_folds(y > 0, stratify=True))
    limit = "both spend their time in the same fits"
    yield Case(
        f"cross_validate, a scikit-learn tree, {n:,}×{d}",
        lambda: cross_validate(tree, X, y).error,
        {"cross_val_score": lambda: -cross_val_score(tree, X, y, cv=folds, scoring=SQUARED).mean()},
        target=1,
        limit=limit,
    )
    yield Case(
        f"cross_validate, a scikit-learn pipeline, {n:,}×{d}",
        lambda: cross_validate(pipeline, X, y > 0).error,
        {"cross_val_score": lambda: 1 - cross_val_score(pipeline, X, y > 0, cv=stratified).mean()},
        target=1,
        limit=limit,
    )


def _splitters_losses_and_frames(n: int, d: int) -> Iterator[Case]:
    X, y = _data(n, d)
    labels, forward = np.digitize(y, [-1, 1]), TimeSeriesSplit()
    yield Case(
        f"cross_validate, least squares, TimeSeriesSplit, {n:,}×{d}",
        lambda: cross_validate(LeastSquares(), X, y, forward).fold_errors,
        {"cross_val_score": lambda: -cross_val_score(LinearRegression(), X, y, cv=forward, scoring=SQUARED)},
    )
    folds, peer = StratifiedKFold(5), GaussianNB(var_smoothing=0)
    yield Case(
        f"cross_validate, naive Bayes, log loss, 3 classes, {n:,}×{d}",
        lambda: cross_validate(BayesClassifier("diagonal"), X, labels, folds, "log").fold_errors,
        {"cross_val_score": lambda: -cross_val_score(peer, X, labels, cv=folds, scoring="neg_log_loss")},
    )
    P = peer.fit(X, labels).predict_proba(X)
    yield Case(f"mean_loss, log, {n:,}", lambda: mean_loss(labels, P, "log"), {"log_loss": lambda: log_loss(labels, P)})
    for library in (pd, pl):
        frame = library.DataFrame({f"x{j}": X[:, j] for j in range(d)})
        yield Case(
            f"cross_validate, naive Bayes, {library.__name__} frame, {n:,}×{d}",
            lambda frame=frame: cross_validate(BayesClassifier("diagonal"), frame, labels, folds).fold_errors,
            {"cross_val_score": lambda frame=frame: 1 - cross_val_score(peer, frame, labels, cv=folds)},
        )


def _simulations(n: int, d: int) -> Iterator[Case]:
    X, y = _data(n, d)

    def split_error() -> float:
        rng = np.random.RandomState(0)  # mlxtend's own resamples

        def draw(_: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
            rows = rng.choice(n, size=n)
            return X[rows], y[rows]

        return simulate_bias_variance(LeastSquares(), draw, X, y, noise_variance=0, repeats=50).error

    yield Case(
        f"simulate_bias_variance, least squares, 50 fits, {n:,}×{d}",
        split_error,
        {"mlxtend": lambda: bias_variance_decomp(LinearRegression(), X, y, X, y, "mse", 50, random_seed=0)[0]},
    )

    def all_targets_in_one_fit() -> float:
        seen, fresh = y + np.random.default_rng(0).normal(size=(2, 200, n))
        fitted = LinearRegression().fit(X, seen.T).predict(X).T
        return np.mean((fresh - fitted) ** 2) - np.mean((seen - fitted) ** 2)

    yield Case(
        f"simulate_optimism, least squares, 200 fits, {n:,}×{d}",
        lambda: simulate_optimism(LeastSquares(), X, lambda rng: y + rng.normal(size=n), repeats=200).optimism,
        {"scikit-learn, one fit to all targets": all_targets_in_one_fit},
        limit="the caller's 400 calls of `draw` take 35-55% of the time; the peer draws all its targets at once",
    )


def _small_tools(n: int) -> Iterator[Case]:
    X, y = _data(n, 20)
    predictions = X[:, 0].copy()
    labels, guesses = np.digitize(y, [-1, 1]), np.digitize(predictions, [-1, 1])

    def split_twice() -> tuple[int, int, int]:
        _, X_rest, y_train, y_rest = train_test_split(X, y, test_size=0.5, random_state=0)
        _, _, y_validation, y_test = train_test_split(X_rest, y_rest, test_size=0.5, random_state=0)
        return len(y_train), len(y_validation), len(y_test)

    yield Case(
        f"split_data {n:,}×20",
        lambda: tuple(len(targets) for _, targets in split_data(X, y)),
        {"train_test_split": split_twice},
        limit="both spend their time copying rows",
    )
    yield Case(
        f"mean_loss {n:,}",
        lambda: mean_loss(y, predictions),
        {"mean_squared_error": lambda: mean_squared_error(y, predictions)},
        limit="both make a few passes over memory",
    )
    yield Case(
        f"mean_loss, 0-1, three classes, {n:,}",
        lambda: mean_loss(labels, guesses, "zero_one"),
        {"zero_one_loss": lambda: zero_one_loss(labels, guesses)},
    )
    yield Case(
        f"assign_folds, stratified, {n:,}",
        lambda: np.bincount(assign_folds(labels, stratify=True)),
        {"StratifiedKFold": lambda: [len(rows) for _, rows in StratifiedKFold(10, shuffle=True).split(X, labels)]},
        limit="the shuffle and the coding of the labels, which the peer needs too, take 45% of the time",
    )
    sizes = np.arange(n) % 20
    yield Case(
        f"aic and bic of {n:,} fits",
        lambda: (aic(y, sizes), bic(y, sizes, 100)),
        {"statsmodels": lambda: (eval_measures.aic(y, 100, sizes), eval_measures.bic(y, 100, sizes))},
        target=1,
        limit="checking the input takes 70-80% of the time; the peer checks nothing",
    )
