"""Where folds are fitted: in this process, or on a Ray cluster."""

import logging
import socket
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlsplit

from sccdb.errors import UsageError
from sccdb.zoo.registry import needs_extra
from sccdb.zoo.tuning.objective import Objective
from sccdb.zoo.tuning.spaces import Settings


@dataclass(frozen=True)
class Workers:
    count: int
    submit: Callable[[Settings, int], "Future[float]"]
    """Starts `Objective.loss`."""


@contextmanager
def workers_for(objective: Objective, cluster: str | None) -> Iterator[Workers]:
    if cluster is None:
        yield _here(objective)
    else:
        with _connected(cluster) as ray:
            yield _on_cluster(ray, objective)


def _here(objective: Objective) -> Workers:
    def submit(settings: Settings, fold: int) -> "Future[float]":
        future: Future[float] = Future()
        future.set_result(objective.loss(settings, fold))
        return future

    return Workers(1, submit)


def _on_cluster(ray: Any, objective: Objective) -> Workers:
    if not (count := int(ray.cluster_resources().get("CPU", 0))):
        raise UsageError("The Ray cluster has no CPUs. Start a worker on it.")
    shared = ray.put(objective)
    task = ray.remote(_loss)
    return Workers(count, lambda settings, fold: task.remote(shared, settings, fold).future())


def _loss(objective: Objective, settings: Settings, fold: int) -> float:
    return objective.loss(settings, fold)


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    """Joins a running cluster and never starts one. A caller's own connection is left open."""
    with needs_extra("cluster"):
        import ray

    _knock(address)
    if ray.is_initialized():
        yield ray
        return
    try:
        ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (ConnectionError, RuntimeError) as error:
        raise UsageError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield ray
    finally:
        ray.shutdown()


def _knock(address: str) -> None:
    """Ray itself retries a wrong address for many minutes."""
    try:
        parts = urlsplit(f"//{address}")
        if not (parts.hostname and parts.port):
            raise ValueError("give the address of its head as HOST:PORT")
        socket.create_connection((parts.hostname, parts.port), timeout=10).close()
    except (OSError, ValueError) as error:
        raise UsageError(f"Cannot reach a Ray cluster at {address!r}: {error}.") from error
