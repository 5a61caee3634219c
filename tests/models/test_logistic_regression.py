import numpy as np
import pytest
import statsmodels.api as sm
from numpy.testing import assert_allclose
from scipy.optimize import brentq, linprog
from scipy.special import expit
from sklearn import linear_model
from sklearn.datasets import load_breast_cancer, load_iris, load_wine

from mlbook import LogisticRegression

each_solver = pytest.mark.parametrize("solver", ["newton", "ascent"])
SEPARATION = r"show separation.*penalty"


def noisy(n=300, d=4, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) + rng.normal(size=(n, 1))
    return X, (rng.random(n) < expit(X @ rng.normal(size=d) / np.sqrt(d) + 0.5)).astype(int)


@each_solver
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("n", [60, 40_000])
def test_matches_statsmodels(solver, intercept, n):
    X, y = noisy(n)
    model = LogisticRegression(intercept=intercept, solver=solver).fit(X, y)
    oracle = sm.Logit(y, sm.add_constant(X) if intercept else X).fit(disp=0, tol=1e-12)
    assert_allclose([model.intercept_, *model.coef_][not intercept :], oracle.params, atol=1e-9)
    assert_allclose(model.stderr_, oracle.bse, rtol=1e-8)
    assert_allclose(model.posterior_.mean, oracle.params, atol=1e-9)
    assert_allclose(model.posterior_.cov, oracle.cov_params(), atol=1e-9)
    assert_allclose(model.log_likelihood_, oracle.llf, rtol=1e-12)
    assert_allclose(model.predict_proba(X), np.transpose([1 - oracle.predict(), oracle.predict()]), atol=1e-9)


@pytest.mark.parametrize("penalty", [1e-3, 0.5, 1e4])
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("data", ["cancer", "wide"])
def test_penalised_fit_and_posterior(penalty, intercept, data):
    X, y = load_breast_cancer(return_X_y=True) if data == "cancer" else noisy(20, 70)
    model = LogisticRegression(penalty, intercept).fit(X, y)
    oracle = linear_model.LogisticRegression(
        C=0.5 / penalty, fit_intercept=intercept, solver="newton-cholesky", tol=1e-13
    )
    oracle.fit(X, y)
    assert_allclose(model.decision_function(X), oracle.decision_function(X), atol=1e-6)
    assert_allclose(model.coef_, oracle.coef_[0], atol=1e-6)

    A = sm.add_constant(X) if intercept else X
    prior = np.diag([0] * intercept + [2 * penalty] * X.shape[1])
    cov = np.linalg.inv(A.T * oracle.predict_proba(X).prod(axis=1) @ A + prior)
    assert_allclose(model.posterior_.cov, cov, atol=1e-6 * cov.max())
    assert_allclose(model.stderr_, np.sqrt(cov.diagonal()), rtol=1e-5)


@each_solver
def test_mode_and_laplace_variance_of_two_points(solver):
    posterior = LogisticRegression(0.5, intercept=False, solver=solver).fit([-1, 1], [0, 1]).posterior_
    assert_allclose([posterior.mean[0], posterior.cov[0, 0]], [0.674831614, 0.691021603], atol=1e-9)


def test_extreme_log_odds_neither_overflow_nor_round_away():
    model = LogisticRegression(0.5, intercept=False).fit([-1, 1], [0, 1])
    assert_allclose(model.predict_proba(np.array([-800, 100]) / model.coef_), [[1, 0], [np.exp(-100), 1]])


@each_solver
@pytest.mark.parametrize("x", [[1, 2, 3, 4], [-1, 0, 0, 1], [-1, -1e-12, 1e-12, 1], [0, 1, 2, 1e12]])
def test_separation_is_reported_and_a_penalty_mends_it(solver, x):
    for unit, offset in [(1, 0), (1e-9, 0), (1e9, 0), (60, 1.7e9)]:
        with pytest.raises(ValueError, match=SEPARATION):
            LogisticRegression(solver=solver).fit(np.multiply(x, unit) + offset, [0, 0, 1, 1])
    assert LogisticRegression(1e-3).fit(x, [0, 0, 1, 1]).coef_ > 0


