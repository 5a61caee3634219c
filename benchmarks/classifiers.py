"""The classifiers beside scikit-learn."""

import re
import warnings
from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from itertools import chain
from typing import Any

import numpy as np
from scipy.special import expit
from sklearn import linear_model
from sklearn.datasets import load_iris
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB

from benchmarks.harness import Case, close
from mlbook import BayesClassifier, LogisticRegression, Perceptron

SIZES = [(30, 2), (300, 8), (10_000, 20), (200_000, 50)]
LEVEL = 1  # the target where the work is one matrix product, or the peer's loop is compiled

# What holds a row down, by a pattern for the start of its name.
LIMITS = {
    "LogisticRegression.fit .*ill-conditioned": "each Hessian is formed twice, to keep its digits",
    "LogisticRegression.fit (2,000×200|100×2,000)": "both take conjugate-gradient steps, each two passes over X",
    "LogisticRegression.fit (30|iris)": "numpy's cost per call, in each Newton step",
    "LogisticRegression.fit .*classes": "a softmax of every row at each step, which the peer also needs",
    "LogisticRegression.fit": "a centred copy of X, passes over it for each step, and a Hessian that confirms the top",
    "LogisticRegression.predict_proba": "one matrix product, for both",
    "BayesClassifier.fit .*100 classes": "numpy's cost per call, for each class of 100 rows",
    "BayesClassifier.fit full": "the Gram matrices, which the peer also forms, and centring",
    "BayesClassifier.fit diagonal": "copying and centring the rows of each class",
    "BayesClassifier.predict_proba (full|shared)": "one product a class, which the peer also needs",
    "BayesClassifier.predict_proba diagonal": "subtracting, squaring and summing for each class",
    "Perceptron.predict": "one matrix product, for both",
    "Perceptron.fit": "a signed copy of X, and 2 µs of numpy calls for each mistake; the peer's loop is compiled",
}


def cases() -> Iterator[Case]:
    for case in chain(logistic(), softmax(), bayes(), perceptron()):
        yield replace(case, limit=next((why for start, why in LIMITS.items() if re.match(start, case.name)), ""))


def logistic() -> Iterator[Case]:
    for n, d, penalty, correlation in [
        *((n, d, 0, 0.5) for n, d in SIZES),
        (10_000, 20, 0, 1 - 1e-8),
        (2000, 200, 0.5, 0.5),
        (100, 2000, 0.5, 0.5),
    ]:
        rng = np.random.default_rng(0)
        X = correlated(rng, n, d, correlation)
        y = (rng.random(n) < expit(X @ rng.normal(size=d) / np.sqrt(d))).astype(int)
        name = f"{n:,}×{d:,}" + (", penalised" if penalty else "") + (", ill-conditioned" if correlation > 0.5 else "")
        yield from logistic_rows(name, penalty, X, y)
        if (n, correlation) in [(300, 0.5), (10_000, 0.5)]:
            yield logistic_rows(f"{name}, weighted", penalty, X, y, rng.lognormal(size=n))[0]


def softmax() -> Iterator[Case]:
    yield from logistic_rows("iris, 3 classes, penalised", 0.5, *load_iris(return_X_y=True))
    for n, d, classes, penalty in [(300, 8, 3, 0), (10_000, 20, 5, 0), (50_000, 10, 3, 0.5), (3000, 100, 10, 0.5)]:
        rng = np.random.default_rng(0)
        X = correlated(rng, n, d, 0.5)
        y = (X @ rng.normal(size=(d, classes)) / np.sqrt(d) + rng.gumbel(size=(n, classes))).argmax(axis=1)
        yield from logistic_rows(f"{n:,}×{d:,}, {classes} classes" + (", penalised" if penalty else ""), penalty, X, y)


def logistic_rows(name: str, penalty: float, X: np.ndarray, y: np.ndarray, *weights: np.ndarray) -> tuple[Case, Case]:
    model = LogisticRegression(penalty).fit(X, y, *weights)
    solvers = ["newton-cholesky"] * (model.coef_.size < 500) + ["newton-cg", "lbfgs"]
    peers = {f"scikit-learn {s}": peer for s in solvers if (peer := loosest_logistic(model, s, X, y, *weights))}
    fit, predict = fit_and_predict(model, peers, X, y, name, "predict_proba", *weights, atol=1e-5)
    return fit, replace(predict, target=LEVEL)


