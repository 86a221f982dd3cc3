"""The config that Python code makes, which can depend on how many cards the process sees."""

import ast
import re
from collections.abc import Mapping, Sequence
from itertools import takewhile
from typing import NamedTuple

from tfdash.configs.python import names, source
from tfdash.configs.python.environ_syntax import may_change_variables
from tfdash.configs.python.following import follow
from tfdash.configs.python.record import Budget, Config, Machine, Record
from tfdash.configs.python.rules import (
    ASSUMED,
    NO_EFFECT,
    OTHER_CONFIG,
    RAISES,
    on_line,
)
from tfdash.configs.python.values import Raises, RaisesTooLate
from tfdash.configs.reading import CardCounter
from tfdash.configs.variables import CUDA_VISIBLE
from tfdash.findings import Finding, counted, listed
from tfdash.protos.reading.blanking import without_strings
from tfdash.protos.reading.parsers import Reading, Unparsable
from tfdash.protos.schema import SESSION_TYPES, message_class, serialize, type_of

_MOST_CARDS_TRIED = 16


class WouldRaise(Unparsable):
    """The code is understood, and it fails before its config is complete."""


class _Run(NamedTuple):
    record: Record
    configs: list[Config]
    error: Raises | None = None

    @property
    def outcome(self) -> list[bytes]:
        return [serialize(config.message) for config in self.configs]

    @property
    def cards(self) -> str:
        return counted(len(self.record.context.list_physical_devices("GPU")), "card")


def read_python(
    text: str,
    types: Sequence[str],
    count_cards: CardCounter | None = None,
    variables: Mapping[str, str] | None = None,
    release: tuple[int, ...] | None = None,
) -> list[Reading]:
    """One reading for the session and one for the run, as far as the code has them; none if the
    text is not such code. Without `count_cards`, it is read for the fewest cards that it works on.
    """
    has_config = names.telltale().search(code := without_strings(text))
    if not has_config and not may_change_variables(text):
        return []
    try:
        tree = source.parse(text)
    except Unparsable:
        is_another_language = re.search(r"(?m)[;{][ \t]*+$|:=", code) and "tf." not in code
        if is_another_language or not has_config:
            return []  # the other readers may find bytes or a log in it
        raise
    budget, variables = Budget(), variables or {}
    try:
        if count_cards:
            run = _run(tree, Machine(count_cards, variables, release), budget)
        else:
            run = _on_fewest_cards(tree, variables, release, budget)
    except RecursionError:
        raise Unparsable("this Python is nested past the limit.") from None
    if error := run.error:
        cards = f"with {run.cards}, " if count_cards and run.record.lists_cards else ""
        raise WouldRaise(f"{cards}this raises {error.kind.__name__}: {error}", error.line, 1)
    return _readings(run, types, is_opened=count_cards is not None)


def _run(tree: ast.Module, machine: Machine, budget: Budget, is_hopeful: bool = False) -> _Run:
    record = Record(machine, budget)
    try:
        try:
            follow(tree, record, is_hopeful)
        except RaisesTooLate as error:  # the config is sound, and only the order is wrong
            message = f"Line {error.line} raises RuntimeError: {error}"
            record.remark(RAISES, error.line, message, error.fix)
            return _Run(record, record.configs())
        run = _Run(record, record.configs())
    except Raises as error:
        error.line = error.line or max(record.setters.values(), default=1)
        return _Run(record, [], error)
    if run.configs or is_hopeful or not record.has_skipped_changes:
        return run
    return _run(tree, machine, budget, is_hopeful=True)


def _on_fewest_cards(
    tree: ast.Module, variables: Mapping[str, str], release: tuple[int, ...] | None, budget: Budget
) -> _Run:
    def run_on(count: int) -> _Run:
        def count_cards(changes: Mapping[str, str | None]) -> int:
            return _at_most_those_named(count, {**variables, **changes}.get(CUDA_VISIBLE))

        return _run(tree, Machine(count_cards, variables, release), budget)

    first = run_on(1)
    if not first.record.lists_cards:
        return first
    runs = {1: first}
    while not _works(runs[len(runs)]) and len(runs) < _MOST_CARDS_TRIED:
        runs[len(runs) + 1] = run_on(len(runs) + 1)
    # Where it works on no machine, a card that it names and we left out is not the fault.
    count, run = min(runs.items(), key=lambda pair: (not _works(pair[1]), _lacks_a_card(pair[1])))
    more = run_on(count + 1)
    if more.outcome != run.outcome:
        change = f"it raises {more.error.kind.__name__}: {more.error}" if more.error else ""
        message = (
            f"The code is read for a machine with {run.cards}. With one more,"
            f" {change or 'it gives another config.'}"
        )
        run.record.remark(ASSUMED, min(run.record.setters.values(), default=1), message)
    return run


