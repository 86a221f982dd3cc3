"""Coverage, Kernels and Compare: their answers, their URLs and the links between them."""

import csv
import io
import re
import subprocess
import sys

import pytest
from playwright.sync_api import expect

import tfdash
from tests.browser.driver import ROOT
from tfdash import samples

PLUG_IN = "plugin_kernels.pbtxt"


def as_rows(data):
    return list(csv.reader(io.StringIO(data.decode())))[1:]


def differences(app):
    return as_rows(app.export("CSV", key="export_comparison"))


def command(*arguments):
    run = [sys.executable, "-m", "tfdash", *arguments]
    return subprocess.run(run, cwd=ROOT / "sample_configs", capture_output=True, check=True).stdout


def open_plug_in(app, base=None):
    app.visit()
    app.upload(PLUG_IN, samples.read(PLUG_IN))
    if base:
        app.choose("Laid over", base)


@pytest.fixture
def recipient(new_visitor, url):
    """Another browser, which gets nothing but a URL."""
    other = new_visitor(url)

    def follow(app):
        other.visit(app.page.url.removeprefix(f"{url}/"))
        return other

    return follow


def test_two_devices_are_compared_and_the_url_says_all(app, recipient):
    app.visit()
    app.expect_answer("In 2.22, CPU has a kernel for 1,392 ops and GPU has a kernel for 820 ops")
    expect(app.page.locator(".st-key-ops_per_device")).to_contain_text("710 own + 110 through")
    app.choose("Build", "2.15")
    app.tab("Two devices")
    app.choose("Dtype", "bfloat16")
    app.choose("Only in", "CPU (left)")
    answer = app.page.locator(".lead").nth(1)
    rows = differences(app)
    expect(answer).to_have_text(
        f"{len(rows)} ops have a kernel for bfloat16 on 2.15:CPU but not on 2.15:GPU."
    )
    assert {(side, dtype) for _, _, side, dtype in rows} == {("CPU", "bfloat16")}
    assert ["SparseMatMul", "whole op", "CPU", "bfloat16"] in rows
    assert differences(recipient(app)) == rows


def test_matrices_and_releases(app):
    app.visit("?view=Op+×+device&search=ReadVariableOp")
    assert ["ReadVariableOp", "●", "◐", "●", "●"] in app.rows("matrix")
    app.tab("Op × dtype")
    app.type("Search ops", "addv2")
    header, *rows = csv.reader(io.StringIO(app.export(key="export_matrix").decode()))
    assert dict(zip(header, rows[0], strict=True))["int32"] == "own, host only"
    app.type("Search ops", "(a+)+$[")
    expect(
        app.page.locator(".aside", has_text=re.compile("^0 ops with .* in the name on GPU"))
    ).to_be_visible()
    app.tab("Over the releases")
    expect(app.page.locator(".st-key-releases")).to_contain_text("1.15")


def test_filtered_kernels_download_the_same_for_a_recipient(app, recipient):
    app.visit("kernels")
    assert app.row_count("kernel_table") == 16624
    app.choose("Build", "2.15")
    app.type("Search ops", "AddV2")
    app.choose("Device", "GPU")
    app.choose("Host memory", "host only")
    data = app.export("Binary", key="export_rows")
    kernels = tfdash.read(data, "KernelList").message.kernel
    assert [k.device_type for k in kernels if k.op == "AddV2"] == ["DEFAULT", "GPU"]
    app.click_cell("kernel_table", 0, 0.05)
    app.expect_answer("AddV2 has a kernel on GPU in 2.15")
    assert app.params.items() >= {"op": "AddV2", "build": "2.15", "device": "GPU"}.items()
    assert recipient(app).export("Binary", key="export_rows") == app.export(
        "Binary", key="export_rows"
    )
    app.page.go_back()
    app.expect_answer("2.15 registers")
    assert app.export("Binary", key="export_rows") == data


def test_an_ops_answer_agrees_with_its_grid(app):
    app.visit("kernels?op=TopK")
    app.expect_answer("No node can match those registered on CPU and GPU")
    app.choose("Op", "IteratorGetNext")
    expect(app.page.locator(".preference").first).to_contain_text("priority 2, against 1 on GPU")


