"""A machine and models for the stand-in interpreter."""

import base64
import json
import shlex
import sys
from pathlib import Path

from scripts.environments import ROOT
from tfdash.kernels.dtypes import parse_dtype
from tfdash.protos.schema import message_class

_MODEL = {
    "weights": 100,  # MiB
    "per_row": 10,  # MiB
    "micros": 1000,
    "micros_per_row": 1000,
    "best_threads": 2,
    "slowdown": 0,  # for each doubling or halving of the best thread count
    "without_onednn": 1,
    "drift": 0,  # of the output, from one process to the next
}


def interpreter(folder, cards=(), cpus=2, noise=0, seed=0):
    """The path of a pretend Python. `cards` has the MiB that TensorFlow would take of each."""
    folder = Path(folder, "interpreter")
    folder.mkdir()
    machine = {"cards": cards, "cpus": cpus, "noise": noise, "seed": seed}
    machine["trace"] = str(ROOT / "sample_configs/trace_ranker.pb")
    (folder / "machine.json").write_text(json.dumps(machine))
    command = [
        sys.executable,
        "-S",
        Path(__file__).with_name("stand_in.py"),
        folder / "machine.json",
    ]
    python = folder / "python"
    python.write_text(f'#!/bin/sh\nulimit -c 0\nexec {shlex.join(map(str, command))} "$@"\n')
    python.chmod(0o755)
    return str(python)


def events(python, do):
    """What the processes of that interpreter were asked to do."""
    file = Path(python).with_name("events")
    lines = file.read_text().split("\n")[:-1] if file.exists() else []
    return [event for event in map(json.loads, lines) if event["do"] == do]


def configs(python):
    """The config that each of its processes was opened with, as text."""
    read = message_class("ConfigProto").FromString
    return [str(read(base64.b64decode(event["config"]))) for event in events(python, "open")]


def model(folder, name="model", inputs=None, signatures=("serving_default",), **behaviour):
    """A SavedModel that has only signatures. `inputs` maps names to a dtype and a shape."""
    saved = message_class("SavedModel")(saved_model_schema_version=1)
    graph = saved.meta_graphs.add()
    graph.meta_info_def.tags.append("serve")
    for key, (dtype, shape) in (inputs or {"x": ("float32", [-1, 4])}).items():
        node = graph.graph_def.node.add(name=key, op="Placeholder")
        node.attr["dtype"].type = parse_dtype(dtype)
        for signature in signatures:
            info = graph.signature_def[signature].inputs[key]
            info.name, info.dtype = f"{key}:0", parse_dtype(dtype)
            info.tensor_shape.unknown_rank = shape is None
            for size in shape or ():
                info.tensor_shape.dim.add(size=size)
    path = Path(folder, name)
    path.mkdir(parents=True)
    (path / "saved_model.pb").write_bytes(saved.SerializeToString())
    (path / "pretend.json").write_text(json.dumps(_MODEL | behaviour))
    return str(path)
