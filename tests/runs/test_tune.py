import re

import pytest

from tests.cli.running import as_json, run
from tests.runs import pretending

CROWDED = "# One for each core of the node.\nintra_op_parallelism_threads: 64\n"
SOFT = "allow_soft_placement: true"
INTRA = "intra_op_parallelism_threads"


def rules(answer):
    return [finding["rule"] for finding in answer["findings"]]


def edits(trial):
    return {edit["path"]: edit["value"] for edit in trial["edits"]}


def tune(folder, more="--batch 1", status=0, config=SOFT, machine=(), **behaviour):
    python = pretending.interpreter(folder, **dict(machine))
    (folder / "c.pbtxt").write_text(config)
    line = f"tune {pretending.model(folder, **behaviour)} --python {python} --seconds 3000 {more}"
    return as_json(f"{line} --config {folder}/c.pbtxt --isolated -o {folder}/out", status), python


def test_it_climbs_to_the_best_count_and_repeats_it_between_runs_of_the_baseline(tmp_path):
    machine = {"cpus": 16, "noise": 0.02}
    answer, python = tune(tmp_path, config=CROWDED, machine=machine, best_threads=4, slowdown=0.5)
    best, baseline = answer["best"], answer["baseline"]
    assert (edits(best)[INTRA], best["env"], baseline["edits"]) == ("4", {}, [])
    assert best["rows_per_second"] / baseline["rows_per_second"] == pytest.approx(3, rel=0.1)
    assert len(best["repeats"]) >= 3 and best in answer["trials"]
    assert (tmp_path / "out").read_text().startswith(CROWDED.replace("64", "4"))
    turns = "".join("b" if "64" in config else "-" for config in pretending.configs(python))
    assert len(re.findall("b-", turns)) >= 3


def test_the_answer_tells_the_gain_of_the_settings_from_that_of_the_batch(tmp_path):
    answer, _ = tune(tmp_path, "--batch 1 9", config=CROWDED, slowdown=0.2)
    # Five halvings from 64 threads double the speed, and 9 rows take 10 ms where 1 takes 2.
    assert "at batch 9 for 3.60× the throughput" in answer["answer"]
    assert "the new settings alone give 2.00×" in answer["answer"]


def test_noise_changes_nothing(tmp_path):
    answer, _ = tune(tmp_path, config=CROWDED, machine={"noise": 0.3})
    assert max(t["rows_per_second"] for t in answer["trials"]) > answer["best"]["rows_per_second"]
    assert answer["best"] == answer["baseline"] and answer["answer"].startswith("No clear gain")
    assert "tune-no-gain" in rules(answer)
    assert (tmp_path / "out").read_text() == CROWDED


def test_the_budget_chooses_the_batch_and_serving_gets_it(tmp_path):
    answer, _ = tune(tmp_path, "--p99 30 --clients 2 --serving", machine={"cpus": 1})
    assert (answer["baseline"]["batch"], answer["best"]["batch"]) == (1, 16)
    assert answer["best"]["edits"] == [] and "The gain needs callers" in answer["answer"]
    script = (tmp_path / "out").read_text()
    assert "tensorflow_model_server itself was not" in script.replace("\n# ", " ")
    batching = re.search(r"batching.config <<'END'\n(.*?)END", script, re.DOTALL)[1]
    assert re.findall(r"(\w+) \{\s+value: (\d+)", batching) == [
        ("max_batch_size", "16"),
        ("batch_timeout_micros", "2250"),  # half of 30 ms less the p99 of 25.5
        ("num_batch_threads", "2"),
    ]


def test_a_budget_that_nothing_meets(tmp_path):
    answer, _ = tune(tmp_path, "--p99 0.5", status=1, machine={"cpus": 1})
    assert rules(answer)[0] == "tune-over-budget" and not (tmp_path / "out").exists()
    assert {trial["batch"] for trial in answer["trials"]} == {1}
    assert answer["findings"][0]["fix"] == "Raise the budget, or use a faster machine."


@pytest.mark.parametrize(
    ("behaviour", "rule", "won"),
    [
        ({"xla": "faster", "without_onednn": 0.7}, "tune-needs-variable", True),
        ({"xla": "wrong"}, "tune-changes-outputs", False),
        ({"xla": "faster", "drift": 0.5}, "tune-outputs-vary", False),
        ({"xla": "fails"}, "tune-left-out", False),
    ],
)
def test_a_switch_wins_only_with_the_same_outputs(tmp_path, behaviour, rule, won):
    answer, _ = tune(tmp_path, machine={"cpus": 1}, **behaviour)
    assert rule in rules(answer)
    assert ("ON_1" in (tmp_path / "out").read_text()) == won
    assert answer["best"]["env"] == ({"TF_ENABLE_ONEDNN_OPTS": "0"} if won else {})


def test_too_little_time_is_said_and_changes_nothing(tmp_path):
    answer, _ = tune(tmp_path, "--batch 1 --seconds 0.001", config=CROWDED, slowdown=1)
    assert answer["best"] == answer["baseline"] and "tune-short-of-time" in rules(answer)


def test_a_model_that_does_not_run(tmp_path):
    model = pretending.model(tmp_path, fault="ValueError: no")
    done = run(f"tune {model} --python {pretending.interpreter(tmp_path)}")
    assert done.returncode == 1 and b"nothing was tuned" in done.stdout
    assert b"Tried " in done.stdout and b"Measured" not in done.stdout


def test_an_edit_made_while_it_measures_is_kept(tmp_path):
    meanwhile = {"path": str(tmp_path / "c.pbtxt"), "text": f"{CROWDED}{SOFT}  # new\n"}
    tune(tmp_path, config=CROWDED, machine={"cpus": 1}, slowdown=1, edits_meanwhile=meanwhile)
    written = (tmp_path / "out").read_text()
    assert f"{INTRA}: 1\n" in written and f"{SOFT}  # new" in written
