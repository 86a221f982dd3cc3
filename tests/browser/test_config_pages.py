import pytest
from playwright.sync_api import expect

import tfdash
from tests.browser.driver import serve_command, server
from tfdash import samples


def entries(data):
    return tfdash.read(data, "ConfigProto").message.gpu_options.experimental.virtual_devices


@pytest.mark.hasty
def test_run_options_are_edited_and_downloaded(app):
    app.visit("run")
    assert app.export() == samples.read("run_full_trace.pbtxt")
    app.type("collective_graph_key", "9223372036854775807")
    app.choose("trace_level", "SOFTWARE_TRACE")
    app.click("Add")
    app.type("node_name", "dense/MatMul")
    app.type("debug_ops", "DebugIdentity, DebugNanCount")
    app.type("debug_urls", "/tmp/dumps")
    app.expect_answer("TensorFlow 2.22 refuses")
    app.click("Apply fix")
    app.type("inter_op_thread_pool", "many")
    app.expect_notice("many is not a valid value")
    app.go("Coverage")
    app.go("Run options")
    app.page.reload()
    app.expect_answer("Nothing wrong")
    for typed in range(1, 5):
        app.field("timeout_in_ms").fill(str(typed))  # no Enter, no pause
        options = tfdash.read(app.export("Binary"), "RunOptions").message
        assert options.timeout_in_ms == typed
    watch = options.debug_options.debug_tensor_watch_opts[0]
    assert (options.trace_level, options.experimental.collective_graph_key) == (1, 2**63 - 1)
    assert (list(watch.debug_ops), list(watch.debug_urls)) == (
        ["DebugIdentity", "DebugNanCount"],
        ["file:///tmp/dumps"],
    )
    app.click("Undo")
    expect(app.field("timeout_in_ms")).to_have_value("3")
    app.click("Reset")
    assert app.export() == samples.read("run_full_trace.pbtxt")


def test_unknown_fields_survive_and_a_bad_file_changes_nothing(app):
    app.visit("run")
    app.upload("newer.pb", bytes.fromhex("0807 10e807 2801 3801 980601"))
    app.type("timeout_in_ms", "5")
    app.upload("bad.pbtxt", b"trace_level: FULL_TRACE\ntimeout_ms: 3\n")
    expect(app.page.locator(".notice")).to_contain_text(
        'bad.pbtxt:2:1: RunOptions has no field "timeout_ms"'
    )
    assert app.export("Binary") == bytes.fromhex("0807 1005 2801 3801 980601")
    app.export("JSON")
    assert "Unknown fields" in app.export_dialog_text


def test_c_array_is_changed_and_exported_for_go(app):
    app.visit_any_page()
    app.paste("uint8_t config[11] = {0x32, 0x09, 0x09, 0, 0, 0, 0, 0, 0, 0xe0, 0x3f};")
    app.expect_page("Session config")
    app.type("Search all fields", "fraction")
    app.type("per_process_gpu_memory_fraction", "0.25")
    expect(app.page.locator(".st-key-text_editor textarea")).to_have_value(
        "gpu_options {\n  per_process_gpu_memory_fraction: 0.25\n}\n"
    )
    code = app.export("Go")
    assert b"tf.SessionOptions{Config: []byte{" in code
    assert tfdash.write(tfdash.read(code), "hex") == b"320909000000000000d03f\n"


def test_text_editor_keeps_a_draft_and_stays_in_step(app):
    app.visit("session")
    editor = app.page.locator(".st-key-text_editor textarea")
    editor.fill("intra_op_parallelism_threads: 3\nallow_growth: true")
    editor.press("Control+Enter")
    expect(app.page.locator(".notice")).to_contain_text("It belongs under gpu_options")
    expect(editor).to_have_value("intra_op_parallelism_threads: 3\nallow_growth: true")
    app.type("placement_period", "2")
    app.export()
    assert "not in this export" in app.export_dialog_text
    expect(editor).to_have_value("intra_op_parallelism_threads: 3\nallow_growth: true")
    editor.fill("intra_op_parallelism_threads: 3")
    editor.press("Control+Enter")
    expect(app.field("intra_op_parallelism_threads")).to_have_value("3")


def test_ambiguous_bytes_ask_and_configs_merge_side_by_side(app):
    app.visit("session")
    app.paste("1004")
    expect(app.page.locator(".notice")).to_contain_text("Choose the one that you mean")
    app.click("ConfigProto (hex)")
    app.upload("two.pbtxt", samples.read("split_two_cards.pbtxt"))
    app.upload("one.pbtxt", samples.read("split_one_card.pbtxt"))
    app.go("Session config")
    app.tab("Side by side")
    assert ["≠", "intra_op_parallelism_threads", "", "4", ""] in app.rows("side_by_side")
    app.choose("Merge another into this file", "two.pbtxt")
    expect(app.page.locator(".notice")).to_contain_text("Merging appends")
    assert len(entries(app.export("Binary"))) == 3
    app.page.get_by_test_id("stMain").get_by_role("button", name="Close").click()
    app.click("Discard my changes and close")
    expect(app.page.locator(".st-key-undo button").first).to_be_disabled()


def test_link_opens_on_another_server_and_shares_no_workspace(app, new_visitor, own_port):
    app.visit("run")
    app.type("timeout_in_ms", "777")
    link = app.link()
    assert app.page.context.cookies()[0]["value"] not in link
    stranger = new_visitor(app.url)
    stranger.visit("run")
    expect(stranger.field("timeout_in_ms")).to_have_value("")
    with server(serve_command(), own_port) as other:
        recipient = new_visitor(other.url)
        recipient.visit(link.removeprefix(f"{app.url}/"))
        recipient.expect_page("Run options")
        expect(recipient.field("timeout_in_ms")).to_have_value("777")
