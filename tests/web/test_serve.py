"""Starting and stopping the app, and who may talk to it."""

import http.client
import os
import signal
import socket
import subprocess
import sys
from urllib.parse import urlsplit

import pytest

import sccdb

# Every Python process that starts with this on its path notes each address that it uses, and is
# kept from using any but loopback.
WATCH = """
import sys

def watch(event, arguments):
    if event in ("socket.bind", "socket.connect", "socket.getaddrinfo"):
        address = arguments[0] if event == "socket.getaddrinfo" else arguments[1][0]
        with open({log!r}, "a") as log:
            print(event, address, file=log)
        if address not in ("127.0.0.1", "::1"):
            raise OSError("Not loopback")

sys.addaudithook(watch)
"""
CARELESS = """
[server]
address = "127.0.0.2"
baseUrlPath = "elsewhere"
enableCORS = false
[client]
toolbarMode = "developer"
[theme]
base = "http://127.0.0.1:9/theme.toml"
font = "Mine:http://127.0.0.1:9/font.css"
"""
UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "A" * 22 + "==",
}


def start(root, **environment):
    process = subprocess.Popen(
        [sys.executable, "-m", "sccdb", "serve", "--port", "0"],
        cwd=root,
        env=os.environ | {"SCC_WORKSPACE": str(root)} | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
    )
    process.url = process.stdout.readline().strip()
    return process


@pytest.fixture(scope="module")
def careless(web_extra, tmp_path_factory):
    """A server whose user has told Streamlit to do all that it must not."""
    root, hooks = sccdb.init(tmp_path_factory.mktemp("careless")).root, tmp_path_factory.mktemp("h")
    (root / ".streamlit").mkdir()
    (root / ".streamlit/config.toml").write_text(CARELESS)
    (hooks / "sitecustomize.py").write_text(WATCH.format(log=str(hooks / "log")))
    settings = {
        "STREAMLIT_BROWSER_GATHER_USAGE_STATS": "true",
        "STREAMLIT_SERVER_BASE_URL_PATH": "x",
    }
    with start(root, PYTHONPATH=str(hooks), **settings) as server:
        server.log = hooks / "log"
        yield server
        server.kill()


def status(server, path, **headers):
    connection = http.client.HTTPConnection(urlsplit(server.url).netloc, timeout=30)
    connection.request("GET", path, headers=headers)
    with connection.getresponse() as response:
        connection.close()
        return response.status


def test_only_the_apps_own_pages_may_talk_to_it(careless):
    stream = "/_stcore/stream"
    assert status(careless, "/") == 200
    assert status(careless, stream, Origin=careless.url, **UPGRADE) == 101
    for origin in ("http://site.example", "http://localhost:9", "null"):
        assert status(careless, stream, Origin=origin, **UPGRADE) == 403
    rebound = {"Host": "site.example", "Origin": "http://site.example"}
    assert status(careless, stream, **rebound, **UPGRADE) == 403
    assert status(careless, "/", Host="127.0.0.1.site.example") == 403
    for embedded, answer in (("iframe", 403), ("document", 200)):
        fetch = {"Sec-Fetch-Site": "cross-site", "Sec-Fetch-Dest": embedded}
        assert status(careless, "/", **fetch) == answer
    used = set(careless.log.read_text().splitlines())
    assert "socket.bind 127.0.0.1" in used
    assert used <= {"socket.bind 127.0.0.1", "socket.bind ::1"}


def test_every_page_of_an_empty_workspace_says_what_to_do_and_stays_on_loopback(careless, page):
    from browsing import settle, visit

    from sccdb.web.app.shell import PAGES

    visit(page, careless, "")
    for title in PAGES.values():
        page.get_by_test_id("stTopNavLink").filter(has_text=title).first.click()
        page.get_by_role("heading", name=title, exact=True).wait_for()
        settle(page)
        assert page.get_by_text("This workspace has no tests yet").is_visible()
        assert not page.get_by_role("alert").count()
    assert not page.get_by_text("Deploy").count() + page.get_by_test_id("stMainMenu").count()
    assert all(line.startswith("socket.bind") for line in careless.log.read_text().splitlines())


@pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")
@pytest.mark.parametrize(("sign", "code"), [("SIGINT", 0), ("SIGKILL", -9)])
def test_it_stops_with_its_command_and_frees_the_port(web_extra, ws, sign, code):
    (scratch := ws.root / "scratch").mkdir()
    with start(ws.root, TMPDIR=str(scratch)) as server:
        assert status(server, "/_stcore/health") == 200
        assert any(scratch.iterdir())
        server.send_signal(getattr(signal, sign))
        # The server shares this pipe, so it ends only when both processes have.
        _, messages = server.communicate(timeout=30)
    assert server.returncode == code and "Traceback" not in messages
    assert not any(scratch.iterdir())
    socket.create_server(("127.0.0.1", urlsplit(server.url).port)).close()


def test_a_busy_port_gets_a_clear_message(web_extra, scc):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        code, out, message = scc("serve", "--port", port := taken.getsockname()[1])
    assert (code, out) == (2, "") and f"Port {port} is in use" in message


def test_a_missing_extra_gives_its_install_line(scc, monkeypatch):
    monkeypatch.setitem(sys.modules, "streamlit", None)
    code, _, message = scc("serve")
    assert code == 2 and "[web]" in message
