"""Exports, run by their real consumers."""

import random
import subprocess
from pathlib import Path

import pytest

import tfdash
from scripts.environments import python_of
from tests.conformance import real
from tfdash import Card, Edit, samples
from tfdash.configs.exports.forms import export

MACHINES = [
    (Card(16384, 16000),),
    (Card(16384, 15000, 7), Card(8192, 8000, 7), Card(12288, 1900, 7)),
]
LIST_DEVICES = {
    "python": "result = list_gpus(config)",
    "tf-config": (
        "from tensorflow.python.eager import context\nresult = list_gpus(context.context().config)"
    ),
}
C_PROGRAM = """
#include <stdint.h>
#include <stdio.h>
#include "tensorflow/c/c_api.h"
int main(void) {
%s
printf("%%d\\n", TF_GetCode(status));
TF_Session* session = TF_NewSession(TF_NewGraph(), options, status);
printf("%%d\\n", TF_DeviceListCount(TF_SessionListDevices(session, status)));
%s
printf("%%zu %%zu\\n", run_options->length, run_metadata->length);
TF_SetConfig(options, "allow_soft_placement: true", 26, status);
printf("%%d\\n", TF_GetCode(status));
}
"""


def random_config(cards, dice):
    visible = dice.sample(range(len(cards)), dice.randint(1, len(cards)))
    edits = [Edit("gpu_options.visible_device_list", ",".join(map(str, visible)))]
    has_ordinals, has_priorities, is_split = (dice.random() < odds for odds in (0.3, 0.4, 0.75))
    for index in range(len(visible) if is_split else 0):
        slices = range(dice.randint(0 if index and not has_ordinals else 1, 3))
        sizes = [dice.choice([512, 1000.5, 3000, 20000]) for _ in slices]
        ordinals = [dice.randint(-1, 3) for _ in slices if has_ordinals]
        priorities = [dice.randint(-5, 0) for _ in slices if has_priorities]
        entry = f"{{ memory_limit_mb: {sizes} device_ordinal: {ordinals} priority: {priorities} }}"
        edits.append(Edit(f"gpu_options.experimental.virtual_devices[{index}]", entry))
    extras = [
        Edit("gpu_options.allow_growth", "true"),
        Edit("gpu_options.experimental.num_virtual_devices_per_gpu", "3"),
        Edit("gpu_options.experimental.gpu_system_memory_size_in_mb", "2000"),
        Edit("gpu_options.per_process_gpu_memory_fraction", "-0.5" if is_split else "0.37"),
        Edit("intra_op_parallelism_threads", "2"),
        Edit('device_count["CPU"]', "2"),
        Edit("graph_options.optimizer_options.global_jit_level", "ON_1"),
        Edit("graph_options.rewrite_options.remapping", "OFF"),
    ]
    return tfdash.read(b"", "ConfigProto").edited(
        edits + [edit for edit in extras if dice.random() < 0.15]
    )


def devices(document, cards):
    found = tfdash.split(document, cards).devices
    return [{"name": d.name, "physical": d.physical, "memory_bytes": d.memory_bytes} for d in found]


@pytest.mark.parametrize("cards", MACHINES, ids=["one card", "three cards"])
@pytest.mark.parametrize("form", LIST_DEVICES)
def test_python_exports_create_the_devices_of_the_chart(form, cards):
    dice = random.Random(len(cards))
    documents = [random_config(cards, dice) for _ in range(64)]
    written = [export(document, form) for document in documents]
    said = real.answers(
        [f"list_gpus = gpus\n{code.decode()}{LIST_DEVICES[form]}" for code, _ in written],
        cards=cards,
    )
    assert [answer for answer in said if "result" not in answer] == []
    same = [
        answer["result"] == devices(d, cards) for d, answer in zip(documents, said, strict=True)
    ]
    print(
        f"\n{form}: {sum(same)} of {len(same)} exact; {sum(bool(w.losses) for w in written)} state"
        " a loss"
    )
    # An export may differ from the chart only where it says that it lost something.
    assert [
        w for w, is_same in zip(written, same, strict=True) if not is_same and not w.losses
    ] == []
    assert sum(not w.losses for w in written) >= 15


def test_odd_limits_give_tensorflows_bytes():
    texts = [
        f"experimental {{ virtual_devices {{ memory_limit_mb: {mib} }} }}"
        for mib in ("nan", "inf", "1e13", "-1.5")
    ]
    texts += [f"per_process_gpu_memory_fraction: {fraction}" for fraction in ("nan", "1e30", "1.5")]
    texts += [
        f"experimental {{ gpu_system_memory_size_in_mb: {mib} }}" for mib in (-1, 16000, 16001)
    ]
    documents = [tfdash.read(f"gpu_options {{ {text} }}".encode()) for text in texts]
    snippets = [f"result = gpus(config({tfdash.write(d).decode()!r}))" for d in documents]
    assert real.answers(snippets, cards=MACHINES[0]) == [
        {"result": devices(d, MACHINES[0])} for d in documents
    ]


def test_c_export_compiles_and_is_accepted(tmp_path):
    config = tfdash.read(samples.read("session_shared_server.pbtxt")).edited(
        [Edit('device_count["CPU"]', "3"), Edit('device_count["GPU"]', "0")]
    )
    options = tfdash.read(samples.read("run_full_trace.pbtxt"))
    code = C_PROGRAM % (tfdash.write(config, "c").decode(), tfdash.write(options, "c").decode())
    (tmp_path / "main.c").write_text(code)
    wheel = next(Path(python_of("2.22")).parents[1].glob("lib/*/site-packages/tensorflow"))
    libraries = [wheel / "libtensorflow_cc.so.2", wheel / "libtensorflow_framework.so.2"]
    link = [f"-Wl,-rpath,{wheel}", "-Wl,--allow-shlib-undefined", *libraries]
    subprocess.run(
        ["gcc", "-Werror", "-I", wheel / "include", "main.c", *link], cwd=tmp_path, check=True
    )
    done = subprocess.run(
        ["./a.out"],
        cwd=tmp_path,
        capture_output=True,
        text=True,
        check=True,
        env={"CUDA_VISIBLE_DEVICES": "-1"},
    )
    # TF_OK; three CPU devices; the four bytes of the options; and TF_INVALID_ARGUMENT for text.
    assert done.stdout.splitlines() == ["0", "3", "4 0", "3"]
