import pytest

import tfdash
from tfdash import Edit, InputError

SLICES = "gpu_options.experimental.virtual_devices"


def edited(text, *edits):
    return " ".join(
        tfdash.write(tfdash.read(text.encode(), "ConfigProto").edited(edits)).decode().split()
    )


@pytest.mark.parametrize(
    ("before", "edit", "after"),
    [
        ("", Edit('device_count["GPU"]', "2"), 'device_count { key: "GPU" value: 2 }'),
        ("", Edit("device_count[GPU]", "2"), 'device_count { key: "GPU" value: 2 }'),
        (
            "",
            Edit("operation_timeout_in_ms", "9223372036854775807"),
            "operation_timeout_in_ms: 9223372036854775807",
        ),
        (
            "",
            Edit("gpu_options.visible_device_list", "0,1"),
            'gpu_options { visible_device_list: "0,1" }',
        ),
        ("", Edit("gpu_options.allow_growth"), ""),
        ("gpu_options { allow_growth: true }", Edit("gpu_options"), ""),
        ('device_filters: ["a", "b"]', Edit("device_filters[0]"), 'device_filters: "b"'),
        (
            'device_filters: "a"',
            Edit("device_filters[1]", "b"),
            'device_filters: "a" device_filters: "b"',
        ),
        (
            "",
            Edit(f"{SLICES}[0].priority", "0, -1"),
            "gpu_options { experimental { virtual_devices { priority: 0 priority: -1 } } }",
        ),
    ],
)
def test_edit(before, edit, after):
    assert edited(before, edit) == after


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (Edit("allow_growth", "true"), "belongs under gpu_options"),
        (Edit("placement_period", "2147483648"), "32-bit whole number"),
        (Edit("placement_period", "1 allow_soft_placement: true"), "not a valid value"),
        (Edit(f"{SLICES}[0].memory_limit_mb", "1e39"), "32-bit floating"),
        (Edit(f"{SLICES}[3].priority", "0"), "no element 3"),
        (Edit("a..b", "0"), "not a field path"),
    ],
)
def test_bad_edit_changes_nothing(edit, cause):
    document = tfdash.read(b"log_device_placement: true")
    with pytest.raises(InputError, match=cause):
        document.edited([Edit("log_device_placement"), edit])
    assert document.message.log_device_placement


def test_unknown_fields_and_enum_numbers_survive():
    document = tfdash.read(bytes.fromhex("0807 4203980601 980602"), "RunOptions")
    changed = document.edited([Edit("experimental.use_run_handler_pool", "true")])
    assert tfdash.write(changed, "binary") == bytes.fromhex("0807 42051001980601 980602")
    assert changed.unknown_fields == ["#99", "experimental.#99"]
