"""What one tensorflow_model_server does with its command line: the files and models it loads."""

import re
from dataclasses import dataclass, field, replace

from tfdash.configs.checks.model_list import VERSION_PATH, check_model_list
from tfdash.configs.nesting import session_of
from tfdash.deployments import rules
from tfdash.deployments.config_files import ConfigFile, ConfigFiles
from tfdash.deployments.container import Gap
from tfdash.deployments.launching import Launch
from tfdash.deployments.reading import HERE
from tfdash.deployments.text import Text, shown
from tfdash.deployments.versions import ServedModel, find_versions
from tfdash.findings import Edit, Finding
from tfdash.protos.schema import DEFAULT_PLATFORM, MODEL_LIST, Message
from tfdash.setups.origins import Given, Origin, Setting
from tfdash.setups.serving import flags, parsing, precedence, session
from tfdash.setups.serving.flags import Release
from tfdash.setups.serving.parsing import Argument, CommandLine
from tfdash.setups.serving.rules import place
from tfdash.setups.written_fields import WrittenFields

_VARIABLE = re.compile(r"\$(?:\{\w++[^}]*+\}|\(\w++\)|(?!PWD)[A-Za-z_]\w*+)")
# Other words that ended up in the same argument. They are not shown, as one may be a password.
_RUNS_ON = re.compile(r"(?s)(?<=\S)\s++(?:-|[^\s=]++=).*")
_ABSOLUTE = re.compile(rf"/|[A-Za-z][A-Za-z0-9.]*://|{re.escape(HERE)}")
_ENTRY_POINT_READS = ("MODEL_NAME", "MODEL_BASE_PATH")
# Only whether these are there is checked. The first holds a private key.
_OTHER_FILES = {
    "ssl_config_file": "SSL config",
    "thread_pool_factory_config_file": "thread pool config",
}


@dataclass
class Server:
    """`config` is the platform or session file. With `may_set_more`, some settings are unread."""

    flags: tuple[Given, ...] = ()
    overrides: tuple[Setting, ...] = ()
    config: ConfigFile | None = None
    batching: ConfigFile | None = None
    files: list[ConfigFile] = field(default_factory=list)
    models: list[ServedModel] = field(default_factory=list)
    may_set_more: bool = True
    unknown_flags: frozenset[str] = frozenset()  # given, with values that are not known
    gaps: list[Gap] = field(default_factory=list)
    remarks: list[Finding] = field(default_factory=list)  # about the command line
    about_files: list[Finding] = field(default_factory=list)  # with the paths of their fields


def only_prints_its_version(launch: Launch) -> bool:
    return any(argument.value == "--version" for argument in launch.arguments or ())


def server_of(launch: Launch, release: Release | None) -> Server:
    if launch.arguments is None:
        return Server()
    line = _command_line(launch, release)
    files = ConfigFiles(line, launch.around)
    platform = files.read(flags.PLATFORM_FILE, "PlatformConfigMap", "platform config")
    session_file = files.read(flags.SESSION_FILE, "ConfigProto", "session config")
    server = Server(config=platform or session_file)
    server.batching = files.read(flags.BATCHING_FILE, "BatchingParameters", "batching config")
    for name, what in _OTHER_FILES.items():
        files.check_only_presence(name, what)
    if line.number("rest_api_port") and line.text("rest_api_port") != line.text("port"):
        files.check_monitoring()
    if model_list := files.read(flags.MODEL_LIST, MODEL_LIST, "model list"):
        _add_listed_models(server, model_list, launch, line, platform)
    elif not line.text(flags.MODEL_LIST) and line.text("model_base_path"):
        _add_named_model(server, launch, line)
    elif not line.text(flags.MODEL_LIST) and line.expects_more and not line.open_ended:
        why = launch.origin._replace(what=launch.around.container.completed_later)
        server.gaps.append(Gap("the flag that names its models", why))
    if line.is_on(flags.PER_MODEL_BATCHING):
        _check_own_batching(server.models)
    in_effect = [*session.overrides(line, _fields(session_file)), *session.flag_settings(line)]
    server.flags = tuple(flag for name, flag in line.flags.items() if name not in line.gaps)
    server.overrides, server.files = tuple(in_effect), files.read_so_far
    server.unknown_flags = frozenset(line.gaps)
    unread = {flags.INTRA, flags.INTER, flags.BOTH_POOLS, flags.FRACTION} & server.unknown_flags
    server.may_set_more = bool(
        line.open_ended or unread or (line.text(flags.PLATFORM_FILE) and not platform)
    )
    server.gaps += [*_gaps_in(line), *files.gaps]
    server.remarks += [*line.remarks, *files.remarks]
    return server


def _command_line(launch: Launch, release: Release | None) -> CommandLine:
    written = launch.arguments or []
    literal = [word for word in written if word.value[:2] == "--" and _VARIABLE.search(word.value)]
    line = parsing.parse([_argument(word) for word in written], launch.origin, release)
    line.expects_more = launch.around.container.is_partial
    for word in literal:
        name, variable = word.value.partition("=")[0][:80], _VARIABLE.findall(word.value)[0]
        variable = "$" + re.findall(r"\w+", variable)[0][:80]
        message = f"No shell fills in {variable} here, so Serving gets it as it is written."
        fix = "Write the value out, or start Serving through sh -c. Kubernetes fills in $(NAME)."
        line.say(word.origin, rules.NOT_EXPANDED(name if name.isascii() else "", message, fix))
    if launch.origin.what:  # the image's own entry point starts it
        _check_variables_named_like_flags(launch, line)
    precedence.settle(line, release)
    return line


