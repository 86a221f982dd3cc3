import pytest
from playwright.sync_api import expect

import tfdash
from tests.jobs.test_split import weights
from tests.readers import CASES
from tfdash import samples
from tfdash.protos.schema import unpacked
from tfdash.ui.pages.split.environment_editor import PASTE_LABEL

MEMORY, PRIORITY = 0.45, 0.7  # where the columns of the slice table are
KEPT = b"""# Reviewed by the platform team.\r
gpu_options {\r
\texperimental {\r
\t\tvirtual_devices { memory_limit_mb: [1e3, 2000] }  # the rankers\r
\t\t# The second card is the indexer's.\r
\t\tvirtual_devices { memory_limit_mb: 3000 }\r
\t}\r
}\r
"""
# Only the canvas shows how a number is drawn; the grid's accessible copy has the value.
NOTE_DRAWN_TEXT = """() => {
    window.drawn = new Set();
    window.drawText ??= CanvasRenderingContext2D.prototype.fillText;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...more) {
        window.drawn.add(text);
        window.drawText.call(this, text, ...more);
    };
}"""
T4 = "name, memory.total [MiB], memory.free [MiB], compute_cap\nTesla T4, 15360 MiB, 5000 MiB, 7.5"
DEFAULTS_TO_CARD_0 = """import os
os.environ.setdefault("CUDA_VISIBLE_DEVICES", "0")
tf.config.threading.set_intra_op_parallelism_threads(2)
"""
PASTE_BOX = "Paste what nvidia-smi prints, then press Ctrl+Enter"


@pytest.fixture
def kept(app):
    app.visit("split")
    app.page.evaluate(NOTE_DRAWN_TEXT)
    app.upload("kept.pbtxt", KEPT)
    app.expect_answer("TensorFlow 2.22 creates 3 GPU devices on 2 cards")
    return app


def devices(data, cards=2):
    found = tfdash.split(data, ["16384"] * cards).devices
    return [(device.physical, device.memory_bytes >> 20) for device in found]


def picture(app):
    return app.page.locator(".layout")


def test_a_slice_edit_changes_one_number_of_the_file_and_is_drawn_as_typed(kept):
    kept.edit_cell("slices", 2, MEMORY, "1024.1")
    assert kept.export() == KEPT.replace(b"3000", b"1024.1")
    assert {"1000", "2000", "1024.1"} <= set(kept.page.evaluate("[...window.drawn]"))


def test_two_tabs_edit_the_slices_that_they_showed(kept):
    other = kept.new_tab()
    other.remove_row("slices", 0)
    kept.page.bring_to_front()
    kept.edit_cell("slices", 1, MEMORY, "2500")  # still the second row here
    assert kept.export() == KEPT.replace(b"1e3, 2000", b"2500")


def test_a_new_slice_comes_last_and_a_card_is_left_whole(kept):
    kept.add_row("slices")
    kept.expect_notice("keep their numbers")
    kept.edit_cell("slices", 3, MEMORY, "500")
    data = kept.export()
    assert devices(data) == [(0, 1000), (0, 2000), (1, 3000), (0, 500)]
    assert data.count(b"#") == 3
    kept.choose("Card", "Card 1")
    kept.click("Leave this card whole")
    kept.expect_notice("ordinals were removed")
    assert devices(kept.export()) == [(0, 1000), (0, 2000), (0, 500), (1, 14848)]


def test_slices_outlast_undo_a_page_switch_and_a_reload(app):
    app.visit("split")
    app.edit_cell("slices", 3, MEMORY, "20000")
    app.edit_cell("slices", 1, PRIORITY, "-2")
    # The sample's card 1 has a slice of 4,096 too, and a V100 has 15,734 MiB free.
    expect(picture(app)).to_contain_text("overflow 8,362 MiB")
    hatching, device = (picture(app).locator(kind).last for kind in (".past", ".device"))
    box = device.bounding_box()
    assert hatching.bounding_box()["y"] >= box["y"] + box["height"]
    app.remove_row("slices", 0)
    app.expect_answer("3 GPU devices")
    app.click("Undo")
    app.go("Session config")
    app.go("GPU split")
    app.page.reload()
    app.expect_answer("4 GPU devices")
    options = tfdash.read(app.export("Binary"), "ConfigProto").message.gpu_options
    first, second = options.experimental.virtual_devices
    assert (first.priority, second.memory_limit_mb) == ([-1, -2], [4096, 20000])


