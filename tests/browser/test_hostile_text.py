"""Names that hold Markdown, HTML and formulas stay text, and make the browser fetch nothing."""

import csv
import io
import json
from urllib.parse import quote

import pytest
from playwright.sync_api import expect

from tests.placer.graphs import fed, tanh
from tests.traces.steps import CPU, TASK, node, stats

# The port is closed, so that a failure of this test still sends nothing anywhere.
BAIT = "http://127.0.0.1:9/bait"
NAME = f"=1+1 ![a]({BAIT}) <img src={BAIT}><a href='{BAIT}'>b</a> **c** $d$ :red[e]"
Q = json.dumps(NAME)
FILE = "![a](bait) <img src=bait> __f__.pbtxt"


@pytest.fixture
def requests(app):
    """What the page asks for. The content policy would hide a leak, so what it blocks counts."""
    asked = []

    def note_request(request):
        asked.append(request.url)

    def note_if_blocked(message):
        if "Content Security Policy" in message.text:
            asked.append(message.text)

    app.page.on("request", note_request)
    app.page.on("console", note_if_blocked)
    yield asked
    app.page.remove_listener("request", note_request)
    app.page.remove_listener("console", note_if_blocked)


def leaks(app, requests):
    own = (app.url, "blob:", "data:")
    return [r for r in requests if "bait" in r.partition("?")[0] or not r.startswith(own)]


@pytest.mark.parametrize("leak", [f"new Image().src = '{BAIT}'", f"fetch('{BAIT}').catch(() => 0)"])
def test_a_leak_that_the_policy_blocks_is_seen(app, requests, leak):
    app.visit_any_page()
    with app.page.expect_console_message(lambda message: BAIT in message.text):
        app.page.evaluate(leak)
    app.settle()
    assert leaks(app, requests)


def test_every_page_keeps_names_as_text(app, requests):

    def look(*tabs):
        for tab in tabs or [None]:
            if tab:
                app.tab(tab)
            targets = app.page.locator("a, img").evaluate_all(
                "all => all.flatMap(one => [...one.attributes]).map(a => [a.localName, a.value])"
            )
            # The page's own links carry names in their query.
            paths = [value.partition("?")[0] for name, value in targets if name in ("href", "src")]
            assert [path for path in paths if "bait" in path] == []
            assert not app.page.locator(".katex").count()

    app.visit()
    kernel = (
        f"kernel {{ op: {Q} device_type: {Q} host_memory_arg: {Q} constraint {{ name: {Q}"
        " allowed_values { list { type: DT_FLOAT } } } }"
    )
    app.upload(FILE, f'{kernel} kernel {{ op: "A" device_type: "CPU" label: {Q} }}'.encode())
    app.expect_answer(NAME)
    expect(app.page.locator(".st-key-ops_per_device")).to_contain_text(NAME)
    look("By dtype", "Op × device", "Op × dtype", "Two devices")
    rows = list(csv.reader(io.StringIO(app.export("CSV", key="export_comparison").decode())))
    assert rows[1][0] == f"'{NAME}"
    app.go("Compare")
    look()
    app.go("Kernels")
    app.click_cell("kernel_table", 0, 0.05)
    app.expect_answer(NAME)
    look("Registered", "History", "Edit", "Checks")
    watch = f"node_name: {Q} debug_ops: {Q} debug_urls: {Q}"
    app.upload(FILE, f"debug_options {{ debug_tensor_watch_opts {{ {watch} }} }}".encode())
    expect(app.page.locator(".finding").first).to_contain_text(NAME)
    look("Edit", "Side by side")
    app.upload(
        FILE,
        f"device_count {{ key: {Q} value: 1 }} gpu_options {{ visible_device_list: {Q} }}".encode(),
    )
    app.expect_page("Session config")
    look("Edit", "Side by side")
    app.export("Java")
    app.go("GPU split")
    app.expect_answer(NAME)
    app.paste("name, memory.total, memory.free\n<a href=bait>x</a>![a](bait), 8192 MiB, 8000 MiB")
    look("Other settings", "Devices", "Text")
    info = (
        f"meta_info_def {{ tags: {Q} tensorflow_version: {Q} }} signature_def {{ key: {Q} value"
        " {} }"
    )
    app.upload(FILE, f"{info} graph_def {{ node {{ name: {Q} op: {Q} device: {Q} }} }}".encode())
    app.go("Model check")
    expect(app.page.locator(".finding").first).to_contain_text(NAME)
    look("Findings", "Nodes by op", "Missing kernels")
    name = Q.replace(":", "")  # a colon would name an output
    work = f'name: {name} op: "AsString" input: "x" attr {{ key: "T" value {{ type: DT_FLOAT }} }}'
    app.click("Close")
    app.upload(FILE, f"{fed()} node {{ {work} }} {tanh()}".encode())
    app.visit("placement?build=2.22&under=none&model=" + quote(FILE))
    app.expect_answer(FILE)
    look("Flow", "Copies", "Nodes", "Devices")
    row = [node(NAME, NAME, 1, 5, memory=[{"allocator_name": NAME, "allocator_bytes_in_use": 9}])]
    app.upload(FILE, stats({TASK + CPU: row}).SerializeToString())
    app.expect_page("Trace")
    look("Timeline", "By op", "By scope", "Slowest nodes", "Memory", "Compare", "Placement")
    runs = app.export("Every run, as CSV").decode()
    assert next(csv.DictReader(io.StringIO(runs)))["name"] == f"'{NAME}"
    app.paste(f"Cannot assign a device for operation ![a]({BAIT})<img/src={BAIT}>: no")
    app.expect_answer(f"![a]({BAIT})")
    look()
    app.upload(FILE, f"trace_level: {Q}".encode())
    expect(app.page.locator(".notice")).to_contain_text(FILE)
    look()
    assert sum("/upload_file/" in request for request in requests) >= 7  # so all were seen
    assert leaks(app, requests) == []
