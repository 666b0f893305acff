"""Timing commands and calls, and printing the results. Not for Windows."""

import statistics
import subprocess
import sys
import time
from typing import NamedTuple

SCC = [sys.executable, "-m", "sccdb"]
# A child's peak memory starts at its parent's size, so a small process is put between.
_BETWEEN = """
import resource, subprocess, sys, time
start = time.perf_counter()
status = subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL).returncode
print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
sys.exit(status)
"""
_RUNS_IF_UNDER_SECONDS = {0.7: 15, 3: 7, 15: 5, 120: 3}


class Cost(NamedTuple):
    seconds: float
    mib: float | None = None


def command(arguments, folder):
    between = [sys.executable, "-S", "-c", _BETWEEN, *map(str, arguments)]
    done = subprocess.run(between, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        raise SystemExit(f"Failed: {arguments}\n{done.stderr[-2000:]}")
    seconds, peak = map(float, done.stdout.split())
    return Cost(seconds, peak / 2 ** (20 if sys.platform == "darwin" else 10))


def call(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return Cost(time.perf_counter() - start)


def in_turn(*measures):
    """The median of each. They take turns, so that a machine's slow spell falls on them all."""
    rounds = [[measure() for measure in measures]]
    slowest = max(cost.seconds for cost in rounds[0])
    runs = next((n for limit, n in _RUNS_IF_UNDER_SECONDS.items() if slowest < limit), 1)
    rounds += [[measure() for measure in measures] for _ in range(runs - 1)]
    return [statistics.median_low(costs) for costs in zip(*rounds, strict=True)]


def show(feature, rows, cli=None, python=None, browser=None):
    cells = [f"{cost.seconds:.2f}" if cost else "" for cost in (cli, python, browser)]
    cells.insert(1, f"{cli.mib:.0f}" if cli else "")
    print(f"{feature:<52}{rows:>10,}", *(f"{cell:>9}" for cell in cells), flush=True)


def heading():
    names = (f"{name:>9}" for name in ("CLI, s", "CLI, MiB", "Python, s", "web, s"))
    print(f"{'feature':<52}{'rows':>10}", *names, flush=True)
