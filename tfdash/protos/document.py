"""An opened message."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property

from tfdash import limits
from tfdash.findings import Edit
from tfdash.protos.edits import apply_edits
from tfdash.protos.paths import submessages
from tfdash.protos.schema import KERNEL_TYPES, Message, adopt, serialize, type_of
from tfdash.protos.unknown import unknown_fields


@dataclass(frozen=True, eq=False)
class Document:
    """A message with its name, and the form and bytes that it was opened in.

    Treat `message` as read-only: `edited` gives a new Document.
    """

    name: str
    message: Message = field(repr=False)
    form: str = "text"
    data: bytes | None = field(default=None, repr=False)
    has_comments: bool = False
    _original: Message = field(default=None, repr=False)

    def __post_init__(self) -> None:
        if self.type not in KERNEL_TYPES:
            limits.check_size(self.name, self.message.ByteSize(), limits.CONFIG_BYTES, "a config")
            limits.check_count(self.name, _entries(self.message), limits.CONFIG_ENTRIES, "values")

    @classmethod
    def of(cls, message: Message, name: str = "") -> "Document":
        """A Document for a message object, which may be one of TensorFlow's own."""
        return cls(name or type_of(message), adopt(message))

    @property
    def type(self) -> str:
        return type_of(self.message)

    @property
    def original(self) -> Message:
        """The message as it was opened."""
        return self.message if self._original is None else self._original

    @cached_property
    def is_untouched(self) -> bool:
        return self.type == type_of(self.original) and (
            serialize(self.message) == serialize(self.original)
        )

    @cached_property
    def unknown_fields(self) -> list[str]:
        return list(unknown_fields(self.message))

    def edited(self, edits: Iterable[Edit]) -> "Document":
        return self.holding(apply_edits(self.message, edits))

    def holding(self, message: Message) -> "Document":
        return replace(self, message=message, _original=self.original)


def _entries(message: Message) -> int:
    count = 0
    for _, part in submessages(message):
        count += sum(len(value) if f.is_repeated else 1 for f, value in part.ListFields())
        if count > limits.CONFIG_ENTRIES:
            break
    return count