def test_a_refused_paste_stays_to_be_mended_and_undo_covers_the_cards(kept):
    kept.tab("Cards")
    kept.type(PASTE_BOX, T4.replace("5000 MiB", "[N/A]"), "Control+Enter")
    kept.expect_notice("Enter each card's total and free memory")
    expect(kept.field(PASTE_BOX)).to_have_value(T4.replace("5000 MiB", "[N/A]"))
    table = (CASES / "nvidia-smi/driver-535-windows.txt").read_text()
    kept.type(PASTE_BOX, table, "Control+Enter")
    kept.expect_answer("refuses this config. virtual_devices has 2 entries for 1 visible card")
    assert kept.rows("cards")[0][-5:-1] == ["NVIDIA GeForce RTX 3060", "12288", "11500", "8.6"]
    assert "8.6" in kept.page.evaluate("[...window.drawn]")
    grid = kept.page.locator(".st-key-cards .dvn-scroller")
    assert grid.evaluate("grid => grid.scrollWidth <= grid.clientWidth")
    kept.click("Apply fix")
    assert devices(kept.export(), 1) == [(0, 1000), (0, 2000), (0, 3000)]
    kept.click("Undo")
    kept.click("Undo")
    kept.expect_answer("3 GPU devices on 2 cards")
    assert kept.export() == KEPT


def test_a_fix_that_a_part_cannot_hold_makes_it_a_whole_config(app):
    app.visit("split")
    app.paste(f"{T4}\n{T4.splitlines()[1]}")
    app.paste("memory_limit_mb: 512")
    app.click("Apply fix")
    assert devices(app.export()) == [(0, 512)]


def test_absurd_numbers_do_not_break_the_page(app):
    app.visit("split?peak=-1e9&models=gone")
    app.expect_notice('the model "gone", which is not here')
    app.expect_notice("not a number of bytes")
    app.paste("gpu_options { experimental { num_virtual_devices_per_gpu: 2000000000 } }")
    app.go("GPU split")
    app.expect_answer("past the limit of 1,024")
    app.tab("Other settings")
    app.type("num_virtual_devices_per_gpu", "3")
    app.expect_answer("3 GPU devices")
    app.paste("memory_limit_mb: [nan, inf, -inf, 1e30, 8e12]")
    app.expect_answer("5 GPU devices")
    app.tab("Slices")
    app.edit_cell("slices", 4, MEMORY, "7")
    assert app.export() == b"memory_limit_mb: [nan, inf, -inf, 1e30, 7]"


def test_a_serving_file_is_split_and_keeps_its_batching(app):
    app.visit("split")
    app.upload("platform.config", samples.read("serving_platform.config"))
    app.go("GPU split")
    app.click("Split evenly")
    app.expect_answer("2 GPU devices on 1 card")
    platforms = tfdash.read(app.export()).message
    bundle = unpacked(platforms.platform_configs["tensorflow"].source_adapter_config).legacy_config
    assert list(bundle.batching_parameters.allowed_batch_sizes) == [8, 16, 32]
    # Public logs show a device of 14,684 MiB on an idle V100.
    (entry,) = bundle.session_config.gpu_options.experimental.virtual_devices
    assert entry.memory_limit_mb == [7342, 7342]


def test_two_models_on_one_card(app):
    app.visit("split")
    app.upload("<u>ranker.pb", weights(5000).SerializeToString())
    app.upload("encoder.pb", weights(4000).SerializeToString())
    app.click("Start my own config")
    app.expect_answer("1 GPU device on 1 card. The 2 models use GPU:0.")
    app.click("Split evenly")
    app.expect_answer("The weights do not fit in GPU:0.")
    expect(picture(app)).to_contain_text("<u>ranker.pb: weights of at least 4.88 GiB on GPU:0")
    first, second = picture(app).locator(".device").all()
    assert (first.locator("i").count(), second.locator("i").count()) == (2, 0)
    expect(app.page.locator(".finding.warning")).to_contain_text("does not spread models")
    app.edit_cell("slices", 0, MEMORY, "10000")
    app.edit_cell("slices", 1, MEMORY, "4000")
    app.expect_answer("The 2 models use only GPU:0.")
    assert devices(app.export(), 1) == [(0, 10000), (0, 4000)]
    app.visit("split?models=encoder.pb&build=2.15")
    app.expect_answer("2.15 creates 2 GPU devices on 1 card. encoder.pb uses only GPU:0.")
    picture(app).get_by_role("link", name="Placement").click()
    app.expect_page("Placement")
    assert (app.params["model"], app.params["build"]) == ("encoder.pb", "2.15")


