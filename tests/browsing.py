"""Driving the web app in Chromium, for the tests and the benchmark."""

import shutil
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-gpu",
    "--disable-quic",
    "--disable-sync",
    "--no-first-run",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost",
]
PATIENCE_MS = 30_000
# The page looks idle between asking the server and hearing from it.
_LISTEN = """{
    const send = WebSocket.prototype.send;
    WebSocket.prototype.send = function (message) {
        window.answerDue = performance.now() + 5000;
        const heard = () => window.answerDue = window.idleSince = 0;
        this.addEventListener('message', heard, {once: true});
        return send.call(this, message);
    };
}"""
_IDLE = """() => {
    const busy = performance.now() < window.answerDue
        || !document.querySelector('[data-test-script-state="notRunning"] h2')
        || document.querySelector('[data-stale="true"], [data-testid="stSkeleton"]');
    if (busy || !window.idleSince) window.idleSince = performance.now();
    return performance.now() - window.idleSince > 250;
}"""


@contextmanager
def chromium():
    from playwright.sync_api import expect, sync_playwright

    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        yield browser
        browser.close()


def new_page(browser):
    context = browser.new_context(viewport={"width": 1440, "height": 1000})
    context.set_default_timeout(PATIENCE_MS)
    context.add_init_script(_LISTEN)
    return context.new_page()


def settle(page):
    """Wait until the page has been at rest for a moment."""
    page.evaluate("window.idleSince = 0")
    page.wait_for_function(_IDLE, polling=25)


def visit(page, server, name):
    page.goto(f"{server.url}/{name}")
    settle(page)


def pick(page, label, option):
    """Choose in a selectbox or multiselect, without waiting for the answer."""
    box = page.get_by_role("combobox", name=label, exact=True)
    box.click()
    box.fill(option)
    page.get_by_role("option").filter(has_text=option).first.click()
    page.evaluate("document.activeElement.blur()")


def choose(page, label, option):
    pick(page, label, option)
    settle(page)


def enter(page, label, text):
    """Type in a text or number field."""
    field = page.get_by_label(label, exact=True)
    field.fill(str(text))
    field.blur()
    settle(page)


def press(page, label):
    page.get_by_role("button", name=label).click()
    settle(page)
