"""Slow work in a thread of its own, so that a click, another page or a reload does not lose it."""

import re
import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

import streamlit as st

from sccdb.web.app import ui

Work = Callable[..., Any]
"""It is given `progress`, a function to report to."""

_WORKER = ThreadPoolExecutor(1, "training")
_STEP = re.compile(r"(\d+) of (\d+)$")


class Stopped(Exception):
    pass


class Job:
    latest: "Job | None" = None
    """A server has one workspace, and runs one job at a time."""

    def __init__(self, title: str, work: Work) -> None:
        self.title, self.message, self.stopping = title, "Starting", False
        self.started = time.monotonic()
        self.future: Future[Any] = _WORKER.submit(work, progress=self._report)
        Job.latest = self

    @classmethod
    def busy(cls) -> bool:
        return cls.latest is not None and not cls.latest.future.done()

    @property
    def stopped(self) -> bool:
        return isinstance(self.future.exception(), Stopped)

    def stop(self) -> None:
        self.stopping = True

    def _report(self, message: str) -> None:
        if self.stopping:
            raise Stopped
        self.message = message

    def watch(self) -> None:
        """Show progress until the work ends, then run the page again. Call this last."""
        progress, stop = st.columns([8, 1], vertical_alignment="bottom")
        stop.button("Stop", on_click=self.stop, disabled=self.stopping, width="stretch")
        bar = progress.empty()
        while not self.future.done():
            step = _STEP.search(self.message)
            doing = "Stopping after this step" if self.stopping else self.message
            said = f"{self.title}. {doing} ({time.monotonic() - self.started:.0f} s)"
            bar.progress((int(step[1]) - 0.5) / int(step[2]) if step else 0.5, ui.literal(said))
            wait([self.future], 0.3)
        st.rerun()
