"""A real git repository, a real server and a real browser."""

import random
import re
import resource
import sys

import pytest
from playwright.sync_api import expect

from tests.browser.project_driver import expect_state, git, press, project_server, repository, row

REQUEST = "client/request.pbtxt"


@pytest.fixture(scope="module")
def running(tmp_path_factory, own_port):
    folder = repository(tmp_path_factory.mktemp("project") / "repo")
    with project_server(folder, port=own_port) as process:
        yield folder, process


@pytest.fixture
def folder(running):
    yield running[0]
    git(running[0], "checkout", "--quiet", "--force", "main")
    git(running[0], "clean", "--quiet", "--force", "-d")


@pytest.fixture
def app(running, folder, new_visitor):
    return new_visitor(running[1].url)


def enter(app, process, name):
    app.visit(f"files?file={name}&token={process.token}")


def retype(app, old, new):
    assert old in app.text_box.input_value()
    app.text_box.fill(app.text_box.input_value().replace(old, new))
    app.text_box.press("Control+Enter")
    app.settle()


def test_waiting_ends_though_the_page_polls_and_a_late_tick_gets_no_answer(app, running):
    app.context.add_init_script("""{
      const repeat = window.setInterval;
      window.ticks = [];
      window.setInterval = (tick, delay) => {
        if (delay === 1000) ticks.push(tick);
        return repeat(tick, delay);
      };
    }""")
    app.visit(f"?token={running[1].token}")
    app.go("Run options")
    assert app.page.evaluate("ticks.map(tick => tick()).length")  # those of the list of files
    app.settle()


def test_a_mistake_in_the_settings_is_said_once_and_leads_to_its_line(app, running, folder):
    text = (file := folder / "tfdash.toml").read_text()
    file.write_text(text.replace("builds", "bulds", 1))
    enter(app, running[1], REQUEST)
    app.expect_page("Run options")
    app.expect_answer('tfdash.toml:4:1: there is no key "bulds"')
    assert app.params["file"] == REQUEST
    app.click("Open tfdash.toml", "link")
    expect(app.page.locator(".editor .error")).to_contain_text("bulds")

    app.go("Files")  # in the sidebar, where it is already the open page
    app.expect_answer("8 cannot be checked")
    assert app.page.get_by_test_id("stMain").inner_text().count("bulds") == 1
    app.click("Open tfdash.toml", "link")
    retype(app, "bulds", "builds")
    enter(app, running[1], REQUEST)
    app.expect_answer("Nothing wrong found")

    app.text_box.fill("timeout_in_ms: soon")
    app.go("Files")
    app.expect_answer("1 has warnings and 1 cannot be saved yet")
    expect(row(app, REQUEST)).to_contain_text("The text that you typed has an error")


def test_a_branch_switch_under_unsaved_edits(app, running, folder):
    text = (file := folder / REQUEST).read_text()
    branches = {
        "apart": text + "# from the branch\n",
        "colliding": text.replace("2000", "900"),
        "without": None,
    }
    for branch, contents in branches.items():
        git(folder, "switch", "--quiet", "--create", branch, "main")
        file.write_text(contents) if contents else file.unlink()
        git(folder, "commit", "--quiet", "--all", "--message", branch)
    git(folder, "switch", "--quiet", "main")
    enter(app, running[1], REQUEST)
    app.type("timeout_in_ms", "1500")
    conflict = app.page.locator(".st-key-conflict")

    git(folder, "switch", "--quiet", "apart")
    app.expect_notice("Your unsaved edits were merged")
    expect(app.text_box).to_have_value(branches["apart"].replace("2000", "1500"))

    git(folder, "switch", "--quiet", "without")
    expect(conflict).to_contain_text("is no longer on disk")
    expect_state(app, "is no longer on disk")
    press(app, "save")
    assert git(folder, "status", "--short") == ""

    git(folder, "switch", "--quiet", "colliding")
    expect(conflict.locator("ins")).to_contain_text(["timeout_in_ms: 900", "timeout_in_ms: 1500"])
    press(app, "save")
    app.expect_notice("Not saved.")
    assert git(folder, "status", "--short") == ""
    press(app, "keep_mine")
    press(app, "save")
    assert file.read_text() == text.replace("2000", "1500")


