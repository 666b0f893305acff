"""Starting and stopping the app.

It has a process of its own, because Streamlit takes settings from the environment, starts only once
in a process, and cannot share a notebook's event loop.
"""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from importlib import import_module

from sccdb.errors import DataError, UsageError
from sccdb.workspace.store import Store, quiet
from sccdb.zoo.registry import needs_extra

PORT = 8501
PORT_REFUSED = 98
"""The server's exit status when it cannot listen."""


@dataclass(frozen=True)
class Server:
    url: str
    process: subprocess.Popen[str]


@contextmanager
def running(workspace: Store, port: int = 0) -> Iterator[Server]:
    """The app, served on 127.0.0.1 until the block ends. Port 0 is any free port."""
    if not 0 <= port <= 65535:
        raise UsageError(f"There is no port {port}. Give one from 1024 to 65535.")
    with needs_extra("web"):
        import_module("streamlit")
    # -P keeps the current folder off the import path: opening a workspace must run no code.
    command = [sys.executable, "-P", "-m", "sccdb.web.app.server", str(workspace.root), str(port)]
    settings = {k: v for k, v in os.environ.items() if not k.upper().startswith("STREAMLIT_")}
    # Leaving this block closes the server's stdin, which stops it. So does our own death.
    with subprocess.Popen(
        command,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        env=settings,
        encoding="utf-8",
        start_new_session=True,
    ) as process:
        assert process.stdout
        if url := process.stdout.readline().strip():
            yield Server(url, process)
        elif process.wait() == PORT_REFUSED:
            raise UsageError(
                f"Port {port} is in use, or is reserved. Stop the program that has it, or choose"
                " another with --port (0 takes any free port)."
            )
        else:
            raise DataError("The app could not start. The lines above say why.")


def serve(workspace: Store, port: int = PORT, ready: Callable[[str], object] = quiet) -> None:
    """Serve the app until Ctrl-C. `ready` is given its address, once it answers."""
    with suppress(KeyboardInterrupt), running(workspace, port) as server:
        ready(server.url)
        # On Windows, Ctrl-C would not interrupt `wait`.
        while (status := server.process.poll()) is None:
            time.sleep(0.2)
        if status:
            raise DataError(f"The app stopped with status {status}.")
