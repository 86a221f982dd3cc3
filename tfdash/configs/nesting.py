"""Four message types hold a session's settings. Every rule is written once, for the ConfigProto."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace

from tfdash.findings import Edit, Finding, InputError
from tfdash.protos.diff import diff
from tfdash.protos.document import Document
from tfdash.protos.edits import apply_edits
from tfdash.protos.paths import join, keyed
from tfdash.protos.schema import (
    ADAPTER_URL,
    MODEL_LIST,
    SESSION_TYPES,
    Message,
    adopt,
    message_class,
    serialize,
    type_of,
    unpacked,
)

ENTRIES = "gpu_options.experimental.virtual_devices"
_PLACE_IN_SESSION = {"GPUOptions": "gpu_options", "VirtualDevices": f"{ENTRIES}[0]"}
_IN_MODEL_LIST = "model_config_list."
_WIDER = {"VirtualDevices": "GPUOptions", "GPUOptions": "ConfigProto"}


def session_of(message: Message) -> Message:
    """The message as a ConfigProto: a part is wrapped in one, and a platform config unwrapped."""
    kind, config = type_of(message), message_class("ConfigProto")()
    if kind not in SESSION_TYPES:
        raise InputError(
            f"A {kind} holds no session settings. Give a ConfigProto or a part of one."
        )
    if kind == "ConfigProto":
        return message
    if kind == "GPUOptions":
        config.gpu_options.CopyFrom(message)
    elif kind == "VirtualDevices":
        config.gpu_options.experimental.virtual_devices.append(message)
    else:
        config.CopyFrom(bundle_of(message).session_config)
    return config


def platform_key(platforms: Message) -> str:
    """The platform whose session is shown and edited."""
    keys = platforms.platform_configs
    return "tensorflow" if "tensorflow" in keys else min(keys, default="tensorflow")


def adapter_of(platforms: Message) -> Message:
    packed = adopt(platforms).platform_configs[platform_key(platforms)].source_adapter_config
    packed.type_url = packed.type_url or ADAPTER_URL
    return unpacked(packed)


def bundle_of(platforms: Message) -> Message:
    """The SessionBundleConfig of the platform that is shown."""
    return adapter_of(platforms).legacy_config


def as_type(message: Message, type_name: str) -> Message:
    """The session settings as another of the four types, as far as that can hold them."""
    if type_name == type_of(message):
        return message
    return _with_config(message_class(type_name)(), session_of(message))


def left_out(message: Message, type_name: str) -> list[str]:
    """The fields that `as_type` cannot carry."""
    if type_name == type_of(message):
        return []
    kept = session_of(as_type(message, type_name))
    there_and_back = _with_config(type(message)(), kept)
    return [change.path for change in diff(message, there_and_back) if change.left is not None]


def comparable(documents: Sequence[Document]) -> list[Message]:
    """The messages as one type. Parts of a session are compared in their place in the whole."""
    types = list(dict.fromkeys(document.type for document in documents))
    if len(types) == 1:
        return [document.message for document in documents]
    if not set(types) <= set(SESSION_TYPES):
        raise InputError(
            f"A {' and a '.join(types)} cannot be compared. Give messages of one type."
        )
    common = "PlatformConfigMap" if "PlatformConfigMap" in types else "ConfigProto"
    return [as_type(document.message, common) for document in documents]


def _with_config(message: Message, config: Message) -> Message:
    kind = type_of(message)
    if kind == "ConfigProto":
        return config
    if kind == "GPUOptions":
        return adopt(config.gpu_options)
    if kind == "VirtualDevices":
        return adopt(next(iter(config.gpu_options.experimental.virtual_devices), type(message)()))
    platforms, adapter = adopt(message), adapter_of(message)
    adapter.legacy_config.session_config.CopyFrom(config)
    packed = platforms.platform_configs[platform_key(message)].source_adapter_config
    packed.type_url, packed.value = packed.type_url or ADAPTER_URL, serialize(adapter)
    return platforms


def with_session(document: Document, config: Message, edits: Sequence[Edit] = ()) -> Document:
    """The document with `config` as its session. If its type cannot hold all of that, it is
    widened: VirtualDevices to GPUOptions, and that to ConfigProto."""
    message = _with_config(document.message, config)
    while type_of(message) in _WIDER and not _says_the_same(session_of(message), config):
        message = as_type(config, _WIDER[type_of(message)])
    inside = [Edit(path, edit.value) for edit in edits if (path := path_in(message, edit.path))]
    return document.with_message(message, inside)


def _says_the_same(lifted: Message, config: Message) -> bool:
    return serialize(lifted) == serialize(config) or not config.ByteSize()


def edit_session(document: Document, edits: Iterable[Edit]) -> Document:
    """Make edits whose paths start at the ConfigProto."""
    edits = list(edits)
    return with_session(document, apply_edits(session_of(document.message), edits), edits)


def edit_anywhere(document: Document, edit: Edit) -> Document:
    """In a Serving file, a path may also start at the session, the bundle or its batching, and
    in a model list at `config`."""
    if document.type == MODEL_LIST and re.match(r"config\b", edit.path):
        return document.edited([replace(edit, path=_IN_MODEL_LIST + edit.path)])
    if document.type != "PlatformConfigMap" or edit.path.startswith("platform_configs"):
        return document.edited([edit])
    bundle, name = bundle_of(document.message), re.split(r"\W", edit.path)[0]
    for part, place in ((bundle, ""), (bundle.batching_parameters, "batching_parameters")):
        if name in part.DESCRIPTOR.fields_by_name:
            path = join(join(bundle_path(document.message), place), edit.path)
            return document.edited([replace(edit, path=path)])
    return edit_session(document, [edit])


def editable_parts(message: Message) -> list[Message]:
    """The messages at which a path for `edit_anywhere` may start."""
    if type_of(message) != "PlatformConfigMap":
        return [message]
    bundle = bundle_of(message)
    return [bundle.session_config, bundle, bundle.batching_parameters]


def bundle_path(platforms: Message) -> str:
    return (
        f"{keyed('platform_configs', platform_key(platforms))}.source_adapter_config.legacy_config"
    )


def short_path(path: str) -> str:
    """The path for display, without the long prefix that leads into a Serving file."""
    path = path.removeprefix(_IN_MODEL_LIST)
    return re.sub(
        r'^platform_configs\["tensorflow"\]\.\w+\.legacy_config\.(session_config\.)?', "", path
    )


def rebased(finding: Finding, message: Message) -> Finding:
    """A finding about the ConfigProto, with its paths as they are in `message`."""
    paths = [path_in(message, edit.path) for edit in finding.edits]
    edits = [Edit(path, e.value) for path, e in zip(paths, finding.edits, strict=True) if path]
    return replace(
        finding,
        path=path_in(message, finding.path),
        edits=tuple(edits) if all(paths) else (),
    )


def path_in(message: Message, path: str) -> str:
    """A ConfigProto's path as it is in `message`; empty where that has no place for it."""
    if type_of(message) == "PlatformConfigMap":
        return path and f"{bundle_path(message)}.session_config.{path}"
    place = _PLACE_IN_SESSION.get(type_of(message))
    if place is None:
        return path
    return path.removeprefix(f"{place}.") if path.startswith(f"{place}.") else ""


def path_in_session(message: Message, path: str) -> str:
    """The reverse of `path_in`; empty for a path that is not the session's."""
    if type_of(message) == "PlatformConfigMap":
        prefix = f"{bundle_path(message)}.session_config."
        return path.removeprefix(prefix) if path.startswith(prefix) else ""
    return join(_PLACE_IN_SESSION.get(type_of(message), ""), path)
