"""Kernels and the models that use them, beside scikit-learn."""

import warnings
from collections.abc import Iterator

import numpy as np
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as theirs
from sklearn.linear_model import Perceptron
from sklearn.metrics import pairwise
from sklearn.neighbors import KNeighborsClassifier

from benchmarks.harness import Case, close
from mlbook import (
    RBF,
    GaussianProcess,
    Kernel,
    KernelPerceptron,
    KernelVote,
    Linear,
    Matern,
    Periodic,
    Polynomial,
    RationalQuadratic,
)
from mlbook.datasets import load_co2
from mlbook.kernels.base import KernelLike

NOISE = 0.1
ENTRYWISE = "exact distances and numpy's exp, which the peer also pays for, take most of the time"
SOLVES = "a tie on the triangular solve, which is one BLAS call for both"
STEPS = "at this size each step is a few dozen small numpy calls, and the data's own scales are tried too"


def cases() -> Iterator[Case]:
    for n, d in [(100, 1), (1500, 1), (1500, 50)]:
        yield from _matrices(n, d)
    for n, d in [(100, 1), (800, 30), (1500, 3)]:
        yield from _regression(n, d)
    for n, d in [(100, 1), (500, 5)]:
        X, y, _ = _wave(n, d)
        yield _tuning(f"{n:,}×{d}", RBF(), theirs.ConstantKernel() * theirs.RBF(), NOISE, X, y)
    for n, d in [(100, 3), (300, 8)]:
        X, y, _ = _wave(n, d)
        same = theirs.ConstantKernel() * theirs.Matern(np.ones(d))
        yield _tuning(f"{n:,}×{d}, Matern, a length scale for each feature", Matern(1, np.ones(d)), same, NOISE, X, y)
    for n in (100, 400):
        X, y, _ = _wave(n, 1)
        yield _tuning(f"{n:,}×1, a plain function", _gaussian, theirs.ConstantKernel() * theirs.RBF(), NOISE, X, y)
    yield _co2_tuning()
    for n, d in [(100, 2), (2000, 2), (2000, 30)]:
        yield from _vote(n, d)
    for n, d in [(100, 2), (3000, 10)]:
        yield from _perceptron(n, d)


def _gaussian(X: np.ndarray, Y: np.ndarray, variance: float = 1.0, length_scale: float = 1.0) -> np.ndarray:
    return variance * np.exp(-0.5 * ((X - Y.T) / length_scale) ** 2)


