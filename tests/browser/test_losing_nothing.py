"""Each way in which an edit could be lost, judged on the bytes that really come down."""

import re
import urllib.request

import pytest
from playwright.sync_api import expect
from streamlit.proto.BackMsg_pb2 import BackMsg
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg
from websockets.sync.client import connect

from tests.browser.driver import serve_command, server
from tfdash import limits, samples

RUN = "# why\ntrace_level: FULL_TRACE  # for now\ntimeout_in_ms: 0x10\n"


@pytest.fixture
def run(app):
    app.visit("run")
    app.upload("run.pbtxt", RUN.encode())
    expect(app.text_box).to_have_value(RUN)
    return app


def containing(text):
    return re.compile(re.escape(text))


def switch(app, label):
    return app.page.get_by_text(label, exact=True)


def add_line(app, line):
    app.text_box.click()
    app.page.keyboard.press("Control+End")
    app.page.keyboard.insert_text(line)


@pytest.mark.hasty
def test_a_line_typed_and_a_switch_clicked_at_once(run):
    for pause, label in (
        (0, "output_partition_graphs"),
        (80, "report_tensor_allocations_upon_oom"),
    ):
        add_line(run, f"# after {pause} ms\n" + "inter_op_thread_pool: -1\n" * (not pause))
        run.page.keyboard.press("Control+Enter")
        run.page.wait_for_timeout(pause)
        switch(run, label).click()
        expect(run.text_box).to_have_value(containing(f"{label}: true"))
        run.settle()
    lines = run.export().decode().splitlines()
    assert sorted(lines) == sorted(
        [
            *RUN.splitlines(),
            "# after 0 ms",
            "# after 80 ms",
            "inter_op_thread_pool: -1",
            "output_partition_graphs: true",
            "report_tensor_allocations_upon_oom: true",
        ]
    )


@pytest.mark.hasty
def test_a_field_typed_and_then_at_once_the_text(run):
    run.field("timeout_in_ms").fill("99")
    add_line(run, "inter_op_thread_pool: -1\n")
    expect(run.page.locator(".changes")).to_contain_text("99")  # answered while the box is typed in
    run.page.keyboard.insert_text("# more\n")
    assert run.export().decode() == RUN.replace("0x10", "99") + "inter_op_thread_pool: -1\n# more\n"


@pytest.mark.hasty
def test_the_text_can_take_back_what_the_form_did(run):
    run.type("timeout_in_ms", "99")
    expect(run.text_box).to_have_value(RUN.replace("0x10", "99"))
    run.text_box.fill(RUN)
    assert run.export().decode() == RUN


@pytest.mark.hasty
def test_a_typo_is_mended_after_the_form_and_undo_have_moved_on(run):
    run.type("collective_graph_key", "4")
    expect(run.text_box).to_have_value(containing("collective_graph_key: 4"))
    add_line(run, "inter_op_thread_pol: -1\n")
    run.page.keyboard.press("Control+Enter")
    run.expect_notice("Not applied")
    run.click("Undo")
    run.type("timeout_in_ms", "99")
    run.choose("trace_level", "SOFTWARE_TRACE")
    run.export()
    assert "not in this export" in run.export_dialog_text
    run.text_box.fill(run.text_box.input_value().replace("_pol:", "_pool:"))
    changed = RUN.replace("0x10", "99").replace("FULL", "SOFTWARE")
    assert run.export().decode() == changed + "inter_op_thread_pool: -1\n"


def test_two_tabs_edit_one_file(run):
    other = run.new_tab()
    run.type("timeout_in_ms", "99")
    add_line(other, "inter_op_thread_pool: -1  # from the other tab\n")
    other.page.keyboard.press("Control+Enter")
    expect(other.field("timeout_in_ms")).to_have_value("99")
    run.choose("trace_level", "SOFTWARE_TRACE")
    both = RUN + "inter_op_thread_pool: -1  # from the other tab\n"
    assert run.export().decode() == both.replace("0x10", "99").replace("FULL", "SOFTWARE")
    other.choose("trace_level", "HARDWARE_TRACE")
    other.expect_notice("trace_level had also been changed elsewhere")
    other.click("Undo")
    other.click("Undo")  # its own two changes, and not the first tab's
    assert other.export().decode() == RUN.replace("0x10", "99").replace("FULL", "SOFTWARE")


def test_a_file_that_one_tab_closes_and_another_edits(run):
    other = run.new_tab()
    other.page.locator(".st-key-close button").click()
    expect(other.text_box).not_to_have_value(RUN)
    run.type("timeout_in_ms", "99")
    assert run.export().decode() == RUN.replace("0x10", "99")


