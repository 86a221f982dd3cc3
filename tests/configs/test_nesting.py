import pytest

import tfdash
from tfdash import Edit, InputError, samples
from tfdash.configs.merging import merge
from tfdash.configs.nesting import ENTRIES, edit_anywhere, edit_session, left_out, session_of


@pytest.mark.parametrize(
    ("edit", "kind"),
    [
        (Edit(f"{ENTRIES}[0].priority", "-1"), "VirtualDevices"),
        (Edit(f"{ENTRIES}[1]", "{}"), "GPUOptions"),
        (Edit("gpu_options.allow_growth", "true"), "GPUOptions"),
        (Edit('device_count["GPU"]', "1"), "ConfigProto"),
    ],
)
def test_a_part_widens_only_when_it_must(edit, kind):
    edited = edit_session(tfdash.read(b"memory_limit_mb: 512"), [edit])
    assert edited.type == kind
    assert session_of(edited.message).gpu_options.experimental.virtual_devices[
        0
    ].memory_limit_mb == [512]


def test_narrowing_names_what_is_left_out():
    config = tfdash.read(samples.read("split_one_card.pbtxt")).message
    assert left_out(config, "GPUOptions") == ["allow_soft_placement"]
    assert left_out(config, "VirtualDevices") == [
        "allow_soft_placement",
        "gpu_options.visible_device_list",
    ]
    assert left_out(config, "PlatformConfigMap") == []


def test_merge_overwrites_values_appends_lists_and_warns():
    base = tfdash.read(samples.read("split_one_card.pbtxt"))
    merged, findings = merge(
        base, tfdash.read(b'visible_device_list: "1" experimental { virtual_devices {} }')
    )
    options = merged.message.gpu_options
    assert (options.visible_device_list, len(options.experimental.virtual_devices)) == ("1", 2)
    assert [finding.rule for finding in findings] == ["merge-appends-slices"]
    assert merge(base, tfdash.read(b"allow_growth: true"))[1] == []
    with pytest.raises(InputError, match="cannot be merged"):
        merge(base, tfdash.read(b"timeout_in_ms: 1"))


def test_a_serving_file_keeps_its_batching_in_a_merge_and_takes_short_paths():
    merged, _ = merge(
        tfdash.read(b"placement_period: 7"), tfdash.read(samples.read("serving_platform.config"))
    )
    text = tfdash.write(
        edit_anywhere(merged, Edit("batching_parameters.max_batch_size.value", "64"))
    )
    assert all(part in text for part in (b"placement_period: 7", b"value: 64", b"warmup: true"))