@pytest.mark.hasty
def test_two_tabs_an_editor_and_saves_that_fail(app, running, folder):
    text, pid = (file := folder / REQUEST).read_text(), running[1].pid
    enter(app, running[1], REQUEST)
    other = app.new_tab()
    retype(app, "# The RunOptions", "# first tab\n# The RunOptions")
    other.type("timeout_in_ms", "1500")
    file.write_text(text := text + "# the editor\n")

    file.chmod(0o444)
    press(app, "save")
    app.expect_notice(f"{REQUEST}: The file is read-only. Nothing was written.")
    file.chmod(0o644)
    if sys.platform == "linux":  # as on a full disk, the write stops halfway
        limits = resource.prlimit(pid, resource.RLIMIT_FSIZE)
        resource.prlimit(pid, resource.RLIMIT_FSIZE, (100, limits[1]))
        try:
            press(app, "save")
        finally:
            resource.prlimit(pid, resource.RLIMIT_FSIZE, limits)
        app.expect_notice("File too large. Nothing was written.")
    assert {path: path.read_text() for path in file.parent.iterdir()} == {file: text}

    app.text_box.fill(app.text_box.input_value() + "# typed, and then Save at once\n")
    press(app, "save")
    expected = f"# first tab\n{text.replace('2000', '1500')}# typed, and then Save at once\n"
    assert file.read_text() == expected
    expect(other.text_box).to_have_value(expected)


def test_no_line_is_lost_in_a_seeded_walk_of_two_tabs_and_an_editor(app, running, folder):
    """tests/project/test_disk.py takes many more such walks, without a browser."""
    file, choices = folder / REQUEST, random.Random(18)
    original = file.read_text().splitlines()
    enter(app, running[1], REQUEST)
    tabs, typed, on_disk = [app, app.new_tab()], [], []

    def with_line(text, line):
        lines = text.splitlines()
        lines.insert(choices.randrange(len(lines) + 1), line)
        return "\n".join(lines) + "\n"

    steps = choices.sample(["type", "editor", "save"], 9, counts=[4, 3, 2])
    for number, step in enumerate([*steps, "save"]):
        tab, line = tabs[number % 2], f"# {step} {number}"
        if step == "type":
            tab.text_box.fill(with_line(tab.text_box.input_value(), line))
            tab.text_box.press("Control+Enter")
            tab.settle()
            typed.append(line)
        elif step == "editor":
            file.write_text(with_line(file.read_text(), line))
            on_disk.append(line)
        else:
            press(tab, "save")
            on_disk, typed = on_disk + typed, []
        assert sorted(file.read_text().splitlines()) == sorted(original + on_disk), steps
    assert len(on_disk) == 7


def test_settings_new_save_as_revert_and_save_all(app, running, folder):
    enter(app, running[1], "tfdash.toml")
    settings = (folder / "tfdash.toml").read_text()
    retype(app, 'builds = ["2.15"]', 'build = ["2.15"]')
    app.expect_answer('tfdash.toml:17:1: an override has no key "build". Did you mean "builds"?')
    expect(app.page.locator(".editor .error")).to_have_text('build = ["2.15"]')
    press(app, "revert")
    retype(app, "15360:14999", "24576:24000")
    press(app, "all_files")
    app.expect_answer("no errors or warnings")

    def name_the_file(key, name, submit):
        press(app, key)
        app.field("Path in the project").fill(name)
        app.click(submit)

    name_the_file("new", "../outside.pbtxt", "Create")
    expect(app.page.get_by_role("dialog")).to_contain_text("outside the project")
    app.page.keyboard.press("Escape")
    app.settle()
    enter(app, running[1], REQUEST)
    name_the_file("save_as", "client/copy.json", "Save the new file")
    expect_state(app, "client/copy.json is saved")
    app.type("timeout_in_ms", "5")
    app.go("Files")
    expect(row(app, "copy.json")).to_contain_text("Unsaved")
    press(app, "save_all")
    assert re.search(r'"timeout_?[iI]n_?[mM]s": "?5\b', (folder / "client/copy.json").read_text())
    assert (folder / "tfdash.toml").read_text() == settings.replace("15360:14999", "24576:24000")
    name_the_file("new", "staging/session.pbtxt", "Create")
    expect_state(app, "staging/session.pbtxt is saved")
    changed = git(folder, "status", "--short").splitlines()
    assert changed == ["M tfdash.toml", "?? client/copy.json", "?? staging/"]
    assert [path.name for path in folder.parent.iterdir()] == ["repo"]
