"""Anchors: the words by which TensorFlow's messages are recognised, each with its reader.

Each pattern starts with plain words and repeats nothing without a bound, so a search is linear.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from tfdash.errors import readers
from tfdash.errors.failure import Fault
from tfdash.errors.known.message import NO_OTHER_CUDA_USER, Known
from tfdash.errors.known.noise import NO_FAILURE, SCRATCH_REFUSED
from tfdash.errors.known.tables import MESSAGES
from tfdash.errors.memory.dump import PINNED_REQUESTS
from tfdash.errors.readers import Reader, at_run_time
from tfdash.errors.vocabulary import Sieve
from tfdash.findings import Severity
from tfdash.kernels.devices import GPU

_OP = r"(?P<op>[\w>]{1,200})"
_ATTR = r"(?P<attr>\w{1,200})"
_NOT_ASSIGNED = r"Cannot assign a device (?:for operation|to node) '?(?P<node>[^\s']{1,500}?)'?: "
_REASON = r"(?:Could not satisfy|.{0,600}?was explicitly assigned)"
# Markdown swallows the backticks in a message.
_BACKTICK = re.compile(r"`(?![?'\]])")
# There are more patterns than `re` keeps compiled.
_compiled = cache(re.compile)


class Anchor(NamedTuple):
    """`is_part` marks words that other errors contain too. They count only on their own.

    `severity` is below an error where TensorFlow goes on after the message.
    """

    pattern: str
    read: Reader
    is_part: bool = False
    severity: Severity = "error"
    is_start_up_line: bool = False
    is_survived: bool = False
    needs: tuple[str, ...] = ()

    def find_in(self, text: str) -> Iterator[re.Match[str]]:
        pattern = _compiled(self.pattern)
        first = pattern.search(text)
        if first and all(_compiled(need).search(text) for need in self.needs):
            yield from pattern.finditer(text, first.start())


def _is_gpu_error(known: Known) -> bool:
    return known.device == GPU and known.rule.severity == "error"


ANCHORS = [
    Anchor(r"Multiple (?:Default )?OpKernel registrations match", readers.duplicate),
    Anchor(rf"OpKernel '{_OP}' has constraint on attr '{_ATTR}'", readers.absent_attr),
    Anchor(rf"Op type not registered '{_OP}'", readers.unknown_op),
    Anchor(rf"No op named {_OP} in defined operations", readers.unknown_op),
    Anchor(
        rf"Value for attr '{_ATTR}' of (?P<value>\S{{1,200}}) is not in the list of allowed values",
        readers.not_allowed,
    ),
    Anchor(
        rf"NodeDef mentions attr(?:ibute)? '?{_ATTR}'? (?:which is )?not in", readers.unknown_attr
    ),
    Anchor(rf"No OpKernel was registered to support Op '{_OP}'", readers.no_kernel),
    Anchor(
        rf"Could not find device for node: \S{{1,500}}(?: \S{{1,500}})? = {_OP}\[",
        readers.no_kernel,
    ),
    Anchor(
        rf"Could not find valid device for node\..{{0,600}}?All kernels registered for op {_OP}",
        readers.no_kernel,
    ),
    Anchor(
        rf"No registered '{_OP}' OpKernel for '?(?P<device>\w{{1,100}})'? devices",
        readers.no_kernel,
    ),
    Anchor(r"only supports? (?:the )?(N[CDHW]{3,4})\b", at_run_time(Fault.LAYOUT_REFUSED)),
    # Placement.
    Anchor(rf"{_NOT_ASSIGNED}(?={_REASON})", readers.placement),
    Anchor(_NOT_ASSIGNED.removesuffix(": ") + r"(?::? |:?$)", readers.placement, is_part=True),
    Anchor(r"Could not satisfy device specification '", readers.placement),
    Anchor(r"Could not satisfy explicit device specification '", readers.placement, is_part=True),
    Anchor(r"Colocation Debug Info", readers.placement, is_part=True),
    Anchor(
        r"Failed to place the graph without changing the devices", readers.moved, severity="warning"
    ),
    Anchor(r"unknown device(?<=\d unknown device)", readers.unknown_device),
    Anchor(r"Unknown device: /", readers.unknown_device),
    Anchor(r"tf2xla conversion failed", at_run_time(Fault.COMPILE_FAILED), is_part=True),
    # Memory.
    Anchor(r"OOM when allocating tensor", readers.out_of_memory),
    Anchor(r"Out of memory while trying to allocate \d", readers.out_of_memory),
    Anchor(r"failed to allocate memory(?= ?\[)", readers.out_of_memory),
    Anchor(
        r"failed to allocate memory(?<=Error: failed to allocate memory)", readers.out_of_memory
    ),
    Anchor(r"failed to allocate memory(?<=D: failed to allocate memory)", readers.out_of_memory),
    Anchor(r"OOM when allocating (?:temporary )?(?:buffer|memory)", readers.out_of_memory),
    Anchor(r"Ran out of GPU memory when allocating \d", readers.out_of_memory),
    Anchor(r"Out of memory allocating \d", readers.out_of_memory),
    Anchor(r"SameWorkerRecvDone unable to allocate output", readers.out_of_memory),
    Anchor(r"Failed to allocate request for \d", readers.out_of_memory),
    Anchor(r"Dst tensor is not initialized", readers.out_of_memory),
    Anchor(rf"an out of memory trying to allocate \d(?!{NO_FAILURE})", readers.out_of_memory),
    Anchor(r"cuMemAllocAsync failed to allocate \d", readers.out_of_memory),
    *(Anchor(pattern, readers.pinned_memory) for pattern in PINNED_REQUESTS),
    Anchor(r"Current usage from device: ", readers.out_of_memory, is_part=True),
    Anchor(r"Sum Total of in-use chunks: \d", readers.out_of_memory),
    Anchor(r"Limit: \d.{0,300}?InUse: \d", readers.out_of_memory),
    *(
        Anchor(
            _BACKTICK.sub("`?", pattern),
            readers.of_the_table(known),
            known.is_part,
            known.rule.severity,
            is_start_up_line=known.rule.severity != "error" and known.rule is not SCRATCH_REFUSED,
            is_survived=known.is_survived,
            needs=(known.needs, NO_OTHER_CUDA_USER if _is_gpu_error(known) else ""),
        )
        for known in MESSAGES
        for pattern in known.patterns
    ),
]


def anchors_for(text: str) -> list[Anchor]:
    """Those whose words the text has. No other can match."""
    return [ANCHORS[number] for number in _sieve().may_match(text)]


@cache
def _sieve() -> Sieve:
    return Sieve(anchor.pattern for anchor in ANCHORS)
