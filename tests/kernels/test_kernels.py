"""Each kernel against its formula, and what all kernels have in common."""

import inspect
import pickle
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.gaussian_process import kernels as theirs
from sklearn.metrics.pairwise import laplacian_kernel

from mlbook import RBF, Constant, FunctionKernel, Kernel, Linear, Matern, Periodic, Polynomial, RationalQuadratic


def periodic(X, Y):
    return 2 * np.exp(-2 * (np.sin(np.pi * (X[:, None] - Y) / 1.7) ** 2).sum(axis=2) / 0.8**2)


def cauchy(X, Y, width=1.5, degree=2):
    return (1 + ((X[:, None] - Y) ** 2).sum(axis=2) / width**2) ** -degree


class Laplace(Kernel):
    def __init__(self, height=2, rate=0.7):
        self.height, self.rate = height, rate

    def evaluate(self, X, Y):
        return self.height * np.exp(-self.rate * abs(X[:, None] - Y).sum(axis=2))


class Squared(RBF):
    def evaluate(self, X, Y):
        return super().evaluate(X, Y) ** 2


rbf, quadratic, dot = theirs.RBF(1.5), theirs.RationalQuadratic(1.2, 0.7), theirs.DotProduct(0)
STATIONARY = [
    (RBF(2, 1.5), 2 * rbf),
    (Periodic(2, 0.8, 1.7), periodic),
    (RationalQuadratic(3, 1.2, 0.7), 3 * quadratic),
    *((Matern(2, 1.5, nu), 2 * theirs.Matern(1.5, nu=nu)) for nu in (0.5, 1.5, 2.5)),
    (RationalQuadratic(alpha=300), theirs.RationalQuadratic(alpha=300)),
    (Laplace(), lambda X, Y: 2 * laplacian_kernel(X, Y, gamma=0.7)),
    (Squared(3, 1.5), 9 * rbf**2),
    (cauchy + RBF(1, 1.5), theirs.RationalQuadratic(0.75, 2) + rbf),
    (Constant(2), theirs.ConstantKernel(2)),
    (RBF(1, 1.5) * Periodic(2, 0.8, 1.7, fixed="period"), lambda X, Y: rbf(X, Y) * periodic(X, Y)),
    (RBF(1, 1.5).exp() + 2, lambda X, Y: np.exp(rbf(X, Y)) + 2),
]
ORACLES = [
    *STATIONARY,
    (Linear(0.5), 0.5 * dot),
    (Polynomial(5, 4, 0.5), 0.5 * theirs.DotProduct(2) ** 5),
    (Polynomial(2, 0), dot**2),
    (3 * (Linear() + RBF(1, 1.5)) * RationalQuadratic(1, 1.2, 0.7), 3 * (dot + rbf) * quadratic),
    (Linear(0.1).exp(), lambda X, Y: np.exp(0.1 * X @ Y.T)),
]
every_kernel = pytest.mark.parametrize("kernel", [kernel for kernel, _ in ORACLES], ids=repr)


def points(n, d, seed=0):
    X = np.random.default_rng(seed).normal(size=(n, d)) * 2 / np.sqrt(d)
    X.flags.writeable = False
    return X


@pytest.mark.parametrize(("n", "m", "d"), [(1, 1, 1), (7, 5, 3), (500, 300, 1), (500, 300, 12)])
@pytest.mark.parametrize(("kernel", "oracle"), ORACLES, ids=[repr(kernel) for kernel, _ in ORACLES])
def test_values_match_an_independent_formula(kernel, oracle, n, m, d):
    X, Y = points(n, d), points(m, d, seed=1)
    assert_allclose(kernel(X, Y), oracle(X, Y), rtol=1e-10, atol=1e-12)


@every_kernel
@pytest.mark.parametrize(("n", "d"), [(30, 1), (250, 2), (250, 12)])
def test_gram_matrices_are_symmetric_and_semidefinite(kernel, n, d):
    X = points(n, d)
    K = kernel(X)
    assert_array_equal(K, K.T)
    assert_allclose(K, kernel(X, X), rtol=1e-10, atol=1e-12)
    assert_allclose(kernel.diagonal(X), K.diagonal(), rtol=1e-12)
    assert np.linalg.eigvalsh(K)[0] > -1e-13 * K.trace()


