import os
import re
import subprocess

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.driver import PROXY_HOST, free_port, serve_command, server
from tests.browser.project_driver import (
    expect_state,
    git,
    paste_the_token,
    press,
    project_server,
    repository,
)
from tests.browser.proxy import proxy

PREFIX = "/user/a/proxy/8501"
REQUEST = "client/request.pbtxt"


def edit_and_share(app):
    app.visit()
    app.upload("a.pbtxt", b"timeout_in_ms: 5  # mine\n")
    app.expect_page("Run options")
    app.type("timeout_in_ms", "777")
    app.page.reload()
    app.expect_page("Run options")
    assert app.export() == b"timeout_in_ms: 777  # mine\n"
    link = app.link()
    assert link.startswith(f"{app.url}/?config=")
    app.context.clear_cookies()
    app.page.goto(link)
    app.expect_page("Run options")
    expect(app.field("timeout_in_ms")).to_have_value("777")


@pytest.mark.parametrize("rewrites_host", [False, True], ids=["host passed on", "host rewritten"])
def test_a_named_proxy_reaches_a_server_that_stays_on_loopback(new_visitor, rewrites_host):
    port, outer = free_port(), free_port()
    site = f"http://{PROXY_HOST}:{outer}"
    flags = ("--allow-origin", site) if rewrites_host else ("--allow-host", PROXY_HOST)
    with server(serve_command(*flags), port) as process, proxy(outer, port, PREFIX, rewrites_host):
        edit_and_share(new_visitor(site + PREFIX))
        assert {c.laddr.ip for c in psutil.Process(process.pid).net_connections()} == {"127.0.0.1"}


def test_streamlits_own_settings_are_honoured(new_visitor):
    port, outer = free_port(), free_port()
    settings = {
        "STREAMLIT_SERVER_BASE_URL_PATH": "tools/tfdash",
        "STREAMLIT_SERVER_CORS_ALLOWED_ORIGINS": f"http://{PROXY_HOST}:{outer}",
    }
    options = {"env": os.environ | settings, "stdout": subprocess.PIPE}
    with server(serve_command(), port, "/tools/tfdash", **options) as process, proxy(outer, port):
        edit_and_share(new_visitor(f"http://{PROXY_HOST}:{outer}/tools/tfdash"))
    assert process.stdout.read().decode() == f"tfdash is at {process.url}/\n"


@pytest.mark.parametrize("rewrites_host", [False, True], ids=["host passed on", "host rewritten"])
def test_a_projects_guards_behind_a_proxy(new_visitor, tmp_path, rewrites_host):
    folder, port, outer = repository(tmp_path / "repo"), free_port(), free_port()
    (tmp_path / "outside.pbtxt").write_text("timeout_in_ms: 987654\n")
    (folder / "link.pbtxt").symlink_to(tmp_path / "outside.pbtxt")
    site = f"http://{PROXY_HOST}:{outer}"
    flags = (
        ("--allow-origin", site, "--read-only") if rewrites_host else ("--allow-host", PROXY_HOST)
    )
    with (
        project_server(folder, *flags, port=port) as process,
        proxy(outer, port, PREFIX, rewrites_host),
    ):
        app = new_visitor(site + PREFIX)
        assert app.page.goto(f"{app.url}/run?file={REQUEST}").status == 403
        expect(app.page.locator("body")).to_contain_text("Look in the terminal")
        paste_the_token(app, process.printed)
        app.expect_page("Run options")
        assert app.page.url.startswith(f"{app.url}/run?") and app.params["file"] == REQUEST
        (cookie,) = (one for one in app.page.context.cookies() if one["value"] == process.token)
        assert (cookie["httpOnly"], cookie["sameSite"], cookie["path"]) == (True, "Lax", PREFIX)

        app.type("timeout_in_ms", "1500")
        if rewrites_host:
            expect_state(app, "this server is read-only")
            for key in ("save", "save_as"):
                expect(app.page.locator(f".st-key-{key} button")).to_be_disabled()
        else:
            press(app, "save")
        assert bool(git(folder, "diff")) != rewrites_host

        app.click("Export")
        dialog = app.page.get_by_role("dialog")
        with app.page.expect_download() as download:
            dialog.get_by_role("button", name="Download").click()
        assert b"timeout_in_ms: 1500" in download.value.path().read_bytes()
        dialog.get_by_text("Link", exact=True).click()
        expect(dialog.locator("code", has_text="config=")).to_be_visible()
        assert process.token not in app.page.content() + app.page.url

        for name in ("../outside.pbtxt", tmp_path / "outside.pbtxt", "link.pbtxt", ".git/config"):
            app.visit(f"run?file={name}")
            app.expect_notice(re.compile(r"outside the project|relative to|inside \.git"))
            assert "987654" not in app.page.content()

        fetch = "async url => (await fetch(url, {cache: 'no-store'})).status"
        assert app.page.evaluate(fetch, f"{app.url}/") == 200
        app.context.clear_cookies()
        assert app.page.evaluate(fetch, download.value.url) == 403
