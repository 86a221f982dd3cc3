"""What the config pages share: the toolbar, the verdict, and the tables of fields and changes."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

import streamlit as st

from tfdash.configs.help import help_for
from tfdash.configs.nesting import comparable, short_path
from tfdash.configs.searching import search_fields
from tfdash.findings import Edit, Finding, counted, listed
from tfdash.jobs.gate import may_silence
from tfdash.kernels.builds import catalog
from tfdash.kernels.builds.build import Build
from tfdash.project.settings_file import FILE_NAME
from tfdash.protos.diff import diff
from tfdash.protos.document import Document
from tfdash.protos.fields import FieldRow
from tfdash.ui.state.history import History
from tfdash.ui.state.open_file import Draft, Family
from tfdash.ui.state.shown_file import MakeEdits, ShownFile
from tfdash.ui.state.tab import Tab
from tfdash.ui.state.visit import current_tab
from tfdash.ui.widgets import filters, pickers, prose
from tfdash.ui.widgets.controls import button, menu
from tfdash.ui.widgets.export_dialog import export_file_button
from tfdash.ui.widgets.text_box import text_box

_MOST_CHANGES = 12
_MOST_FIELDS = 400


def history_buttons(file: ShownFile, *others: History[Any]) -> None:
    """Undo, Reset and Close. Undo also covers the `others`, such as the cards."""
    undo = file.tab.undoing(file.file.history, *others)
    button("Undo", undo or bool, key="undo", icon=":material/undo:", disabled=not undo)
    is_untouched, drafts = file.document.is_untouched, list(file.file.drafts.values())
    button("Reset", partial(_reset, file), key="reset", disabled=is_untouched and not file.draft)
    close = partial(file.close, drafts)
    if is_untouched and not drafts:
        button("Close", close, key="close", disabled=file.file.is_stand_in)
    else:
        with st.popover("Close"):
            what = "the text that I typed" if is_untouched else "my changes"
            button(f"Discard {what} and close", close, key="discard")


def _reset(file: ShownFile) -> None:
    file.set_draft(None)
    file.reset()


def toolbar(
    tab: Tab,
    title: str,
    families: Sequence[Family],
    check: Callable[[Document], Sequence[Finding]],
    *others: History[Any],
) -> ShownFile:
    """The title, the choice of file, Undo and Export, which repeats the errors of `check`."""
    # The first family is the default. Another is shown only while the URL names a file of it.
    names = tab.workspace.names(*families)
    asked = (family for family in families if tab.address.was_asked_for(family))
    carried = (f for f in families[1:] if tab.address.get(f))
    file = tab.config(next(asked, None) or next(carried, families[0]))

    def choose(name: str) -> None:
        if chosen := tab.workspace.files.get(name):
            tab.address.set(chosen.family, name)
            for family in set(families[1:]) - {chosen.family}:
                tab.address.set(family, None)

    for family in set(families[1:]) - {file.file.family}:
        tab.address.set(family, None)
    with filters.title_row(title):
        pickers.file("File", "config", file.name, names, choose, label_visibility="collapsed")
        history_buttons(file, *others)
        export_file_button(file, check)
    return file


def presets_menu(file: ShownFile, presets: Mapping[str, Sequence[Edit]], make: MakeEdits) -> None:
    def add(name: str) -> None:
        made = make(file.document, presets[name])
        file.change(file.document, made)
        changes = diff(*comparable([file.document, made]))
        lost = [f"{short_path(c.path)} ({c.left})" for c in changes if c.left not in (None, "{}")]
        if lost:
            text = f'"{name}" removed or replaced {listed(lost)}. Undo brings it back.'
            file.tab.notices.add("warning", text)

    actions = {name: partial(add, name) for name in presets}
    menu(
        "Add a common setting", "preset", actions, label_visibility="visible", placeholder="presets"
    )


def target(tab: Tab) -> Build:
    """The release that the tab's configs are meant for."""
    return catalog.bundled(tab.pick("target", catalog.releases(), catalog.newest(), "release"))


def target_picker(tab: Tab) -> None:
    filters.one_of("Meant for TensorFlow", "target", catalog.releases()[::-1], target(tab).name)


def silenced(
    document: Document, findings: Sequence[Finding], check: Callable[..., Sequence[Finding]]
) -> list[Finding]:
    """The findings that a comment in the file, or the project's settings, keep off the list."""
    may_hide = may_silence(document) or current_tab().settings.ignore
    every = check(document, silencing=False) if may_hide else ()
    return [finding for finding in every if finding not in findings]