@pytest.mark.parametrize("n", [50, 20_000])
@pytest.mark.parametrize("mixed", [False, True])
def test_one_row_in_a_category_of_its_own_is_separation(n, mixed):
    X, y = noisy(n)
    X[:, 3] = np.arange(n) == 5
    X[5, :3] *= 100
    with pytest.raises(ValueError, match=SEPARATION):
        LogisticRegression().fit(X @ np.random.default_rng(1).normal(size=(4, 4)) if mixed else X, y)


@pytest.mark.parametrize("overlap", [1e-2, 1e-6, 1e-9, 1e-12])
def test_a_steep_fit_is_not_separation(overlap):
    slope = brentq(lambda w: expit(-w) - overlap * expit(w * overlap), 0, 100)
    model = LogisticRegression().fit([-1, overlap, -overlap, 1], [0, 0, 1, 1])
    assert_allclose(model.coef_, [slope], rtol=1e-5)


@pytest.mark.parametrize("far", [1e4, 1e12, 1e30])
def test_a_far_point_on_the_right_side_changes_nothing(far):
    X, y = noisy(d=1)
    model = LogisticRegression().fit(X, y)
    with_outlier = LogisticRegression().fit([[far * np.sign(model.coef_[0])], *X], [1, *y])
    assert_allclose(with_outlier.coef_, model.coef_, rtol=1e-8)


def test_separation_is_reported_exactly_when_a_linear_program_finds_it():
    verdicts = []
    for seed in range(300):
        rng = np.random.default_rng(seed)
        n, d = rng.integers(12, 40), rng.integers(1, 6)
        X = rng.integers(-2, 3, size=(n, d))
        y = X @ rng.integers(-1, 2, size=d) + rng.normal(size=n) * rng.choice([0.1, 1]) > 0
        if y.all() or not y.any():
            continue
        Z = np.where(y, 1, -1)[:, None] * np.column_stack([np.ones(n), X])
        verdicts.append(linprog(-Z.sum(axis=0), -Z, np.zeros(n), bounds=(-1, 1)).fun < -1e-6)
        X = (X + rng.choice([0, 1e6], d)) * 10.0 ** rng.uniform(-6, 6, d)
        if verdicts[-1]:
            with pytest.raises(ValueError, match=SEPARATION):
                LogisticRegression().fit(X, y)
        else:
            model = LogisticRegression().fit(X, y)
            assert_allclose(model.predict_proba(X)[:, 1].sum(), y.sum(), rtol=1e-7)
    assert 0.2 < np.mean(verdicts) < 0.8


def test_the_breast_cancer_data_are_separable():
    with pytest.raises(ValueError, match=SEPARATION):
        LogisticRegression().fit(*load_breast_cancer(return_X_y=True))


def test_nearly_repeated_columns_lose_few_digits():
    X, y = noisy()
    mixed = X[:, :1] + X * [0, 1e-8, 1e-8, 1]
    expected = LogisticRegression().fit(X, y).predict_proba(X)
    assert_allclose(LogisticRegression().fit(mixed, y).predict_proba(mixed), expected, atol=1e-6)
    by_ascent = LogisticRegression(solver="ascent").fit(mixed, y)
    assert_allclose(by_ascent.predict_proba(mixed), expected, atol=1e-6)


@each_solver
@pytest.mark.parametrize("weights", [[0, 0], [1, 0], [0.3, -1]])
@pytest.mark.parametrize("offset", [0, 1.7e9, 1e13])
def test_a_dependent_column_is_named(solver, weights, offset):
    X, y = noisy()
    X[:, 2] = X[:, :2] @ weights + offset
    with pytest.raises(ValueError, match=r"Column 2 of X.*penalty"):
        LogisticRegression(solver=solver).fit(X, y)
    assert LogisticRegression(1, solver=solver).fit(X, y).score(X, y) > 0.5


