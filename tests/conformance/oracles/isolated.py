"""Run Python snippets against real TensorFlow, each in a fork: devices are made once a process.

Reads a JSON list of snippets. Prints, for each, {"result": ...}, {"error": ...} or {"died": ...}.
"""

import json
import os
import re
import sys

import tensorflow as tf
from google.protobuf import text_format
from tensorflow.python.client import device_lib


def gpus(config):
    return [
        {
            "name": device.name,
            "physical": int(re.search(r"device: (\d+)", device.physical_device_desc)[1]),
            "memory_bytes": device.memory_limit,
        }
        for device in device_lib.list_local_devices(config)
        if device.device_type == "GPU"
    ]


def config(text):
    return text_format.Parse(text, tf.compat.v1.ConfigProto())


def run_options(text):
    return text_format.Parse(text, tf.compat.v1.RunOptions())


def answer(snippet):
    scope = {"tf": tf, "gpus": gpus, "config": config, "run_options": run_options}
    try:
        exec(snippet, scope)
        return {"result": scope.get("result")}
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error} {error.__context__ or ''}"}


def in_fork(snippet):
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        os.dup2(2, 1)
        os.write(writer, json.dumps(answer(snippet)).encode())
        os._exit(0)
    os.close(writer)
    with os.fdopen(reader) as pipe:
        reply = pipe.read()
    status = os.waitpid(child, 0)[1]
    return json.loads(reply) if reply else {"died": status}


json.dump([in_fork(snippet) for snippet in json.load(sys.stdin)], sys.stdout)