def _wave(n: int, d: int) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Training points, their targets, and as many new points."""
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, n, d)) * 2 / np.sqrt(d)
    return X, np.sin(X.sum(axis=1)) + 0.3 * rng.normal(size=n), new


def _matrices(n: int, d: int) -> Iterator[Case]:
    X, _, Y = _wave(n, d)
    rbf = {"scikit-learn": lambda: pairwise.rbf_kernel(X, Y, gamma=0.5), "scikit-learn GP": lambda: theirs.RBF()(X, Y)}
    yield Case(f"RBF {n:,}×{d}", lambda: RBF()(X, Y), rbf, limit=ENTRYWISE)
    yield Case(
        f"RationalQuadratic {n:,}×{d}",
        lambda: RationalQuadratic(alpha=0.7)(X, Y),
        {"scikit-learn": lambda: theirs.RationalQuadratic(alpha=0.7)(X, Y)},
        limit=ENTRYWISE,
    )
    scales = np.linspace(1, 2, d)
    yield Case(
        f"Matern {n:,}×{d}, a length scale for each feature",
        lambda: Matern(1, scales)(X, Y),
        {"scikit-learn": lambda: theirs.Matern(scales)(X, Y)},
        limit=ENTRYWISE,
    )
    yield Case(
        f"Polynomial {n:,}×{d}",
        lambda: Polynomial(3)(X, Y),
        {"scikit-learn": lambda: pairwise.polynomial_kernel(X, Y, degree=3, gamma=1)},
        limit="the matrix product, which the peer also pays for, is about half of the time",
    )
    yield Case(
        f"Linear {n:,}×{d}",
        lambda: Linear()(X, Y),
        {"scikit-learn": lambda: pairwise.linear_kernel(X, Y)},
        target=1,
        limit="one matrix product, for both",
    )
    if d == 1:  # With more columns, the peer's formula is a different one.
        peers = {"scikit-learn": lambda: theirs.ExpSineSquared()(X, Y)}
        yield Case(f"Periodic {n:,}×{d}", lambda: Periodic()(X, Y), peers, limit=ENTRYWISE)


def _regression(n: int, d: int) -> Iterator[Case]:
    X, y, new = _wave(n, d)
    ours = GaussianProcess(RBF(), NOISE).fit(X, y)
    peer = GaussianProcessRegressor(theirs.RBF(), alpha=NOISE, optimizer=None).fit(X, y)

    def with_deviation(model: GaussianProcess, points: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        mean, variance = model.predict_mean_and_variance(points)
        return mean, np.sqrt(variance)

    yield Case(
        f"GaussianProcess fit {n:,}×{d}, then predict at {n:,}",
        lambda: ours.fit(X, y).predict(new),
        {"scikit-learn": lambda: peer.fit(X, y).predict(new)},
        limit="the Cholesky factor and exp, which the peer also pays for, take most of the time",
    )
    for points in (new[: n // 10], new):
        yield Case(
            f"GaussianProcess fit {n:,}×{d}, then mean and variance at {len(points):,}",
            lambda points=points: with_deviation(ours.fit(X, y), points),
            {"scikit-learn": lambda points=points: peer.fit(X, y).predict(points, return_std=True)},
            limit=SOLVES,
        )
    yield Case(
        f"GaussianProcess.fit {n:,}×{d}",
        lambda: ours.fit(X, y).log_marginal_likelihood_,
        {"scikit-learn": lambda: peer.fit(X, y).log_marginal_likelihood_value_},
    )
    yield Case(
        f"GaussianProcess.predict {n:,}×{d}",
        lambda: ours.predict(new),
        {"scikit-learn": lambda: peer.predict(new)},
        limit=ENTRYWISE,
    )
    yield Case(
        f"GaussianProcess mean and variance {n:,}×{d}",
        lambda: with_deviation(ours, new),
        {"scikit-learn": lambda: peer.predict(new, return_std=True)},
        limit=SOLVES,
    )
    if n <= 1000:
        yield Case(
            f"GaussianProcess.posterior {n:,}×{d}",
            lambda: ours.posterior(new).cov,
            {"scikit-learn": lambda: peer.predict(new, return_cov=True)[1]},
            limit="a tie on the triangular solve and the product VᵀV",
        )


def _tuning(size: str, kernel: KernelLike, same: theirs.Kernel, noise: float, X: np.ndarray, y: np.ndarray) -> Case:
    def peer() -> float:
        with warnings.catch_warnings(action="ignore"):  # It warns when a parameter nears its bounds.
            model = GaussianProcessRegressor(same + theirs.WhiteKernel(noise), alpha=0).fit(X, y)
        return model.log_marginal_likelihood_value_

    return Case(
        f"GaussianProcess tuning {size}",
        lambda: GaussianProcess(kernel, noise, tune=True).fit(X, y).log_marginal_likelihood_,
        {"scikit-learn": peer},
        agree=lambda our_maximum, their_maximum: our_maximum >= their_maximum - 1e-6,
        limit=STEPS if isinstance(kernel, Kernel) else "central differences, against the peer's built-in derivatives",
    )


def _co2_tuning() -> Case:
    co2 = load_co2()
    kernel = (
        RBF(50**2, 50)
        + RBF(2**2, 100) * Periodic(fixed=("variance", "period"))
        + RationalQuadratic(0.5**2)
        + RBF(0.1**2, 0.1)
    )
    same = (
        50**2 * theirs.RBF(50)
        + 2**2 * theirs.RBF(100) * theirs.ExpSineSquared(periodicity_bounds="fixed")
        + 0.5**2 * theirs.RationalQuadratic()
        + 0.1**2 * theirs.RBF(0.1)
    )
    return _tuning("CO₂, 11 parameters", kernel, same, 0.1**2, co2.X, co2.y - co2.y.mean())


def _vote(n: int, d: int) -> Iterator[Case]:
    """The peers are k-NN with k = n and Gaussian weights, and a kernel matrix times the ballots."""
    X, y, new = _wave(n, d)
    labels = np.digitize(y, [-0.5, 0.5])
    ours = KernelVote(RBF()).fit(X, labels)
    peer = KNeighborsClassifier(n, weights=lambda distances: np.exp(-(distances**2) / 2), algorithm="brute")
    peer.fit(X, labels)

    def by_matrix() -> np.ndarray:
        votes = pairwise.rbf_kernel(new, X, gamma=0.5) @ np.eye(3)[labels]
        return votes / votes.sum(axis=1, keepdims=True)

    yield Case(
        f"KernelVote.fit {n:,}×{d}",
        lambda: ours.fit(X, labels).classes_,
        {"scikit-learn": lambda: peer.fit(X, labels).classes_},
    )
    yield Case(
        f"KernelVote.predict_proba {n:,}×{d}",
        lambda: ours.predict_proba(new),
        {"scikit-learn": lambda: peer.predict_proba(new), "scikit-learn's kernel": by_matrix},
        limit=ENTRYWISE,
    )


def _perceptron(n: int, d: int) -> Iterator[Case]:
    """No peer has a kernel perceptron, so the peer is given the quadratic kernel's features, and the epoch count."""
    warnings.filterwarnings("ignore", "The perceptron was still making mistakes")
    X, _, new = _wave(n, d)
    labels = X[:, 0] * X[:, 1] > 0
    ours = KernelPerceptron(Polynomial(2), max_epochs=20).fit(X, labels)
    peer = Perceptron(fit_intercept=False, shuffle=False, tol=None, max_iter=ours.n_epochs_)
    i, j = np.triu_indices(d + 1)

    def features(points: np.ndarray) -> np.ndarray:
        padded = np.c_[points, np.ones(len(points))]
        return padded[:, i] * padded[:, j] * np.where(i == j, 1, np.sqrt(2))

    peer.fit(features(X), labels)
    yield Case(
        f"KernelPerceptron.fit {n:,}×{d}",
        lambda: ours.fit(X, labels),
        {"scikit-learn, on features": lambda: peer.fit(features(X), labels)},
        agree=lambda model, other: close()(model.decision_function(new), other.decision_function(features(new))),
        limit=f"{ours.n_updates_:,} mistakes each add a kernel row of {n:,} entries; "
        f"the peer's compiled loop adds {len(i)}",
    )
    yield Case(
        f"KernelPerceptron.predict {n:,}×{d}",
        lambda: ours.predict(new),
        {"scikit-learn, on features": lambda: peer.predict(features(new))},
        limit=f"a kernel value for each of {np.count_nonzero(ours.alpha_):,} points; the peer has {len(i)} features",
    )
