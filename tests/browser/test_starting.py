import sys

import psutil
from playwright.sync_api import expect

from tests.browser.driver import PAGES, Dashboard, serve_command, server
from tests.browser.project_driver import (
    expect_state,
    git,
    paste_the_token,
    press,
    project_server,
    repository,
    row,
)


def test_streamlit_run_has_the_same_settings(browser):
    command = [
        sys.executable,
        "-m",
        "streamlit",
        "run",
        "app.py",
        "--server.headless=true",
        "--server.port",
    ]
    with server(command) as process:
        app = Dashboard(browser, process.url)
        requests = []
        app.context.on("request", lambda request: requests.append(request.url))
        app.visit()
        for title in PAGES.values():
            app.go(title)
        expect(app.page.get_by_text("Deploy", exact=True)).to_have_count(0)
        assert {
            connection.laddr.ip for connection in psutil.Process(process.pid).net_connections()
        } == {"127.0.0.1"}
        assert [r for r in requests if not r.startswith((process.url, "blob:", "data:"))] == []
        app.context.close()


def test_files_as_arguments_and_a_workspace_that_is_gone(new_visitor, own_port):
    with server(serve_command("sample_configs/run_timeout.pbtxt"), own_port) as process:
        app = new_visitor(process.url)
        app.visit()
        app.expect_page("Run options")
        expect(app.field("timeout_in_ms")).to_have_value("2000")
        expect(app.page.locator(".notice")).to_have_count(0)
        app.page.goto("about:blank")
    with server(serve_command(), own_port):
        app.visit("run")
        expect(app.page.locator(".notice")).to_contain_text("workspace is gone")


def test_the_tour_fix_save_restart_and_one_changed_line(new_visitor, own_port, tmp_path):
    folder, name = repository(tmp_path / "repo"), "edge/session.pbtxt"
    with project_server(folder, port=own_port) as first:
        app = new_visitor(first.url)
        app.visit(f"?token={first.token}")
        app.expect_answer("8 files in repo: 1 has warnings.")
        assert first.token not in app.page.url
        row(app, name).get_by_role("link").click()
        app.expect_page("GPU split")
        assert app.params["file"] == name
        app.click("Split evenly")
        expect(app.page.locator(".unsaved del")).to_contain_text("[8192, 8192]")
        added = app.page.locator(".unsaved ins").text_content().partition("+ ")[2]
        assert git(folder, "diff") == ""
        press(app, "save")
        expect_state(app, f"{name} is saved")
        app.page.goto("about:blank")
    assert git(folder, "diff", "--numstat") == f"1\t1\t{name}"
    assert f"\n+{added}\n" in git(folder, "diff")
    with project_server(folder, port=own_port) as second:
        assert app.page.goto(first.url).status == 403  # the old cookie is of no use
        paste_the_token(app, second.token)
        app.expect_answer("8 files in repo: no errors or warnings.")
