"""Which line of the code gave each field its value, for saying where a setting comes from."""

from collections.abc import Iterable, Mapping

from tfdash.protos.diff import PRESENT, flatten
from tfdash.protos.fields import field_rows
from tfdash.protos.paths import submessages
from tfdash.protos.schema import Message

# Each look compares whole messages, so a long loop is not watched to its end.
_MOST_LOOKS = 200
_FIELDS_OF_SETTERS = {
    "set_visible_devices": ("gpu_options.visible_device_list", "device_count"),
    "set_memory_growth": ("gpu_options.allow_growth",),
    "set_logical_device_configuration": ("gpu_options.experimental", "device_count"),
    "set_intra_op_parallelism_threads": ("intra_op_parallelism_threads",),
    "set_inter_op_parallelism_threads": ("inter_op_parallelism_threads",),
    "set_soft_device_placement": ("allow_soft_placement",),
    "set_log_device_placement": ("log_device_placement",),
    "set_jit": ("graph_options.optimizer_options",),
    "set_experimental_options": ("graph_options.rewrite_options",),
}
_SET_EVEN_TO_THEIR_DEFAULT = (
    "gpu_options.allow_growth",
    "intra_op_parallelism_threads",
    "inter_op_parallelism_threads",
    "allow_soft_placement",
    "log_device_placement",
)


class FieldLines:
    """A value is known by its field's name, not its path, since code builds a config in parts."""

    def __init__(self) -> None:
        self._lines: dict[tuple[str, str], int] = {}
        self._last_seen: dict[int, dict[str, str]] = {}  # by the id of each message
        self._looks = 0
        self._assigned: dict[str, int | None] = {}  # by the full name of each field

    def look(
        self, messages: Iterable[Message], line: int, keywords: Mapping[str, int] | None = None
    ) -> None:
        """`line` may have changed these. `keywords` has the lines of a constructor's arguments."""
        self._looks += 1
        for message in messages if self._looks <= _MOST_LOOKS else ():
            before, now = self._last_seen.get(id(message), {}), flatten(message)
            self._last_seen[id(message)] = now
            for path, value in now.items() - before.items():
                key, top = (_name(path), value), path.partition(".")[0].partition("[")[0]
                # What a constructor is given inside another message was set where that was made.
                if not (keywords and "." in path and key in self._lines):
                    self._lines[key] = (keywords or {}).get(top, line)

    def assigned(self, message: Message, name: str, line: int | None) -> None:
        """A field that is given false or 0 does not change, so `look` would miss it."""
        self._assigned[f"{message.DESCRIPTOR.full_name}.{name}"] = line

    def of(self, message: Message) -> dict[str, int]:
        keys = {path: (_name(path), value) for path, value in _values(message)}
        return {path: self._lines[key] for path, key in keys.items() if key in self._lines}

    def of_defaults(self, message: Message) -> dict[str, int]:
        """These go by name alone, so they hold only if the code made no like message."""
        parts = {path for path, _ in submessages(message)}
        return {
            row.path: line
            for row in field_rows(message)
            if row.kind == "value" and row.value is None and row.section in parts
            if (line := self._assigned.get(row.field.full_name))
        }


def lines_of_calls(config: Message, setters: Mapping[str, int]) -> dict[str, int]:
    """For a config that tf.config calls made. `setters` has the last line of each kind of call."""
    paths = [*_SET_EVEN_TO_THEIR_DEFAULT, *(path for path, _ in _values(config))]
    return {
        path: line
        for name, line in setters.items()
        for path in paths
        if path.startswith(_FIELDS_OF_SETTERS[name])
    }


def _values(message: Message) -> list[tuple[str, str]]:
    return [(path, value) for path, value in flatten(message).items() if value != PRESENT]


def _name(path: str) -> str:
    return path.rpartition(".")[2]
