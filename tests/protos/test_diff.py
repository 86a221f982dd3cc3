from hypothesis import given

import tfdash
from tests.strategies import messages
from tfdash.protos.diff import diff, edits_between
from tfdash.protos.edits import apply_edits


def config(text):
    return tfdash.read(text.encode(), "ConfigProto").message


def test_changes_are_leaves_with_none_where_unset():
    left = config('gpu_options { allow_growth: true } device_count { key: "GPU" value: 0 }')
    assert diff(left, config("graph_options {} gpu_options { allow_growth: true }")) == [
        ('device_count["GPU"]', "0", None),
        ("graph_options", None, "{}"),
    ]


def test_unknown_fields_differ_too():
    left, right = (
        type(config("")).FromString(bytes.fromhex(data)) for data in ("980601", "980602")
    )
    assert diff(left, right) == [("#99", "1", "2")]


@given(messages("ConfigProto"), messages("ConfigProto"))
def test_edits_between_lead_from_one_to_the_other(old, new):
    assert apply_edits(old, edits_between(old, new)) == new
    assert bool(diff(old, new)) == (old != new)
