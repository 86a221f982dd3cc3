"""What following the code has found so far: its configs, variables and findings."""

from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from tfdash import limits
from tfdash.configs.python.environment import Environment
from tfdash.configs.python.field_lines import FieldLines, lines_of_calls
from tfdash.configs.python.first_devices import FirstDevices, as_it_takes_effect
from tfdash.configs.python.messages import is_message
from tfdash.configs.python.rules import ASSUMED, NO_EFFECT, NOT_FOLLOWED, RAISES, on_line
from tfdash.configs.python.startup import Event, Stage, Startup
from tfdash.configs.python.tf_config import Context
from tfdash.configs.python.values import parts
from tfdash.findings import Finding, Rule
from tfdash.protos.reading.parsers import Unparsable
from tfdash.protos.schema import Message, message_class, serialize, type_of


class Machine(NamedTuple):
    """`count_cards` is given the variables that the code has changed when it first needs cards."""

    count_cards: Callable[[Mapping[str, str | None]], int]
    variables: Mapping[str, str]
    release: tuple[int, ...] | None = None  # None is the newest


class Config(NamedTuple):
    line: int
    message: Message
    is_used: bool = False  # a session, or the eager runtime, gets it
    is_eager: bool = False  # tf.config calls made it


class Budget:
    """The steps left for one file. Following it again, for other cards, draws on the same."""

    left = limits.PYTHON_STEPS

    def spend(self, steps: int = 1) -> None:
        self.left -= steps
        if self.left < 0:
            raise Unparsable(
                f"following this code takes more than {limits.PYTHON_STEPS:,} steps, the limit."
                " Paste the lines that make the config."
            )