def verdict(
    findings: Sequence[Finding],
    hidden: Sequence[Finding],
    rows: Sequence[FieldRow],
    what: str,
    build: Build,
    program: str = "",
    draft: Draft | None = None,
) -> None:
    """The page's answer. `hidden` comes from `silenced`."""
    if draft:
        prose.answer(f"The text that you typed is not applied or checked. {draft.problem}", "error")
        return
    # An error can be hidden from the list, but TensorFlow still refuses the file.
    counting = [*findings, *(finding for finding in hidden if finding.severity == "error")]
    tone = prose.tone_of(counting)
    count = sum(finding.severity == tone for finding in counting)
    set_count = sum(row.kind == "value" and row.value is not None for row in rows)
    fields = f"{counted(set_count, 'field is', 'fields are')} set."
    if all(row.value is None or row.kind == "message" for row in rows):
        fields = "Every value is its default."  # the text may still write out false and 0
    reader = f"TensorFlow {program}{build.name}"
    where = f"{what} for {reader}"
    text = {
        "error": f"{reader} refuses {what}: {counted(count, 'error')}.",
        "warning": f"No error found in {where}, but {counted(count, 'warning')}.",
        "good": f"Nothing wrong found in {where}.",
    }
    prose.answer(f"{text[tone]} {fields}{_what_hides(hidden)}", tone)


def _what_hides(hidden: Sequence[Finding]) -> str:
    rules, ignored = dict.fromkeys(f.rule for f in hidden), current_tab().settings.ignore
    sources = {
        "Comments in the file silence": [rule for rule in rules if rule not in ignored],
        f"{FILE_NAME} ignores": [rule for rule in rules if rule in ignored],
    }
    return "".join(f" {source} {listed(names)}." for source, names in sources.items() if names)


def edit_view(
    file: ShownFile, findings: Sequence[Finding], draw_form: Callable[[], object]
) -> None:
    """The form, and beside it the findings and the file's text, which stay in view."""
    is_wide = file.tab.address.get("text_only") == "true"
    with st.container(key="edit_view_wide" if is_wide else "edit_view"):
        form, text = st.columns(2, gap="medium")
    with text, st.container(key="edit_result"):
        findings_with_fixes(file, findings)
        text_box(file, findings)
        filters.switch("Text only", "text_only", help="Hides the form, to give the text its width.")
        changes_table(file)
    if not is_wide:
        with form:
            draw_form()


def findings_with_fixes(file: ShownFile, findings: Sequence[Finding]) -> None:
    """The findings' paths and edits must be relative to the file's own message."""
    with st.container(key="findings"):
        prose.findings(findings, lambda finding: file.editor()(finding.edits))


def changes_table(file: ShownFile) -> None:
    opened = file.file.opened
    if opened.type != file.document.type:
        prose.aside(
            f"Opened as a {opened.type}. It is now a {file.document.type}, to hold your changes."
        )
    if changes := diff(*comparable([opened, file.document])):
        rows = [(short_path(c.path), c.left or "unset", c.right or "unset") for c in changes]
        if more := rows[_MOST_CHANGES:]:
            rows[_MOST_CHANGES:] = [(f"and {len(more):,} more: Export shows all", "", "")]
        prose.small_table(("changed since it was opened", "was", "now"), rows, "changes")


def all_fields(
    rows: Sequence[FieldRow], search: str = "", link: Callable[[FieldRow], str] | None = None
) -> None:
    """Every field that can hold a value, those that are set first. `link` gives a field's URL."""
    found = search_fields(rows, search) if search.strip() else rows
    shown = [r for r in found if r.kind == "value" or (r.kind == "collection" and r.value is None)]
    shown.sort(key=lambda row: row.value is None)
    cells = [
        (
            prose.Link(row.path, link(row)) if link else row.path,
            row.value or "",
            row.default,
            help_for(row.field),
        )
        for row in shown[:_MOST_FIELDS]
    ]
    if cells:
        prose.small_table(("field", "value", "default", "meaning"), cells, "fields")
    if len(shown) > _MOST_FIELDS:
        prose.aside(
            f"The first {_MOST_FIELDS} of {len(shown):,} fields. Search to find the others."
        )
    elif not shown:
        prose.aside(f'No field has "{search}" in its name or meaning.')
