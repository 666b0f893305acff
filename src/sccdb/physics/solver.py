"""Finding one root per row, for many rows at once.

`scipy.optimize.elementwise` does this job too, but importing it takes longer than solving a
typical table, and it cannot use the slopes that these equations supply cheaply.
"""

from collections.abc import Callable

import numpy as np

from sccdb import cores
from sccdb.physics.base import Floats, Mask, Range

BLOCK_ROWS = 8192  # keeps the temporaries of one Newton step in the processor's cache
_TOLERANCE = 1e-9
_MAX_STEPS = 100


def in_blocks(
    function: Callable[..., tuple[Floats, ...]], valid: Mask, *arrays: Floats, outputs: int
) -> Floats:
    """Apply `function` to the valid rows, a block at a time. Other rows get NaN.

    The result has one more axis than the arrays, in front, with an entry for each output.
    """
    rows = np.flatnonzero(valid)
    flat = [array.reshape(-1) for array in arrays]
    result = np.full((outputs, valid.size), np.nan)

    def solve(first: int) -> None:
        block = rows[first : first + BLOCK_ROWS]
        result[:, block] = function(*(array[block] for array in flat))

    cores.each(solve, range(0, rows.size, BLOCK_ROWS))
    return result.reshape(outputs, *valid.shape)


def rising_root(
    residual: Callable[..., tuple[Floats, Floats]], bracket: Range, start: Floats, *terms: Floats
) -> Floats:
    """The zero of a rising function, or NaN if the bracket holds none.

    `residual(x, *terms)` returns value and slope; the last axis of each term runs over rows.
    Newton's method gives way to bisection when it leaves the bracket or stalls. Each row stops as
    soon as it has converged, so its result does not depend on the other rows.
    """
    root = np.full(start.size, np.nan)
    rows = np.arange(start.size)
    x = start
    low, high = np.full_like(x, bracket.low), np.full_like(x, bracket.high)
    last_step = step_before = high - low
    for _ in range(_MAX_STEPS):
        value, slope = residual(x, *terms)
        low, high = np.where(value < 0, x, low), np.where(value > 0, x, high)
        newton = x - value / slope
        trusted = (newton >= low) & (newton <= high) & (2 * np.abs(newton - x) <= step_before)
        moved = np.where(trusted, newton, (low + high) / 2)
        step_before, last_step, x = last_step, np.abs(moved - x), moved
        going = (last_step > _TOLERANCE) & ~np.isnan(value)
        if going.all():
            continue
        root[rows[~going]] = np.where(np.isnan(value), np.nan, x)[~going]
        if not going.any():
            break
        kept = np.flatnonzero(going)
        rows, x, low, high = rows[kept], x[kept], low[kept], high[kept]
        last_step, step_before = last_step[kept], step_before[kept]
        terms = tuple(term.take(kept, axis=-1) for term in terms)
    # With no root inside, bisection runs up against an end of the bracket.
    inside = np.minimum(root - bracket.low, bracket.high - root) > 10 * _TOLERANCE
    return np.where(inside, root, np.nan)
