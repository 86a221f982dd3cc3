"""The two ways of giving TF Serving a session config."""

from tfdash.configs.exports.snippet import Snippet, payload, unknown_fields_lost
from tfdash.configs.nesting import as_type
from tfdash.protos.schema import Message, type_of
from tfdash.protos.writing import to_text

_NO_RUN_OPTIONS = Snippet(
    "",
    ["All of it: TF Serving takes no RunOptions. The timeout comes from each request's deadline."],
)
_PLATFORM_HEADING = """\
# tensorflow_model_server --platform_config_file=platform.config ...
# With this file the server ignores its flags for the session, batching, tags and warm-up.
"""
_FLAGS = """\
cat > session.config <<'END'
{text}END
# The server overwrites these three fields of the file from its flags, even from unset ones.
tensorflow_model_server --model_name=model --model_base_path=/models/model \\
  --tensorflow_session_config_file=session.config \\
  --per_process_gpu_memory_fraction={config.gpu_options.per_process_gpu_memory_fraction} \\
  --tensorflow_intra_op_parallelism={config.intra_op_parallelism_threads} \\
  --tensorflow_inter_op_parallelism={config.inter_op_parallelism_threads}
"""


def platform_config(message: Message) -> Snippet:
    if type_of(message) == "RunOptions":
        return _NO_RUN_OPTIONS
    platforms = as_type(message, "PlatformConfigMap")
    return Snippet(_PLATFORM_HEADING + to_text(platforms), unknown_fields_lost(message))


def flags(message: Message) -> Snippet:
    if type_of(message) == "RunOptions":
        return _NO_RUN_OPTIONS
    config, losses = payload(message)
    losses = [loss.replace("TF Serving", "a platform config (serving)") for loss in losses]
    code = _FLAGS.format(text=to_text(config, ascii_only=True), config=config)
    return Snippet(code, losses + unknown_fields_lost(config))
