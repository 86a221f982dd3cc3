from playwright.sync_api import expect

from tests.browser.project_driver import git, project_server, repository
from tfdash import samples

SAMPLE = samples.read("deployment_serving.yaml")


def apply_fix(app, rule):
    app.page.locator(f"[class*='st-key-fix_'][class*='{rule}'] button").first.click()
    app.settle()


def test_the_sample_is_answered_mended_and_exported(app):
    app.visit("deployment")
    assert [text.split()[0] for text in app.page.locator(".lead").all_inner_texts()] == [
        "ranker",
        "detector",
    ]
    expect(app.page.locator(".in-effect .lost")).to_have_text("overrode 0.4 from line 39")
    expect(app.page.locator("tr", has_text="/models/ranker")).to_contain_text("on GPU with 2.18")

    apply_fix(app, "serving-flag-unknown")
    app.expect_notice("Changed --enable_batchng to --enable_batching on line 10.")
    assert app.export() == SAMPLE.replace(b"batchng", b"batching")
    apply_fix(app, "serving-session-overwritten")
    expect(app.page.locator(".in-effect .lost")).to_have_count(0)
    rows = app.export("CSV", key="export_settings").decode().splitlines()
    assert len(rows) == app.page.locator(".in-effect tr").count()
    assert any(row.startswith("gpu_options.per_process_gpu_memory_fraction,0.4,") for row in rows)

    app.click("Undo")
    expect(app.page.locator(".in-effect .lost")).to_have_count(1)
    app.choose("Details of", "detector")
    assert app.params["process"] == "detector"
    expect(app.page.locator("tr", has_text="/models/detector").last).to_contain_text("Serving")


def test_a_paste_opens_here_and_its_password_is_not_in_the_answer(app):
    app.visit_any_page()
    app.paste(
        "docker run --name '<b>tides</b>' -e DB_PASSWORD=hunter2 -v $PWD/m:/models"
        " tensorflow/serving:2.18.0 --port 1"
    )
    app.expect_page("Deployment")
    app.expect_answer("<b>tides</b> starts, as far as could be checked.")
    apply_fix(app, "serving-flag-unknown")
    app.expect_answer('Not checked: the model "model".')
    in_editor = app.page.locator(".st-key-text_editor").inner_html().count("hunter2")
    assert (app.page.content() + app.page.url).count("hunter2") == in_editor
    assert app.export().endswith(b"hunter2 -v $PWD/m:/models tensorflow/serving:2.18.0 --port=1")

    app.paste("apiVersion: v1\nkind: Pod\nmetadata:\n  name: {{ .Values.name }}\n")
    app.expect_answer("helm template")
    app.text_box.fill("FROM tensorflow/serving:2.18.0")
    app.text_box.press("Control+Enter")
    app.expect_answer("starts, as far as could be checked")


def test_a_project_s_deployment_and_its_mounted_list_are_mended_and_saved(
    new_visitor, own_port, tmp_path
):
    folder = repository(tmp_path / "project")
    for name, right, wrong in (
        ("compose.yaml", "--enable_batching", "--enable-batching"),
        ("models.config", '"tensorflow"', '"Tensorflow"'),
    ):
        path = folder / "prod" / name
        path.write_text(path.read_text().replace(right, wrong))
    with project_server(folder, port=own_port) as server:
        app = new_visitor(server.url)
        app.visit(f"deployment?file=prod/compose.yaml&token={server.token}")
        app.expect_answer("tagger does not start")
        apply_fix(app, "serving-flag-unknown")
        apply_fix(app, "model-list-platform")
        app.expect_answer("tagger starts")
        expect(app.page.locator("tr", has_text="/models/tagger")).to_contain_text("with 2.19")
        app.click("Save")
    assert git(folder, "status", "--short") == ""
