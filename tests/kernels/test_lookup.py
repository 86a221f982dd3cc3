import pytest

import tfdash


def hand_made(*rows):
    """Rows of (device, priority, dtypes) for one op."""
    text = "".join(
        f'kernel {{ op: "Op" device_type: "{device}" priority: {priority} '
        f'constraint {{ name: "T" allowed_values {{ list {{ type: [{dtypes}] }} }} }} }}'
        for device, priority, dtypes in rows
    )
    return tfdash.load_build(text.encode())


@pytest.mark.parametrize(
    ("op", "device", "attrs", "route", "host_only"),
    [
        ("AddV2", "GPU", {"T": "float32"}, "own", False),
        ("AddV2", "GPU", {"T": "int32"}, "own", True),
        ("AddV2", "CPU", {"T": "DT_FLOAT_REF"}, "none", False),
        ("Sum", "CPU", {"T": "float32"}, "own", False),  # Tidx comes from its default
        ("Square", "CPU", {"T": "float32", "_kernel": "nosuch"}, "none", False),
        ("DepthToSpace", "CPU", {"T": "float32", "data_format": "NCHW"}, "none", False),
        ("DepthToSpace", "GPU", {"T": "float32", "data_format": "NCHW"}, "own", False),
        ("ReadVariableOp", "GPU", {"dtype": "float32"}, "default", False),
        ("NoOp", "CPU", {}, "default", False),
        ("Placeholder", "XLA_GPU_JIT", {"dtype": "float32"}, "none", False),
        ("NoSuchOp", "CPU", {}, "none", False),
    ],
)
def test_rules_on_the_real_registry(op, device, attrs, route, host_only):
    match = tfdash.lookup(op, device, attrs, build="2.22")
    assert (match.route, match.host_only) == (route, host_only)


def test_a_constraint_on_an_absent_attr_aborts():
    assert (
        "index_type" in tfdash.lookup("TopK", "CPU", {"T": "float32", "k": 1}, build="2.22").error
    )


@pytest.mark.parametrize(
    ("priorities", "winner"),
    [((1, 2), 2), ((2, 1), 2), ((1, 1), None), ((2, 1, 1), 2), ((1, 1, 2), None)],
)
def test_priority_and_ties_follow_registry_order(priorities, winner):
    build = hand_made(*(("NPU", priority, "DT_FLOAT") for priority in priorities))
    match = tfdash.lookup("Op", "NPU", {"T": "float32"}, build=build)
    assert (match.kernel and match.kernel.priority) == winner


def test_two_default_matches_fail_whatever_their_priority():
    build = hand_made(
        ("NPU", 0, "DT_HALF"), ("DEFAULT", 1, "DT_FLOAT, DT_INT32"), ("DEFAULT", 2, "DT_FLOAT")
    )
    assert tfdash.lookup("Op", "NPU", {"T": "int32"}, build=build).route == "default"
    assert "two DEFAULT" in tfdash.lookup("Op", "NPU", {"T": "float32"}, build=build).error


def test_a_partial_list_proves_nothing_about_other_ops():
    assert (
        tfdash.lookup("MatMul", "NPU", build=hand_made(("NPU", 0, "DT_FLOAT"))).route == "unknown"
    )
