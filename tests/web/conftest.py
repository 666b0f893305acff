"""A server and a browser. `browsing` has the helpers that drive a page."""

import os
from contextlib import ExitStack
from importlib.util import find_spec
from urllib.parse import urlsplit

import browsing
import pytest

from sccdb.web.app import running

_REPORT_BLOCKED = "addEventListener('securitypolicyviolation', e => reportBlocked(e.blockedURI))"


@pytest.fixture(scope="session")
def web_extra():
    if not (find_spec("streamlit") and find_spec("playwright") and browsing.CHROMIUM):
        reason = "The app's tests need the extra web, Playwright, and chromium on PATH."
        (pytest.fail if os.environ.get("CI") else pytest.skip)(reason)


@pytest.fixture(scope="module")
def serve(web_extra):
    """`serve(workspace)` starts a server, with a `.url`, that lasts for the test module."""
    with ExitStack() as servers:
        yield lambda workspace: servers.enter_context(running(workspace))


@pytest.fixture(scope="module")
def browser(web_extra):
    # Not for the session: Playwright's event loop would stay running under other tests.
    with browsing.chromium() as browser:
        yield browser


@pytest.fixture
def page(browser):
    """A new visitor. The test fails if the page asks for anything but the app, or shows a crash."""
    page = browsing.new_page(browser)
    asked = []
    page.context.on("request", lambda request: asked.append(request.url))
    page.on("websocket", lambda socket: asked.append(socket.url))
    # What the app's content security policy stops never becomes a request.
    page.expose_function("reportBlocked", lambda address: asked.append(address))
    page.add_init_script(_REPORT_BLOCKED)
    yield page
    crashes = page.get_by_test_id("stException").or_(page.get_by_text("a fault in sccdb")).count()
    page.context.close()
    hosts = [urlsplit(url).netloc for url in asked if "://" in url and not url.startswith("blob:")]
    assert {*hosts} <= {*hosts[:1]} and all(host.startswith("127.0.0.1:") for host in hosts)
    assert not crashes
