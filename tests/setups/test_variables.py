"""What each environment variable does to a process."""

import json

import pytest

import tfdash
from tests.cli.running import S, run
from tests.readers import CASES
from tfdash import Card

RECORDED = list(map(json.loads, (CASES / "environments.jsonl").read_text().splitlines()))
THREE = ["8192", "16384", "24576"]
INTRA, INTER = "intra_op_parallelism_threads", "inter_op_parallelism_threads"


def config(text=""):
    return tfdash.read(text.encode(), "ConfigProto")


def process(text="", gpus=THREE, **more):
    found = tfdash.resolve(config(text), gpus=gpus, **more)
    rules = [finding.rule for finding in found.findings]
    return found.processes[0], {s.path: s for s in found.processes[0].settings}, rules


@pytest.mark.parametrize("case", RECORDED)
def test_recorded_processes_to_the_byte_and_the_thread(case):
    found, settings, rules = process(
        case["config"], case["gpus"], env=case["env"], cpus=case["cpus"]
    )
    assert [device.memory_bytes for device in found.devices] == case.get("memory_bytes", [])
    assert ("env-refused" in rules) == ("error" in case)
    assert (int(settings[INTRA].value), int(settings[INTER].value)) == (
        case["intra"],
        case["inter"],
    )


# The expected cards are those of CUDA's and the Container Toolkit's documentation.
@pytest.mark.parametrize(
    ("env", "cards", "rules"),
    [
        ({}, [0, 1, 2], []),
        ({"CUDA_VISIBLE_DEVICES": ""}, [], ["env-no-card"]),
        ({"CUDA_VISIBLE_DEVICES": "-1"}, [], ["env-no-card"]),
        ({"CUDA_VISIBLE_DEVICES": "2,0"}, [2, 0], []),
        ({"CUDA_VISIBLE_DEVICES": "0,2,-1,1"}, [0, 2], ["env-card-list"]),
        ({"CUDA_VISIBLE_DEVICES": "1,7,0"}, [1], ["env-card-list"]),
        ({"CUDA_VISIBLE_DEVICES": "all"}, [], ["env-card-list"]),
        ({"CUDA_VISIBLE_DEVICES": "1,1"}, [], ["env-card-list"]),
        ({"CUDA_VISIBLE_DEVICES": "GPU-8932"}, [0], ["env-cards-unknown"]),
        ({"NVIDIA_VISIBLE_DEVICES": "all"}, [0, 1, 2], []),
        ({"NVIDIA_VISIBLE_DEVICES": "void"}, [], ["env-no-card"]),
        ({"NVIDIA_VISIBLE_DEVICES": "3"}, [], ["env-container-card"]),
        ({"NVIDIA_VISIBLE_DEVICES": "2,1", "CUDA_VISIBLE_DEVICES": "1"}, [2], []),
    ],
)
def test_which_cards_are_visible(env, cards, rules):
    found, _, fired = process(env=env)
    assert ([device.physical for device in found.devices], fired) == (cards, rules)


@pytest.mark.parametrize(("value", "cards"), [("GPU-b2,GPU-a", [2, 0]), ("GPU-a,GPU-b", [0])])
def test_a_uuid_is_matched_by_a_prefix_that_only_it_has(value, cards):
    gpus = [Card(8192, 8192, uuid=uuid) for uuid in ("GPU-a1", "GPU-b1", "GPU-b2")]
    found, *_ = process(gpus=gpus, env={"CUDA_VISIBLE_DEVICES": value})
    assert [device.physical for device in found.devices] == cards


def test_visible_device_list_counts_among_the_cards_that_are_left():
    text = 'gpu_options { visible_device_list: "1" }'
    assert process(text, env={"CUDA_VISIBLE_DEVICES": "2,0"})[0].devices[0].physical == 0
    assert process(text, env={"CUDA_VISIBLE_DEVICES": "2"})[2] == ["visible-list-card"]


def test_a_small_card_is_skipped_only_beside_a_larger_one():
    small, large = "2048:2048:6.1:4", "16384:16384:8:80"
    assert [d.physical for d in process(gpus=[small, large])[0].devices] == [1]
    assert [d.physical for d in process(gpus=[small])[0].devices] == [0]
    lowered = {"TF_MIN_GPU_MULTIPROCESSOR_COUNT": "4"}
    assert len(process(gpus=[small, large], env=lowered)[0].devices) == 2
    assert process(env={"TF_MIN_GPU_MULTIPROCESSOR_COUNT": "20"})[2] == ["env-cards-unknown"]