def _at_most_those_named(count: int, visible: str | None) -> int:
    """With no cards described, the machine is taken to have those that CUDA_VISIBLE names."""
    if visible is None:
        return count
    named = takewhile(re.compile(r"\s*(\d|GPU-|MIG-)").match, visible.split(","))
    return min(count, len(list(named)))


def _works(run: _Run) -> bool:
    return bool(run.configs or run.record.has_partial_setter) and not run.record.has_caught


def _lacks_a_card(run: _Run) -> bool:
    return run.error is not None and run.error.kind is IndexError


def _readings(run: _Run, types: Sequence[str], is_opened: bool) -> list[Reading]:
    """`is_opened` code has been read before, so setting nothing on these cards is an answer."""
    record, variables = run.record, run.record.environment.assignments
    of_runs = [config for config in run.configs if type_of(config.message) == "RunOptions"]
    of_sessions = [config for config in run.configs if type_of(config.message) != "RunOptions"]
    readings = []
    for family in (of_sessions, of_runs):
        if wanted := [config for config in family if type_of(config.message) in types]:
            chosen = max(wanted, key=_rank)
            remarks = (*_remarks(record, chosen), *_others(family, chosen))
            lines = record.lines_of(chosen)
            readings.append(
                Reading(
                    "python", [chosen.message], remarks=remarks, variables=variables, lines=lines
                )
            )
    if readings:
        return readings
    if is_opened or (not of_sessions and "ConfigProto" in types and _has_something_to_say(record)):
        default = message_class(types[0] if is_opened else "ConfigProto")()
        return [Reading("python", [default], remarks=record.remarks, variables=variables)]
    raise _no_config(run, types)


def _has_something_to_say(record: Record) -> bool:
    """Whether code that sets no config still has findings or variables that make it a Setup."""
    has_fault = any(remark.rule in (RAISES.name, NO_EFFECT.name) for remark in record.remarks)
    sees_no_card = record.lists_cards and not record.context.list_physical_devices("GPU")
    has_partial_answer = record.has_partial_setter or record.has_caught_late_call
    return has_fault or sees_no_card or has_partial_answer or record.environment.is_changed


def _no_config(run: _Run, types: Sequence[str]) -> Unparsable:
    if run.configs:
        found = listed(dict.fromkeys(type_of(config.message) for config in run.configs))
        cause = f"this code makes a {found}, not a {listed(types, 'or')}."
        return Unparsable(cause, run.configs[0].line, 1)
    if warnings := [remark for remark in run.record.remarks if remark.severity != "note"]:
        said = " ".join(remark.message for remark in warnings[:5])
        cause = f"no config could be read. {said} {warnings[0].fix}".strip()
        return Unparsable(cause, warnings[0].line or 1, 1)
    cards = f"with {run.cards}, " if run.record.lists_cards else ""
    return Unparsable(f"{cards}this code makes no config. Paste the lines that do.")


def _rank(config: Config) -> tuple[bool, bool, int]:
    """A whole config beats a part of one. Then one that a session gets wins, and then the last."""
    return type_of(config.message) not in SESSION_TYPES[1:], config.is_used, config.line


def _remarks(record: Record, chosen: Config) -> tuple[Finding, ...]:
    if chosen.is_eager and record.context.drops_growth():
        message = "Memory growth has no effect: tf.config drops it once any device is split."
        fix = "Set TF_FORCE_GPU_ALLOW_GROWTH=true instead."
        record.remark(NO_EFFECT, record.setters["set_memory_growth"], message, fix)
    if chosen.is_eager and "set_soft_device_placement" not in record.setters:
        message = (
            "The config shown is what the tf.config calls set. Eager TensorFlow also turns soft"
            " placement on."
        )
        fix = "To get the same from a Session, set allow_soft_placement."
        record.remark(ASSUMED, chosen.line, message, fix)
    return record.remarks


def _others(family: list[Config], chosen: Config) -> list[Finding]:
    differing = {c.line: c for c in family if serialize(c.message) != serialize(chosen.message)}
    return [
        on_line(
            OTHER_CONFIG(
                "",
                f"Line {line} has a {type_of(config.message)} of its own. The config shown is that"
                f" of line {chosen.line}.",
                "To read the other, paste it alone.",
            ),
            line,
        )
        for line, config in differing.items()
    ]
