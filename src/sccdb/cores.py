"""Spreading work over the cores, for libraries that let other threads run while they compute."""

import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar, copy_context
from typing import TypeVar

Item = TypeVar("Item")
Result = TypeVar("Result")

# More threads than this mostly wait for the interpreter, and each holds its own temporaries.
_MOST_THREADS = 4
_already_spread = ContextVar("already_spread", default=False)


def each(function: Callable[[Item], Result], items: Sequence[Item]) -> list[Result]:
    """`function` of each item, in order. An error or Ctrl-C drops the items not yet begun."""
    if len(items) < 2 or _already_spread.get():
        return list(map(function, items))
    # numpy keeps its error settings in the context, which a thread does not inherit.
    context = copy_context()
    context.run(_already_spread.set, True)
    with ThreadPoolExecutor(min(_MOST_THREADS, os.cpu_count() or 1)) as pool:
        return list(pool.map(lambda item: context.copy().run(function, item), items))


@contextmanager
def meanwhile(work: Callable[[], object]) -> Iterator[Future[object]]:
    """Do `work` on another thread while the body runs, and wait for it at the end."""
    with ThreadPoolExecutor(1) as aside:
        done = aside.submit(work)
        yield done
        done.result()
