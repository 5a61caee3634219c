import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process import kernels as theirs
from sklearn.model_selection import GridSearchCV

from mlbook import RBF, FunctionKernel, GaussianProcess, Kernel, Linear, Matern, Periodic, Polynomial, RationalQuadratic
from mlbook.datasets import load_co2


def wave(n, d=1, seed=0):
    rng = np.random.default_rng(seed)
    X = np.round(rng.uniform(-3, 3, size=(n, d)) * 1024) / 1024  # so that adding an offset is exact
    y = np.sin(2 * X[:, 0]) + 0.2 * rng.normal(size=n)
    X.flags.writeable = y.flags.writeable = False
    return X, y


def peak_bytes(job):
    tracemalloc.start()
    job()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


@pytest.mark.parametrize(("n", "d"), [(1, 1), (30, 2), (400, 1), (300, 12)])
def test_everything_matches_scikit_learn(n, d):
    (X, y), (new, _) = wave(n, d), wave(600, d, seed=1)
    ours = GaussianProcess(RBF(2, 1.5) + Linear(0.5), 0.1).fit(X, y)
    same = 2 * theirs.RBF(1.5) + 0.5 * theirs.DotProduct(1e-100, "fixed") + theirs.WhiteKernel(0.1)
    peer = GaussianProcessRegressor(same, alpha=0, optimizer=None).fit(X, y)
    mean, noisy_cov = peer.predict(new, return_cov=True)
    likelihood, gradient = peer.log_marginal_likelihood(same.theta, eval_gradient=True)
    assert_allclose([ours.predict(new), ours.posterior(new).mean], [mean, mean], atol=1e-10)
    assert_allclose(ours.posterior(new).cov, noisy_cov - 0.1 * np.eye(600), atol=1e-10)
    assert_allclose(ours.predict_variance(new, noisy=True), noisy_cov.diagonal())
    assert_allclose(ours.predict_variance(new), noisy_cov.diagonal() - 0.1)
    assert_allclose(ours.predict_mean_and_variance(new, noisy=True), [mean, noisy_cov.diagonal()], atol=1e-10)
    assert_allclose(ours.log_marginal_likelihood_, likelihood)
    assert_allclose(ours.log_marginal_likelihood_gradient(), gradient, atol=1e-8)


def test_a_tiny_variance_keeps_its_digits():
    model = GaussianProcess(RBF(length_scale=10), 1e-10).fit(range(8), range(8))
    assert_allclose(model.predict_variance([3.5]), 5.0933e-11, rtol=0.01)


def test_repeated_inputs():
    model = GaussianProcess(RBF(), 1).fit([2, 2], [1, 3])
    assert_allclose([model.predict([2]), model.predict_variance([2])], [[4 / 3], [1 / 3]])
    assert_allclose(model.log_marginal_likelihood_, -4.720516544, atol=1e-9)


@pytest.mark.parametrize("variance", [1, 2, 7, 1e-9, 3e9])
@pytest.mark.parametrize("tune", [False, True])
def test_repeated_inputs_without_noise_are_refused(variance, tune):
    with pytest.raises(ValueError, match="Raise noise_variance"):
        GaussianProcess(RBF(variance), 0, tune).fit([2, 2], [1, 3])


@pytest.mark.parametrize("kernel", [RBF(), RBF(1e6, 100), Linear(), Polynomial(3), Periodic()], ids=repr)
def test_the_noise_that_the_error_suggests_is_enough(kernel):
    X, y = wave(200)
    with pytest.raises(ValueError, match="singular") as refusal:
        GaussianProcess(kernel, 0).fit(X, y)
    suggested = float(str(refusal.value).split()[-1].rstrip("."))
    assert np.isfinite(GaussianProcess(kernel, suggested).fit(X, y).predict(X)).all()


def test_without_noise_it_interpolates_and_no_variance_is_negative():
    x = np.linspace(0, 10, 15)
    model = GaussianProcess(RBF(), 0).fit(x, np.sin(x))
    assert_allclose(model.predict(x), np.sin(x), atol=1e-12)
    assert 0 <= model.predict_variance(x).min() <= model.predict_variance(x).max() < 1e-14
    assert_allclose(model.posterior(x).sample(3, rng=0), [np.sin(x)] * 3, atol=1e-6)


@pytest.mark.parametrize("noise", [0, 0.1])
def test_draws_on_a_fine_grid_have_the_stated_moments(noise):
    grid, draws = np.linspace(0, 4, 201), 4000
    model = GaussianProcess(RBF(), noise).fit([0, 1, 3], [1, -1, 2])
    assert_array_equal(model.prior(grid).cov, RBF()(grid))
    for gaussian in (model.prior(grid), model.posterior(grid)):
        curves, stderr = gaussian.sample(draws, rng=0), np.sqrt(gaussian.cov.max() / draws)
        assert_allclose(curves.mean(axis=0), gaussian.mean, atol=5 * stderr)
        assert_allclose(np.cov(curves.T), gaussian.cov, atol=5 * np.sqrt(2 / draws) * gaussian.cov.max())


