import os
import warnings
from collections import defaultdict

import pytest
from playwright.sync_api import Error, expect, sync_playwright

from tests.browser.driver import (
    assert_no_page_errors,
    launch_chromium,
    reserved_port,
    serve_command,
    server,
)
from tests.browser.kept_tab import KeptTab, forget_the_visitor, new_tab_to_keep
from tests.browser.project_driver import project_server, repository


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright, for_brief_pages=True)
        except Error as error:
            message = (
                "NO BROWSER TEST RAN: put chromium on PATH, or run `.venv/bin/playwright install"
                " chromium`."
            )
            if os.environ.get("CI"):
                pytest.fail(f"{message}\n{error}")
            warnings.warn(message, stacklevel=1)
            pytest.skip(message)
        yield chromium


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """The server's URL, and a reader of its log."""
    path = tmp_path_factory.mktemp("server") / "log"
    with path.open("w") as sink, path.open() as log, server(serve_command(), stderr=sink) as one:
        yield one.url, log


@pytest.fixture
def url(served):
    address, log = served
    log.read()
    yield address
    # Streamlit only logs some faults, such as a column of numbers that it had to make text.
    assert log.read() == ""


@pytest.fixture(autouse=True)
def _no_page_errors():
    yield
    assert_no_page_errors()


@pytest.fixture(scope="session")
def own_port():
    """For a test's own server. At the same address, a kept tab need not load its scripts again."""
    with reserved_port() as port:
        yield port


@pytest.fixture(scope="session")
def _spare_tabs():
    """Left over from earlier tests, by their server's URL. Each has a browser profile to itself."""
    return defaultdict(list)


@pytest.fixture
def new_visitor(request, browser, _spare_tabs):
    """Each call gives a first tab with no cookie, no stored setting and no running app."""
    lent = []

    def lend(url):
        tab = _spare_tabs[url].pop() if _spare_tabs[url] else new_tab_to_keep(browser)
        if request.node.get_closest_marker("hasty"):
            tab.context.add_cookies([{"name": "hasty", "value": "true", "url": url}])
        lent.append(KeptTab(browser, url, tab))
        return lent[-1]

    yield lend
    for visitor in reversed(lent):
        if visitor.has_untouched_context:
            forget_the_visitor(visitor.page)
            _spare_tabs[visitor.url].append(visitor.page)
        else:
            visitor.context.close()


@pytest.fixture
def app(url, new_visitor):
    return new_visitor(url)


@pytest.fixture
def files_page(new_visitor, own_port, tmp_path):
    """A new visitor on the Files page of the sample project."""
    with project_server(repository(tmp_path / "project"), port=own_port) as process:
        app = new_visitor(process.url)
        app.visit(f"?token={process.token}")
        app.expect_page("Files")
        expect(app.page.locator(".lead")).not_to_contain_text("till")  # still looking, or checking
        yield app