@pytest.mark.hasty
def test_a_field_typed_just_before_leaving_the_page(run):
    run.field("timeout_in_ms").fill("99")
    run.go("Coverage")
    run.go("Run options")
    assert run.export().decode() == RUN.replace("0x10", "99")


def test_refused_text_stays_and_close_asks_about_a_draft(run):
    run.type("timeout_in_ms", "2 s")
    run.expect_notice("2 s is not a valid value")
    expect(run.field("timeout_in_ms")).to_have_value("2 s")
    assert run.export().decode() == RUN and "not in this export" in run.export_dialog_text
    add_line(run, "a long thought, not yet a field")
    run.page.keyboard.press("Control+Enter")
    run.expect_notice("Not applied")
    run.page.reload()
    run.expect_page("Run options")
    expect(run.text_box).to_have_value(containing("a long thought"))
    run.page.get_by_test_id("stMain").get_by_role("button", name="Close").click()
    expect(run.page.get_by_text("Discard the text that I typed and close")).to_be_visible()


@pytest.mark.hasty
def test_line_ends_and_encoding_stay(app):
    def saved(text):
        return text.replace("\n", "\r\n").encode("utf-16")

    app.visit("run")
    app.upload("windows.pbtxt", saved(RUN))
    app.type("timeout_in_ms", "99")
    add_line(app, "# typed here\n")
    assert app.export() == saved(RUN.replace("0x10", "99") + "# typed here\n")
    assert "+timeout_in_ms: 99" in app.export_dialog_text


@pytest.mark.hasty
def test_a_preset_says_what_it_removes_and_export_names_errors(app):
    app.visit("session")
    app.upload("a.pbtxt", b"# keep\ngpu_options { allow_growth: true }\n")
    app.choose("Add a common setting", "CPU only")
    app.expect_notice("removed or replaced gpu_options.allow_growth")
    app.click("Undo")
    add_line(app, 'device_count { key: "CPU" value: 0 }\n')
    assert app.export().startswith(b"# keep\ngpu_options { allow_growth: true }\n")
    assert "✕ Error" in app.export_dialog_text


def test_serving_files_merge_and_their_batching_is_in_the_form(app):
    original = samples.read("serving_platform.config")
    other = (
        'platform_configs { key: "tensorflow" value { source_adapter_config {'
        " [type.googleapis.com/tensorflow.serving.SavedModelBundleSourceAdapterConfig]"
        " { legacy_config { session_config { placement_period: 7 } } } } } }"
    )
    app.visit("session")
    app.upload("other.config", other.encode())
    app.upload("platform.config", original)
    app.type("Search all fields", "max_batch")
    app.type("max_batch_size", "64")
    app.tab("Side by side")
    assert len(app.rows("side_by_side")[0]) == 4  # the sample that filled the page is not there
    app.choose("Merge another into this file", "other.config")
    kept = [line for line in app.export().splitlines() if b"placement_period: 7" not in line]
    changed = original.replace(b"value: 32", b"value: 64")
    assert kept == changed.splitlines() and changed != original and b"period: 7" in app.export()


def look_without_drawing(url):
    """A new visitor's run of the Run options page. A browser would take seconds to draw it."""
    request = urllib.request.Request(url, headers={"Accept": "text/html"})
    with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request) as page:
        cookie = {"Cookie": page.headers["set-cookie"].partition(";")[0]}
    address = f"{url.replace('http', 'ws')}/_stcore/stream"
    with connect(address, origin=url, additional_headers=cookie, proxy=None) as socket:
        socket.send(BackMsg(rerun_script={"page_name": "run"}).SerializeToString())
        drawn = b""
        while not ForwardMsg.FromString(reply := socket.recv(60)).HasField("script_finished"):
            drawn += reply
    assert b"run_timeout.pbtxt" in drawn


def test_idle_visitors_do_not_push_out_an_edit(new_visitor, own_port):
    with server(serve_command("sample_configs/run_timeout.pbtxt"), own_port) as process:
        app = new_visitor(process.url)
        app.visit("run")
        app.type("timeout_in_ms", "99")
        for _ in range(limits.WORKSPACES + 8):
            look_without_drawing(process.url)
        app.page.reload()
        app.expect_page("Run options")
        assert app.export() == samples.read("run_timeout.pbtxt").replace(b": 2000", b": 99")


def test_comments_that_go_with_their_block_are_quoted(app):
    app.visit_any_page()
    app.upload("a.pbtxt", b"gpu_options {\n  allow_growth: true  # shared card\n}\n")
    app.choose("Add a common setting", "CPU only")
    app.expect_notice('"# shared card"')