def loosest_logistic(model: LogisticRegression, solver: str, X: np.ndarray, *labels_and_weights: np.ndarray) -> Any:
    """Return the peer at the loosest tolerance that gives the probabilities to 1e-5, or None if none does."""
    C, expected = 0.5 / model.penalty if model.penalty else np.inf, model.predict_proba(X)
    for tol in 10.0 ** -np.arange(3, 11):
        peer = linear_model.LogisticRegression(C=C, solver=solver, tol=tol, max_iter=10_000)
        if close(atol=1e-5)(expected, peer.fit(X, *labels_and_weights).predict_proba(X)):
            return peer
    return None


def bayes() -> Iterator[Case]:
    for n, d, classes, correlation in [
        *((n, d, 3, 0.5) for n, d in SIZES),
        (10_000, 10, 100, 0.5),
        (10_000, 20, 3, 1 - 1e-8),
        (3000, 300, 3, 0.5),
        (100, 20_000, 3, 0.5),
    ]:
        rng = np.random.default_rng(0)
        y = rng.permutation(n) % classes
        X = correlated(rng, n, d, correlation) + correlated(rng, classes, d, correlation)[y] / np.sqrt(d)
        ill = correlation > 0.5
        # Solvers that form the covariance lose half the digits, so they sit out the ill-conditioned case.
        qda = {
            f"scikit-learn QDA {s}": QuadraticDiscriminantAnalysis(solver=s, tol=0) for s in ("svd", "eigen")[: 2 - ill]
        }
        lda = {f"scikit-learn LDA {s}": LinearDiscriminantAnalysis(s, tol=1e-8) for s in ("svd", "lsqr")[: 2 - ill]}
        naive = {"scikit-learn GaussianNB": GaussianNB(var_smoothing=0)}
        for kind, peers in {"full": qda, "shared": lda, "diagonal": naive}.items():
            if (d > n and kind != "diagonal") or (ill and kind == "diagonal"):
                continue
            name = f"{kind}, {n:,}×{d:,}, {classes} classes" + (", ill-conditioned" if ill else "")
            fit, predict = fit_and_predict(BayesClassifier(kind), peers, X, y, name, "predict_proba")
            yield fit
            yield replace(predict, target=LEVEL) if kind == "shared" else predict


def perceptron() -> Iterator[Case]:
    warnings.filterwarnings("ignore", "The perceptron")  # One case cannot finish.
    for n, d, margin in [*((n, d, 0.2) for n, d in SIZES), (100, 20_000, 0.2), (10_000, 20, 0.01), (2000, 20, None)]:
        rng = np.random.default_rng(0)
        X, normal = rng.normal(size=(n, d)), np.ones(d) / np.sqrt(d)
        y = np.sign(X @ normal)
        X += y[:, None] * margin * normal if margin else rng.normal(size=(n, d))
        model = Perceptron(max_epochs=1000 if margin else 20).fit(X, y)
        peer = linear_model.Perceptron(shuffle=False, tol=None, max_iter=model.n_epochs_)
        name = f"{n:,}×{d:,}, " + (f"margin {margin}" if margin else "not separable")
        fit, predict = fit_and_predict(model, {"scikit-learn": peer}, X, y, name, "predict")
        yield replace(fit, target=LEVEL)
        if margin == 0.2:
            yield replace(predict, target=LEVEL)


def fit_and_predict(
    model: Any,
    peers: dict[str, Any],
    X: np.ndarray,
    y: np.ndarray,
    name: str,
    method: str,
    *weights: np.ndarray,
    atol: float = 1e-8,
) -> tuple[Case, Case]:
    """Return a row for `fit` and one for `method`."""
    title, agree = type(model).__name__, close(atol=atol)
    fit = Case(
        f"{title}.fit {name}",
        partial(model.fit, X, y, *weights),
        {label: partial(peer.fit, X, y, *weights) for label, peer in peers.items()},
        lambda ours, theirs: agree(getattr(ours, method)(X[:1000]), getattr(theirs, method)(X[:1000])),
    )
    label, peer = list(peers.items())[-1]  # The solvers differ only in `fit`.
    ours, theirs = (partial(getattr(each.fit(X, y, *weights), method), X) for each in (model, peer))
    return fit, Case(f"{title}.{method} {name}", ours, {label: theirs}, agree)


def correlated(rng: np.random.Generator, n: int, d: int, correlation: float) -> np.ndarray:
    """Columns of unit variance, every pair with this correlation."""
    return np.sqrt(1 - correlation) * rng.normal(size=(n, d)) + np.sqrt(correlation) * rng.normal(size=(n, 1))