PER_FEATURE = [
    RBF(2, [0.5, 3]),
    Periodic(2, [0.5, 3], 1.7),
    RationalQuadratic(2, [0.5, 3]),
    *(Matern(2, [0.5, 3], nu) for nu in (0.5, 1.5, 2.5)),
    FunctionKernel(lambda X, Y, weights=(1, 2): (X * weights) @ Y.T),
]


@pytest.mark.parametrize("kernel", [kernel for kernel, _ in ORACLES] + PER_FEATURE, ids=repr)
def test_derivatives_match_central_differences(kernel):
    X, Y = points(6, 2), np.vstack([points(5, 2, seed=1), points(1, 2)])
    K, derivatives = kernel.derivatives(X, Y)
    assert_allclose(K, kernel(X, Y))
    for name, value in kernel.tunable().items():
        steps = 1e-6 * np.eye(len(value)) if np.ndim(value) else [1e-6]
        for step, derivative in zip(steps, derivatives[name], strict=True):
            above, below = (clone(kernel).set_params(**{name: value * np.exp(each)})(X, Y) for each in (step, -step))
            assert_allclose(derivative, (above - below) / 2e-6, atol=1e-7 * abs(K).max())


@pytest.mark.parametrize("d", [1, 3, 12])
def test_a_length_scale_for_each_feature(d):
    X, Y, scales = points(40, d), points(30, d, seed=1), np.geomspace(0.5, 4, d)
    assert_allclose(RBF(1, scales)(X, Y), theirs.RBF(scales)(X, Y))
    assert_allclose(Matern(1, list(scales), 2.5)(X, Y), theirs.Matern(scales, nu=2.5)(X, Y))
    assert_allclose(RationalQuadratic(1, pd.Series(scales))(X, Y), RationalQuadratic()(X / scales, Y / scales))
    by_column = [Periodic(1, scale)(X[:, j], Y[:, j]) for j, scale in enumerate(scales)]
    assert_allclose(Periodic(1, scales)(X, Y), np.prod(by_column, axis=0))


def test_parameters_may_be_class_attributes_or_frozen_fields():
    class Plain(Kernel):
        LIMIT, weight = 9, 2.0

        def evaluate(self, X, Y):
            return self.weight * X @ Y.T

    @dataclass(frozen=True)
    class Frozen(Plain):
        weight: float = 2.0

    for kernel in (Plain(), Frozen()):
        assert kernel.tunable() == {"weight": 2}
        assert (kernel.replace(weight=3)([1]), kernel([1])) == (3, 2)


@pytest.mark.parametrize("kind", [RBF, Periodic, Matern, Linear, Laplace])
def test_help_shows_the_constructors_arguments(kind):
    assert list(inspect.signature(kind).parameters) == list(kind().get_params())
    assert kind.__new__ is object.__new__  # Sphinx would show the arguments of any other.


def test_which_parameters_are_tunable():
    def own(X, Y, scale=2, degree=3, terms: int = 4, flip=True, shift=-1.0, name="own"):
        return X @ Y.T

    kernel = Matern(fixed="variance") * own + Polynomial(offset=0)
    assert kernel.tunable() == {"left__left__length_scale": 1, "left__right__scale": 2, "right__variance": 1}


@every_kernel
def test_logarithms_match_wherever_the_kernel_is_positive(kernel):
    X = points(20, 2)
    with np.errstate(all="ignore"):
        assert_allclose(kernel.log_evaluate(X, X), np.log(kernel(X)), atol=1e-10)


@every_kernel
def test_the_form_of_the_input_does_not_matter(kernel):
    X = np.array([[0, 20], [17, 3], [5, 5]])
    forms = [X.tolist(), X.astype(np.uint8), X.astype(np.float32), pd.DataFrame(X), X.repeat(2, axis=0)[::2]]
    for form in forms:
        assert_array_equal(kernel(form), kernel(X.astype(float)))
    assert_array_equal(kernel([1, 2]), kernel([[1], [2]]))


@every_kernel
def test_copies_are_equal(kernel):
    assert clone(kernel) == pickle.loads(pickle.dumps(kernel)) == kernel


