"""Exact nearest-neighbour search: a quick method proposes a shortlist, and plain differences rank it."""

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mlbook._checks import Array
from mlbook._numerics.blocks import row_blocks, shifted_blocks
from mlbook._numerics.centring import EPS, middling

SLAB_ENTRIES = 2**20
QUERIES_PER_TREE = 200  # Building a tree takes about as long as this many queries without one.
FEW_QUERIES = 3  # Up to here, measuring every distance is quicker than preparing a matrix product.
SAME_DISTANCE = 1e-13  # the relative error that sums, and earlier steps such as standardising, leave in a distance

Indices = NDArray[np.intp]
Float = type[np.floating]
# Some of the queries, their candidate rows of X, and a floor under the squared distance of every other row.
Shortlist = tuple[slice, Indices, Array]


class Ranking(NamedTuple):
    """The rows nearest to some of the queries, nearest first.

    But for the rounding of the coordinates, each squared distance would lie somewhere between `least` and `most`.
    Two rows are tied if their ranges meet.
    """

    queries: Indices  # (b,)
    rows: Indices  # (b, width)
    least: Array  # (b, width)
    most: Array  # (b, width)


class NeighborSearch:
    """The search among the rows of `X` (n, d), whose columns were rounded to a relative `precision`.

    A tree, once it has paid to build one, serves later queries too.
    """

    def __init__(self, X: Array, precision: Array | float = EPS) -> None:
        self.X, self.precision = X, precision
        self._slack = SAME_DISTANCE + float(np.max(precision))
        self._queries_seen = 0

    def nearest(self, queries: Array, k: int) -> Indices:
        """Return the (m, k) rows nearest to each query, nearest first. Of tied rows, the earlier comes first."""
        nearest = np.empty((len(queries), k), dtype=np.intp)
        for which, rows, least, most in self.rankings(queries, k):
            levels = np.zeros_like(rows)
            levels[:, 1:] = np.cumsum(least[:, 1:] > most[:, :-1], axis=1)
            nearest[which] = np.sort(levels * len(self.X) + rows, axis=1)[:, :k] % len(self.X)
        return nearest

    def rankings(self, queries: Array, k: int) -> Iterator[Ranking]:
        """Rank the `k` nearest rows, and all that are tied with the last, for each of the `queries` (m, d) once."""
        self._queries_seen += len(queries)
        pending, width = np.arange(len(queries)), k + 1
        while pending.size:
            points, unsettled = queries if width == k + 1 else queries[pending], []
            for block, candidates, floor in self._shortlists(points, width, rough=width <= 4 * (k + 1)):
                rounding = 2 * self.precision * abs(points[block])
                ranking = Ranking(pending[block], *self._rank(points[block], rounding, candidates))
                reach = np.sqrt(np.einsum("ij,ij->i", rounding, rounding))
                clear = np.sqrt(np.maximum(floor, 0)) * (1 - self._slack) - reach
                settled = clear > np.sqrt(ranking.most[:, k - 1])
                yield ranking if settled.all() else Ranking(*(part[settled] for part in ranking))
                unsettled.append(pending[block][~settled])
            # A tie, or a near tie, at the edge of the shortlist calls for a longer one.
            pending, width = np.concatenate(unsettled), 4 * width

    def _rank(self, queries: Array, rounding: Array, candidates: Indices) -> tuple[Indices, Array, Array]:
        gaps = self.X.take(candidates, axis=0)
        gaps -= queries[:, None]
        distances = np.einsum("ijk,ijk->ij", gaps, gaps)
        errors = (np.abs(gaps, out=gaps) @ rounding[:, :, None])[:, :, 0] + self._slack * distances
        order = distances.argsort(axis=1) + candidates.shape[1] * np.arange(len(queries))[:, None]
        return candidates.take(order), (distances - errors).take(order), (distances + errors).take(order)

    def _shortlists(self, queries: Array, width: int, rough: bool) -> Iterator[Shortlist]:
        (n, d), m = self.X.shape, len(queries)
        if 6 * width < n and self._queries_seen > QUERIES_PER_TREE and n > 100 * 2 ** min(d, 30):
            return self._shortlists_by_tree(queries, width)
        if 6 * width < n and m > FEW_QUERIES and n * m > 10_000:
            return self._shortlists_by_product(queries, width, np.float32 if rough else np.float64)
        return self._shortlists_by_distance(queries, width)

    def _shortlists_by_distance(self, queries: Array, width: int) -> Iterator[Shortlist]:
        """Propose by measuring every distance."""
        from scipy.spatial.distance import cdist

        n, d = self.X.shape
        for rows in row_blocks(len(queries), max(n, min(width, n) * d), least=1):
            if width < n:
                candidates, distances = _lowest(cdist(queries[rows], self.X, "sqeuclidean"), width)
                yield rows, candidates, distances[:, -1]
            else:
                size = rows.stop - rows.start
                yield rows, np.tile(np.arange(n), (size, 1)), np.full(size, np.inf)

    def _shortlists_by_tree(self, queries: Array, width: int) -> Iterator[Shortlist]:
        """Propose with a k-d tree, which is quickest in few dimensions."""
        for rows in row_blocks(len(queries), width * queries.shape[1]):
            distances, candidates = self._tree.query(queries[rows], width)
            yield rows, candidates, distances[:, -1] ** 2

    def _shortlists_by_product(self, queries: Array, width: int, dtype: Float) -> Iterator[Shortlist]:
        """Propose with ‖x‖² − 2xᵀq + ‖q‖², one matrix product, lowered by the most that rounding can add to it."""
        (n, d), m = self.X.shape, len(queries)
        # Drawing a far query in keeps it within single precision, and only lowers the floor.
        B = queries - self._centre
        B.clip(-1e6 * self._unit, 1e6 * self._unit, out=B)
        B *= 1 / self._unit
        query_norms = _lowered_norms(B, dtype) - d * float(np.finfo(dtype).tiny)
        probes = np.ones((len(B), d + 1), dtype=dtype)
        np.multiply(B, -2, out=probes[:, :d])

        # Slabs of X, and blocks of the queries, keep the scores in cache.
        slab_rows = max(min(SLAB_ENTRIES // 64, SLAB_ENTRIES // d), 256 * width)
        edges = np.linspace(0, n, 1 + math.ceil(n / slab_rows)).astype(int)
        candidates, scores = np.empty((m, width), dtype=np.intp), np.empty((m, width), dtype=dtype)
        for start, stop in pairwise(edges):
            table = self._table(self.X[start:stop], dtype)
            for rows in row_blocks(m, len(table) // 8, least=1):
                columns, lowest = _lowest(probes[rows] @ table.T, width)
                if start:
                    best, lowest = _lowest(np.hstack([scores[rows], lowest]), width)
                    columns = np.take_along_axis(np.hstack([candidates[rows], start + columns]), best, axis=1)
                candidates[rows], scores[rows] = columns, lowest
        for rows in row_blocks(m, width * d, least=1):
            yield rows, candidates[rows], (scores[rows, -1] + query_norms[rows]) * self._unit**2

    def _table(self, slab: Array, dtype: Float) -> Array:
        """Return the rows (x, ‖x‖²), centred and scaled."""
        table = np.empty((len(slab), slab.shape[1] + 1), dtype=dtype)
        for rows, A in shifted_blocks(slab, self._centre, least=1):
            A *= 1 / self._unit
            table[rows, :-1], table[rows, -1] = A, _lowered_norms(A, dtype)
        return table

    @cached_property
    def _tree(self) -> Any:
        from scipy.spatial import KDTree

        return KDTree(self.X, leafsize=16, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _centre(self) -> Array:
        return middling(self.X)

    @cached_property
    def _unit(self) -> float:
        """A power of two, so that scaling is exact, above every coordinate's distance from the centre."""
        reach = max(max(A.max(), -A.min()) for _, A in shifted_blocks(self.X, self._centre, least=1))
        return math.ldexp(1, max(math.frexp(reach)[1], -1000))


def _lowest(scores: Array, width: int) -> tuple[Indices, Array]:
    """Return the columns and values of the `width` lowest scores in each row, the highest of them last."""
    m, n = scores.shape
    each = np.arange(m)[:, None]
    # Column j joins group j % groups. The lowest scores lie in the `width` groups with the lowest minima,
    # or among the few columns left over.
    size = math.isqrt(n // (3 * width))
    if size < 3:
        best = _partition(scores, width)
        return best, scores[each, best]
    groups = n // size
    minima = scores[:, : size * groups].reshape(m, size, groups).min(axis=1)
    members = _partition(minima, width)[:, None] + groups * np.arange(size)[:, None]
    members = np.hstack([members.reshape(m, -1), np.broadcast_to(np.arange(size * groups, n), (m, n % size))])
    best = members[each, _partition(scores.take(members + n * each), width)]
    return best, scores[each, best]


def _partition(scores: Array, width: int) -> Indices:
    if scores.dtype != np.float32:
        return scores.argpartition(width - 1, axis=1)[:, :width]
    # A widened float32 has 29 spare bits. With the column in them, `partition` does the job, in a quarter of the time.
    keys = scores.astype(np.float64)
    bits = keys.view(np.int64)
    bits |= np.arange(scores.shape[1])
    keys.partition(width - 1, axis=1)
    return bits[:, :width] & (2**29 - 1)


def _lowered_norms(A: Array, dtype: Float) -> Array:
    return (1 - 2 * (A.shape[1] + 4) * float(np.finfo(dtype).eps)) * np.einsum("ij,ij->i", A, A)
