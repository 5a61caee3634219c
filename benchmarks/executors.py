"""A costly model's bootstrap on two processes and on a local Dask cluster, beside the same in one process.

These rows are in wall time, so they need two idle cores. The workers are started beforehand.
"""

import multiprocessing
import time
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ProcessPoolExecutor
from functools import partial

import numpy as np
from distributed import Client

from benchmarks.harness import Case
from mlbook import RBF, GaussianProcess, LogisticRegression, bootstrap_error

NO_DASHBOARD = {"dashboard_address": None, "scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
SHARING = "the caller sends the data, and scores every refit's predictions, on the same two cores"


def cases() -> Iterator[Case]:
    rng = np.random.default_rng(0)
    X = rng.normal(size=(20_000, 20))
    y = np.sin(X[:, 0]) + rng.normal(size=len(X))
    process = partial(_error, GaussianProcess(RBF(), 1), X[:2000, :5], y[:2000], 18)
    logistic = partial(_error, LogisticRegression(1), X, y > 0, 120)
    costly = "Gaussian process, 18 resamples, 2,000×5", process
    large = "logistic regression, 120 resamples, 20,000×20", logistic

    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as pool:
        yield _case(*costly, pool, "two processes")
        yield _case(*large, pool, "two processes")
    with Client(n_workers=2, threads_per_worker=1, host="127.0.0.1", **NO_DASHBOARD) as client:
        yield _case(*costly, client.get_executor(), "Dask")
        yield _case(*large, client.get_executor(), "Dask")


def _case(title: str, job: Callable[[Executor | None], float], executor: Executor, name: str) -> Case:
    return Case(
        f"bootstrap_error, {title}, {name}",
        partial(job, executor),
        {"one process": partial(job, None)},
        target=1.6,
        limit=SHARING,
        clock=time.perf_counter,
    )


def _error(model: object, X: np.ndarray, y: np.ndarray, resamples: int, executor: Executor | None) -> float:
    return bootstrap_error(model, X, y, resamples, executor=executor).point632