def test_bus_order_ends_the_doubt_about_unlike_cards():
    gpus = [Card(8192, 8192, name="T"), Card(16384, 16384, name="V")]
    assert process(gpus=gpus)[2] == ["split-unlike-cards"]
    assert process(gpus=gpus, env={"CUDA_DEVICE_ORDER": "PCI_BUS_ID"})[2] == []


@pytest.mark.parametrize(
    ("text", "name", "value", "rule", "words"),
    [
        ("", "TF_FORCE_GPU_ALLOW_GROWTH", "1", "env-ignored", "the default, allow_growth: false,"),
        (
            "gpu_options { allow_growth: true }",
            "TF_FORCE_GPU_ALLOW_GROWTH",
            "false",
            "env-overrides",
            "TF_FORCE_GPU_ALLOW_GROWTH=false wins over allow_growth: true",
        ),
        (
            "gpu_options { per_process_gpu_memory_fraction: 0.5 }",
            "TF_DEVICE_MIN_SYS_MEMORY_IN_MB",
            "0",
            "env-overrides",
            "=0 wins over per_process_gpu_memory_fraction",
        ),
        (
            f"{INTRA}: 4",
            "TF_NUM_INTRAOP_THREADS",
            "2",
            "env-overridden",
            f"{INTRA}: 4, from input:1",
        ),
        ("", "TF_NUM_INTEROP_THREADS", "4.0", "env-ignored", "the default"),
        ("", "TF_GPU_ALLOCATOR", "cuda_malloc", "env-no-limit", "do not cap"),
        ("", "TF_GPU_ALLOCATOR", "async", "env-ignored", "so the default stands"),
        ("", "TF_GPU_THREAD_COUNT", "4", "env-ignored", "has no effect"),
        ("", "TF_GPU_HOST_MEM_LIMIT_IN_MB", "lots", "env-no-host-memory", "no pinned host"),
        ("", "TF_GPU_HOST_MEM_LIMIT_IN_MB", "4G", "env-cut-short", "as 4 MiB"),
        ("", "OMP_NUM_THREADS", "4", "env-omp-threads", "neither"),
        ("", "CUDA_VISIBLE_DEVICE", "4", "env-misspelt", "Nothing reads CUDA_VISIBLE_DEVICE,"),
        ("", "tf_force_gpu_allow_growth", "true", "env-misspelt", "Nothing reads"),
    ],
)
def test_a_surprise_names_the_winner(text, name, value, rule, words):
    (finding,) = tfdash.lint(config(text), gpus=THREE, env={name: value})
    assert finding.rule == rule and words in finding.message


@pytest.mark.parametrize("name", ["HIP_VISIBLE_DEVICES", "MKL_NUM_THREADS", "TF_VAR_region"])
def test_another_programs_variable_is_no_near_miss(name):
    assert tfdash.lint(config(), gpus=THREE, env={name: "1"}) == []


def test_releases_differ_in_the_reserve():
    found, _, rules = process(
        gpus=["16000"], build="1.15", env={"TF_DEVICE_MIN_SYS_MEMORY_IN_MB": "0"}
    )
    assert (found.devices[0].memory_bytes, rules) == (15200 << 20, ["env-ignored"])


