"""The distances from each point of a sample to its own neighbours."""

from functools import lru_cache, reduce

import numpy as np

from mlbook._checks import Array
from mlbook._numerics.neighbor_search import NeighborSearch


def neighbor_radii(points: Array, k: int) -> tuple[Array, Array, Array]:
    """Return each point's distances to its nearest neighbour, to its second and to its k-th, each of shape (n,).

    `points` has shape (n, d), and is sorted if d = 1.
    """
    n, d = points.shape
    ranks = [1, min(2, n - 1), k]
    if d == 1:
        first, second, kth = _on_a_line(points[:, 0], ranks)
        return first, second, kth
    radii = np.empty((n, 3))
    if n < 10 * 2**d:  # Too few points for a tree to rule much out.
        for ranking in NeighborSearch(points).rankings(points, max(ranks) + 1):
            radii[ranking.queries] = np.sqrt((ranking.least[:, ranks] + ranking.most[:, ranks]) / 2)
    else:
        from scipy.spatial import KDTree

        tree = KDTree(points, leafsize=8 * d, balanced_tree=False)
        # In the tree's own order, successive queries visit the same leaves, which are still in the cache.
        radii[tree.indices] = tree.query(points[tree.indices], k=[rank + 1 for rank in ranks])[0]
    return radii[:, 0], radii[:, 1], radii[:, 2]


def _on_a_line(line: Array, ranks: list[int]) -> list[Array]:
    """A point and its k nearest neighbours are consecutive: try each window that holds the point."""
    n = len(line)

    @lru_cache(maxsize=4)
    def spans(places: int) -> Array:
        beyond = np.full(places, np.inf)
        return np.concatenate([beyond, line[places:] - line[: n - places], beyond])

    def reach(left: int, right: int) -> Array:
        return np.maximum(spans(left)[:n], spans(right)[right:])

    return [reduce(np.minimum, (reach(left, k - left) for left in range(k + 1))) for k in ranks]