@pytest.mark.parametrize("bad", [{"penalty": -1}, {"penalty": np.nan}, {"solver": "lbfgs"}, {"intercept": "no"}])
def test_impossible_parameters_are_named(bad):
    with pytest.raises(ValueError, match=next(iter(bad))):
        LogisticRegression(**bad).fit(*noisy())


@pytest.mark.parametrize("shape", [(3000, 20), (32_000, 3)])
@pytest.mark.parametrize("layout", ["heavy tails", "steep", "rare class", "periodic labels"])
def test_awkward_large_data_matches_statsmodels(shape, layout):
    rng = np.random.default_rng(0)
    X = rng.standard_t(2 if layout == "heavy tails" else 30, size=shape)
    y = rng.random(len(X)) < expit(X[:, 0] * (20 if layout == "steep" else 1) - 5 * (layout == "rare class"))
    if layout == "periodic labels":
        y[::8] = True
    model = LogisticRegression().fit(X, y)
    oracle = sm.Logit(y, sm.add_constant(X)).fit(disp=0, tol=1e-12)
    assert_allclose(model.posterior_.mean, oracle.params, atol=1e-9)
    assert_allclose(model.stderr_, oracle.bse, rtol=1e-6)


def test_very_wide_data_is_refused_without_a_square_matrix():
    X = np.random.default_rng(0).normal(size=(6, 30_000))
    with pytest.raises(ValueError, match=SEPARATION):
        LogisticRegression().fit(X, [0, 0, 0, 1, 1, 1])
    with pytest.raises(ValueError, match="no single maximum"):
        LogisticRegression().fit(np.vstack([X, X]), [0] * 6 + [1] * 6)
    assert LogisticRegression(1).fit(X, [0, 0, 0, 1, 1, 1]).score(X, [0, 0, 0, 1, 1, 1]) == 1


def test_posterior_samples_keep_their_spread_at_a_large_offset():
    X, y = noisy(d=1)
    draws = LogisticRegression().fit(X + 1.7e9, y).posterior_.sample(4000, 0)
    assert (draws @ [1, 1.7e9]).std() == pytest.approx(LogisticRegression().fit(X, y).stderr_[0], rel=0.05)


def test_the_posterior_density_does_not_depend_on_a_large_offset():
    X, y = noisy(d=2)
    X = np.round(64 * X)  # so that the offset is added exactly
    near, far = (LogisticRegression().fit(np.add(X, [offset, 0]), y).posterior_ for offset in (0, 1.7e9))
    assert far.entropy() == pytest.approx(near.entropy(), abs=1e-6)
    assert far.logpdf(far.mean) == pytest.approx(near.logpdf(near.mean), abs=1e-6)
    assert far.marginal([0, 1]).entropy() == pytest.approx(near.marginal([0, 1]).entropy(), abs=1e-6)


def several(n, d, K, seed=0):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n, d)) + rng.normal(size=(n, 1))
    return X, (X @ rng.normal(size=(d, K)) / np.sqrt(d) + rng.gumbel(size=(n, K))).argmax(axis=1)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("intercept", [True, False])
@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("penalty", [1e-3, 0.5])
@pytest.mark.parametrize("data", ["iris", "wine", (31_000, 3, 4), (600, 30, 8), (25, 90, 3), (900, 170, 2)], ids=str)
def test_any_number_of_classes_matches_scikit_learn(data, penalty, weighted, intercept):
    X, y = {"iris": load_iris, "wine": load_wine}[data](return_X_y=True) if isinstance(data, str) else several(*data)
    s = np.random.default_rng(0).lognormal(1, 1, len(X)) if weighted else None
    model = LogisticRegression(penalty, intercept).fit(X, y, s)
    oracle = linear_model.LogisticRegression(
        C=0.5 / penalty, fit_intercept=intercept, solver="newton-cholesky", tol=1e-11
    ).fit(X, y, s)
    assert_allclose(model.coef_, oracle.coef_.squeeze(), atol=1e-5)
    assert_allclose(model.intercept_, oracle.intercept_, atol=1e-4)
    assert_allclose(model.predict_proba(X), oracle.predict_proba(X), atol=1e-6)
    assert (model.predict(X) == oracle.predict(X)).all()


