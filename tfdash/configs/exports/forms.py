"""The one registry of the forms that tfdash writes."""

from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from tfdash.configs.exports import serving
from tfdash.configs.exports.byte_arrays import LANGUAGES, byte_array
from tfdash.configs.exports.python_session import python_session
from tfdash.configs.exports.snippet import Snippet, loss_comment, unknown_fields_lost
from tfdash.configs.exports.tf_config import tf_config
from tfdash.findings import InputError, listed
from tfdash.protos import writing
from tfdash.protos.document import Document
from tfdash.protos.schema import CONFIG_TYPES, Message, serialize


class Form(NamedTuple):
    """`comment` is the comment marker of a form for a program; standard forms have none."""

    title: str
    suffix: str
    write: Callable[[Message], str | bytes | Snippet]
    language: str | None = None
    comment: str = ""


class Export(NamedTuple):
    """The bytes to save, and what they could not carry."""

    data: bytes
    losses: list[str]


def _for_bytes(name: str, title: str, suffix: str) -> Form:
    return Form(title, suffix, partial(byte_array, LANGUAGES[name]), name, "//")


FORMS = {
    "text": Form("Text format", ".pbtxt", writing.to_text, "protobuf"),
    "json": Form("JSON", ".json", writing.to_json, "json"),
    "binary": Form("Binary", ".pb", serialize),
    "delimited": Form("Length-delimited", ".bin", writing.to_delimited),
    "hex": Form("Hex", ".hex", writing.to_hex, "text"),
    "base64": Form("Base64", ".b64", writing.to_base64, "text"),
    "python": Form("Python Session", ".py", python_session, "python", "#"),
    "tf-config": Form("Python tf.config", ".py", tf_config, "python", "#"),
    "c": _for_bytes("c", "C", ".c"),
    "go": _for_bytes("go", "Go", ".go"),
    "java": _for_bytes("java", "Java", ".java"),
    "rust": _for_bytes("rust", "Rust", ".rs"),
    "csharp": _for_bytes("csharp", "C#", ".cs"),
    "serving": Form("Serving platform config", ".config", serving.platform_config, "protobuf", "#"),
    "serving-flags": Form("Serving flags", ".sh", serving.flags, "bash", "#"),
}


def forms_for(type_name: str) -> list[str]:
    return [name for name, form in FORMS.items() if type_name in CONFIG_TYPES or not form.comment]


def comments_lost(document: Document) -> list[str]:
    return ["The comments of the opened file."] if document.has_comments else []


def export(document: Document, form_name: str) -> Export:
    if form_name not in (possible := forms_for(document.type)):
        choices = listed(possible, "or", most=len(FORMS))
        raise InputError(f'A {document.type} cannot be written as "{form_name}". Use {choices}.')
    form = FORMS[form_name]
    written = form.write(document.message)
    losses = unknown_fields_lost(document.message) if form_name in ("text", "json") else []
    if isinstance(written, Snippet):
        losses = list(written.losses)
        written = loss_comment(form.comment, losses) + written.code
    losses += comments_lost(document)
    return Export(written.encode() if isinstance(written, str) else written, losses)
