"""What both ways of starting the dashboard hand to Streamlit."""

import gc
import sys
import threading
import webbrowser
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import Any

from starlette.middleware import Middleware
from streamlit import config

from tfdash.ui.server.access import is_loopback
from tfdash.ui.server.guard import Guard
from tfdash.ui.server.internals import stop_address_lookups
from tfdash.ui.server.tokens import Tokens

MIDDLEWARE = [Middleware(Guard)]
_WARMING_UP = threading.Lock()


def main() -> None:
    _warm_up()
    from tfdash.ui.frame import show  # after the port is open, while the browser loads

    show()


@asynccontextmanager
async def lifespan(
    _: Any, open_browser: bool = False, tokens: Tokens | None = None
) -> AsyncIterator[None]:
    stop_address_lookups()
    host, port = config.get_option("server.address") or "0.0.0.0", config.get_option("server.port")
    shown = {"0.0.0.0": "127.0.0.1", "::": "[::1]"}.get(host, f"[{host}]" if ":" in host else host)
    base = config.get_option("server.baseUrlPath").strip("/")
    url = f"http://{shown}:{port}" + (f"/{base}/" if base else "")
    sys.stdout.write(f"tfdash is at {tokens.address(url) if tokens else url}\n")
    sys.stdout.flush()
    sys.stderr.write(exposure_warning(host, bool(tokens)))
    if open_browser or not config.get_option("server.headless"):
        address = tokens.address_for_one_use(url) if tokens else url
        threading.Thread(target=webbrowser.open, args=[address], daemon=True).start()
    threading.Thread(target=_warm_up, daemon=True).start()
    yield


def exposure_warning(host: str, has_token: bool = False) -> str:
    if is_loopback(host):
        return ""
    if has_token:
        return (
            f"Warning: on {host}, the token and your files cross the network unencrypted. Prefer"
            " an SSH tunnel or an HTTPS proxy.\n"
        )
    return (
        f"Warning: on {host}, anyone who can reach this machine can use tfdash and see the files "
        "that it was started with. It has no login and no encryption.\n"
    )


def _warm_up() -> None:
    """The first page's work, done while the browser is still fetching Streamlit.

    A page that comes early waits here. Plotly would use a pandas that is only half imported.
    """
    with _WARMING_UP:
        _load_the_pages()


@cache
def _load_the_pages() -> None:
    gc.disable()  # all that is loaded here stays, so collecting it would only take time
    try:
        from tfdash.ui.frame import warm_up

        warm_up()
        gc.freeze()
    finally:
        gc.enable()
