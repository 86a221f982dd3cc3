"""A real server and a real browser. The benchmarks and the screenshots use these too."""

import re
import shutil
import socket
import subprocess
import sys
import time
import urllib.request
from contextlib import contextmanager
from copy import copy
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from tfdash.ui import frame
from tfdash.ui.widgets.links import HOME

ROOT = Path(__file__).resolve().parents[2]
# The title of each page, by its address. Files is left out, as it is there only with a project.
PAGES = {
    "" if address == HOME else address: page.title
    for section in frame.PAGES.values()
    for address, page in section.items()
    if page.title != "Files"
}
# Every uncaught JavaScript error of every page, until `assert_no_page_errors` reports it.
PAGE_ERRORS = []
# The name of the tests' own proxy. It leads to loopback, with no lookup.
PROXY_HOST = "hub.test"
_UNUSED_FEATURES = (
    # Chromium's own toolbar is a web page too, and would be drawn for every window.
    "InitialWebUI,PreloadTopChromeWebUI,WebUIReloadButton,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    "WebUIOmniboxFullPopup,SpareRendererForSitePerProcess,PaintHolding",
    # These would contact other hosts. Playwright turns them off, but this list replaces its own.
    "AimEnabled,HttpsUpgrades,HttpsFirstBalancedModeAutoEnable,LensOverlay,MediaRouter",
    "NetworkTimeServiceQuerying,OptimizationHints,Translate",
)
_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    f"--host-resolver-rules=MAP {PROXY_HOST} 127.0.0.1",
    "--no-proxy-server",
    "--process-per-site",  # the tabs of one context share Streamlit's compiled scripts
]
_BROWSERS = ("chromium", "chromium-browser", "google-chrome")
# A test's page lives for seconds. Streaming would parse again the scripts that its process already
# holds, and optimising them costs more than it gives back. Together that is a fifth of the time.
_SLOW_FOR_BRIEF_PAGES = "ScriptStreaming,BackgroundResourceFetch"
_V8_FOR_BRIEF_PAGES = "--no-turbofan --invocation-count-for-maglev=3000 --min-semi-space-size=64"
_SCRIPTS = ("wire.js", "activity.js")
_ROW = 35  # the height of a grid's row, in pixels
_PATIENCE_MS = 90_000
expect.set_options(timeout=30_000)


def free_port():
    """A port that the system will give to no one else for a minute, so that tests can run side by
    side. A closed connection keeps it in TIME_WAIT, which does not stop a server from listening."""
    with reserved_port() as port:
        return port


@contextmanager
def reserved_port():
    """Like `free_port`, for as long as is needed. An open connection holds it."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        near, (far, _) = socket.create_connection(probe.getsockname()), probe.accept()
    with near, far:  # the port's own end closes first, and so is the one left in TIME_WAIT
        yield far.getsockname()[1]


def serve_command(*arguments):
    return [sys.executable, "-m", "tfdash", "serve", "--no-browser", *arguments, "--port"]


@contextmanager
def server(command, port=None, base="", **options):
    """`command` ends with its flag for the port."""
    port = port or free_port()
    process = subprocess.Popen(
        [*command, str(port)], **{"cwd": ROOT, "stdout": subprocess.DEVNULL, **options}
    )
    process.url = f"http://127.0.0.1:{port}{base}"
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    try:
        deadline = time.monotonic() + 120
        while True:
            try:
                direct.open(f"{process.url}/_stcore/health").close()
                break
            except OSError:
                assert process.poll() is None and time.monotonic() < deadline, "it did not start"
                time.sleep(0.02)
        yield process
    finally:
        process.kill()
        process.wait()


def launch_chromium(playwright, for_brief_pages=False):
    """By default it runs pages as a user's browser does, which the benchmarks need."""
    browsers, features, flags = _BROWSERS, _UNUSED_FEATURES, _FLAGS
    if for_brief_pages:
        browsers = ("chromium-headless-shell", *browsers)  # it makes no window around each page
        features = (*features, _SLOW_FOR_BRIEF_PAGES)
        flags = [*flags, f"--js-flags={_V8_FOR_BRIEF_PAGES}"]
    return playwright.chromium.launch(
        executable_path=next(filter(None, map(shutil.which, browsers)), None),
        args=[*flags, f"--disable-features={','.join(features)}"],
    )


