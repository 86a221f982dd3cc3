"""Exports for the languages whose binding takes the message's bytes."""

from string import Template
from typing import NamedTuple

from tfdash.configs.exports.snippet import Snippet, commented, payload
from tfdash.protos.schema import Message, serialize, type_of
from tfdash.protos.writing import to_text


class Language(NamedTuple):
    """The code for each message type, around `$bytes`."""

    config: str
    run_options: str
    byte: str = "0x{:02x}"
    run_options_loss: str = ""


LANGUAGES = {
    "c": Language(
        """\
static const uint8_t config[] = {$bytes};
TF_Status* status = TF_NewStatus();
TF_SessionOptions* options = TF_NewSessionOptions();
TF_SetConfig(options, config, sizeof config, status);
// Check TF_GetCode(status), then pass options to TF_NewSession or TF_LoadSessionFromSavedModel.
""",
        """\
static const uint8_t run_options_bytes[] = {$bytes};
TF_Buffer* run_options = TF_NewBufferFromString(run_options_bytes, sizeof run_options_bytes);
TF_Buffer* run_metadata = TF_NewBuffer();
// TF_SessionRun(session, run_options, inputs, input_values, ninputs, outputs, output_values,
//               noutputs, targets, ntargets, run_metadata, status);
""",
    ),
    "go": Language(
        """\
options := &tf.SessionOptions{Config: []byte{$bytes}}
model, err := tf.LoadSavedModel(exportDir, []string{"serve"}, options)
""",
        "var runOptions = []byte{$bytes}\n",
        run_options_loss=(
            "Go's Session.Run takes no RunOptions. Only the C API, through cgo, takes these bytes."
        ),
    ),
    "java": Language(
        """\
byte[] config = {$bytes};
SavedModelBundle model = SavedModelBundle.loader(exportDir)
    .withTags("serve")
    .withConfigProto(ConfigProto.parseFrom(config))
    .load();
""",
        """\
byte[] runOptions = {$bytes};
Session.Runner runner = session.runner().setOptions(RunOptions.parseFrom(runOptions));
""",
        "(byte) 0x{:02x}",
    ),
    "rust": Language(
        """\
let config: &[u8] = &[$bytes];
let mut options = tensorflow::SessionOptions::new();
options.set_config(config)?;
""",
        """\
let run_options: &[u8] = &[$bytes];
let mut args = tensorflow::SessionRunArgs::new();
args.set_run_options(run_options);
""",
    ),
    "csharp": Language(
        """\
byte[] config = {$bytes};
// TensorFlow.NET. With TensorFlowSharp, pin the array and call TFSessionOptions.SetConfig.
var session = tf.Session(ConfigProto.Parser.ParseFrom(config));
""",
        """\
byte[] runOptions = {$bytes};
// TensorFlowSharp
var runner = session.GetRunner();
runner.RunOptions = new TFBuffer(runOptions);
""",
    ),
}


def byte_array(language: Language, source: Message) -> Snippet:
    message, losses = payload(source)
    is_run = type_of(message) == "RunOptions"
    if is_run and language.run_options_loss:
        losses.append(language.run_options_loss)
    items = [language.byte.format(byte) + "," for byte in serialize(message)]
    width = 80 // len(language.byte.format(0) + ", ")
    lines = "".join(
        f"    {' '.join(items[at : at + width])}\n" for at in range(0, len(items), width)
    )
    code = Template(language.run_options if is_run else language.config)
    heading = [f"tensorflow.{type_of(message)}", *to_text(message, ascii_only=True).splitlines()]
    return Snippet(commented("//", heading) + code.substitute(bytes=lines and f"\n{lines}"), losses)
