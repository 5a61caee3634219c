"""Work on a large table a block of rows at a time, which bounds the memory and stays in the processor's cache."""

from collections.abc import Iterator

import numpy as np

from mlbook._checks import Array

BLOCK_ENTRIES = 2**17  # 1 MB of float64
MAX_SIDE = 20_000  # A square matrix of this side takes 3.2 GB.


def row_blocks(rows: int, columns: int, least: int = 16) -> Iterator[slice]:
    """Cut `rows` rows into consecutive slices, so that a block of a (rows, columns) matrix is small.

    Args:
        rows: How many rows there are.
        columns: The width of the matrix that the caller builds for each block.
        least: The fewest rows in a block, for work that is slow on thin blocks.
    """
    step = max(least, BLOCK_ENTRIES // max(columns, 1))
    return (slice(start, min(start + step, rows)) for start in range(0, rows, step))


def shifted_blocks(X: Array, origin: Array, least: int) -> Iterator[tuple[slice, Array]]:
    """Yield each block of rows of X − origin, with its slice. A block is overwritten by the next."""
    n, d = X.shape
    blocks = list(row_blocks(n, 4 * d, least=least))
    if len(blocks) == 1:
        yield blocks[0], X - origin
        return
    origins, work = np.empty_like(X[blocks[0]]), np.empty_like(X[blocks[0]])
    origins[:] = origin  # Subtracting equal shapes is much faster than broadcasting.
    for rows in blocks:
        size = rows.stop - rows.start
        yield rows, np.subtract(X[rows], origins[:size], out=work[:size])


def require_room(rows: int, columns: int, what: str, remedy: str) -> None:
    """Refuse a matrix past the size limit, before any memory is taken for it."""
    if rows * columns > MAX_SIDE**2:
        raise ValueError(
            f"{what} would be {rows:,}×{columns:,} and take {8e-9 * rows * columns:,.1f} GB, "
            f"and the limit is {MAX_SIDE:,}×{MAX_SIDE:,}. {remedy}"
        )
