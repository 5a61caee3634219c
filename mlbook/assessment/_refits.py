"""The predictions of models refitted to part of the data: by an exact shortcut where there is one, else for real."""

from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from typing import Any

import numpy as np

from mlbook._checks import Array, as_training_points, as_training_targets, non_negative, one_of, precision
from mlbook._estimator import Estimator
from mlbook._numerics.centring import EPS
from mlbook._numerics.ridge_path import RidgePath
from mlbook.assessment._any_model import refit_and_predict
from mlbook.assessment._folds import Fold
from mlbook.assessment._jobs import run_jobs
from mlbook.models.least_squares import LeastSquares

Outcome = list[np.ndarray] | ValueError  # One array of predictions for each model, or the first refusal.
WORTH_SENDING = 1e10  # multiplications, or about two seconds of least-squares shortcuts


class Refits:
    """Models and their data. `classes` asks for log-probabilities, as in `refit_and_predict`."""

    def __init__(self, models: list[Any], X: Any, y: np.ndarray, classes: np.ndarray | None = None) -> None:
        self.models, self.X, self.y, self.classes = models, X, y, classes
        self.all_rows = np.arange(len(y))
        ours = [type(model).__module__.startswith("mlbook.") and isinstance(model, Estimator) for model in models]
        if any(ours):
            points = as_training_points(X)  # Bad input is an error, and must not pass as a refit that failed.
            rounding = precision(X, points.shape[1])
            if all(ours) and rounding.max() == EPS:  # An array tells them all that a frame would, and sooner.
                self.X = np.ascontiguousarray(points)

        # Least squares shares one decomposition among its penalties. A subclass may fit otherwise, so it gets none.
        families: dict[bool, list[int]] = {}
        for k, model in enumerate(models):
            if type(model) is LeastSquares:
                families.setdefault(bool(one_of(model.intercept, "intercept", (True, False))), []).append(k)
        self.paths: list[tuple[list[int], RidgePath]] = []
        for intercept, members in families.items():
            penalties = np.array([non_negative(models[k].penalty, "penalty") for k in members])
            path = RidgePath(points, as_training_targets(y, None), penalties, intercept, rounding)
            self.paths.append((members, path))
        self.all_shortcuts = sum(map(len, families.values())) == len(models)

    def where_to_run(self, refits: int, executor: Executor | None) -> Executor | None:
        """The executor, or None if so many refits take less time here than sending the data would."""
        if not (self.all_shortcuts and isinstance(executor, Executor)):
            return executor
        n, rank = self.paths[0][1].U.shape
        return executor if refits * n * rank**2 >= WORTH_SENDING else None

    def held_out(self, fold: Fold) -> Outcome:
        """Predict a fold's rows."""
        known = self._known(lambda path: path.without(fold.test)) if fold.only_train is None else {}
        return self._complete(known, lambda: fold.train(len(self.y)), fold.test)

    def resampled(self, drawn: np.ndarray) -> Outcome:
        """Predict every row from the rows `drawn`."""
        return self._complete(self._known(lambda path: path.resampled(drawn)), lambda: drawn, self.all_rows)

    def leave_one_out(self, rows: np.ndarray, executor: Executor | None) -> Array:
        """Predict each of `rows` from all other rows, shape (models, rows). It needs `all_shortcuts`."""
        predictions = np.empty((len(self.models), len(rows)))
        trusted = np.empty(predictions.shape, dtype=bool)
        for members, path in self.paths:
            predictions[members], trusted[members] = (part.take(rows, axis=1) for part in path.leave_one_out())
        models, places = np.nonzero(~trusted)
        doubtful = zip(models.tolist(), rows[places].tolist(), strict=True)
        predictions[models, places] = list(
            run_jobs(self._without_one, doubtful, len(models), executor, "Leave-one-out")
        )
        return predictions

    def _known(self, shortcut: Callable[[RidgePath], Sequence[Array | None]]) -> dict[int, Array | None]:
        return {k: answer for members, path in self.paths for k, answer in zip(members, shortcut(path), strict=True)}

    def _complete(self, known: dict[int, Array | None], fit_on: Callable[[], np.ndarray], rows: np.ndarray) -> Outcome:
        answers = []
        for k in range(len(self.models)):
            answer = self._refit(k, fit_on(), rows) if (shortcut := known.get(k)) is None else shortcut
            if isinstance(answer, ValueError):
                return answer
            answers.append(answer)
        return answers

    def _without_one(self, place: tuple[int, int]) -> float:
        k, row = place
        answer = self._refit(k, np.delete(self.all_rows, row), np.array([row]))
        if isinstance(answer, ValueError):
            raise answer
        return answer[0]

    def _refit(self, k: int, fit_on: np.ndarray, rows: np.ndarray) -> np.ndarray | ValueError:
        return refit_and_predict(self.models[k], self.X, self.y, fit_on, self.X, rows, self.classes)
