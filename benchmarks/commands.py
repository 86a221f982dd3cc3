"""The commands, beside getting the same answer from TensorFlow."""

from collections.abc import Iterator

from benchmarks.measuring import TFDASH, Result, side_by_side
from scripts.environments import ROOT, python_of
from tests.conformance import real

ASK_KERNELS = """
import tensorflow
from tensorflow.python.framework import kernels
print([k for k in kernels.get_registered_kernels_for_op("MatMul").kernel if k.device_type == "GPU"])
"""
CONVERT = """
import sys, tensorflow as tf
from google.protobuf import json_format, text_format
options = text_format.Parse(open(sys.argv[1]).read(), tf.compat.v1.RunOptions())
print(json_format.MessageToJson(options))
"""
# It only reads the slices. Creating the devices would take GPUs, and longer.
SPLIT = """
import sys, tensorflow as tf
from google.protobuf import text_format
config = text_format.Parse(open(sys.argv[1]).read(), tf.compat.v1.ConfigProto())
print([list(card.memory_limit_mb) for card in config.gpu_options.experimental.virtual_devices])
"""


def measure() -> Iterator[Result]:
    python = python_of("2.22")
    kernels = [TFDASH, "kernels", "MatMul", "--device", "GPU"], [python, "-c", ASK_KERNELS]
    ours, peer = side_by_side(*kernels)
    yield Result("kernels MatMul, piped", ours.seconds, peer.seconds, "s", 25, True)
    yield Result("kernels MatMul, memory", ours.mib, peer.mib, "MiB", 10, True)
    ours, peer = side_by_side(*kernels, on_terminal=True)
    yield Result("kernels MatMul, on a terminal", ours.seconds, peer.seconds, "s", 15, True)

    options, split = "sample_configs/run_timeout.pbtxt", "sample_configs/split_two_cards.pbtxt"
    for job, target, command, peer_command in (
        ("convert a RunOptions", 25, ["convert", options, "--to", "json"], [CONVERT, options]),
        ("split", 25, ["split", split, "--gpu", "16384", "--gpu", "16384"], [SPLIT, split]),
        ("history MatMul", 5, ["history", "MatMul", "--json"], ["import tensorflow"]),
    ):
        ours, peer = side_by_side([TFDASH, *command], [python, "-c", *peer_command])
        yield Result(job, ours.seconds, peer.seconds, "s", target, True)

    model = ROOT / ".envs/models/efficientnet_b7"
    if not model.exists():
        real.oracle("export_models.py", model.parent, model.name)
    list_ops = [
        python.with_name("saved_model_cli"),
        "show",
        "--list_ops",
        "--tag_set",
        "serve",
        "--dir",
        model,
    ]
    ours, peer = side_by_side([TFDASH, "check", model], list_ops, rounds=5)
    yield Result("check EfficientNetB7", ours.seconds, peer.seconds, "s", 10, True)
    yield Result("check EfficientNetB7, memory", ours.mib, peer.mib, "MiB", 5, True)
