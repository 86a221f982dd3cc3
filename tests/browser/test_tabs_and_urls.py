"""A tab owns what it shows, and its URL says all of it."""

from playwright.sync_api import expect


def test_a_build_chosen_in_one_tab_stays_there(app):
    app.visit("kernels?op=UnravelIndex")
    other = app.new_tab()
    other.choose("Build", "2.15")
    other.expect_answer("2.15")
    app.go("Coverage")
    app.expect_answer("2.22")
    other.go("Coverage")
    other.expect_answer("2.15")


def test_export_gives_the_file_that_the_tab_shows(app):
    app.visit("run")
    app.upload("a.pbtxt", b"timeout_in_ms: 1\n")
    other = app.new_tab()
    other.upload("b.pbtxt", b"timeout_in_ms: 2\n")
    assert (app.export(), other.export()) == (b"timeout_in_ms: 1\n", b"timeout_in_ms: 2\n")
    assert (app.params["run"], other.params["run"]) == ("a.pbtxt", "b.pbtxt")


def test_a_recipient_reads_the_same_answer(app, new_visitor):
    app.visit()
    assert app.params["build"] == "2.22"  # even the default, which a later tfdash will change
    app.choose("Build", "2.9")
    app.go("Compare")
    assert {"left", "right"} <= app.params.keys() and "2.9" in app.params.values()
    recipient = new_visitor(app.url)
    recipient.visit(app.page.url.removeprefix(f"{app.url}/"))
    answers = [one.page.locator(".lead").first.inner_text() for one in (app, recipient)]
    assert answers[0] == answers[1] and "2.9" in answers[0]


def test_back_goes_back_one_action_at_a_time(app):
    app.visit("kernels")
    app.choose("Build", "2.15")
    app.type("Search ops", "conv")
    app.go("Compare")
    expect(app.field("Search ops")).to_have_value("")  # a filter stays on its page
    app.paste("timeout_in_ms: 5")
    app.expect_page("Run options")
    app.page.go_back()
    app.expect_page("Compare")
    app.page.go_back()
    app.expect_page("Kernels")
    expect(app.field("Search ops")).to_have_value("conv")
    app.page.go_back()
    expect(app.field("Search ops")).to_have_value("")
    app.expect_answer("2.15")
    app.page.go_back()
    app.expect_answer("2.22")
    app.page.go_forward()
    app.expect_answer("2.15")


def test_what_a_url_asks_for_in_vain_is_named(app):
    for address, name in (
        ("run?run=theirs.pbtxt", "theirs.pbtxt"),
        ("?build=their.tfbuild", "their.tfbuild"),
        ("model?model=their_model.pb", "their_model.pb"),
    ):
        app.visit(address)
        app.expect_notice(f'"{name}", which is not here')


def test_urls_of_the_first_release(app):
    app.visit("kernels?build=2.15&op=AddV2&device=GPU&view=Registered")
    app.expect_answer("AddV2")
    assert app.params.items() >= {"build": "2.15", "op": "AddV2", "device": "GPU"}.items()
    app.visit("session?field=growth&view=Edit")
    expect(app.page.get_by_text("allow_growth", exact=True).first).to_be_visible()
    app.visit("run?view=Side+by+side")
    expect(app.page.get_by_role("tab", selected=True)).to_have_text("Side by side")
    expect(app.page.locator(".notice.warning")).to_have_count(0)


def test_an_empty_config_is_one_choice_away(app):
    app.visit()
    app.choose("Start an empty config", "RunOptions")
    app.expect_page("Run options")
    app.type("timeout_in_ms", "5")
    assert app.export() == b"timeout_in_ms: 5\n"
