"""The wheel, in a clean environment outside the checkout. TFDASH_SOURCE and TFDASH_PYTHON choose
another requirement (such as git+file://...) and interpreter."""

import os
import shutil
import subprocess
import sys

from playwright.sync_api import sync_playwright

from tests.browser.driver import PAGES, ROOT, Dashboard, launch_chromium, server


def build_wheel(folder):
    # From a copy of the tracked files, so that nothing stale or ignored can get in.
    for name in subprocess.check_output(["git", "ls-files"], cwd=ROOT, text=True).splitlines():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    subprocess.run([sys.executable, "-m", "build", folder], check=True, capture_output=True)
    return next(folder.glob("dist/*.whl"))


def test_the_installed_dashboard_has_its_samples_and_catalog(tmp_path):
    source = os.environ.get("TFDASH_SOURCE") or build_wheel(tmp_path / "source")
    subprocess.run(
        [os.environ.get("TFDASH_PYTHON", sys.executable), "-m", "venv", tmp_path / "env"],
        check=True,
    )
    subprocess.run([tmp_path / "env/bin/pip", "install", "--quiet", source], check=True)
    command = [tmp_path / "env/bin/tfdash", "serve", "--no-browser", "--port"]
    with sync_playwright() as playwright, server(command, cwd=tmp_path) as process:
        app = Dashboard(launch_chromium(playwright), process.url)
        app.visit("?build=2.10-directml")
        app.expect_answer("In 2.10-directml")
        assert not app.page.get_by_text("Deploy").count()
        for title in PAGES.values():
            app.go(title)
        app.expect_answer("MatrixDeterminant")
