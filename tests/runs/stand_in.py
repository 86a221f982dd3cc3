"""An interpreter without TensorFlow that speaks the protocol of measure_script.py.

It is started as `stand_in.py MACHINE.json SCRIPT`; tests/runs/pretending.py says what the machine
and its models may be like. Nothing here waits: the times that it reports are worked out. The
tests start it hundreds of times, so it does without protobuf, whose import would be half its life.
"""

import base64
import json
import math
import os
import random
import signal
import struct
import sys
import time
from pathlib import Path

MIB = 1 << 20
MACHINE = json.loads(Path(sys.argv[1]).read_text())
FOLDER = Path(sys.argv[1]).parent


def note(**event):
    with open(FOLDER / "events", "a") as events:
        events.write(json.dumps({"pid": os.getpid(), **event}) + "\n")


def values(message, number, *deeper):
    """Every value at this path of field numbers in a serialized message: bytes, or a varint."""
    rest, found = iter(message), []

    def varint(byte):
        return byte if byte < 128 else byte & 127 | varint(next(rest)) << 7

    for first in rest:
        field, kind = divmod(varint(first), 8)
        if kind == 0:
            value = varint(next(rest))
        else:
            size = varint(next(rest)) if kind == 2 else {1: 8, 5: 4}[kind]
            value = bytes(next(rest) for _ in range(size))
        if field == number:
            found += values(value, *deeper) if deeper else [value]
    return found


class Config:
    """The fields of a ConfigProto that the pretend machine obeys."""

    def __init__(self, data):
        self.intra_op_parallelism_threads = sum(values(data, 2))
        self.visible_device_list = b"".join(values(data, 6, 5)).decode()
        self.global_jit_level = sum(values(data, 10, 3, 5))
        self.memory_limits = [
            [mib for packed in values(entry, 1) for (mib,) in struct.iter_unpack("<f", packed)]
            for entry in values(data, 6, 9, 1)
        ]


class Raised(Exception):
    pass


class Worker:
    def start(self, scratch, cpus, modules, libraries):
        Path(scratch, "left-by-tensorflow").touch()
        self.cpus = min(cpus or MACHINE["cpus"], MACHINE["cpus"])
        note(do="start", scratch=scratch, environment=dict(os.environ), modules=modules)
        versions = {"tensorflow": "2.22.0", "python": "3.11.0", "platform": "Linux x86_64"}
        return {**versions, "machine_cpus": MACHINE["cpus"], "cpus": self.cpus}

    def open(self, config, loader):
        self.config = Config(base64.b64decode(config))
        turn = len(list(FOLDER.glob("turn-*")))
        (FOLDER / f"turn-{turn}").touch()
        self.luck = math.exp(random.Random(f"{MACHINE['seed']} {turn}").gauss(0, MACHINE["noise"]))
        self.turn = turn
        note(do="open", config=config, loader=loader)
        listed = self.config.visible_device_list
        cards = [int(n) for n in listed.split(",")] if listed else range(len(MACHINE["cards"]))
        cards = cards if MACHINE["cards"] else []
        entries = self.config.memory_limits
        if entries and MACHINE["cards"] and len(entries) != len(cards):
            raise Raised(
                "InvalidArgumentError: The number of GPUs in visible_device_list doesn't match the"
                " number of elements in the virtual_devices list. #GPUs in visible_device_list:"
                f" {len(cards)} virtual_devices.size(): {len(entries)}"
            )
        sizes = [
            (card, int(mib))
            for at, card in enumerate(cards)
            for mib in (entries and entries[at]) or [MACHINE["cards"][card]]
        ]
        self.limits = {f"/device:GPU:{n}": mib * MIB for n, (_, mib) in enumerate(sizes)}
        about = "device: {}, name: Pretend, pci bus id: 0000:01:00.0, compute capability: 7.5"
        gpus = [
            {"device": name, "memory_bytes": limit, "about": about.format(card)}
            for (name, limit), (card, _) in zip(self.limits.items(), sizes, strict=True)
        ]
        return {"gpus": gpus, "has_onednn": True, "has_cpu_jit": True}

    def load(self, models):
        note(do="load", models=models)
        self.models = [json.loads(Path(m["path"], "pretend.json").read_text()) for m in models]
        self.devices = [model["device"] or "/device:GPU:0" for model in models]
        self.used = dict.fromkeys(self.limits, 0)
        return {}

    def feed(self, inputs, options):
        note(do="feed", inputs=inputs, options=options)
        self.batches = [next(iter(own.values()))["shape"][0] for own in inputs]
        for model, device, batch in zip(self.models, self.devices, self.batches, strict=True):
            self._misbehave(model.get("fault"))
            if edited := model.get("edits_meanwhile"):
                Path(edited["path"]).write_text(edited["text"])
            if self.limits:
                device = model.get("pinned_to", device)
                self.used[device] += int((model["weights"] + model["per_row"] * batch) * MIB)
                if self.used[device] * model.get("gaps", 1) > self.limits[device]:
                    raise Raised(
                        f"ResourceExhaustedError: OOM when allocating tensor with shape[{batch},"
                        f"262144] and type float on /job:localhost/replica:0/task:0{device} by"
                        f" allocator GPU_{device[-1]}_bfc"
                    )
        model = self.models[0]
        if self._has_xla and model.get("xla") == "fails":
            raise Raised("InternalError: XLA has no kernel for that")
        value = 1 + (self._has_xla and model.get("xla") == "wrong") + self.turn * model["drift"]
        return {"outputs": {"y": {"dtype": "float32", "shape": [1], "values": [value]}}}

    def _misbehave(self, fault):
        if fault == "hang":
            note(do="hang", helper=os.posix_spawnp("sleep", ["sleep", "600"], os.environ))
            time.sleep(600)
        elif fault and fault.startswith("SIG"):
            os.kill(os.getpid(), signal.Signals[fault])
        elif fault:
            raise Raised(fault)

    @property
    def _has_xla(self):
        return self.config.global_jit_level in (1, 2)  # OFF is -1

    def time(self, seconds, clients):
        """A call is fastest with the model's own count of threads, and XLA may halve it."""
        model, threads = self.models[0], self.config.intra_op_parallelism_threads or self.cpus
        micros = (model["micros"] + model["micros_per_row"] * self.batches[0]) * self.luck
        micros *= 1 + model["slowdown"] * abs(math.log2(threads / model["best_threads"]))
        micros *= 0.5 if self._has_xla and model.get("xla") in ("faster", "wrong") else 1
        micros *= model["without_onednn"] if os.environ.get("TF_ENABLE_ONEDNN_OPTS") == "0" else 1
        times = ([micros] * 196 + [micros * 1.5] * 4)[: model.get("calls")]
        return {"seconds": sum(times) / 1e6 / clients, "calls": len(times), "micros": times}

    def peaks(self):
        return {"peaks": {"/device:CPU:0": MIB, **self.used}, "process": 500 * MIB}

    def trace(self):
        return {"trace": base64.b64encode(Path(MACHINE["trace"]).read_bytes()).decode()}


worker = Worker()
for line in sys.stdin:
    request = json.loads(line)
    try:
        answer = getattr(worker, request.pop("do"))(**request)
    except Raised as error:
        print(f"tensorflow.python.framework.errors_impl.{error}", file=sys.stderr, flush=True)
        answer = {"error": str(error)}
    print(f"a line from a wrapper\ntfdash-reply {json.dumps(answer)}", flush=True)