@each_solver
def test_softmax_without_a_penalty_matches_statsmodels(solver):
    X, y = several(400, 3, 4)
    model, oracle = LogisticRegression(solver=solver).fit(X, y), sm.MNLogit(y, sm.add_constant(X)).fit(disp=0)
    against_first = model.posterior_.affine(np.kron(np.eye(4)[1:] - np.eye(4)[0], np.eye(4)))
    assert_allclose(against_first.mean, oracle.params.T.ravel(), atol=1e-8)
    assert_allclose(against_first.cov, oracle.cov_params(), atol=1e-8)
    assert model.log_likelihood_ == pytest.approx(oracle.llf)


@pytest.mark.parametrize("shape", [(200, 3, 3), (300, 40, 5), (12, 90, 3)])
def test_softmax_standard_errors_are_those_of_the_hessian(shape):
    (X, y), K = several(*shape), shape[2]
    model, A = LogisticRegression(0.5).fit(X, y, np.full(len(X), 3)), sm.add_constant(X)
    rows = zip(A, model.predict_proba(X), strict=True)
    hessian = sum(3 * np.kron(np.diag(p) - np.outer(p, p), np.outer(a, a)) for a, p in rows)
    hessian += np.diag(np.tile(np.arange(A.shape[1]) > 0, K))
    sums_to_zero = np.kron(np.eye(K) - 1 / K, np.eye(A.shape[1]))
    cov = sums_to_zero @ np.linalg.pinv(hessian, rcond=1e-12) @ sums_to_zero
    assert_allclose(model.stderr_.ravel(), np.sqrt(cov.diagonal()), rtol=1e-5)
    assert_allclose(model.posterior_.cov, cov, atol=1e-5)


def test_softmax_does_not_depend_on_units_offsets_or_nearly_repeated_columns():
    X, y = several(300, 3, 3)
    expected = LogisticRegression().fit(X, y).predict_proba(X)
    for moved in [
        X * [1e-60, 1, 1e60],
        np.add(X, [1e8, 0, 0]),
        X[:, :1] + X * [0, 1e-5, 1],
        X[:, :1] + X * [0, 1e-8, 1],
    ]:
        assert_allclose(LogisticRegression().fit(moved, y).predict_proba(moved), expected, atol=1e-6)


def test_softmax_is_refused_exactly_when_a_linear_program_finds_separation():
    verdicts = []
    for seed in range(120):
        rng = np.random.default_rng(seed)
        X = rng.integers(-3, 4, size=(rng.integers(15, 50), 2))
        _, y = np.unique((X @ rng.normal(size=(2, 4)) + rng.gumbel(size=(len(X), 4))).argmax(1), return_inverse=True)
        E = np.eye(y.max() + 1)
        Z = np.array([np.kron(E[c] - other, [1, *x]) for x, c in zip(X, y, strict=True) for other in E])
        verdicts.append(linprog(-Z.sum(axis=0), -Z, np.zeros(len(Z)), bounds=(-1, 1)).fun < -1e-6)
        if verdicts[-1]:
            with pytest.raises(ValueError, match=SEPARATION):
                LogisticRegression().fit(X, y)
        else:
            assert_allclose(LogisticRegression().fit(X, y).predict_proba(X).sum(axis=0), np.bincount(y), rtol=1e-7)
    assert 0.1 < np.mean(verdicts) < 0.9


