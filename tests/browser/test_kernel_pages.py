import csv
import io
import re

from playwright.sync_api import expect

import tfdash
from tfdash import samples


def as_rows(data):
    return list(csv.reader(io.StringIO(data.decode())))[1:]


def test_two_devices_are_compared_and_downloaded(app):
    app.visit()
    app.expect_answer("CPU has a kernel for 1,392 ops and GPU has a kernel for 820 ops")
    expect(app.page.locator(".st-key-ops_per_device")).to_contain_text(
        "710 own + 110 through DEFAULT"
    )
    app.tab("Two devices")
    app.choose("Dtype", "bfloat16")
    expect(app.page.get_by_text("CPU kernel for bfloat16 but no")).to_be_visible()
    rows = as_rows(app.export("CSV", key="export_comparison"))
    assert {row[3] for row in rows} == {"bfloat16"}
    assert ["Polygamma", "dtypes", "CPU", "bfloat16"] not in rows
    assert ["SparseMatMul", "whole op", "CPU", "bfloat16"] in rows
    app.page.reload()  # the filters are in the URL
    expect(app.page.get_by_text("CPU kernel for bfloat16 but no")).to_be_visible()


def test_matrices_and_releases(app):
    app.visit()
    app.tab("Op × device")
    app.type("Search ops", "ReadVariableOp")
    assert ["ReadVariableOp", "●", "◐", "●", "●"] in app.rows("matrix")
    app.tab("Op × dtype")
    app.type("Search ops", "addv2")
    header, *rows = csv.reader(io.StringIO(app.export(key="export_matrix").decode()))
    assert dict(zip(header, rows[0], strict=True))["int32"] == "● host"
    app.type("Search ops", "(a+)+$[")
    expect(app.page.locator(".aside", has_text=re.compile("^0 ops"))).to_be_visible()
    app.tab("Over the releases")
    expect(app.page.locator(".st-key-releases")).to_contain_text("1.15")


def test_filtered_kernels_download_as_a_kernel_list(app):
    app.visit("kernels")
    assert app.row_count("kernel_table") == 16624
    app.type("Search ops", "AddV2")
    app.choose("Device", "GPU")
    app.choose("Host memory", "host only")
    kernels = tfdash.read(app.export("Binary", key="export_rows"), "KernelList").message.kernel
    assert [(k.op, k.device_type) for k in kernels if k.op == "AddV2"] == [
        ("AddV2", "DEFAULT"),
        ("AddV2", "GPU"),
    ]
    app.click_cell("kernel_table", 0, 0.1)
    app.expect_answer("AddV2 has a kernel on")
    app.choose("Op", "IteratorGetNext")
    expect(app.page.locator(".preference").first).to_contain_text(
        "CPU: its kernel has priority 2, against 1 on GPU"
    )


def test_compare_and_history(app):
    app.visit("compare?left=2.15&left_on=XLA_CPU_JIT&right_on=XLA_CPU_JIT")
    markdown = app.export("Markdown", key="export_comparison").decode()
    assert "| UnravelIndex | whole op | 2.22\\:XLA_CPU_JIT | int32, int64 |" in markdown
    app.visit("kernels?op=MatMul")
    app.tab("History")
    expect(app.page.locator(".grid tr", has_text="CPU").first).to_contain_text("1.15 or earlier")
    assert ["2.16", "attr grad_a added"] in app.rows("events")


def test_plug_in_kernels_are_edited_and_coverage_follows(app):
    app.visit()
    app.upload("npu.pbtxt", samples.read("plugin_kernels.pbtxt"))
    app.expect_answer("NPU has a kernel for 8 ops")
    app.go("Kernels")
    app.tab("Edit")
    app.edit_cell("kernel_rows", 0, 0.45, "T in [float32]")
    app.edit_cell("kernel_rows", 1, 0.08, "Conv2d")
    app.remove_row("kernel_rows", 2)
    app.remove_row("kernel_rows", 2)
    app.click("Undo")
    kernels = tfdash.read(app.export("Text format")).message.kernel
    assert [k.op for k in kernels[:3]] == ["MatMul", "Conv2d", "Relu"]
    assert list(kernels[0].constraint[0].allowed_values.list.type) == [1]
    assert "comments" in app.export_dialog_text
    app.tab("Checks")
    expect(app.page.locator(".finding").first).to_contain_text('Did you mean "Conv2D"')
    app.go("Coverage")
    app.expect_answer("NPU has a kernel for 7 ops")
    app.choose("Laid over", "2.22")
    expect(app.page.locator(".st-key-ops_per_device")).to_contain_text("1,385 own")


def test_adding_a_kernel_to_a_bundled_build_makes_a_copy(app):
    app.visit("kernels?op=AsString&view=Edit")
    app.add_row("kernel_rows")
    app.expect_answer("AsString has a kernel on CPU and GPU")
    app.go("Coverage")
    app.expect_answer(
        "In 2.22 edited, CPU has a kernel for 1,392 ops and GPU has a kernel for 821 ops"
    )
    app.choose("Build", "2.22")
    app.expect_answer("GPU has a kernel for 820 ops")
