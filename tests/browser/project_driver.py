"""A server on a git repository that holds a copy of the sample project, and its controls."""

import shutil
import subprocess
from contextlib import contextmanager

from playwright.sync_api import expect

from tests.browser.driver import ROOT, serve_command, server


def git(folder, *arguments):
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    return subprocess.check_output(["git", *author, *arguments], cwd=folder, text=True).strip()


def repository(folder):
    shutil.copytree(ROOT / "sample_project", folder)
    git(folder, "init", "--quiet", "--initial-branch=main")
    git(folder, "add", ".")
    git(folder, "commit", "--quiet", "--message", "Start")
    return folder


@contextmanager
def project_server(folder, *flags, port=None, **options):
    """The process, with the `token` that it printed."""
    command = serve_command("--project", str(folder), *flags)
    with server(command, port, stdout=subprocess.PIPE, **options) as process, process.stdout:
        process.printed = process.stdout.readline().decode()
        process.token = process.printed.strip().partition("?token=")[2]
        yield process


def paste_the_token(app, text):
    app.page.get_by_label("Token").fill(text)
    app.page.get_by_role("button", name="Open").click()
    app.page.locator(".lead").first.wait_for()


def press(app, key):
    app.page.locator(f".st-key-{key} button").click()
    app.settle()


def row(app, name):
    return app.page.locator("table.files tr", has_text=name)


def expect_state(app, text):
    expect(app.page.locator(".save-state")).to_contain_text(text)