def new_context(browser, width, height, scripts=_SCRIPTS, **options):
    """A browser profile with cookies of its own, whose pages can be waited for."""
    context = browser.new_context(viewport={"width": width, "height": height}, **options)
    context.set_default_timeout(_PATIENCE_MS)
    texts = (Path(__file__).with_name(name).read_text("utf-8") for name in scripts)
    context.add_init_script("\n".join(texts))
    context.on("weberror", lambda found: PAGE_ERRORS.append(found.error.stack or str(found.error)))
    return context


def assert_no_page_errors():
    errors = PAGE_ERRORS.copy()
    PAGE_ERRORS.clear()
    assert not errors, "JavaScript raised:\n" + "\n".join(errors)


class Dashboard:
    """One browser's view of the server."""

    def __init__(self, browser, url, width=1280, height=1100, page=None, **options):
        self.url = url
        self.page = page or new_context(browser, width, height, **options).new_page()
        self._context = self.page.context
        self._context_users = []  # shared with the copies that `new_tab` makes

    @property
    def context(self):
        self._context_users.append(self)
        return self._context

    @property
    def has_untouched_context(self):
        """Whether it is certain that the test added no script, listener or route to the context."""
        return not self._context_users

    def new_tab(self, address=None):
        """Another tab of the same browser, by default at the same URL."""
        other = copy(self)
        other.page = self._open_tab()
        other.visit(self.page.url.removeprefix(f"{self.url}/") if address is None else address)
        return other

    def _open_tab(self):
        return self._context.new_page()

    @property
    def params(self):
        return dict(parse_qsl(urlsplit(self.page.url).query))

    @property
    def text_box(self):
        return self.page.locator(".st-key-text_editor textarea")

    def expect_notice(self, text):
        expect(self.page.locator(".notice", has_text=text).first).to_be_visible()

    def visit(self, address=""):
        self._load(f"{self.url}/{address}")
        self.page.locator(".lead").first.wait_for()
        self.settle()

    def _load(self, url):
        self.page.goto(url)

    def visit_any_page(self):
        """For a test that goes on to open a file. The first page would load the chart library."""
        self.visit("compare")

    def settle(self):
        """Wait until every rerun that was asked for has ended, and its result is drawn."""
        self._wait_until_quiet(including_the_server=True)
        raised = self.page.get_by_test_id("stException").all_inner_texts()
        assert not raised, raised
        assert_no_page_errors()

    def settle_in_browser(self):
        """Wait until the page has dealt with a hover, a key or a click. A rerun may be going on."""
        self._wait_until_quiet(including_the_server=False)

    def _wait_until_quiet(self, including_the_server):
        # Unlike evaluate, this starts again if the tab goes to another address meanwhile.
        waiting_for = self.page.wait_for_function(
            "async (settings) => [await untilQuiet(...settings)]",
            arg=[including_the_server, _PATIENCE_MS],
            timeout=2 * _PATIENCE_MS,
        ).json_value()[0]
        assert not waiting_for, f"still waiting for {waiting_for}"

    def go(self, title):
        self.page.get_by_test_id("stSidebarNavLink").get_by_text(title, exact=True).click()
        self.expect_page(title)

    def expect_page(self, title):
        expect(self.page.get_by_role("heading", level=1)).to_have_text(title)
        self.settle()

    def expect_answer(self, text):
        expect(self.page.locator(".lead").first).to_contain_text(text)
        self.settle()

    def click(self, name, role="button"):
        self.page.get_by_role(role, name=name).first.click()
        self.settle()

    def tab(self, title):
        self.click(title, "tab")

    def each_tab(self):
        """Open each of the page's tabs in turn, and yield its title; None for a page without."""
        for title in self.page.get_by_role("tab").all_inner_texts() or [None]:
            if title:
                self.page.get_by_role("tab", name=title, exact=True).click()
                self.settle()
            yield title

    def field(self, label):
        return self.page.get_by_role("textbox", name=label, exact=True)

    def type(self, label, text, key="Enter"):
        self.field(label).first.fill(text)
        self.field(label).first.press(key)
        self.settle()

    def choose(self, label, option):
        box = self.page.get_by_role("combobox", name=re.compile(f"{label}$")).first
        box.click()
        box.fill(option)
        self.page.get_by_role("option", name=option, exact=True).click()
        self.settle()

    def upload(self, name, data):
        file = {"name": name, "mimeType": "application/octet-stream", "buffer": data}
        chooser = self.page.locator(".st-key-open input[type=file]").element_handle()
        chooser.set_input_files(file)
        self.page.wait_for_function("input => !input.isConnected", arg=chooser)  # it is made anew
        self.settle()

    def paste(self, text):
        self.click("Paste text")
        self.page.locator(".st-key-pasted textarea").fill(text)
        self.page.get_by_role("dialog").get_by_role("button", name="Open", exact=True).click()
        self.settle()

    def export(self, *choices, key="export"):
        """Click Export at once, make these choices, and give the bytes that really come down."""
        self.page.locator(f".st-key-{key} button").click()
        dialog = self.page.get_by_role("dialog")
        dialog.wait_for()
        self.settle()
        for choice in choices:
            dialog.get_by_text(choice, exact=True).first.click()
            self.settle()
        self.export_dialog_text = dialog.inner_text()
        with self.page.expect_download() as download:
            dialog.get_by_role("button", name="Download").click()
        self.page.keyboard.press("Escape")
        dialog.wait_for(state="detached")
        return Path(download.value.path()).read_bytes()

    def link(self):
        """The link that Export gives for the config on show. Its dialog stays open."""
        self.click("Export")
        dialog = self.page.get_by_role("dialog")
        dialog.get_by_text("Link", exact=True).click()
        return dialog.locator("code", has_text="?config=").inner_text()

    def rows(self, key):
        """The cells in view of a grid, as text."""
        grid = self.page.locator(f".st-key-{key} table[role=grid]")
        grid.wait_for(state="attached")
        self.settle_in_browser()  # the accessible copy of the canvas follows late
        return grid.locator("tbody tr").evaluate_all(
            "rows => rows.map(row => [...row.cells].map(cell => cell.textContent))"
        )

    def row_count(self, key):
        return (
            int(self.page.locator(f".st-key-{key} table[role=grid]").get_attribute("aria-rowcount"))
            - 1
        )

    def click_cell(self, key, row, x):
        """`x` is a share of the grid's width."""
        grid = self.page.locator(f".st-key-{key} .dvn-scroller")
        grid.scroll_into_view_if_needed()
        box = grid.bounding_box()
        spot = box["x"] + x * box["width"], box["y"] + _ROW * (row + 1.5)
        self.page.mouse.move(*spot, steps=3)
        self.settle_in_browser()  # the grid ignores a click that no hover came before
        self.page.mouse.click(*spot, delay=30)
        self.settle_in_browser()

    def open_cell(self, key, row, x):
        self.click_cell(key, row, x)
        editor = self.page.locator(".gdg-input")
        if not editor.count():
            self.page.keyboard.press("Enter")
        return editor

    def edit_cell(self, key, row, x, text):
        self.open_cell(key, row, x).fill(text)
        self.page.keyboard.press("Enter")
        self.settle()

    def add_row(self, key):
        self.page.locator(f".st-key-{key}").hover()
        self.page.locator(f".st-key-{key}").get_by_role("button", name="Add row").click()
        self.settle()

    def remove_row(self, key, row):
        self.click_cell(key, row, 0.02)
        self.page.keyboard.press("Delete")
        self.settle()
