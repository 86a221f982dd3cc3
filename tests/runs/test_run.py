import base64
import json

import pytest

from scripts.environments import ROOT
from tests.cli.running import S, as_json, run
from tests.runs import pretending
from tfdash.limits import MIB
from tfdash.protos.schema import message_class


def rules(answer):
    return [finding["rule"] for finding in answer["findings"]]


def test_each_batch_gets_a_process_under_the_setup(tmp_path, monkeypatch):
    python, model = pretending.interpreter(tmp_path, [8000]), pretending.model(tmp_path)
    (tmp_path / "c.pbtxt").write_text("intra_op_parallelism_threads: 3")
    (tmp_path / "tfdash.toml").write_text(
        '[env]\nLD_PRELOAD = "x.so"\nXLA_FLAGS = "--a"\nTF_GPU_THREAD_MODE = "gpu_private"'
    )
    for name, value in {"TF_NUM_INTEROP_THREADS": "5", "TF_TOKEN_app": "secret"}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("TF_FORCE_GPU_ALLOW_GROWTH", "false")
    answer = as_json(
        f"run {model} --python {python} --batch 9 1 --config {tmp_path}/c.pbtxt --cpus 4"
        " --env TF_FORCE_GPU_ALLOW_GROWTH=true --env TF_XLA_FLAGS=--b --import my_ops"
    )
    first = answer["runs"][0]
    assert [each["batch"] for each in answer["runs"]] == [9, 1]
    assert (first["p50_micros"], first["p99_micros"]) == (10_000, 15_000)
    assert first["rows_per_second"] == pytest.approx(9 / 0.0101)
    assert first["peak_bytes"]["/device:GPU:0"] == 190 * MIB
    assert rules(answer) == ["run-fewer-cpus", "run-variable-left-out", "run-made-up-inputs"]

    opened, start = pretending.events(python, "open"), pretending.events(python, "start")[0]
    assert len({event["pid"] for event in opened}) == 2
    configs = pretending.configs(python)
    assert configs[0] == answer["setup"]["config"] == "intra_op_parallelism_threads: 3\n"
    passed = {
        "TF_NUM_INTEROP_THREADS": "5",
        "TF_FORCE_GPU_ALLOW_GROWTH": "true",
        "TF_GPU_THREAD_MODE": "gpu_private",
        "TF_XLA_FLAGS": "--b",
    }
    assert passed.items() <= start["environment"].items() & answer["setup"]["variables"].items()
    assert not {"LD_PRELOAD", "XLA_FLAGS"} & start["environment"].keys()
    assert start["environment"]["TF_TOKEN_app"] == "secret" not in json.dumps(answer)
    assert start["modules"] == ["my_ops"]


def test_options_go_in_and_a_trace_comes_out(tmp_path):
    python, model = pretending.interpreter(tmp_path), pretending.model(tmp_path)
    line = f"run {model} --python {python} --options {S}run_full_trace.pbtxt"
    assert "run-traced" in rules(as_json(f"{line} --trace {tmp_path}/step.pb"))
    sent = base64.b64decode(pretending.events(python, "feed")[0]["options"])
    assert message_class("RunOptions").FromString(sent).trace_level == 3
    assert (tmp_path / "step.pb").read_bytes() == (ROOT / S / "trace_ranker.pb").read_bytes()
    assert b"takes no RunOptions" in run(f"{line} --loader python").stderr


def test_a_batch_that_runs_out_of_memory_is_explained_and_the_others_are_kept(tmp_path):
    python, model = pretending.interpreter(tmp_path, [1000]), pretending.model(tmp_path, calls=20)
    answer = as_json(f"run {model} --python {python} --batch 500 --batch 2", 1)
    assert [each["batch"] for each in answer["runs"]] == [2]
    assert "It failed at batch 500." in answer["answer"]
    assert rules(answer)[0] == "error-oom" and {"run-failed", "run-few-calls"} <= set(rules(answer))


def test_a_gpu_config_that_ran_on_the_cpu_is_not_passed_over(tmp_path):
    python, model = pretending.interpreter(tmp_path), pretending.model(tmp_path)
    line = f"run {model} --python {python} --config {S}split_one_card.pbtxt"
    assert rules(as_json(line))[0] == "run-no-gpu"


def test_python_code_is_followed_for_the_cards_that_are_there(tmp_path):
    python, model = pretending.interpreter(tmp_path, [8000] * 3), pretending.model(tmp_path)
    (tmp_path / "main.py").write_text(
        "import tensorflow as tf\nfor gpu in tf.config.list_physical_devices('GPU'):\n"
        "    tf.config.set_logical_device_configuration(\n"
        "        gpu, [tf.config.LogicalDeviceConfiguration(memory_limit=512)])\n"
    )
    answer = as_json(f"run {model} --python {python} --config {tmp_path}/main.py")
    assert [gpu["memory_bytes"] for gpu in answer["machine"]["gpus"]] == [512 * MIB] * 3


@pytest.mark.parametrize(
    ("more", "words"),
    [
        ("--batch 0", "at least 1 row"),
        ("--shape y=1,2", '"y" is not an input'),
        ("--signature other", "Choose serving_default"),
        ("--tags train", 'Choose the tags "serve"'),
        ("--loader lite", "python or serving"),
        ("--seconds nan", "nan is not a number"),
        ("--trace /no/such/folder/step.pb", "cannot be written there"),
    ],
)
def test_bad_input_is_refused_before_anything_starts(tmp_path, more, words):
    python = pretending.interpreter(tmp_path)
    done = run(f"run {pretending.model(tmp_path)} --python {python} {more}")
    assert (done.returncode, done.stdout, pretending.events(python, "start")) == (2, b"", [])
    assert words in done.stderr.decode()
