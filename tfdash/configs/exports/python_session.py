"""The export for a Python Session."""

from tfdash.configs.exports.snippet import Snippet, commented, payload
from tfdash.protos.schema import Message, serialize, type_of
from tfdash.protos.unknown import unknown_fields
from tfdash.protos.writing import to_text

_USES = {
    "ConfigProto": ("config", "session = tf.compat.v1.Session(config=config)\n"),
    "RunOptions": (
        "options",
        "metadata = tf.compat.v1.RunMetadata()\n"
        "# session.run(fetches, options=options, run_metadata=metadata)\n",
    ),
}


def python_session(source: Message) -> Snippet:
    message, losses = payload(source)
    variable, use = _USES[type_of(message)]
    constructor, text = f"tf.compat.v1.{type_of(message)}", to_text(message, ascii_only=True)
    if unknown_fields(message):
        code = (
            "import tensorflow as tf\n\n"
            + commented("#", ["In binary, to keep its unknown fields:", *text.splitlines()])
            + f"{variable} = {constructor}.FromString({serialize(message)!r})\n"
        )
    else:
        # Text format escapes every quote, so no value can end the raw string.
        code = (
            "import tensorflow as tf\nfrom google.protobuf import text_format\n\n"
            f"{variable} = text_format.Parse(r'''\n{text}''', {constructor}())\n"
        )
    return Snippet(code + use, losses)
