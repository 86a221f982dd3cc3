"""The settings in effect, while it is being decided which of a config and its variables wins."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from tfdash.findings import Edit, Finding, Rule
from tfdash.setups.environment import (
    IGNORED,
    OVERRIDDEN,
    OVERRIDES,
    Environment,
    about,
    written,
)
from tfdash.setups.origins import Given, Origin, Setting

NO_EFFECT = "has no effect"


class Winners:
    """It starts as the config's own fields. The rules for each variable then change it."""

    def __init__(self, settings: Iterable[Setting], environment: Environment) -> None:
        self.settings = {setting.path: setting for setting in settings}
        self.environment = environment
        self.about_variables: list[Finding] = []
        self.about_config: list[Finding] = []  # with a ConfigProto's paths
        self._placed: set[str] = set()

    def variable_wins(self, variable: Given, path: str, value: str, *beaten: str) -> None:
        """The variable sets the field at `path`, and cancels the `beaten` fields."""
        held = [self.settings.pop(name) for name in (path, *beaten) if name in self.settings]
        lost = [old for old in held if (old.path, old.value) != (path, value)]
        overridden = (*self.environment.replaced(variable.name), *(old.as_given() for old in lost))
        self.settings[path] = Setting(path, value, variable.source, overridden)
        self._placed.add(variable.name)
        for old in lost:
            message = (
                f"{written(variable)} wins over {_last_name(old.path)}: {old.value}, which has no"
                " effect."
            )
            # A field that is written as false is not in the message, so no edit removes it.
            edits = [] if old.value == "false" else [Edit(old.path)]
            self.about_config.append(OVERRIDES(old.path, message, "Remove one of the two.", *edits))

    def config_wins(self, variable: Given, path: str, value: str | None = None) -> None:
        """`value` is what the variable would have made of the field."""
        setting = self.settings[path]
        self._placed.add(variable.name)
        if setting.value != (value or variable.value.strip()):
            self.settings[path] = setting._replace(overridden=(*setting.overridden, variable))
            message = (
                f"{_last_name(path)}: {setting.value}, from {setting.origin}, wins over"
                f" {written(variable)}, which has no effect."
            )
            self.remark(variable, OVERRIDDEN, message, "Remove one of the two.")

    def ignore(self, variable: Given, path: str, fix: str, why: str = "") -> None:
        """The variable's value changes nothing, so the config's field or its default stands."""
        setting = self.settings.get(path, Setting(path, ""))
        winner = f"{_last_name(path)}: {setting.value}" if setting.value else "the default"
        if setting.value and setting.origin == Origin():
            winner = f"the default, {winner},"
        message = f"TensorFlow ignores {written(variable)}{why}, so {winner} stands."
        self.remark(variable, IGNORED, message, fix)

    def remark(self, variable: Given, rule: Rule, message: str, fix: str = "") -> None:
        self.about_variables.append(about(variable, rule, message, fix))

    def default(self, path: str, value: str, note: str = "") -> None:
        self.settings.setdefault(path, Setting(path, value, note=note))

    def credit(self, written_defaults: Iterable[Setting]) -> None:
        """A default that stands, and that the config writes out, comes from that line."""
        for written_out in written_defaults:
            setting = self.settings.setdefault(written_out.path, written_out)
            if setting.origin == Origin():
                self.settings[setting.path] = setting._replace(origin=written_out.origin)

    def annotate(self, path: str, note: str) -> None:
        self.settings[path] = self.settings[path]._replace(note=note)

    def other_variables(self, without_effect: set[str]) -> Iterator[Setting]:
        """The variables that stand for no field of a config, as settings of their own."""
        for variable in self.environment:
            if variable.name not in self._placed:
                lost = self.environment.replaced(variable.name)
                note = NO_EFFECT if variable.name in without_effect else ""
                yield Setting(variable.name, variable.value, variable.origin, lost, note)


def at_override(finding: Finding, override: Setting) -> Finding:
    """A finding about a field that a flag set belongs at the flag. Editing the config is no use."""
    return override.origin.locate(replace(finding, edits=()))


def _last_name(path: str) -> str:
    return path.rpartition(".")[2]