@pytest.mark.parametrize("tune", [False, True])
@pytest.mark.parametrize(("x_unit", "y_unit", "offset"), [(1, 1, 1.7e9), (1e-8, 1e8, 0), (1e90, 1e-60, 0)])
def test_units_offsets_and_row_order_do_not_matter(tune, x_unit, y_unit, offset):
    X, y = wave(60, 2)
    plain = GaussianProcess(RBF(), 0.1, tune).fit(X, y)
    moved, order = X * x_unit + offset, np.random.default_rng(1).permutation(60)
    model = GaussianProcess(RBF(y_unit**2, x_unit), 0.1 * y_unit**2, tune).fit(moved[order], y[order] * y_unit)
    assert_allclose(model.predict(moved) / y_unit, plain.predict(X), atol=1e-6)
    assert_allclose(model.predict_variance(moved) / y_unit**2, plain.predict_variance(X), atol=1e-6)
    assert_allclose(model.log_marginal_likelihood_ + 60 * np.log(y_unit), plain.log_marginal_likelihood_)


@pytest.mark.parametrize("unit", [1e-9, 1e9])
def test_tuning_finds_the_units_of_y(unit):
    X, y = wave(60)
    plain, scaled = (GaussianProcess(RBF(), 0.1, tune=True).fit(X, y * each) for each in (1, unit))
    assert_allclose(scaled.predict(X) / unit, plain.predict(X), atol=1e-6)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("seed", range(5))
def test_tuning_climbs_as_high_as_scikit_learn(seed):
    X, y = wave(50, 2, seed)
    for kernel, same in [(RBF(), theirs.RBF()), (RationalQuadratic(), theirs.RationalQuadratic())]:
        peer = GaussianProcessRegressor(1 * same + theirs.WhiteKernel(0.1), alpha=0).fit(X, y)
        ours = GaussianProcess(kernel, 0.1, tune=True).fit(X, y)
        assert ours.log_marginal_likelihood_ > peer.log_marginal_likelihood_value_ - 1e-6


@pytest.mark.parametrize(
    "kernel",
    [
        RBF(),
        Periodic(period=3),
        Polynomial(3),
        RBF() * Periodic(period=3) + Linear(),
        RBF().exp(),
        2 * RBF(fixed="variance"),
    ],
    ids=repr,
)
def test_tuning_ends_at_a_stationary_point_above_its_start(kernel):
    X, y = wave(60)
    before = repr(kernel)
    start, tuned = (GaussianProcess(kernel, 0.1, tune).fit(X, y) for tune in (False, True))
    assert tuned.log_marginal_likelihood_ > start.log_marginal_likelihood_
    assert_allclose(tuned.log_marginal_likelihood_gradient(), 0, atol=0.05)
    assert repr(kernel) == before


def gaussian(X, Y, amplitude=1, gamma=1):
    return amplitude**2 * np.exp(-gamma * (X - Y.T) ** 2)


class Cauchy(Kernel):
    def __init__(self, height=1.0, width=1.0):
        self.height, self.width = height, width

    def evaluate(self, X, Y):
        return self.height / (1 + ((X - Y.T) / self.width) ** 2)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "kernel",
    [RBF(), Matern(), RationalQuadratic(), RBF() + Linear(), 2 * RBF() + 1, Periodic(), gaussian, Cauchy()],
    ids=lambda kernel: getattr(kernel, "__name__", repr(kernel)),
)
@pytest.mark.parametrize(("x_unit", "y_unit"), [(1, 1), (2.5e-5, 1), (1e7, 1e-6), (1e-30, 1e30)])
def test_tuning_finds_the_signal_in_any_units(kernel, x_unit, y_unit):
    x = np.arange(0, 400, 10.0)
    y, between = np.sin(x / 25) + 0.05 * np.random.default_rng(0).normal(size=40), x[:-1] + 5
    model = GaussianProcess(kernel, 0.1, tune=True).fit(x * x_unit, y * y_unit)
    assert model.score(between * x_unit, np.sin(between / 25) * y_unit) > 0.99


@pytest.mark.parametrize("noise", [0, 1e-12, 1e9])
def test_tuning_recovers_from_a_start_that_is_singular_or_all_noise(noise):
    x = np.linspace(0, 0.01, 15)
    model = GaussianProcess(RBF(), noise, tune=True).fit(x, np.sin(1000 * x))
    assert model.score(x[1:] - 0.0003, np.sin(1000 * x[1:] - 0.3)) > 0.99


@pytest.mark.parametrize("kind", [RBF, Matern])
def test_tuning_learns_a_length_scale_for_each_feature_in_its_own_units(kind):
    (X, y), units = wave(80, 3), np.array([1e-4, 1, 1e5])
    plain, mixed = (GaussianProcess(kind(1, [1, 1, 1]), 0.1, tune=True).fit(X * each, y) for each in (1, units))
    relevant, *others = mixed.kernel_.length_scale / units
    assert min(others) > 10 * relevant
    assert_allclose(mixed.predict(X * units), plain.predict(X), atol=1e-3)


