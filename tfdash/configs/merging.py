"""Merging one config into another by protobuf's rules: values overwrite, lists append."""

from tfdash.configs.nesting import ENTRIES, rebased, session_of, with_session
from tfdash.findings import Finding, InputError, Rule, report
from tfdash.protos.document import Document
from tfdash.protos.schema import SESSION_TYPES, adopt

APPENDS = Rule(
    "merge-appends-slices", "warning", "A merge appended slices instead of replacing them."
)


def merge(base: Document, other: Document) -> tuple[Document, list[Finding]]:
    """A part of a session's settings is merged into its place in the whole."""
    are_sessions = base.type in SESSION_TYPES and other.type in SESSION_TYPES
    if base.type != other.type and not are_sessions:
        raise InputError(f"{other.name}: a {other.type} cannot be merged into a {base.type}.")
    if base.type == other.type:
        merged = adopt(base.message)
        merged.MergeFrom(other.message)
        result = base.holding(merged)
    else:
        merged = adopt(session_of(base.message))
        merged.MergeFrom(session_of(other.message))
        # A Serving file has more to keep than its session, so the result is one too.
        holder = other if other.type == "PlatformConfigMap" else base
        result = base.holding(with_session(holder, merged).message)
    # Two Serving files meet in a map, whose entries replace each other.
    if not are_sessions or base.type == other.type == "PlatformConfigMap":
        return result, []
    if not (_has_entries(base) and _has_entries(other)):
        return result, []
    effect = (
        "slices follow"
        if result.type == "VirtualDevices"
        else "entries describe further cards, after"
    )
    finding = APPENDS(
        ENTRIES,
        f"Merging appends to lists: {other.name}'s {effect} those of {base.name}.",
        "To replace the split, unset it in the first config before merging.",
    )
    return result, report([rebased(finding, result.message)], base.name)


def _has_entries(document: Document) -> bool:
    entries = session_of(document.message).gpu_options.experimental.virtual_devices
    return bool(entries) and bool(document.message.ByteSize())
