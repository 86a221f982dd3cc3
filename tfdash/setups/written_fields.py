"""The session's fields that a config writes, each with its line."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from tfdash.configs.nesting import path_in, path_in_session
from tfdash.protos.diff import PRESENT, flatten
from tfdash.protos.document import Document
from tfdash.protos.fields import field_rows
from tfdash.protos.schema import Message
from tfdash.setups.origins import Origin, Setting

if TYPE_CHECKING:
    from tfdash.protos.text.outline import Node


class WrittenFields:
    """A message cannot tell false, 0 or "" from unset, so those are taken from the text.

    `deciding` has the fields that are set, and those written as false. `deferring` has the other
    written defaults, such as 0 threads, which leave the choice to a variable or to TensorFlow.
    """

    def __init__(self, document: Document, config: Message) -> None:
        self._document, self._root = document, _outline_of(document)
        fields = {path: value for path, value in flatten(config).items() if value != PRESENT}
        defaults = {}
        if unset := set(self._paths_in_the_text()) - fields.keys():
            rows = (row for row in field_rows(config) if row.kind == "value")
            defaults = {row.path: row.default for row in rows if row.path in unset}
        settings = list(self._with_lines(fields | defaults))
        self.deferring = [s for s in settings if s.path in defaults and s.value != "false"]
        self.deciding = [s for s in settings if s.path in fields or s.value == "false"]

    def _paths_in_the_text(self) -> Iterator[str]:
        message = self._document.message
        paths = list(self._document.lines)
        if self._root:
            from tfdash.protos.text.places import spelled_defaults

            paths = [path for path, _ in spelled_defaults(self._root, message)]
        return filter(None, (path_in_session(message, path) for path in paths))

    def _with_lines(self, values: dict[str, str]) -> Iterator[Setting]:
        document, finder = self._document, None
        if self._root:
            from tfdash.protos.text.places import Finder

            finder = Finder(self._root, document.message.DESCRIPTOR)
        for path, value in values.items():
            own_path = path_in(document.message, path)
            line = document.lines.get(own_path)
            if finder:
                line = document.text.count("\n", 0, finder.nearest(own_path).start) + 1
            yield Setting(path, value, Origin(document.name or "the config", line))


def _outline_of(document: Document) -> "Node | None":
    if not document.kept_text:
        return None
    from tfdash.protos.text.outline import LayoutError, outline

    try:
        return outline(document.kept_text, document.syntax == "json")
    except LayoutError:
        return None