def test_a_function_is_tuned_as_the_same_built_in_kernel_is():
    X, y = wave(60)
    own, built_in = (GaussianProcess(kernel, 0.1, tune=True).fit(X, y) for kernel in (gaussian, RBF()))
    expected = [built_in.kernel_.variance**0.5, 0.5 / built_in.kernel_.length_scale**2]
    assert_allclose([own.kernel_.amplitude, own.kernel_.gamma], expected, rtol=1e-3)
    assert GaussianProcess(FunctionKernel(gaussian, fixed="gamma"), 0.1, tune=True).fit(X, y).kernel_.gamma == 1


def test_a_parameter_that_cannot_move_is_named():
    def first(X, Y, column=1):
        return np.outer(X[:, column], Y[:, column])

    with pytest.raises(ValueError, match="fixed='column'"):
        GaussianProcess(first, 0.1, tune=True).fit(*wave(20, 2))


def test_a_posterior_takes_one_matrix_and_is_refused_past_the_limit():
    model, grid = GaussianProcess(RBF(), 0.1).fit(*wave(20)), np.linspace(0, 1, 1500)
    assert peak_bytes(lambda: model.posterior(grid)) < 1.2 * 8 * 1500**2
    with pytest.raises(ValueError, match="GB"):
        model.posterior(np.zeros(30_000))


def test_tuning_leaves_fixed_parameters_and_zero_noise_alone():
    x = np.linspace(0, 10, 9)
    model = GaussianProcess(RBF(3, fixed="variance"), 0, tune=True).fit(x, np.sin(x))
    assert (model.kernel_.variance, model.noise_variance_) == (3, 0)
    assert model.kernel_.length_scale > 1.5


@pytest.mark.parametrize("f", [np.sin, np.ones_like, np.positive])
@pytest.mark.filterwarnings("error")
def test_tuning_on_noiseless_data_stops_at_a_usable_model(f):
    x, between = np.linspace(0, 5, 40), np.linspace(0.05, 4.95, 17)
    model = GaussianProcess(RBF(), 0.1, tune=True).fit(x, f(x))
    assert_allclose(model.predict(between), f(between), atol=1e-4)


def test_mauna_loa_with_rasmussen_and_williams_kernel():
    co2 = load_co2()
    kernel = (
        RBF(66**2, 67)
        + RBF(2.4**2, 90) * Periodic(length_scale=1.3)
        + RationalQuadratic(0.66**2, 1.2, 0.78)
        + RBF(0.18**2, 1.6 / 12)
    )
    model = GaussianProcess(kernel, 0.19**2).fit(co2.X, co2.y - co2.y.mean())
    assert_allclose(model.log_marginal_likelihood_, -116.983, atol=1e-3)
    shares = [term(co2.X, model.X_) @ model.weights_ for term in model.kernel_.terms]
    assert_allclose(sum(shares), model.predict(co2.X), atol=1e-6)


def test_memory_is_one_matrix_to_tune_and_blocks_to_predict():
    (X, y), (new, _) = wave(800), wave(10_000)
    model = GaussianProcess(RBF(), 0.1, tune=True)
    assert peak_bytes(lambda: model.fit(X, y)) < 1.8 * 8 * 800**2
    assert peak_bytes(lambda: (model.predict(new), model.predict_variance(new))) < 8 * 800 * 10_000 / 5


def test_a_grid_search_reaches_the_kernel():
    search = GridSearchCV(GaussianProcess(RBF(), 0.04), {"kernel__length_scale": [0.001, 1, 1000]}).fit(*wave(60))
    assert search.best_params_ == {"kernel__length_scale": 1}


@pytest.mark.parametrize(
    ("model", "X", "y", "message"),
    [
        (GaussianProcess("rbf", 1), [0], [1], "kernel must be"),
        (GaussianProcess(RBF(), -1), [0], [1], "noise_variance must be"),
        (GaussianProcess(RBF(), 1, tune="yes"), [0], [1], "tune must be"),
        (GaussianProcess(RBF(1e-200), 0), [0], [1e90], "rescale y"),
        (GaussianProcess(theirs.RBF(), 1), [0], [1], "kernel must be"),
        (GaussianProcess(lambda X, Y: abs(X - Y.T), 0.1), [0, 1], [0, 1], "not positive semidefinite"),
        (GaussianProcess(lambda X, Y: np.exp(X - 2 * Y.T), 0.1), [0, 1], [0, 1], "not symmetric"),
        (GaussianProcess(RBF(), 1, tune=True), [0], [1e-200], "rescale y"),
        (GaussianProcess(RBF(), 1, tune=True), [0, 1], [0, 0], "y is all zeros"),
        (GaussianProcess(RBF(), 1), np.zeros(20_001), np.ones(20_001), "limit is 20,000"),
        (GaussianProcess(RBF(), 1, tune=True), np.zeros(20_001), np.ones(20_001), "limit is 20,000"),
    ],
)
def test_mistakes_are_named(model, X, y, message):
    with pytest.raises(ValueError, match=message):
        model.fit(X, y)
