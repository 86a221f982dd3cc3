"""TensorFlow's lookup for every node of some models: model_nodes.py FILE...

Where no lookup applies, the answer is the reason: call or placeholder.
"""

import json
import sys
from pathlib import Path

import tensorflow as tf
from tensorflow.core.protobuf.saved_model_pb2 import SavedModel
from tensorflow.python.util._pywrap_kernel_registry import TryFindKernelClass


def answer(node, device, functions):
    if node.op in functions:
        return "call"
    if any(value.HasField("placeholder") for value in node.attr.values()):
        return "placeholder"
    node.device = f"/device:{device}:0"
    return bool(TryFindKernelClass(node.SerializeToString()))


def answers(path):
    data = Path(path).read_bytes()
    is_saved_model = path.endswith("saved_model.pb")
    graph = (
        SavedModel.FromString(data).meta_graphs[0].graph_def
        if is_saved_model
        else tf.compat.v1.GraphDef.FromString(data)
    )
    functions = {function.signature.name: function.node_def for function in graph.library.function}
    return {
        device: [
            [function, node.name, node.op, answer(node, device, functions)]
            for function, nodes in {"": graph.node, **functions}.items()
            for node in nodes
        ]
        for device in ("CPU", "GPU")
    }


print(json.dumps([answers(path) for path in sys.argv[1:]]))
