"""What a process really gets: each setting, where it came from, and what it overrode."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tfdash.configs.gpu.split import Device
from tfdash.findings import Finding, counted, listed
from tfdash.jobs.gate import reported
from tfdash.jobs.lint_files import on_each_build
from tfdash.jobs.setups import Choices, on_every_build
from tfdash.jobs.split import devices_in_words, devices_json
from tfdash.opening import Kind, Opened
from tfdash.setups.origins import Origin, Setting
from tfdash.setups.setup import ModelPath, Setup
from tfdash.setups.threads import INTER, INTRA
from tfdash.setups.winners import NO_EFFECT

if TYPE_CHECKING:
    from tfdash.deployments.files import Files
    from tfdash.jobs.deployment_report import ProcessReport

SETTINGS_HEADER = ("setting", "value", "from", "overrode")


class Process(NamedTuple):
    """`settings` has the surprises first: those that overrode something. Defaults come last."""

    name: str
    answer: str
    settings: list[Setting]
    devices: list[Device]
    models: Sequence[ModelPath]

    def to_json(self) -> dict[str, Any]:
        return {
            "name": self.name,
            "answer": self.answer,
            "settings": [setting.to_json() for setting in self.settings],
            "devices": devices_json(self.devices),
            "models": [{"name": model.name, "path": model.path} for model in self.models],
        }


class Resolution(NamedTuple):
    processes: list[Process]
    findings: list[Finding]

    def to_json(self) -> dict[str, Any]:
        return {
            "processes": [process.to_json() for process in self.processes],
            "findings": [finding.to_json() for finding in self.findings],
        }


def resolve(opened: Opened, choices: Choices, files: "Files | None" = None) -> Resolution:
    """The processes under the last build, with the answer and findings for every build."""
    if opened.kind is Kind.DEPLOYMENT:
        report, findings = on_each_build(opened.item, choices, files)
        return Resolution(list(map(_of_deployment, report.processes)), findings)
    setups = choices.setups(opened.item)
    each = [reported(setup.resolved.findings, setup) for setup in setups]
    *earlier, process = map(process_of, setups)
    if earlier:
        whose = f"The settings are those of {setups[-1].resolved.who}."
        answers = [*(one.answer for one in earlier), process.answer, whose]
        process = process._replace(answer="\n".join(answers))
    return Resolution([process], on_every_build(setups, each))


def _of_deployment(found: "ProcessReport") -> Process:
    devices = [] if found.setup.cards is None else found.layout.devices
    models = [ModelPath(model.name, model.path) for model in found.models]
    settings = sorted(found.settings, key=surprises_first)
    return Process(found.name, found.headline, settings, devices, list(dict.fromkeys(models)))


def process_of(setup: Setup) -> Process:
    """Where no cards were described it has no devices, since their sizes would be made up."""
    resolved = setup.resolved
    settings = sorted(resolved.settings, key=surprises_first)
    devices = [] if setup.cards is None else resolved.layout.devices
    return Process(setup.name, _answer(setup, settings), settings, devices, setup.models)


def surprises_first(setting: Setting) -> tuple[bool, bool, bool]:
    return not setting.overridden, setting.note != NO_EFFECT, setting.origin == Origin()


def _answer(setup: Setup, settings: Sequence[Setting]) -> str:
    resolved = setup.resolved
    if resolved.refusal in resolved.findings and resolved.refusal:
        return f"{resolved.who} opens no session. {resolved.refusal.message}"
    parts = [_pool("intra-op", resolved.value(INTRA)), _pool("inter-op", resolved.value(INTER))]
    if pools := resolved.config.session_inter_op_thread_pool:
        parts[1] = counted(len(pools), "listed inter-op pool")
    is_known = setup.cards is not None or not resolved.layout.visible
    gets = f"{resolved.who} gets {listed([devices_in_words(resolved.layout)] * is_known + parts)}."
    unknown = "" if is_known else " Describe the cards to see its GPU devices."
    lost = sum(len(s.overridden) + (s.note == NO_EFFECT) for s in settings)
    surprise = f"{counted(lost, 'value that was set has', 'values that were set have')} no effect. "
    return surprise * bool(lost) + gets + unknown


def shown_value(setting: Setting) -> str:
    value = setting.value or '""'
    return f"{value} ({setting.note})" if setting.note else value


def overrode(setting: Setting) -> list[str]:
    """Each value that lost to the setting, with its source."""
    return [
        f"{given.value} from {given.origin}"
        if given.name == setting.path
        else f"{given.name.rpartition('.')[2]} = {given.value} from {given.origin}"
        for given in setting.overridden
    ]


def setting_row(setting: Setting) -> tuple[str, str, str, str]:
    """Under `SETTINGS_HEADER`."""
    return setting.path, shown_value(setting), str(setting.origin), "; ".join(overrode(setting))


def _pool(kind: str, size: str | None) -> str:
    count = int(size or 0)
    if count < 0:
        return f"no {kind} pool"
    return counted(count, f"{kind} thread") if count else f"an {kind} thread for each core"
