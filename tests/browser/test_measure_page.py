"""The Measure page and Run, with the stand-in interpreter."""

import base64
import csv
import json
import urllib.error
import urllib.request

import pytest
from playwright.sync_api import expect

from tests.browser.driver import serve_command, server
from tests.browser.project_driver import project_server
from tests.runs import pretending, readers
from tests.runs.test_processes import assert_nothing_is_left, wait_for
from tfdash.protos.schema import message_class

CROWDED = "# One for each core of the node.\nintra_op_parallelism_threads: 64\n"


@pytest.fixture
def measuring(new_visitor, own_port, tmp_path):
    """A visitor of a server that can measure, with its token, interpreter and project."""
    python, project = pretending.interpreter(tmp_path, [4000]), tmp_path / "project"
    pretending.model(project, "ranker", slowdown=0.5)
    pretending.model(project, "tagger", inputs={"words": ("int32", [-1, -1])})
    pretending.model(project, "stuck", fault="hang")
    (project / "session.pbtxt").write_text(CROWDED)
    (project / "tfdash.toml").write_text(
        '[env]\nPYTHONSTARTUP = "x.py"\nTF_XLA_FLAGS = "--x"\nTF_GPU_THREAD_COUNT = "3"\n'
    )
    with project_server(project, "--python", python, port=own_port) as process:
        yield new_visitor(process.url), process.token, python, project


def start_and_expect(app, words):
    app.page.get_by_role("button", name="Start").click()
    expect(app.page.locator(".lead")).to_contain_text(words, timeout=120_000)
    app.settle()


def test_without_python_there_is_a_sample_that_downloads_and_opens_again(app):
    app.visit("measure")
    app.expect_notice("--python EXE")
    expect(app.page.get_by_role("button", name="Start")).to_have_count(0)
    answer, saved = app.page.locator(".lead").inner_text(), app.export()
    assert json.loads(saved)["answer"] == answer
    rows = [row.split("\t") for row in app.page.locator(".st-key-measured tr").all_inner_texts()]
    assert len(rows) == 1 + len(json.loads(saved)["trials"])
    assert list(csv.reader(app.export("CSV").decode("utf-8-sig").splitlines())) == rows
    assert "measure_tune.csv" in app.export_dialog_text

    app.upload("refused.json", (readers.FORMAT_1 / "plan_refused.json").read_bytes())
    app.expect_answer("It does not fit")
    expect(app.page.locator(".st-key-applying")).to_have_count(0)

    app.go("Run options")
    expect(app.page.locator(".st-key-start_run")).to_have_count(0)
    hostile = "![x](http://127.0.0.1:9/x) <b>"
    app.upload("mine.json", json.dumps(json.loads(saved) | {"answer": hostile}).encode())
    app.expect_page("Measure")
    app.expect_answer(hostile)
    app.click("Open as a new config")
    app.expect_page("Session config")
    assert app.params["session"] == "tuned.pbtxt"


@pytest.mark.hasty
def test_tuning_and_planning_end_in_a_saved_file(measuring):
    app, token, python, project = measuring
    link = (
        "job=Tune+the+config&model=ranker&batches=1&python=/bin/false"
        "&env=LD_PRELOAD%3Dx.so%0AXLA_FLAGS%3D--x%0ATF_GPU_THREAD_MODE%3Dgpu_private"
    )
    app.visit(f"measure?{link}&token={token}")
    assert pretending.events(python, "start") == []
    app.choose("Session config", "session.pbtxt")  # which is not open yet
    start_and_expect(app, "Use intra-op 2")
    environment = pretending.events(python, "start")[0]["environment"]
    assert environment["TF_GPU_THREAD_MODE"] == "gpu_private"
    assert environment["TF_GPU_THREAD_COUNT"] == "3"
    assert not {"LD_PRELOAD", "XLA_FLAGS", "PYTHONSTARTUP", "TF_XLA_FLAGS"} & environment.keys()

    app.click("Apply")
    expect(app.page.get_by_role("button", name="Apply")).to_be_disabled()
    app.click("Undo")
    expect(app.page.get_by_role("button", name="Undo")).to_be_disabled()  # it was one step
    app.click("Apply")

    app.page.get_by_text("Plan a GPU split").click()
    app.settle()
    app.choose("Models", "tagger")
    app.page.keyboard.press("Escape")
    app.click("Start")
    app.expect_notice('"words" is [batch, ?]')
    app.field("Shapes (needed)").fill("words=1,16")  # and no Enter
    start_and_expect(app, "It fits: 2 slices")
    app.click("Apply")
    app.click("Save")
    saved = wait_for(lambda: (text := (project / "session.pbtxt").read_text()) != CROWDED and text)
    assert saved.startswith(CROWDED.replace("64", "2")) and saved.count("392") == 2


def test_a_run_outlives_a_reload_until_it_is_cancelled_and_run_leads_to_the_trace(measuring):
    app, token, python, _ = measuring
    app.visit(f"measure?model=stuck&token={token}")
    app.page.get_by_role("button", name="Start").click()
    wait_for(lambda: pretending.events(python, "hang"))
    app.page.reload()
    expect(app.page.locator(".st-key-progress")).to_contain_text("Running stuck at batch 1")
    expect(app.page.get_by_role("button", name="Start")).to_be_disabled()
    app.page.get_by_test_id("stSidebarNavLink").get_by_text("Run options").click()
    expect(app.page.locator(".st-key-start_run button:visible")).to_be_disabled()
    app.page.get_by_role("button", name="Cancel").click()
    app.expect_notice("The run of stuck was cancelled.")
    assert_nothing_is_left(python)

    app.choose("Model", "ranker")
    app.type("timeout_in_ms", "1234")
    app.page.locator(".st-key-start_run button:visible").click()
    app.expect_page("Trace")
    assert app.params["trace"] == "trace_ranker_run_full_trace.pb"
    app.expect_notice("TF_XLA_FLAGS was left out")
    sent = base64.b64decode(pretending.events(python, "feed")[-1]["options"])
    assert message_class("RunOptions").FromString(sent).timeout_in_ms == 1234

    app.go("Measure")
    app.expect_answer("ranker ran at batch 1")
    assert json.loads(app.export())["machine"]["tensorflow"] == "2.22.0"
    assert "run_of_ranker.json" in app.export_dialog_text

    app.field("Batches").fill("2 4")
    start_and_expect(app, "ranker is fastest at batch 4")
    expect(app.page.locator(".js-plotly-plot")).to_have_count(2)


def test_a_server_that_can_run_models_needs_the_token_even_with_no_project(tmp_path):
    python = pretending.interpreter(tmp_path)
    direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
    command = serve_command(pretending.model(tmp_path), "--python", python)
    with server(command) as process, pytest.raises(urllib.error.HTTPError, match="403"):
        direct.open(f"{process.url}/measure")
