"""Kernel rows as editable cells, and cell changes as edits of the KernelList."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import Any

from tfdash.findings import Edit, InputError
from tfdash.kernels.notation import constraints_as_text_format, parse_constraints
from tfdash.kernels.op import Kernel
from tfdash.protos.schema import Message
from tfdash.protos.values import quote

FIELDS = ("op", "device_type", "constraint", "host_memory_arg", "label", "priority")
Cells = Mapping[str, Any]


def cells(index: int, row: Message) -> Cells:
    """`index` is the row's place in its KernelList."""
    kernel = Kernel.of(row)
    args = ", ".join(kernel.host_memory_args)
    values = (kernel.op, kernel.device, kernel.constraint_text, args, kernel.label, kernel.priority)
    return {"index": index, **dict(zip(FIELDS, values, strict=True))}


def kernel_edits(size: int, before: Sequence[Cells], after: Sequence[Cells]) -> Iterator[Edit]:
    """Edits for a list of `size` kernels, of which `before` were on show. New rows have no index.

    Only cells that changed are written, so whatever a cell cannot show stays as it is.
    """
    old, appended = {row["index"]: row for row in before}, count(size)
    for row in after:
        was = old.pop(row["index"], {})
        index = was["index"] if was else next(appended)
        if not was:
            yield Edit(f"kernel[{index}]", "{}")
        for name in FIELDS:
            if not was or row[name] != was[name]:
                yield Edit(f"kernel[{index}].{name}", _as_text_format(name, row[name]))
    yield from (Edit(f"kernel[{index}]") for index in sorted(old, reverse=True))


def _as_text_format(name: str, value: Any) -> str | None:
    if not value:
        if name in ("op", "device_type"):
            raise InputError(f"A kernel needs its {name}.")
        return None
    if name == "constraint":
        return constraints_as_text_format(parse_constraints(value))
    if name == "priority":
        return str(int(value))
    return str(value) if name == "host_memory_arg" else quote(value.strip())
