import numpy as np
import pytest
from sklearn.linear_model import RidgeCV

from mlbook import LeastSquares, NearestNeighbors, cross_validate, one_standard_error, select_model

RNG = np.random.default_rng(0)
X = RNG.normal(size=(50, 10))
Y = X[:, 0] + RNG.normal(size=50)
PENALTIES = np.logspace(3, -2, 16)


def test_the_minimum_agrees_with_ridge_cv():
    peer = RidgeCV(PENALTIES, store_cv_results=True).fit(X, Y)
    models = [LeastSquares(penalty) for penalty in PENALTIES]
    chosen = select_model(models, X, Y, folds=50)
    assert chosen.errors == pytest.approx(peer.cv_results_.mean(axis=0))
    assert chosen.model.penalty == PENALTIES[chosen.index] == peer.alpha_
    assert chosen.model.predict(X) == pytest.approx(peer.predict(X))
    assert not any(hasattr(model, "coef_") for model in models)


def test_the_one_standard_error_rule_prefers_a_simpler_model():
    chosen = select_model(map(LeastSquares, PENALTIES), X, Y, rule="one_standard_error")
    best = chosen.errors.argmin()
    assert chosen.index < best
    assert chosen.errors[chosen.index] <= chosen.errors[best] + chosen.stderrs[best] < chosen.errors[chosen.index - 1]


def test_the_rule_uses_the_standard_error_of_the_best():
    assert one_standard_error([5, 3, 2, 4], [9, 0, 1, 0]) == 1


def test_candidates_of_any_kind_share_their_folds():
    models = [NearestNeighbors(9), LeastSquares(5), NearestNeighbors(1), LeastSquares()]
    errors = select_model(models, X, Y, rng=np.random.default_rng(3)).errors
    assert errors == pytest.approx([cross_validate(model, X, Y, rng=3).error for model in models])


@pytest.mark.parametrize("change", [{"models": []}, {"models": LeastSquares()}, {"models": [1]}, {"rule": "1se"}])
def test_bad_input_is_named(change):
    with pytest.raises(ValueError, match=next(iter(change))):
        select_model(**{"models": [LeastSquares()], "X": X, "y": Y} | change)


def test_candidates_are_taken_as_they_were_when_listed():
    X, y = np.random.default_rng(0).normal(size=(2, 30))
    model, penalties = LeastSquares(), [1000, 10, 0]
    reused = select_model((model.set_params(penalty=penalty) for penalty in penalties), X, y)
    assert reused.errors.tolist() == select_model(map(LeastSquares, penalties), X, y).errors.tolist()