def test_a_missing_op_is_named_and_still_has_its_history(app):
    app.visit("kernels?op=MatMull")
    app.expect_answer('2.22 has no op "MatMull". Did you mean "MatMul"?')
    assert app.params["op"] == "MatMull"
    app.visit("kernels?build=1.15")
    app.choose("Op", "UniformQuantize")
    app.expect_answer('1.15 has no op "UniformQuantize".')
    app.click("The releases that have it")
    expect(app.page.locator(".grid tr", has_text="CPU").nth(0)).to_contain_text("since 2.11")
    expect(app.page.locator(".events")).to_contain_text("op added")


def test_urls_of_the_first_release(app):
    app.visit("compare?left=2.15&left_on=XLA_CPU_JIT&right_on=XLA_CPU_JIT")
    markdown = app.export("Markdown", key="export_comparison").decode()
    assert "| UnravelIndex | whole op | 2.22\\:XLA_CPU_JIT | int32, int64 |" in markdown
    app.visit("compare?left_on=CPU")  # it left out whatever was the default
    app.expect_answer(re.compile("only on 2.15:CPU, .* only on 2.22:GPU"))
    app.visit("kernels?op=MatMul&view=History&dtype=bfloat16")
    app.expect_answer("MatMul has had a kernel for bfloat16 on CPU since")
    expect(app.page.locator(".events tr", has_text="grad_a added")).to_contain_text("2.16")
    app.visit("?view=Two+devices&right_device=XLA_GPU_JIT")
    expect(app.page.locator(".lead").nth(1)).to_contain_text("only on 2.22:XLA_GPU_JIT")
    expect(app.page.locator(".notice.warning")).to_have_count(0)


def test_compare_puts_lost_ops_first_and_folds_tiny_dtypes(app, recipient):
    app.visit("compare")
    assert app.params == {"left": "2.15", "left_on": "GPU", "right": "2.22", "right_on": "GPU"}
    folded = differences(app)
    assert folded[0][1:3] == ["whole op", "2.15:GPU"]
    assert not [row for row in folded if row[1] == "dtypes" and "float8" in row[3]]
    app.page.get_by_text("Tiny dtypes", exact=True).click()
    app.settle()
    whole = recipient(app).export("CSV", key="export_comparison")
    assert whole == command("compare", "2.15", "2.22", "--csv")
    assert len(as_rows(whole)) > len(folded)


def test_a_plug_in_is_compared_on_its_own_device(app):
    open_plug_in(app)
    app.tab("Two devices")
    app.expect_notice("only one device, NPU")
    app.choose("Laid over", "2.22")
    expect(app.page.locator(".lead").nth(1)).to_contain_text(re.compile(":NPU, .*:GPU"))
    app.visit("compare?left=2.15&left_on=CPU&right_on=CPU")
    app.choose("Left build", "2.14")
    assert app.params["left_on"] == "CPU"
    app.choose("Left build", PLUG_IN)
    app.expect_answer(f"only on {PLUG_IN} over 2.22:NPU")
    app.choose("Only in", "2.22:CPU (right)")
    assert ["Tanh", "whole op", "2.22:CPU"] in [row[:3] for row in differences(app)]


def test_a_plug_ins_author_follows_links_and_types_nothing_twice(app):
    open_plug_in(app, "2.22")
    app.click("Table for a README")
    table = app.export("Markdown", key="export_matrix")
    assert table == command("coverage", "--build", PLUG_IN, "--base", "2.22", "--markdown")
    app.click("Check the registrations", "link")
    expect(app.page.locator(".heading").first).to_contain_text(f"registrations of {PLUG_IN}")
    app.click("Its coverage", "link")
    app.click("What to write next", "link")
    app.expect_answer(re.compile("only on 2.22:GPU, .* over 2.22:NPU"))
    first_row = app.page.locator(".differences tbody tr").first.locator("td")
    assert first_row.all_inner_texts()[:3] == ["Acos", "whole op", "2.22:GPU"]
    app.click("Acos", "link")
    app.expect_page("Kernels")
    app.expect_answer("It has none on NPU")
    expect(app.page.locator("code", has_text="Acos(x: T)")).to_be_visible()
    app.click("Add or change a kernel")
    app.add_row("kernel_rows")
    app.edit_cell("kernel_rows", 0, 0.5, "T in [float32]")
    app.expect_answer(re.compile("Acos has a kernel on [^.]*NPU"))
    saved = app.export()
    assert saved.startswith(samples.read(PLUG_IN))
    assert tfdash.lookup("Acos", "NPU", {"T": "float32"}, build=saved).route == "own"
    app.go("Coverage")
    app.click("Check a model on it", "link")
    app.expect_page("Model check")
    app.expect_answer("NPU")