class Record:
    def __init__(self, machine: Machine, budget: Budget) -> None:
        self.spend, self.release = budget.spend, machine.release
        self.startup = Startup()
        self.environment = Environment(machine.variables, self.startup, self.remark)
        self.context = Context(lambda: machine.count_cards(self.environment.changes), self.startup)
        self.setters: dict[str, int] = {}  # the tf.config calls made, each with its last line
        self.first_devices: FirstDevices | None = None
        self.lists_cards = False
        self.has_caught = False  # an except clause has caught an error in the config
        self.has_caught_late_call = False
        self.has_skipped_changes = False  # to the config or the variables
        self.has_partial_setter = False  # a tf.config call was checked, but for an unknown value
        self.session_without_config = 0  # its line
        self.may_pass_a_config = False  # some call in the code, followed or not, has config=
        self._remarks: dict[tuple[int, str], Finding] = {}
        self._made: dict[int, Config] = {}
        self._field_lines = FieldLines()
        self._used: list[Config] = []
        self._copied: dict[int, Config] = {}  # by the id of the message that was made

    def is_before(self, release: tuple[int, ...]) -> bool:
        return self.release is not None and self.release < release

    def weigh(self, value: Any) -> Any:
        """Spend steps in proportion to the value's size, so that no loop can grow one forever."""
        for part in parts(value):
            size = len(part) if isinstance(part, (str, bytes)) else 0
            self.spend(2 + (part.ByteSize() if is_message(part) else size) // 16)
        return value

    def remark(self, rule: Rule, line: int, message: str, fix: str = "") -> None:
        self.add(on_line(rule("", message, fix), line))

    def add(self, finding: Finding) -> None:
        """A line gets one finding of each rule, however often a loop passes it."""
        kind = finding.message if finding.rule == ASSUMED.name else finding.rule
        self._remarks.setdefault((finding.line or 0, kind), finding)

    def not_followed(self, line: int, why: str) -> None:
        self.has_skipped_changes = True
        fix = "Replace what is unknown by its value, or paste what print(config) gives."
        self.remark(NOT_FOLLOWED, line, f"Line {line} was not followed: {why}.", fix)

    @property
    def remarks(self) -> tuple[Finding, ...]:
        """A line that is certain to raise is not also reported as not followed."""
        return tuple(
            finding
            for (line, kind), finding in sorted(self._remarks.items())
            if not (kind == NOT_FOLLOWED.name and (line, RAISES.name) in self._remarks)
        )

    def reach(self, stage: Stage, event: Event, config: Any = None) -> None:
        """The code takes TensorFlow to this stage. `config` is the argument of a Session or the
        like; without one, a Session and the eager runtime use what tf.config has set."""
        makes_devices = event.is_certain and stage.value >= Stage.DEVICES_MADE.value
        if event.is_certain and stage is not Stage.IMPORTED:
            self.context.list_physical_devices()  # CUDA counts the cards now
        if makes_devices and not self.startup.is_past(Stage.DEVICES_MADE):
            if config is None:
                is_bare = stage is Stage.DEVICES_MADE
                config = message_class("ConfigProto")() if is_bare else self.context.config()
            if is_message(config) and type_of(config) == "ConfigProto":
                self.first_devices = FirstDevices(event, _copy_of(config))
        self.startup.reach(stage, event)

    def made(self, message: Message, line: int, keywords: dict[str, int] | None = None) -> Message:
        """`keywords` has the line of each argument that the constructor was given."""
        self._made[id(message)] = Config(line, message)
        self._field_lines.look([message], line, keywords)
        for name, own_line in (keywords or {}).items():
            self._field_lines.assigned(message, name, own_line)
        return message

    def changed(self, line: int) -> None:
        """This line has changed one of the messages, or a part of one."""
        own = (config.message for key, config in self._made.items() if key not in self._copied)
        self._field_lines.look(own, line)

    def assigned(self, message: Message, name: str, line: int | None) -> None:
        """With no `line`, the value is unknown."""
        self._field_lines.assigned(message, name, line)
        if line:
            self.changed(line)

    def lines_of(self, config: Config) -> dict[str, int]:
        """The line that set each field, by its path."""
        if config.is_eager:
            return lines_of_calls(config.message, self.setters)
        lines = self._field_lines.of(config.message)
        kinds = [made.message.DESCRIPTOR.full_name for made in self._made.values()]
        if len(set(kinds)) == len(kinds):
            lines |= self._field_lines.of_defaults(config.message)
        return lines

    def copied(self, values: Any, line: int, is_used: bool = False) -> None:
        """The messages in `values` went into another message, or to a session."""
        for message in filter(is_message, parts(values)):
            copy = Config(line, _copy_of(message), is_used)
            if id(message) in self._made:
                self._copied[id(message)] = copy
            if is_used:
                self._used.append(self._in_effect(copy))

    def configs(self) -> list[Config]:
        """Those that are not part of another, in the order of their lines."""
        for key, copy in self._copied.items():
            if serialize(copy.message) != serialize(self._made[key].message):
                cause = f"Line {copy.line} takes a copy, so later changes do not reach it."
                self.remark(NO_EFFECT, copy.line, cause, "Make the changes before this line.")
        whole = [config for key, config in self._made.items() if key not in self._copied]
        if self.session_without_config and not (self.may_pass_a_config or self._used):
            whole = self._without_forgotten(whole)
        if self.setters:
            eager = Config(max(self.setters.values()), self.context.config(), True, True)
            whole.append(self._in_effect(eager))
        return sorted(whole + self._used, key=lambda config: config.line)

    def _without_forgotten(self, whole: list[Config]) -> list[Config]:
        """The code makes a config, and then a session that is not given it."""
        line = self.session_without_config
        of_runs = [config for config in whole if type_of(config.message) == "RunOptions"]
        forgotten = [c for c in whole if c not in of_runs and serialize(c.message)]
        if not forgotten or self.has_skipped_changes:
            return whole
        message = (
            f"The {type_of(forgotten[-1].message)} of line {forgotten[-1].line} has no effect:"
            f" line {line} creates a session without it."
        )
        self.remark(NO_EFFECT, line, message, "Give the session its config, as config=.")
        default = [] if self.setters else [Config(line, message_class("ConfigProto")(), True)]
        return [*of_runs, *default]

    def _in_effect(self, config: Config) -> Config:
        if not self.first_devices or type_of(config.message) != "ConfigProto":
            return config
        message, findings = as_it_takes_effect(config.message, config.line, self.first_devices)
        for finding in findings:
            self.add(finding)
        return config._replace(message=message)


def _copy_of(message: Message) -> Message:
    return type(message).FromString(serialize(message))
