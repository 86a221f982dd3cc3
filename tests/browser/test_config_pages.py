from playwright.sync_api import expect

import tfdash
from tests.browser.driver import Dashboard, serve_command, server
from tfdash import samples
from tfdash.protos.schema import unpacked

MEMORY, PRIORITY = 0.45, 0.7  # where the columns of the slice table are


def entries(data):
    return tfdash.read(data, "ConfigProto").message.gpu_options.experimental.virtual_devices


def test_run_options_are_edited_and_downloaded(app):
    app.visit("run")
    assert app.export() == samples.read("run_full_trace.pbtxt")
    app.type("collective_graph_key", "9223372036854775807")
    app.choose("trace_level", "SOFTWARE_TRACE")
    app.click("Add")
    app.type("node_name", "dense/MatMul")
    app.type("debug_ops", "DebugIdentity, DebugNanCount")
    app.type("debug_urls", "/tmp/dumps")
    app.expect_answer("TensorFlow refuses")
    app.click("Apply fix")
    app.type("inter_op_thread_pool", "many")
    expect(app.page.locator(".notice")).to_contain_text("many is not a valid value")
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


def test_slices_are_edited_added_and_removed(app):
    app.visit("split")
    app.expect_answer("4 GPU devices on 2 cards")
    for row, mib in enumerate(("1000", "2000", "3000.5", "20000")):
        app.edit_cell("slices", row, MEMORY, mib)
    app.edit_cell("slices", 1, PRIORITY, "-2")
    expect(app.page.locator(".st-key-layout")).to_contain_text("overflow 6,616 MiB")
    app.add_row("slices")
    app.expect_answer("5 GPU devices")
    app.remove_row("slices", 0)
    app.remove_row("slices", 0)
    app.expect_answer("3 GPU devices")
    app.click("Undo")
    app.go("Session config")
    app.go("GPU split")
    app.page.reload()
    app.expect_answer("4 GPU devices")
    first, second = entries(app.export("Binary"))
    assert [list(first.memory_limit_mb), list(second.memory_limit_mb)] == [
        [2000, 1024],
        [3000.5, 20000],
    ]
    assert [list(first.priority), list(first.device_ordinal)] == [[-2, 0], [1, 0]]


def test_refused_split_is_mended_and_cards_come_from_nvidia_smi(app):
    app.visit()
    app.choose("Open a sample", "split_refused.pbtxt")
    app.expect_page("GPU split")
    app.expect_answer(
        "TensorFlow refuses this config. virtual_devices has 2 entries for 1 visible card"
    )
    app.click("Apply fix")
    app.expect_answer("2 GPU devices on 1 card")
    app.paste(
        "name, memory.total [MiB], memory.free [MiB], compute_cap\nTesla T4, 15360 MiB, 5000 MiB,"
        " 7.5\n"
    )
    assert app.rows("cards")[0][-4:] == ["Tesla T4", "15360", "5000", "7.5"]
    app.expect_answer("1 warning")
    app.type("visible_device_list", "1")
    app.expect_answer("names card 1, and the machine has 1 card")


def test_absurd_numbers_do_not_break_the_page(app):
    app.visit("split")
    app.paste("gpu_options { experimental { num_virtual_devices_per_gpu: 2000000000 } }")
    app.expect_answer("Nothing wrong")
    app.go("GPU split")
    app.expect_answer("past the limit of 1,024")
    app.type("num_virtual_devices_per_gpu", "3")
    app.expect_answer("3 GPU devices")
    app.paste("memory_limit_mb: [nan, inf, -inf, 1e30, 8e12]")
    app.expect_answer("5 GPU devices")
    app.edit_cell("slices", 4, MEMORY, "7")
    assert (
        b"memory_limit_mb: nan\nmemory_limit_mb: inf\nmemory_limit_mb: -inf\nmemory_limit_mb:"
        b" 1e+30\nmemory_limit_mb: 7.0\n" in app.export("Text format")
    )


def test_c_array_is_changed_and_exported_for_go(app):
    app.visit()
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


def test_serving_file_is_split_and_keeps_its_batching(app):
    app.visit()
    app.upload("platform.config", samples.read("serving_platform.config"))
    app.go("GPU split")
    app.click("Split evenly")
    app.expect_answer("2 GPU devices on 1 card")
    platforms = tfdash.read(app.export("Serving platform config")).message
    bundle = unpacked(platforms.platform_configs["tensorflow"].source_adapter_config).legacy_config
    assert list(bundle.batching_parameters.allowed_batch_sizes) == [8, 16, 32]
    assert bundle.enable_model_warmup
    # A V100 keeps 1,050 of its 16,384 MiB in reserve.
    assert list(
        bundle.session_config.gpu_options.experimental.virtual_devices[0].memory_limit_mb
    ) == [7667, 7667]


def test_ambiguous_bytes_ask_and_configs_merge_side_by_side(app):
    app.visit("session")
    app.paste("1004")
    expect(app.page.locator(".notice")).to_contain_text("Which is meant?")
    app.click("ConfigProto (hex)")
    app.upload("one.pbtxt", samples.read("split_one_card.pbtxt"))
    app.go("Session config")
    app.tab("Side by side")
    assert ["≠", "intra_op_parallelism_threads", "", "", "4"] in app.rows("side_by_side")
    app.choose("Merge another into the first", "split_two_cards.pbtxt")
    expect(app.page.locator(".notice")).to_contain_text("Merging appends")
    assert len(entries(app.export("Binary"))) == 3
    app.page.get_by_test_id("stMain").get_by_role("button", name="Close").click()
    app.click("Discard my changes and close")
    expect(app.page.locator(".st-key-undo button").first).to_be_disabled()


def test_link_opens_on_another_server_and_shares_no_workspace(app, browser):
    app.visit("run")
    app.type("timeout_in_ms", "777")
    app.click("Export")
    app.page.get_by_role("dialog").get_by_text("Link", exact=True).click()
    link = app.page.get_by_role("dialog").locator("code", has_text="config=").inner_text()
    assert app.context.cookies()[0]["value"] not in link
    stranger = Dashboard(browser, app.url)
    stranger.visit("run")
    expect(stranger.field("timeout_in_ms")).to_have_value("")
    with server(serve_command()) as other:
        stranger.page.goto(link.replace(app.url, other.url))
        stranger.expect_page("Run options")
        expect(stranger.field("timeout_in_ms")).to_have_value("777")
    stranger.context.close()
