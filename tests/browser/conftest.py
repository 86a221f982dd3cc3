import os
import warnings

import pytest
from playwright.sync_api import Error, sync_playwright

from tests.browser.driver import Dashboard, launch_chromium, serve_command, server


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        try:
            chromium = launch_chromium(playwright)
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
def url():
    with server(serve_command()) as process:
        yield process.url


@pytest.fixture
def app(browser, url):
    dashboard = Dashboard(browser, url, height=1500)
    yield dashboard
    dashboard.context.close()
