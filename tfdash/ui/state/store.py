"""The workspaces, by cookie. Their number and age are limited, and they live only in memory."""

import secrets
import threading
import time
from collections import OrderedDict, deque
from collections.abc import Callable

from tfdash import limits
from tfdash.ui.state.served import Served
from tfdash.ui.state.workspace import Workspace

_THIS_START = secrets.token_hex(4)
GONE = (
    "Your earlier workspace is gone: the server was restarted, or it expired. This is a fresh one,"
    " so check your cards and variables again."
)
UNSAVED_GONE = (
    "The server was restarted, or your workspace expired. Saved files are as you left them; any"
    " unsaved edits are gone. Check your cards and variables again."
)


def new_token() -> str:
    return _THIS_START + secrets.token_hex(24)


class Store:
    def __init__(self, clock: Callable[[], float] = time.monotonic) -> None:
        # What `tfdash serve FILE...` puts into each new workspace.
        self.open_given_files: Callable[[Workspace], None] = lambda workspace: None
        self.served = Served()
        self._clock, self._lock = clock, threading.Lock()
        self._entries: OrderedDict[str, tuple[float, Workspace]] = OrderedDict()
        self._dropped: deque[str] = deque(maxlen=10_000)

    def workspace(self, token: str) -> Workspace:
        with self._lock:
            now = self._clock()
            for old, (used, _) in list(self._entries.items()):
                if now - used > limits.WORKSPACE_HOURS * 3600:
                    self._drop(old)
            workspace = self._entries.pop(token)[1] if token in self._entries else self._new(token)
            self._make_room()
            self._entries[token] = (now, workspace)
            return workspace

    def _make_room(self) -> None:
        """Workspaces with nothing opened have their own limit, so they never evict any work."""
        spaces = {token: space for token, (_, space) in self._entries.items()}
        at_work = [token for token, space in spaces.items() if space.has_edits or space.has_opened]
        looking = [token for token in spaces if token not in at_work]
        at_work.sort(key=lambda token: spaces[token].has_edits)
        for token in at_work[: -limits.WORKSPACES] + looking[: -limits.WORKSPACES]:
            self._drop(token)

    def _new(self, token: str) -> Workspace:
        workspace = Workspace(self.served)
        self.open_given_files(workspace)
        if token in self._dropped or not token.startswith(_THIS_START):
            workspace.notes.append(UNSAVED_GONE if self.served.project else GONE)
        return workspace

    def _drop(self, token: str) -> None:
        del self._entries[token]
        self._dropped.append(token)


STORE = Store()
