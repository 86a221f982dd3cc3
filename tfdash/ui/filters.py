"""Choices that live in the URL, and the build picker."""

from collections.abc import Sequence
from functools import partial
from typing import Any

import streamlit as st

from tfdash.kernels import catalog
from tfdash.kernels.dtypes import dtype_name
from tfdash.ui.controls import synced
from tfdash.ui.workspace import Workspace

_NO_BASE = "nothing"


def search(label: str = "Search ops", key: str = "search", **options: Any) -> str:
    return (
        st.text_input(
            label, key=key, bind="query-params", max_chars=200, icon=":material/search:", **options
        )
        or ""
    )


def one_of(label: str, key: str, choices: Sequence[str], default: str, **options: Any) -> str:
    index = choices.index(default) if default in choices else 0
    return str(st.selectbox(label, choices, index, key=key, bind="query-params", **options))


def any_or_one(
    label: str, key: str, choices: Sequence[str], placeholder: str = "any", **options: Any
) -> str | None:
    return st.selectbox(
        label, choices, None, key=key, bind="query-params", placeholder=placeholder, **options
    )


def dtype_filter(dtypes: Sequence[int], **options: Any) -> int | None:
    by_name = {dtype_name(dtype): dtype for dtype in dtypes}
    return by_name.get(any_or_one("Dtype", "dtype", list(by_name), **options) or "")


def tabs(key: str, titles: Sequence[str]) -> tuple[str, Any]:
    """The open tab's title and container. The others are not worked out."""
    made = st.tabs(titles, key=key, on_change="rerun", bind="query-params")
    return next((title, tab) for title, tab in zip(titles, made, strict=True) if tab.open)


def build_names(space: Workspace) -> list[str]:
    bundled = [
        *reversed(catalog.releases()),
        *(name for name in catalog.names() if name not in catalog.releases()),
    ]
    return [*space.names("kernels"), *bundled]


def build_picker(space: Workspace) -> None:
    name = space.chosen["kernels"]
    synced(
        st.selectbox,
        "Build",
        "build_picker",
        name,
        space.choose,
        options=build_names(space),
        width=230,
    )
    if name in space.files:
        base_picker(space)
    if name in catalog.names() and name != catalog.newest():
        if st.query_params.get("build") != name:
            st.query_params["build"] = name
    elif "build" in st.query_params:
        del st.query_params["build"]


def base_picker(space: Workspace) -> None:
    about = "An opened list gains this build's ops and its CPU and DEFAULT kernels."
    choices = [_NO_BASE, *(name for name in build_names(space) if name in catalog.names())]
    synced(
        st.selectbox,
        "Laid over",
        "base_picker",
        space.base or _NO_BASE,
        partial(_set_base, space),
        options=choices,
        help=about,
        width=150,
    )


def _set_base(space: Workspace, name: str) -> None:
    space.base = None if name == _NO_BASE else name


def title_row(title: str) -> Any:
    """A row that starts with the page's title; its main choices follow at the right."""
    row = st.container(horizontal=True, vertical_alignment="bottom")
    row.title(title, anchor=False)
    return row
