"""Working out, once, what a process makes of its Setup."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from tfdash.configs import variables as names
from tfdash.configs.checks.config import check_document
from tfdash.configs.checks.gpu import check_layout, check_without_cards
from tfdash.configs.checks.platforms import NO_DEFAULT
from tfdash.configs.checks.releases import Target
from tfdash.configs.checks.session import EXECUTOR, check_session
from tfdash.configs.gpu.cards import Access, Card, assumed_cards
from tfdash.configs.gpu.split import Layout, lay_out
from tfdash.configs.gpu.visibility import card_cap
from tfdash.configs.nesting import rebased, session_of
from tfdash.findings import Edit, Finding, Rule, report, worst_first
from tfdash.protos.document import Document
from tfdash.protos.edits import apply_edits
from tfdash.protos.schema import Message, message_class
from tfdash.setups import visible_cards
from tfdash.setups.environment import Environment, without_effect
from tfdash.setups.gpu_memory import GROWTH, NO_HOST_MEMORY, decide_memory, forced_reserve_mib
from tfdash.setups.origins import Given, Origin, Setting
from tfdash.setups.setup import Setup
from tfdash.setups.threads import check_gpu_threads, decide_pools
from tfdash.setups.winners import Winners, at_override
from tfdash.setups.written_fields import WrittenFields

VERIFIED_ON = (2, 22)
# With these errors the session opens and has its devices.
_ONLY_RUNS_FAIL = (EXECUTOR.name, NO_HOST_MEMORY.name)

OTHER_RELEASE = Rule(
    "split-other-release", "note", "The GPU rules were verified on another release than the target."
)
NO_CUDA = Rule("split-no-cuda", "warning", "The build has no CUDA support, so it slices no card.")


@dataclass(frozen=True, eq=False)
class Resolved:
    """`findings` are the same for every job, and comments have not silenced any yet."""

    who: str  # as in "TensorFlow 2.22"
    document: Document  # the config's; Python code as it turns out on these cards
    config: Message  # the ConfigProto that the session gets: the document's, under any flags
    variables: tuple[Given, ...]  # those in force, the code's own included
    layout: Layout  # on assumed cards where none were described; no devices under a refusal
    cards: tuple[Card, ...]  # those that the process sees, in the order that it numbers them
    settings: list[Setting]
    findings: list[Finding]
    refusal: Finding | None  # why TensorFlow opens no session

    def value(self, path: str) -> str | None:
        """What is in effect for a field, flag or variable, as in text format."""
        return next((setting.value for setting in self.settings if setting.path == path), None)

    @property
    def grows(self) -> bool:
        """Whether GPU memory is taken as it is needed, and not all at once."""
        return self.value(GROWTH) == "true"


def resolve(setup: Setup) -> Resolved:
    build = setup.build
    release = (build and build.release) or VERIFIED_ON
    who = f"TensorFlow {build.name if build else '.'.join(map(str, VERIFIED_ON))}"
    document = _as_it_runs(setup, release)
    environment = environment_of(setup, document)
    overrides = {s.path: s for s in setup.overrides if _is_a_field(s.path)}
    own = session_of(document.message)
    config = apply_edits(own, [Edit(s.path, s.value) for s in overrides.values()])

    cards = setup.cards
    if cards is None:
        cards = tuple(assumed_cards(config, visible_cards.cards_named(environment)))
    visible, about_cards = visible_cards.visible_cards(environment, cards)
    seen = tuple(cards[number] for number in visible)
    has_cuda = not (build and build.source.get("cuda") is False)
    access = Access(
        tuple(visible) if has_cuda else (),
        visible_cards.too_small(environment, seen),
        forced_reserve_mib(environment, release),
        has_flat_reserve=release < (2, 0),
    )
    layout = lay_out(config, cards, setup.highest_priority, access)

    written = WrittenFields(document, own)
    winners = Winners([*written.deciding, *setup.overrides], environment)
    decide_pools(winners, config, setup.cpus, release)
    if layout.usable:
        check_gpu_threads(winners)
        decide_memory(winners, config, _whole_cards(config, layout), release)
    winners.credit(written.deferring)
    about_config = [*check_session(config, release), *winners.about_config]
    if has_cuda:
        about_config += _about_gpus(setup, config, layout, environment, release)
    elif config.HasField("gpu_options") or setup.cards:
        message = f"{who} has no CUDA support, so it makes no slices of these cards."
        about_config.append(NO_CUDA("", message, "Choose a release that is built with CUDA."))
    about_variables = [
        *(about_cards if has_cuda else ()),
        *visible_cards.check_card_variables(environment, layout.visible_cards),
        *environment.misspelt(),
        *winners.about_variables,
    ]
    findings = worst_first(
        [
            *setup.remarks,
            *report(_about_document(setup, document), document.name),
            *(_located(finding, document, overrides) for finding in about_config),
            *about_variables,
        ]
    )
    errors = [f for f in findings if f.severity == "error" and f.rule not in _ONLY_RUNS_FAIL]
    if not errors and layout.refusal:  # it holds for the assumed cards alone
        errors = [_located(layout.refusal, document, overrides)]
    return Resolved(
        who,
        document,
        config,
        tuple(environment),
        replace(layout, devices=[], refusal=layout.refusal or errors[0]) if errors else layout,
        seen,
        [*winners.settings.values(), *winners.other_variables(without_effect(about_variables))],
        findings,
        errors[0] if errors else None,
    )


def _as_it_runs(setup: Setup, release: tuple[int, ...]) -> Document:
    document = setup.config or Document("", message_class("ConfigProto")())
    if document.form != "python":
        return document
    from tfdash.configs.reading import follow

    def count_cards(assigned: Mapping[str, str | None]) -> int:
        if setup.build and setup.build.is_cpu_only:
            return 0
        kept = [given for given in setup.variables if given.name not in assigned]
        added = [Given(name, value) for name, value in assigned.items() if value is not None]
        return len(visible_cards.visible_cards(Environment(kept + added), setup.cards or ())[0])

    outside = {given.name: given.value for given in Environment(setup.variables)}
    return follow(document, None if setup.cards is None else count_cards, outside, release)


def environment_of(setup: Setup, document: Document) -> Environment:
    """What the process starts with, and then what its own code assigns."""
    variables = list(setup.variables)
    for assigned in document.variables:
        is_set = any(given.name == assigned.name for given in variables)
        if assigned.name == names.NVIDIA_VISIBLE or (assigned.is_default and is_set):
            continue  # the container runtime has read that one before any code runs
        if assigned.value is None:
            variables = [given for given in variables if given.name != assigned.name]
        else:
            origin = Origin(document.name, assigned.line)
            variables.append(Given(assigned.name, assigned.value, origin))
    return Environment(replace(setup, variables=tuple(variables)).variables)


def _about_document(setup: Setup, document: Document) -> Iterator[Finding]:
    target = Target.of(setup.build) if setup.build else None
    for finding in check_document(document, target, for_serving=bool(setup.flags)):
        # A model list names its own platforms, and is checked against the file's.
        if not (finding.rule == NO_DEFAULT.name and setup.flag("model_config_file")):
            yield finding


def _is_a_field(path: str) -> bool:
    fields = message_class("ConfigProto").DESCRIPTOR.fields_by_name
    return path.partition(".")[0].partition("[")[0] in fields


def _whole_cards(config: Message, layout: Layout) -> Sequence[Card]:
    entries = config.gpu_options.experimental.virtual_devices
    sliced = {index for index, entry in enumerate(entries) if entry.memory_limit_mb}
    return [layout.cards[n] for index, n in enumerate(layout.usable) if index not in sliced]


def _about_gpus(
    setup: Setup,
    config: Message,
    layout: Layout,
    environment: Environment,
    release: tuple[int, ...],
) -> Iterator[Finding]:
    if setup.cards is not None:
        yield from check_layout(config, layout, visible_cards.is_in_bus_order(environment))
    elif layout.visible:
        yield from check_without_cards(config)
    uses_gpus = layout.visible and card_cap(config) != 0 and config.HasField("gpu_options")
    if setup.build and release != VERIFIED_ON and uses_gpus:
        verified = ".".join(map(str, VERIFIED_ON))
        message = (
            f"The GPU rules were verified on TensorFlow {verified}; {setup.build.name} may differ."
        )
        yield OTHER_RELEASE("gpu_options", message)


def _located(finding: Finding, document: Document, overrides: Mapping[str, Setting]) -> Finding:
    """A finding about the ConfigProto, at the flag or in the file that set its field."""
    if finding.path in overrides:
        return at_override(finding, overrides[finding.path])
    return replace(rebased(finding, document.message), file=document.name)
