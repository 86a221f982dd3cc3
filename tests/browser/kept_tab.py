"""A tab that passes from test to test, so that Streamlit's scripts are not loaded for each."""

from tests.browser.driver import Dashboard, new_context

_SIZE = {"width": 1280, "height": 1500}
_SCRIPTS = ("wire.js", "whole_runs.js", "activity.js", "restarting.js", "transparent.js")


def new_tab_to_keep(browser):
    return new_context(browser, **_SIZE, scripts=_SCRIPTS).new_page()


def forget_the_visitor(tab):
    for page in tab.context.pages:
        if page.url.startswith("http"):
            page.evaluate("stopApp().then(() => (localStorage.clear(), sessionStorage.clear()))")
    tab.context.clear_cookies()
    tab.set_viewport_size(_SIZE)


class KeptTab(Dashboard):
    """`visit` restarts the app in place. A reload or another port loads it for real, as does a
    test that has added a script or a listener to the context."""

    def __init__(self, browser, url, page):
        super().__init__(browser, url, page=page)
        self._stopped_tabs = [tab for tab in page.context.pages if tab is not page]

    def _open_tab(self):
        return self._stopped_tabs.pop() if self._stopped_tabs else super()._open_tab()

    def _load(self, url):
        may_restart = self.has_untouched_context and self.page.url.startswith("http")
        if not (may_restart and self.page.evaluate("url => restartApp(url)", url)):
            super()._load(url)
