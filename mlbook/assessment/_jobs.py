"""Running many refits, in turn or on an executor, and keeping count of those that cannot be made."""

import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Executor
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import islice
from typing import Any, TypeVar

import numpy as np
from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")

QUIET_SECONDS = 2.0
BATCHES_PER_WORKER = 3  # Each batch carries a copy of the data. With fewer, a slow one would leave workers idle.


def run_jobs(
    job: Callable[[Item], Result], items: Iterable[Item], total: int, executor: Executor | None, title: str
) -> Iterator[Result]:
    """Yield `job(item)` for each item, in order. Items carry all the randomness, so an executor changes no result."""
    from tqdm import tqdm

    if not isinstance(executor, Executor | None):
        hint = " For Dask, pass client.get_executor()." if hasattr(executor, "get_executor") else ""
        raise ValueError(f"executor must be a concurrent.futures.Executor or None, not {executor!r}.{hint}")
    if total == 0:
        return iter(())
    results = map(job, items) if executor is None else _in_batches(job, iter(items), total, executor)
    return iter(tqdm(results, title, total, leave=False, delay=QUIET_SECONDS, disable=_in_unattended_notebook()))


class Failures:
    """The count of refits that the data did not allow, such as a classifier's on a resample with one class."""

    def __init__(self, total: int, what: str) -> None:
        self.total, self.what, self.count, self.cause = total, what, 0, ""

    def record(self, outcome: object) -> bool:
        """Return whether a job's outcome is a failure. Once most are, raise it."""
        if not isinstance(outcome, ValueError):
            return False
        self.count += 1
        self.cause = self.cause or str(outcome)
        if 2 * self.count > self.total:
            remedy = " A resample has only about 63% of the rows: use a simpler model, or cross_validate."
            raise ValueError(
                f"The model cannot be refitted for most of the {self.total} {self.what}. {outcome}"
                + (remedy if self.what == "resamples" else "")
            ) from outcome
        return True

    def warn(self, stacklevel: int = 2) -> None:
        """Tell of any failures. `stacklevel` counts from the caller, as for `warnings.warn`."""
        if self.count:
            warnings.warn(
                f"{self.count} of the {self.total} {self.what} were left out, because the model could not be refitted. "
                f"They are often the hardest, so the error may be understated. {self.cause}",
                stacklevel=stacklevel + 1,
            )


def _in_batches(
    job: Callable[[Item], Result], items: Iterator[Item], total: int, executor: Executor
) -> Iterator[Result]:
    batches, futures = min(total, BATCHES_PER_WORKER * _workers(executor)), []
    with threadpool_limits(1):  # Workers that each start a BLAS thread for every core are slower than one.
        try:
            for k in range(batches):
                batch = list(islice(items, (total + k) // batches))
                futures.append(executor.submit(partial(_run_batch, job, batch, os.getpid())))
            while futures:
                yield from futures.pop(0).result()
        finally:
            for future in futures:
                future.cancel()


def _run_batch(job: Callable[[Item], Result], batch: list[Item], caller: int) -> list[Result]:
    with nullcontext() if os.getpid() == caller else _as_worker():
        return [job(item) for item in batch]


@contextmanager
def _as_worker() -> Iterator[None]:
    """Use one thread, and keep freed memory for the next refit until the batch ends.

    Dask's workers hand every freed array back to the system, which can triple the cost of a fit. Memory is handed back
    only from the top of the heap, so holding the last of many blocks leaves the room below it for reuse.
    """
    blocks = [np.empty(100_000, dtype=np.uint8) for _ in range(400)]
    del blocks[:-1]
    with threadpool_limits(1):
        yield


def _workers(executor: Any) -> int:
    """`Executor` has no public way to ask. Dask's has a client, and the standard pools know their size."""
    if hasattr(executor, "_client"):
        return max(1, sum(executor._client.nthreads().values()))
    return getattr(executor, "_max_workers", None) or os.cpu_count() or 1


def _in_unattended_notebook() -> bool:
    """The book's build and nbval tell the kernel that nobody is there to type; JupyterLab does not."""
    shell = sys.modules["IPython"].get_ipython() if "IPython" in sys.modules else None
    return getattr(shell, "parent_header", {}).get("content", {}).get("allow_stdin") is False
