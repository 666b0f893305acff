"""Long jobs side by side, with progress, and with a prompt stop at Ctrl-C or a fault."""

from collections.abc import Callable, Generator, Iterable, Sequence
from concurrent.futures import FIRST_EXCEPTION, Future, ThreadPoolExecutor, wait
from contextlib import closing
from queue import SimpleQueue
from threading import Event
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

Job = Generator[str, None, None]
"""It works as it is iterated. Wherever it may be stopped, it yields what it is doing."""

_LANES, _POLL_S = 4, 0.1


def run(
    jobs: Iterable[Job],
    say: Callable[[str], None] = lambda _: None,
    stoppable: Sequence["DuckDBPyConnection"] = (),
) -> None:
    """`say` is called on this thread. `stoppable` are the connections that the jobs work on."""
    news, stop = SimpleQueue[str](), Event()

    def work(job: Job) -> None:
        with closing(job):
            while not stop.is_set() and (message := next(job, None)):
                news.put(message)

    with ThreadPoolExecutor(_LANES) as pool:
        pending: set[Future[None]] = set()
        try:
            pending.update(pool.submit(work, job) for job in jobs)
            while pending:
                done, pending = wait(pending, _POLL_S, FIRST_EXCEPTION)
                for future in done:
                    future.result()
                for _ in range(news.qsize()):
                    say(news.get())
        finally:
            stop.set()
            while pending:
                for connection in stoppable:
                    connection.interrupt()
                pending = wait(pending, _POLL_S).not_done