def test_tfdashs_own_environment_does_not_count(monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert len(process()[0].devices) == 3


@pytest.mark.parametrize(
    "text", ["\ngpu_options { allow_growth: false }", '{"gpuOptions":\n{"allowGrowth": false}}']
)
def test_growth_that_is_written_as_false_has_its_line_and_can_lose(text):
    growth = "gpu_options.allow_growth"
    assert process(text)[1][growth].origin.line == 2
    _, settings, rules = process(text, env={"TF_FORCE_GPU_ALLOW_GROWTH": "true"})
    assert [lost.value for lost in settings[growth].overridden] == ["false"]
    assert rules == ["env-overrides"]
    assert process("gpu_options {}", env={"TF_FORCE_GPU_ALLOW_GROWTH": "true"})[2] == []


SERVING = (
    'platform_configs {{ key: "tensorflow" value {{ source_adapter_config {{'
    " [type.googleapis.com/tensorflow.serving.SavedModelBundleSourceAdapterConfig]"
    " {{ legacy_config {{ session_config {{ {} }} }} }} }} }} }}"
)
GROWTH, FRACTION = "gpu_options.allow_growth", "gpu_options.per_process_gpu_memory_fraction"


def settings_of(text, **more):
    found = tfdash.resolve(tfdash.read(text.encode()), gpus=THREE, cpus=8, **more)
    return {s.path: s for s in found.processes[0].settings}, [f.rule for f in found.findings]


@pytest.mark.parametrize(
    ("text", "path", "value"),
    [
        (f"\n{INTRA}: 0", INTRA, "8"),
        ("\nallow_soft_placement: false", "allow_soft_placement", "false"),
        ('{\n"logDevicePlacement": false}', "log_device_placement", "false"),
        ("\nper_process_gpu_memory_fraction: 0", FRACTION, "0.0"),
        (SERVING.format(f"\n{INTER}: 0"), INTER, "8"),
        ("c = tf.ConfigProto()\nc.gpu_options.allow_growth = False", GROWTH, "false"),
        ("c = tf.ConfigProto(\nlog_device_placement=False)", "log_device_placement", "false"),
        ("\ng = tf.GPUOptions(allow_growth=False)\ntf.ConfigProto(gpu_options=g)", GROWTH, "false"),
        ("\ntf.config.threading.set_intra_op_parallelism_threads(0)", INTRA, "8"),
        ("\ntf.config.set_soft_device_placement(False)", "allow_soft_placement", "false"),
    ],
)
def test_a_default_that_is_written_out_comes_from_its_line(text, path, value):
    setting = settings_of(text)[0][path]
    assert (setting.value, setting.origin.line) == (value, 2)


@pytest.mark.parametrize(
    "text",
    [
        "a = tf.ConfigProto()\na.gpu_options.allow_growth = False\n"
        "b = tf.ConfigProto()\nb.gpu_options.allocator_type = 'BFC'\ntf.Session(config=b)",
        "c = tf.ConfigProto(gpu_options=tf.GPUOptions(allow_growth=args.grow))",
        "c = tf.ConfigProto()\nc.gpu_options.allow_growth = False\n"
        "c.gpu_options.allow_growth = args.grow",
    ],
)
def test_another_configs_false_or_an_unknown_value_is_not_taken_for_false(text):
    assert settings_of(text)[0][GROWTH].origin.line is None


def test_a_variable_overrides_false_in_python_but_only_fills_in_for_zero():
    code = f"c = tf.ConfigProto({INTRA}=0)\nc.gpu_options.allow_growth = False"
    env = {"TF_FORCE_GPU_ALLOW_GROWTH": "true", "TF_NUM_INTRAOP_THREADS": "3"}
    settings, rules = settings_of(code, env=env)
    assert (settings[INTRA].value, settings[INTRA].overridden) == ("3", ())
    assert [lost.origin.line for lost in settings[GROWTH].overridden] == [2]
    assert rules.count("env-overrides") == 1


def test_an_ignored_value_has_a_row_of_its_own_since_nothing_overrode_it():
    text = "gpu_options { allow_growth: false }"
    found, settings, _ = process(text, env={"TF_FORCE_GPU_ALLOW_GROWTH": "1"})
    assert settings[GROWTH].overridden == ()
    assert settings["TF_FORCE_GPU_ALLOW_GROWTH"].note == "has no effect"
    assert found.answer.startswith("1 value that was set has no effect.")


def test_resolve_answers_for_every_build():
    newer = b"gpu_options { experimental { gpu_system_memory_size_in_mb: 512 } }"
    done = run("resolve - --type ConfigProto --build 2.4 --build 2.22", newer)
    first, second, whose = done.stdout.decode().splitlines()[:3]
    assert "2.4 opens no session" in first and second.startswith("TensorFlow 2.22 gets")
    assert (whose, done.returncode) == ("The settings are those of TensorFlow 2.22.", 1)


def test_an_answer_does_not_rest_on_variables_that_change_nothing():
    variables = "TF_FORCE_GPU_ALLOW_GROWTH=1", "TF_CPP_MIN_LOG_LEVEL=2", "CUDA_VISIBLE_DEVICES=0"
    said = run(f"split {S}split_one_card.pbtxt --gpu 16384 --env {' --env '.join(variables)}")
    assert b"rests on the environment: CUDA_VISIBLE_DEVICES=0.\n" in said.stdout
