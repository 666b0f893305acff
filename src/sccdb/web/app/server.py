"""The app's process: Streamlit on one loopback socket. It prints its address when it answers."""

import os
import signal
import socket
import sys
import tempfile
import threading
import warnings
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import partial

import streamlit as st
import uvicorn
from starlette.middleware import Middleware
from streamlit import config

import sccdb
from sccdb.errors import StaleData
from sccdb.web.app import shell
from sccdb.web.app.gate import Gate
from sccdb.web.app.launch import PORT_REFUSED

LOOPBACK = "127.0.0.1"
SETTINGS = {
    "browser.gatherUsageStats": False,
    "client.allowedOrigins": [],
    "client.showErrorDetails": "none",
    "client.showErrorLinks": False,
    "client.toolbarMode": "minimal",
    "global.developmentMode": False,
    "logger.level": "error",
    # A full collection after every click costs more than most clicks do.
    "runner.postScriptGC": False,
    "secrets.files": [],
    "server.address": LOOPBACK,
    "server.fileWatcherType": "none",
    "server.headless": True,
    # Charts are drawn on white.
    "theme.base": "light",
    "theme.baseFontSize": 15,
    "theme.primaryColor": "#0072B2",
}


def main(root: str, port: int) -> None:
    # Out of the way of child processes, and of Windows, where a wait on stdin blocks imports.
    lifeline = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    try:
        listener = socket.create_server((LOOPBACK, port))
    except OSError:
        sys.exit(PORT_REFUSED)
    # Each page has a banner for this.
    warnings.simplefilter("ignore", StaleData)
    # A user's own config.toml could turn on telemetry, or name a theme or font on the internet.
    config.get_config_files = lambda file_name: []
    config.get_config_options(force_reparse=True, options_from_flags=SETTINGS)

    @asynccontextmanager
    async def announce(app: st.App) -> AsyncIterator[None]:
        print(f"http://{LOOPBACK}:{listener.getsockname()[1]}", flush=True)
        os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
        threading.Thread(target=shell.warm_up, daemon=True).start()
        yield

    # Given a function in place of a script, Streamlit leaves the folder `pages` alone.
    app = st.App(
        partial(shell.show, sccdb.open(root)), lifespan=announce, middleware=[Middleware(Gate)]
    )
    server = uvicorn.Server(uvicorn.Config(app, log_level="error", proxy_headers=False))
    threading.Thread(target=server.run, args=([listener],), daemon=True).start()
    os.read(lifeline, 1)


if __name__ == "__main__":
    # Ctrl-C is for the parent, which then closes our stdin.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Uploads must not outlive the app.
    with tempfile.TemporaryDirectory(prefix="sccdb-", ignore_cleanup_errors=True) as scratch:
        tempfile.tempdir = scratch
        main(sys.argv[1], int(sys.argv[2]))
    # Do not wait for a page that is busy. Whatever it writes appears whole or not at all.
    os._exit(0)
