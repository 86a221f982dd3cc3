"""Kernel rows as editable cells, and cell changes as edits of the KernelList."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from tfdash.findings import Edit, InputError
from tfdash.kernels.notation import constraints_as_text_format, parse_constraints
from tfdash.kernels.op import Kernel
from tfdash.protos.values import quote

FIELDS = ("op", "device_type", "constraint", "host_memory_arg", "label", "priority")
Cells = Mapping[str, Any]


def cells(kernel: Kernel) -> Cells:
    args = ", ".join(kernel.host_memory_args)
    values = (kernel.op, kernel.device, kernel.constraint_text, args, kernel.label, kernel.priority)
    return dict(zip(FIELDS, values, strict=True))


def kernel_edits(
    size: int, changed: Mapping[int, Cells], added: Sequence[Cells], removed: Sequence[int]
) -> Iterator[Edit]:
    """Edits for a list of `size` kernels. `changed` holds only the cells that changed."""
    for index, row in [*changed.items(), *enumerate(added, size)]:
        if index >= size:
            yield Edit(f"kernel[{index}]", "{}")
        for name, value in row.items():
            yield Edit(f"kernel[{index}].{name}", _as_text_format(name, value))
    yield from (Edit(f"kernel[{index}]") for index in sorted(removed, reverse=True))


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
