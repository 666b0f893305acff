"""The web app. `serve` runs it; importing this package needs no extra."""

from sccdb.web.app.launch import running, serve

__all__ = ["running", "serve"]
