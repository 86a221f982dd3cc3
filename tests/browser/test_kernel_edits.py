"""Kernel rows lose no edit and no comment. Each test ends on the bytes that come down."""

import re

import pytest
from playwright.sync_api import expect

import tfdash
from tfdash import samples
from tfdash.kernels.op import Kernel

PLUG_IN = samples.read("plugin_kernels.pbtxt")
GRID = "kernel_rows"
OP, CONSTRAINTS = 0.1, 0.5  # where these columns lie, as shares of the grid's width
SHORT = b"""# Ours
kernel { op: "Relu"  device_type: "NPU" }  # the first\r
kernel {\r
\top: "Softmax"\r
\tdevice_type: "NPU"\r
\t# No halves yet\r
\tconstraint { name: "T" allowed_values { list { type: [DT_FLOAT] } } }\r
}\r
""".replace(b"Ours\n", b"Ours\r\n")


def edit(app, data=PLUG_IN):
    app.visit()
    app.upload("npu.pbtxt", data)
    app.go("Kernels")
    app.tab("Edit")


def kernels_in(data):
    rows = map(Kernel.of, tfdash.read(data, "KernelList").message.kernel)
    return [(row.op, row.device, row.constraint_text) for row in rows]


def type_new_row(app, row, op, constraints):
    """As a person does: the op, Tab, Tab, the constraints, Enter."""
    app.click_cell(GRID, row, OP)
    editor, keys = app.page.locator(".gdg-input"), app.page.keyboard
    expect(editor).to_be_focused()
    keys.type(op, delay=30)
    keys.press("Tab")
    expect(editor).to_have_count(0)
    app.settle_in_browser()
    keys.press("Tab")
    app.settle_in_browser()
    keys.type(constraints[0])
    expect(editor).to_be_focused()
    keys.type(constraints[1:], delay=60)  # the server answers to the op meanwhile
    keys.press("Enter")
    app.settle()


@pytest.mark.hasty
def test_a_new_row_is_typed_in_one_go(app):
    edit(app, SHORT)
    type_new_row(app, 2, "Tanh", "T in [float32]")
    saved = app.export()
    assert saved.startswith(SHORT)
    assert kernels_in(saved)[2:] == [("Tanh", "NPU", "T in [float32]")]
    app.click("Undo")  # one step: no kernel for every dtype was ever saved
    assert app.export() == SHORT


@pytest.mark.hasty
def test_two_tabs_edit_one_list(app):
    edit(app, SHORT)
    other = app.new_tab()
    other.edit_cell(GRID, 1, CONSTRAINTS, "T in [float32, float16]")
    other.remove_row(GRID, 0)
    app.page.bring_to_front()
    type_new_row(app, 2, "Tanh", "T in [float32]")  # in a grid that has seen neither change
    saved = app.export()
    assert kernels_in(saved) == [
        ("Softmax", "NPU", "T in [float32, float16]"),
        ("Tanh", "NPU", "T in [float32]"),
    ]
    assert b"\t# No halves yet\r\n" in saved
    assert other.export() == saved


def test_of_two_changes_to_one_cell_the_later_stands_and_is_told(app):
    edit(app, SHORT)
    other = app.new_tab()
    other.edit_cell(GRID, 0, OP, "Elu")
    app.page.bring_to_front()
    app.edit_cell(GRID, 0, OP, "Selu")
    app.expect_notice("had also been changed elsewhere")
    assert app.export() == SHORT.replace(b"Relu", b"Selu")


@pytest.mark.hasty
def test_a_refused_constraint_stays_in_its_box_and_rows_keep_the_files_text(app):
    edit(app, SHORT)
    app.edit_cell(GRID, 1, CONSTRAINTS, "T in [float32, hlaf]")
    app.expect_notice('There is no dtype "hlaf"')
    app.edit_cell(GRID, 0, OP, "Elu")
    assert app.export() == SHORT.replace(b"Relu", b"Elu")
    assert "not in this export" in app.export_dialog_text
    box = app.open_cell(GRID, 1, CONSTRAINTS)
    expect(box).to_have_value("T in [float32, hlaf]")
    box.fill("T in [float32, half]")
    box.press("Enter")
    expect(app.page.locator(".notice.error")).to_have_count(0)
    assert app.export() == SHORT.replace(b"Relu", b"Elu").replace(b"FLOAT]", b"FLOAT, DT_HALF]")


def test_uploading_a_list_again_keeps_laid_over(app):
    app.visit()
    app.upload("npu.pbtxt", PLUG_IN)
    app.choose("Laid over", "2.15")
    for data in (PLUG_IN, SHORT):  # as it was, and after the author has worked on it
        app.upload("npu.pbtxt", data)
        app.expect_answer(re.compile(r"In npu\.pbtxt( \(2\))? over 2\.15"))
        assert app.params["base"] == "2.15"
    app.go("Kernels")
    assert app.export() == SHORT


@pytest.mark.hasty
def test_a_long_list_gains_a_row_for_a_new_op(app):
    app.visit("kernels?view=Edit")
    type_new_row(app, 0, "MyOwnOp", "T in [int8]")
    app.expect_answer("2.22 edited registers 16,625 kernels")
    assert kernels_in(app.export())[-1] == ("MyOwnOp", "GPU", "T in [int8]")
    app.page.reload()
    assert app.rows(GRID)[0][:3] == ["MyOwnOp", "GPU", "T in [int8]"]


def test_a_kernel_added_to_a_bundled_build_counts_in_its_copy_alone(app):
    app.visit("kernels?op=DecodeGif&view=Edit")
    app.add_row(GRID)
    app.expect_notice("DecodeGif is not saved yet")
    app.edit_cell(GRID, 1, CONSTRAINTS, "any")
    app.expect_answer("DecodeGif has a kernel on CPU and GPU in 2.22 edited")
    app.go("Coverage")
    app.expect_answer("GPU has a kernel for 821 ops")
    app.choose("Build", "2.22")
    app.expect_answer("GPU has a kernel for 820 ops")


def test_checks_and_coverage_follow_the_edits(app):
    edit(app)
    app.edit_cell(GRID, 1, OP, "Conv2d")
    app.remove_row(GRID, 2)
    app.remove_row(GRID, 2)
    app.click("Undo")
    assert [op for op, *_ in kernels_in(app.export())[:3]] == ["MatMul", "Conv2d", "Relu"]
    app.tab("Checks")
    expect(app.page.locator(".finding").first).to_contain_text('Did you mean "Conv2D"')
    app.go("Coverage")
    app.expect_answer("NPU has a kernel for 7 ops")
