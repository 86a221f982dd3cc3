"""Every download on every page holds what the page shows, under a name that says so."""

import ast
import csv
import io
import json
import re
from pathlib import Path

import pytest
from playwright.sync_api import expect

import tfdash
from tests.browser.driver import PAGES, ROOT

# For each page: choices and filters, and the words that must then be in the names of its files.
VIEWS = {
    "": ("build=2.15&search=Conv", ["2.15", "Conv"]),
    "kernels": ("build=2.15&search=Relu&device=GPU&dtype=bfloat16", ["2.15"]),
    "compare": ("dtype=bfloat16&search=a", ["2.15_GPU", "2.22_GPU", "bfloat16"]),
    "run": ("run=run_timeout.pbtxt", ["run_timeout"]),
    "session": ("session=split_one_card.pbtxt", ["split_one_card"]),
    "split": ("session=split_two_cards.pbtxt", ["split_two_cards"]),
    "model": ("build=2.15&model=model_detector.pb&search=Con", ["detector", "2.15", "GPU"]),
    "placement": ("build=2.15&model=model_detector.pb&search=Con", ["detector", "2.15"]),
    "trace": ("trace=trace_ranker.pb&search=MatMul", ["trace_ranker"]),
    "deployment": ("", ["deployment_serving"]),
    "measure": ("measurement=measure_plan.json", ["measure_plan"]),
    "explain": ("build=2.15&error=error_no_kernel.txt", ["error_no_kernel", "2.15"]),
}
# Each parser fails on bytes of another form.
PARSERS = {
    "json": json.loads,
    "py": ast.parse,
    "hex": lambda data: bytes.fromhex(data.decode()),
    "md": lambda data: re.match(rb"[#|]", data)[0],
    "csv": lambda data: re.match(rb"[^\n,]*,", data)[0],
}
_BUTTONS = '[data-testid=stMain] [class*="st-key-export"] button:visible'
# Each table's count of rows, and the cells of those in view. A list of findings counts as a table.
_TABLES = """() => {
    const main = document.querySelector('[data-testid=stMain]');
    const all = (parent, selector) => [...parent.querySelectorAll(selector)];
    const tables = all(main, 'table').map((table) => {
        const rows = all(table, 'tbody tr:not(.lost)');
        const cells = rows.map((row) => [...row.cells].map((cell) => cell.textContent.trim()));
        return [table.ariaRowCount ? table.ariaRowCount - 1 : rows.length, cells];
    });
    const findings = all(main, '.finding small').map((place) => place.textContent.split(' · '));
    const more = Number(main.innerText.match(/And (\\d+) more finding/)?.[1] ?? 0);
    return [...tables, [findings.length + more, findings]];
}"""


def take(app, title):
    """The name and bytes that come down for one form, or None for a link.

    With no `title`, it is the form that the dialog opens with.
    """
    dialog = app.page.get_by_role("dialog")
    if title:
        dialog.locator(".st-key-export_form").get_by_text(title, exact=True).click()
        app.settle()
    if title == "Link":
        return None
    with app.page.expect_download() as download:
        dialog.get_by_role("button", name="Download").click()
    name = download.value.suggested_filename
    assert name in dialog.locator(".st-key-download_row").inner_text()
    return name, Path(download.value.path()).read_bytes()


def take_all(app, button, only_the_first):
    button.click()
    dialog = app.page.get_by_role("dialog")
    dialog.wait_for()
    app.settle()
    titles = dialog.locator(".st-key-export_form button").all_inner_texts()
    others = [] if only_the_first else titles[1:]
    files = [file for title in (None, *others) if (file := take(app, title))]
    dialog.get_by_role("button", name="Close").click()
    dialog.wait_for(state="detached")
    return files


def is_shown(rows, tables):
    """Whether a table has as many rows, and each in view shares a cell with its row of `rows`."""
    return any(
        count == len(rows)
        and all(set(seen) & set(row) - {""} for seen, row in zip(cells, rows, strict=False))
        for count, cells in tables
    )


@pytest.mark.parametrize("page", PAGES)
def test_every_download_is_what_the_page_shows(app, page):
    query, words = VIEWS[page]
    app.visit(f"{page}?{query}")
    files, tables, taken = [], [], set()
    for view in app.each_tab():
        tables += app.page.evaluate(_TABLES)
        buttons = app.page.locator(_BUTTONS)
        assert len(set(buttons.all_inner_texts())) == buttons.count(), "two buttons look the same"
        for button in buttons.all():
            is_in_view = button.evaluate("button => !!button.closest('[role=tabpanel]')")
            if (place := (button.inner_text(), is_in_view and view)) not in taken:
                taken.add(place)
                # The config pages share one dialog, so Session config stands for all its forms.
                new = take_all(app, button, only_the_first=page in ("run", "split"))
                assert all(dict(files).get(name, data) == data for name, data in new), "name reused"
                files += new
    assert files
    for name, data in files:
        stem, _, suffix = name.rpartition(".")
        if not name.startswith("profile_"):  # Trace's code for recording is about no file
            assert [word for word in words if word not in stem] == [], name
        assert data and re.fullmatch(r"[a-z][a-z0-9]*", suffix), name
        PARSERS.get(suffix, len)(data)
        if name.endswith("_runs.csv"):  # Trace's "Every run", which says that it is not a view
            assert b"MatMul" in data and b"Relu" in data
        elif suffix == "csv":
            assert is_shown(list(csv.reader(io.StringIO(data.decode())))[1:], tables), name
        elif suffix == "pb" and page == "kernels":
            kernels = tfdash.read(data, "KernelList").message.kernel
            assert is_shown([[kernel.op] for kernel in kernels], tables), name


def test_a_projects_file_comes_down_under_its_own_name(files_page):
    app = files_page
    assert not app.page.locator(_BUTTONS).count()
    for path in ("edge/session.pbtxt", "prod/compose.yaml"):
        app.page.get_by_role("link", name=path).click()
        expect(app.page.get_by_role("heading", level=1)).not_to_have_text("Files")
        app.settle()
        files = take_all(app, app.page.locator(".st-key-export button"), only_the_first=True)
        assert files == [(Path(path).name, (ROOT / "sample_project" / path).read_bytes())]
        app.go("Files")


def test_a_file_is_named_for_its_real_form_and_type(app):
    app.visit_any_page()
    app.paste('{"gpuOptions": {"allowGrowth": true}, "placementPeriod": 2}')
    app.click("Export")
    name, data = take(app, "This file")
    assert name.endswith(".json") and json.loads(data)["placementPeriod"] == 2
    name, data = take(app, "Serving platform config")
    assert f"--platform_config_file={name} ".encode() in data.splitlines()[0]
    app.page.locator(".st-key-export_type").get_by_text("GPUOptions").click()
    app.settle()
    name, data = take(app, "Text format")
    assert name.endswith("_GPUOptions.pbtxt") and data == b"allow_growth: true\n"