@pytest.mark.parametrize("kernel", [kernel for kernel, _ in STATIONARY], ids=repr)
@pytest.mark.parametrize("d", [1, 12])
def test_stationary_kernels_ignore_offsets(kernel, d):
    X = np.round(points(200, d) * 64) / 64
    assert_allclose(kernel(X + 1.7e9, X + 1.7e9), kernel(X), rtol=1e-11)


def test_rbf_at_timestamps():
    assert_allclose(RBF()([1.7e9], [1.7e9 + 1, 1.7e9 + 3]), [[0.60653066, 0.01110900]], atol=5e-9)


@pytest.mark.parametrize("unit", [1e-90, 1e-8, 1e8, 1e90])
def test_units_do_not_matter(unit):
    X = points(30, 10)
    assert_allclose(RBF(1, unit)(X * unit), RBF()(X))
    assert_allclose(RationalQuadratic(1, unit)(X * unit), RationalQuadratic()(X))
    assert_allclose(Periodic(period=unit)(X * unit), Periodic()(X))


def test_tiny_values_are_right_down_to_underflow():
    x = np.array([0, 10, 37, 40, 1e90])
    assert_allclose(RBF()([0], x)[0], [1, np.exp(-50), np.exp(-684.5), 0, 0], rtol=1e-14)


def test_a_sum_lists_its_terms_and_keeps_its_own_copies():
    first = RBF()
    total = sum([first, Linear() * Periodic(), np.float64(2) * RBF()])
    first.variance = 5
    assert total.terms == [RBF(), Linear() * Periodic(), Constant(2) * RBF()]
    assert total.set_params(left__left__length_scale=3).terms[0] == RBF(1, 3)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda: RBF(length_scale=0), "length_scale must be a positive"),
        (lambda: RBF(np.nan), "variance must be a positive"),
        (lambda: RBF().set_params(variance=-1), "variance must be a positive"),
        (lambda: RBF(fixed="period"), "fixed must be one of"),
        (lambda: setattr(RBF(), "lengthscale", 2), "a parameter of RBF"),
        (lambda: RBF(length_scale=[1, 0]), "length_scale must be a positive"),
        (lambda: RBF(length_scale=[[1, 2]]), "length_scale must be a positive"),
        (lambda: RBF(length_scale=[1, 2])([1, 2]), "length_scale has 2 values, but X has 1"),
        (lambda: Matern(nu=2), "nu must be one of 0.5, 1.5, 2.5"),
        (lambda: FunctionKernel(lambda x: x), r"function k\(X, Y\)"),
        (lambda: FunctionKernel(cauchy, breadth=2), "breadth"),
        (lambda: FunctionKernel(cauchy, fixed="breadth"), "fixed must be one of"),
        (lambda: FunctionKernel(lambda x, y: np.sum(x * y))([1, 2]), r"must return a matrix of shape \(2, 2\)"),
        (lambda: (RBF() + (lambda X, Y: X * Y))([1, 2]), "must return a matrix"),
        (lambda: FunctionKernel(lambda X, Y: X - Y.T)([1, 2]), "not symmetric"),
        (lambda: RBF()(pd.DataFrame({"a": [1], "b": [2]}), pd.DataFrame({"b": [2], "a": [1]})), "in that order"),
        (lambda: Polynomial(1.5), "degree must be a whole number"),
        (lambda: Polynomial(offset=-1), "offset must be a non-negative"),
        (lambda: -1 * RBF(), "number combined with a kernel"),
        (lambda: RBF() + RBF, "must be an mlbook kernel"),
        (lambda: RBF()([1, np.nan]), "X contains NaN"),
        (lambda: RBF()([[1, 2]], [[1]]), "Y must have 2 column"),
        (lambda: RBF()([]), "X is empty"),
        (lambda: Linear().exp()([100]), "overflows"),
        (lambda: Polynomial()([1e90], [1e90]), "overflows"),
        (lambda: RBF()(np.zeros(10**5)), "limit is 20,000"),
        (lambda: Linear()(np.zeros(10**5), np.zeros(10**5)), "limit is 20,000"),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(ValueError, match=message):
        mistake()


def test_a_part_can_be_replaced_only_by_a_kernel():
    with pytest.raises(ValueError, match="left must be an mlbook kernel"):
        (RBF() + RBF()).set_params(left=3)