def test_a_peak_sizes_a_slice_in_one_click(kept):
    kept.visit(f"split?session=kept.pbtxt&peak={4000 << 20}&device=/device:GPU:2")
    kept.click("Give GPU:2 4,400 MiB")
    assert kept.export() == KEPT.replace(b"3000", b"4400") and "peak" not in kept.params


def test_with_no_config_open_a_peak_starts_one(app):
    app.visit(f"split?peak={4000 << 20}&device=/device:GPU:0")
    app.click("Start a config that gives GPU:0 4,400 MiB")
    assert devices(app.export(), 1) == [(0, 4400)]


def test_python_code_is_drawn_for_the_described_cards_and_then_edited(app):
    app.visit("split")
    app.paste(f"{T4}\n{T4.splitlines()[1]}")
    app.paste((CASES / "reports/python-logical-devices.txt").read_text())
    app.expect_answer("3 GPU devices on 2 cards")
    app.click("Set it for 2 cards")
    app.edit_cell("slices", 1, MEMORY, "768")
    assert devices(app.export("Binary")) == [(0, 512), (0, 768), (1, 14848)]


def test_ones_own_cards_lead_away_from_a_sample_for_others(app):
    app.visit("split")
    app.paste(T4)
    app.expect_answer("The sample config is for other cards")
    app.click("Start my own config")
    app.expect_answer("1 GPU device on 1 card")


def test_pasted_variables_hide_a_card_go_into_links_and_leave_passwords_out(kept):
    kept.tab("Environment")
    kept.type(PASTE_LABEL, "DB_PASSWORD=hunter2\nCUDA_VISIBLE_DEVICES=2,0\n", "Control+Enter")
    kept.expect_notice("Dropped 1 variable")
    assert "hunter2" not in kept.page.content()
    expect(picture(kept).locator(".card").first).to_contain_text("Card 0, which CUDA numbers 1")
    expect(picture(kept).locator(".card.hidden")).to_contain_text("Card 1, hidden")
    kept.type("CUDA_VISIBLE_DEVICES", "0,2")
    kept.expect_notice("moved slices from card 2 to card 0 and from card 0 to card 2")
    assert (
        "hunter2" not in kept.page.content() + kept.page.url + kept.field(PASTE_LABEL).input_value()
    )
    kept.export("Python Session")
    assert "CUDA_VISIBLE_DEVICES=0,2" in kept.export_dialog_text
    link = kept.link()
    assert [d.physical for d in tfdash.split(link.encode(), ["16384"] * 3).devices] == [0, 0, 2]
    kept.page.goto(link)
    kept.expect_answer("3 GPU devices on 2 cards")
    expect(picture(kept).locator(".card.hidden")).to_contain_text("Card 1, hidden")
    kept.go("Session config")
    kept.tab("In effect")
    expect(kept.page.locator(".in-effect tr", has_text="CUDA_VISIBLE")).to_contain_text("0,2")


def test_undo_and_links_follow_the_variables(app):
    app.visit("split?view=Environment&env=TF_FORCE_GPU_ALLOW_GROWTH%3D1%0ACUDA_VISIBLE_DEVICES%3D0")
    expect(app.page.locator(".aside.fault")).to_contain_text("Write exactly true or false")
    app.paste(f"{T4}\n{T4.splitlines()[1]}")
    app.paste(DEFAULTS_TO_CARD_0)
    app.go("GPU split")
    app.tab("Environment")
    app.type("CUDA_VISIBLE_DEVICES", "1")
    app.type("CUDA_VISIBLE_DEVICES", "1,0")
    app.click("Undo")
    expect(picture(app).locator(".card.hidden")).to_contain_text("Card 0, hidden")
    expect(picture(app)).to_contain_text("Tesla T4")
    assert b"Also set CUDA_VISIBLE_DEVICES=1." in app.export("Python Session").replace(
        b"\n# ", b" "
    )
    link = app.link()
    assert [d.physical for d in tfdash.split(link.encode(), ["16384"] * 2).devices] == [1]


@pytest.mark.hasty
def test_more_slices_on_the_sample_bring_no_warning(app):
    app.visit("split")
    app.page.get_by_role("spinbutton", name="Slices").fill("3")
    app.click("Split evenly")
    app.expect_answer("5 GPU devices on 2 cards")
    assert app.page.locator(".finding.warning").count() == 0


def test_one_typed_ordinal_shows_all_that_are_stored(kept):
    kept.edit_cell("slices", 0, 0.9, "7")
    kept.expect_notice("The other slices got ordinals too")
    assert [row[-1] for row in kept.rows("slices")[:3]] == ["7", "1", "2"]