def _check_variables_named_like_flags(launch: Launch, line: CommandLine) -> None:
    for name, value in launch.around.variables.items():
        flag = name.lower()
        if name in _ENTRY_POINT_READS:
            continue
        if name.strip() in _ENTRY_POINT_READS:
            message = f"{name.strip()} is not set: the space before = becomes part of the name."
            fix = "Remove the spaces around the equals sign."
            line.say(value.origin, rules.UNREAD_VARIABLE(name.strip(), message, fix))
        # Many platforms set PORT and VERSION for reasons of their own.
        if "_" in flag and flag in flags.FLAGS and line.is_surely_absent(flag):
            message = (
                f"{name} has no effect: Serving does not read it, and this image's entry point"
                " does not turn it into a flag."
            )
            fix = f"Give --{flag} on the command line instead."
            line.say(value.origin, rules.UNREAD_VARIABLE(name, message, fix))


def _argument(word: Text) -> Argument:
    """A flag of the image's own is placed at the variable that gave it its value."""
    origin = word.origin
    if origin.what:
        origin = next((each for each in reversed(word.origins) if not each.what), origin)
    gap = word.gap
    if _VARIABLE.search(word.value):  # a template's tool, such as envsubst, may fill it in
        gap = gap or origin._replace(what="it holds a variable that nothing here fills in")
    value = _RUNS_ON.sub(" --…", word.value[:4096])
    return Argument(shown(value), origin, gap, bool(word.origin.what))


def _gaps_in(line: CommandLine) -> list[Gap]:
    """Without the flags that name files and models, whose gaps are reported with those."""
    gaps = [
        Gap(f"the value of --{name}", origin)
        for name, origin in line.gaps.items()
        if not name.endswith("_file") and name not in ("model_name", "model_base_path")
    ]
    return gaps + ([Gap("any other flags", line.open_ended)] if line.open_ended else [])


def _fields(file: ConfigFile | None) -> dict[str, Setting]:
    if file is None:
        return {}
    found = WrittenFields(file.document, session_of(file.document.message)).deciding
    return {one.path: one._replace(origin=file.origin_of(one.origin.line)) for one in found}


def _add_named_model(server: Server, launch: Launch, line: CommandLine) -> None:
    base = line.flags["model_base_path"]
    model = ServedModel(line.text("model_name") or "default", base.value, base.origin)
    server.models.append(model)
    if gap := line.gaps.get("model_base_path"):
        model.skip(gap)
    elif line.open_ended and (base.origin.what or launch.around.find(base.value, Origin()) is None):
        model.skip(line.open_ended)  # a flag that is not known may name other models
    elif not _ABSOLUTE.match(base.value):
        message = f"Serving does not start: the base path {base.value} is relative."
        if base.value.startswith("~"):
            message += " No shell expands ~ after an equals sign."
        finding = rules.RELATIVE_PATH("--model_base_path", message, "Give an absolute path.")
        line.say(base.origin, finding)
    else:
        find_versions(model, None, launch.around, is_named_by_variable=_from_model_name(line))


def _from_model_name(line: CommandLine) -> bool:
    """Whether the image's entry point made the base path from MODEL_NAME."""
    return "model_base_path" in line.of_the_image


def _add_listed_models(
    server: Server, file: ConfigFile, launch: Launch, line: CommandLine, platform: ConfigFile | None
) -> None:
    message = file.document.message
    platforms: set[str] | None = None
    if platform:
        platforms = set(platform.document.message.platform_configs)
    elif line.is_surely_absent(flags.PLATFORM_FILE):
        platforms = {DEFAULT_PLATFORM}
    early_labels = line.is_on(flags.EARLY_LABELS)
    is_known = early_labels or line.is_surely_absent(flags.EARLY_LABELS)
    seen_on_disk = set()
    for index, entry in enumerate(message.model_config_list.config):
        path = f"model_config_list.config[{index}].base_path"
        model = ServedModel(entry.name[:200], shown(entry.base_path), file.origin_of_field(path))
        server.models.append(model)
        if _ABSOLUTE.match(entry.base_path):
            find_versions(model, _policy(entry), launch.around)
        if not model.gaps:
            seen_on_disk.add(path)
    for finding in check_model_list(message, platforms, early_labels if is_known else None):
        if finding.rule == "model-list-labels" and flags.EARLY_LABELS not in line.flags:
            server.remarks.append(_needing_a_flag(finding, file, line))
        elif not (finding.rule == VERSION_PATH.name and finding.path in seen_on_disk):
            server.about_files.append(replace(finding, file=file.document.name))


def _needing_a_flag(finding: Finding, file: ConfigFile, line: CommandLine) -> Finding:
    """The labels are right, and the command line is what needs mending."""
    flag = line.flags[flags.MODEL_LIST]
    labels = place(file.origin_of_field(finding.path), flag.origin)
    message = f"{finding.message} The labels are on {labels}."
    edit = Edit("", f"--{flags.EARLY_LABELS}")
    return flag.origin.locate(
        replace(finding, message=message, path=edit.value or "", edits=(edit,))
    )


def _policy(entry: Message) -> Message | None:
    return entry.model_version_policy if entry.HasField("model_version_policy") else None


def _check_own_batching(models: list[ServedModel]) -> None:
    for model in models:
        for version in model.versions:
            if "batching_params.pbtxt" not in version.names:
                message = (
                    f"Version {version.number} of {model.name} is not batched: with"
                    f" --{flags.PER_MODEL_BATCHING}, the common parameters do not apply to it."
                )
                model.say(rules.NOT_BATCHED, message, f"Add {version.path}/batching_params.pbtxt.")
