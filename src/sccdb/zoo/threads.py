"""Numerical work on several cores that gives the same digits as on one."""

from collections.abc import Callable, Sequence
from functools import cache

from threadpoolctl import ThreadpoolController

from sccdb.cores import Item, Result, each

_libraries = cache(ThreadpoolController)  # finding them takes longer than a small batch


def side_by_side(work: Callable[[Item], Result], batches: Sequence[Item]) -> list[Result]:
    """`cores.each`, with BLAS held to one thread so that its own do not compete with ours."""
    with _libraries().limit(limits=1, user_api="blas"):
        return each(work, batches)


def runs(count: int, size: int) -> list[slice]:
    """Consecutive positions, at least one at a time. There is one run even of nothing."""
    size = max(size, 1)
    return [slice(start, start + size) for start in range(0, max(count, 1), size)]