def test_separation_where_no_one_class_lies_apart():
    radii, angles = np.meshgrid([1, 10], np.radians(np.arange(5, 360, 10)))
    X = np.column_stack([(radii * np.cos(angles)).ravel(), (radii * np.sin(angles)).ravel()])
    with pytest.raises(ValueError, match=SEPARATION):
        LogisticRegression().fit(X, (np.degrees(angles).ravel() // 120).astype(int))


def test_a_class_for_each_row_is_refused():
    with pytest.raises(ValueError, match=r"no maximum.*Set penalty"):
        LogisticRegression().fit(noisy()[0], np.arange(300))


def test_iris_is_separated():
    with pytest.raises(ValueError, match=SEPARATION):
        LogisticRegression().fit(*load_iris(return_X_y=True))


@pytest.mark.parametrize("K", [2, 3])
@pytest.mark.parametrize("penalty", [0, 2])
def test_a_weight_counts_as_repeated_rows(K, penalty):
    X, y = several(200, 3, K)
    s = np.arange(200) % 4
    y[0] = 9  # A class of no weight is no class.
    model = LogisticRegression(penalty).fit(X, y, s)
    repeated = LogisticRegression(penalty).fit(X.repeat(s, axis=0), y.repeat(s))
    for name in ("classes_", "coef_", "intercept_", "stderr_", "log_likelihood_"):
        assert_allclose(getattr(model, name), getattr(repeated, name), rtol=1e-8)


@pytest.mark.parametrize(("penalty", "rare"), [(1000, 1), (0.1, 0)])
def test_many_weights_reach_the_maximum_and_sum_to_zero(penalty, rare):
    X, y = several(3000, 60, 4)
    X *= np.logspace(0, -2, 60)
    y[:rare] = 4
    model = LogisticRegression(penalty).fit(X, y)
    oracle = linear_model.LogisticRegression(C=0.5 / penalty, solver="newton-cholesky", tol=1e-13).fit(X, y)
    assert_allclose(model.predict_log_proba(X), oracle.predict_log_proba(X), atol=1e-5)
    assert_allclose(model.decision_function(X).sum(axis=1), 0, atol=1e-10)


@pytest.mark.parametrize("unit", [1e-3, 1, 30])
def test_weights_too_many_for_a_hessian_are_fitted_without_one(unit, monkeypatch):
    monkeypatch.setattr("mlbook._numerics.blocks.MAX_SIDE", 100)
    X, y = several(2000, 60, 6)
    model = LogisticRegression(0.5).fit(unit * X, y)
    gradient = (np.eye(6)[y] - model.predict_proba(unit * X)).T @ (unit * X) - model.coef_
    assert_allclose(gradient, 0, atol=1e-5)
    with pytest.raises(ValueError, match="The Hessian would be"):
        _ = model.stderr_


@pytest.mark.parametrize("unit", [1e-3, 1e-6, 1e-9, 1e-40])
@pytest.mark.parametrize("shape", [(300, 60, 3), (30, 200, 2), (40_000, 3, 2)])
def test_weights_are_right_even_where_they_hardly_move_the_scores(shape, unit):
    X, y = several(*shape)
    y[::3] = 0
    model = LogisticRegression(1).fit(unit * X, y)
    errors = np.eye(shape[2])[y] - model.predict_proba(unit * X)
    stationary = errors.T @ (X - X.mean(axis=0)) / 2
    assert_allclose(model.coef_ / unit, stationary[1] if shape[2] == 2 else stationary, rtol=1e-4, atol=1e-5)


def test_a_faint_penalty_on_separated_classes_ends_at_rounding():
    X, y = load_iris(return_X_y=True)
    P = LogisticRegression(1e-4).fit(1e5 * X, y).predict_proba(1e5 * X)
    oracle = sm.Logit(y[50:] == 2, sm.add_constant(X[50:])).fit(disp=0, tol=1e-12)
    assert_allclose(P[:, 2], np.append(np.zeros(50), oracle.predict()), atol=1e-8)
