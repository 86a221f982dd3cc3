"""Asking real TensorFlow, which lives in environments of its own."""

import json
import os
import subprocess
from pathlib import Path

from scripts.environments import ROOT, python_of

HERE = Path(__file__).parent


def run(arguments, build="2.22", cards=(), stdin=b"", **variables):
    """Python with that build, on simulated GPUs if there are `cards`. Gives its output."""
    command = [python_of(build), *arguments]
    if cards:
        sizes = ",".join(f"{card.total_mib}:{card.free_mib}" for card in cards)
        command = ["bash", HERE / "simulated-gpus/run", sizes, *command]
        variables["SIM_CC"] = str(int(cards[0].capability))
    else:
        variables["CUDA_VISIBLE_DEVICES"] = "-1"
    environment = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3", **variables}
    done = subprocess.run(command, input=stdin, capture_output=True, env=environment, cwd=ROOT)
    assert done.returncode == 0, done.stderr.decode(errors="replace")[-3000:]
    return done.stdout.decode()


def oracle(name, *arguments, **options):
    """The JSON on the last line that a script in oracles/ prints."""
    return json.loads(run([HERE / "oracles" / name, *arguments], **options).splitlines()[-1])


def answers(snippets, **options):
    return oracle("isolated.py", stdin=json.dumps(snippets).encode(), **options)
