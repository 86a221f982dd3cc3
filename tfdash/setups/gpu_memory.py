"""How a process takes GPU memory: the reserve, growth, the allocator and pinned host memory."""

import re
from collections.abc import Sequence

from tfdash.configs import variables as names
from tfdash.configs.checks.gpu import SYSTEM_MEMORY
from tfdash.configs.gpu.cards import Card
from tfdash.configs.gpu.refusals import FRACTION
from tfdash.findings import Rule, listed
from tfdash.protos.schema import Message
from tfdash.setups.environment import IGNORED, OVERRIDDEN, Environment, whole_number, written
from tfdash.setups.origins import Given
from tfdash.setups.winners import Winners

GROWTH = "gpu_options.allow_growth"
_ASYNC = "gpu_options.experimental.use_cuda_malloc_async"
_HOST_LIMIT = "gpu_options.experimental.gpu_host_mem_limit_in_mb"
_ALLOCATORS = ("cuda_malloc_async", "cuda_malloc", "memory_guard")
_LAST_WITHOUT_RESERVE_VARIABLE = (2, 4)

NO_LIMIT = Rule("env-no-limit", "warning", "The allocator cuda_malloc keeps to no memory limit.")
CUT_SHORT = Rule("env-cut-short", "warning", "Only the leading digits of a value are read.")
NO_HOST_MEMORY = Rule("env-no-host-memory", "error", "A variable leaves no pinned host memory.")


def forced_reserve_mib(environment: Environment, release: tuple[int, ...]) -> int | None:
    """It mirrors SingleVirtualDeviceMemoryLimit, which ignores it on a card with less free."""
    variable = environment.get(names.RESERVE)
    if not variable or release <= _LAST_WITHOUT_RESERVE_VARIABLE:
        return None
    size = whole_number(variable.value, 64)
    return size if size is not None and size >= 0 else None


def decide_memory(
    winners: Winners, config: Message, whole_cards: Sequence[Card], release: tuple[int, ...]
) -> None:
    """For a process that makes a GPU device. `whole_cards` are those that have no slices."""
    if variable := winners.environment.get(names.RESERVE):
        _decide_reserve(winners, variable, whole_cards, release)
    _decide_growth(winners)
    if variable := winners.environment.get(names.ALLOCATOR):
        _decide_allocator(winners, variable)
    if variable := winners.environment.get(names.HOST_LIMIT):
        _decide_host_limit(winners, variable, config)
    for name in (names.DEVICE_LIMIT, names.UNIFIED_MEMORY):
        if variable := winners.environment.get(name):
            message = f"{name} changes no device's memory limit: the config decides those."
            winners.remark(variable, IGNORED, message, "Give each device a slice, or a fraction.")


def _decide_reserve(
    winners: Winners, variable: Given, cards: Sequence[Card], release: tuple[int, ...]
) -> None:
    size = forced_reserve_mib(winners.environment, release)
    standing = SYSTEM_MEMORY if SYSTEM_MEMORY in winners.settings else FRACTION
    if release <= _LAST_WITHOUT_RESERVE_VARIABLE:
        why = ", which this release does not have"
        winners.ignore(variable, standing, "Use slices or a memory fraction.", why)
    elif size is None:
        winners.ignore(variable, standing, "Write a whole number of MiB, 0 or more.")
    elif not cards:
        message = f"The slices win over {written(variable)}, which has no effect."
        winners.remark(variable, OVERRIDDEN, message, "Remove it, and size the slices.")
    elif not (larger := [card for card in cards if card.free_mib >= size]):
        why = ", which is more than any card has free"
        winners.ignore(variable, standing, "Write a smaller size.", why)
    elif len(larger) == len(cards):
        winners.variable_wins(variable, SYSTEM_MEMORY, str(size), FRACTION)
    else:
        message = (
            f"{written(variable)} wins on the cards that have that much free. On the others it is"
            " ignored, and the config or the default wins."
        )
        winners.remark(variable, IGNORED, message, "Write a size that every card has free.")


def _decide_growth(winners: Winners) -> None:
    variable = winners.environment.get(names.GROWTH)
    if variable and variable.value in ("true", "false"):
        winners.variable_wins(variable, GROWTH, variable.value)
        return
    winners.default(GROWTH, "false", "each device takes all of its memory at once")
    if variable:
        winners.ignore(variable, GROWTH, "Write exactly true or false, in small letters.")


def _decide_allocator(winners: Winners, variable: Given) -> None:
    if variable.value not in _ALLOCATORS:
        winners.ignore(variable, _ASYNC, f"Write {listed(_ALLOCATORS, 'or')}, or remove it.")
    elif variable.value == "cuda_malloc_async":
        winners.variable_wins(variable, _ASYNC, "true")
    elif _ASYNC in winners.settings and winners.settings[_ASYNC].value == "true":
        winners.variable_wins(variable, _ASYNC, "false")
    if variable.value == "cuda_malloc":
        message = (
            f"With {written(variable)}, TensorFlow asks CUDA for each tensor and reports every"
            " device's limit as 0. Slices and fractions do not cap what it takes."
        )
        winners.remark(variable, NO_LIMIT, message, "Remove it, unless you are debugging memory.")


def _decide_host_limit(winners: Winners, variable: Given, config: Message) -> None:
    # Where the value is no whole number, TensorFlow logs an error and keeps its leading digits.
    digits = re.match(r"\s*[-+]?[0-9]{1,18}", variable.value)
    size = int(digits[0]) if digits else 0
    if (in_config := config.gpu_options.experimental.gpu_host_mem_limit_in_mb) > 0:
        same = winners.settings[_HOST_LIMIT].value if in_config == size else str(size)
        winners.config_wins(variable, _HOST_LIMIT, same)
        return
    winners.variable_wins(variable, _HOST_LIMIT, str(size))
    fix = "Write a whole number of MiB above 0."
    if not size:
        message = (
            f"{written(variable)} leaves no pinned host memory, so copies to and from the GPU fail."
        )
        winners.remark(variable, NO_HOST_MEMORY, message, fix)
    elif size > 0 and whole_number(variable.value, 64) is None:
        message = f"TensorFlow reads {written(variable)} as {size:,} MiB of pinned host memory."
        winners.remark(variable, CUT_SHORT, message, fix)
