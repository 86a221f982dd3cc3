import pytest

import tfdash
from tfdash import InputError, samples
from tfdash.kernels.editing import cells, kernel_edits

DOCUMENT = tfdash.read(samples.read("plugin_kernels.pbtxt"))
ROWS = [cells(index, row) for index, row in enumerate(DOCUMENT.message.kernel)]


def test_change_add_and_remove_at_once():
    new = ROWS[0] | {
        "index": None,
        "op": "DepthToSpace",
        "constraint": 'T in [DT_HALF]; data_format in ["NHWC"]',
        "priority": 2,
    }
    after = [ROWS[1] | {"host_memory_arg": "input, filter"}, *ROWS[3:], new]
    kernels = DOCUMENT.edited(kernel_edits(len(ROWS), ROWS, after)).message.kernel
    assert [k.op for k in kernels[:2]] == ["Conv2D", "Relu"]
    assert list(kernels[0].host_memory_arg) == ["input", "filter"]
    assert (kernels[-1].priority, list(kernels[-1].constraint[1].allowed_values.list.s)) == (
        2,
        [b"NHWC"],
    )


@pytest.mark.parametrize(
    ("text", "cause"),
    [("T: float", "write constraints like"), ("T in [flot32]", 'Did you mean "float32"')],
)
def test_bad_constraint(text, cause):
    with pytest.raises(InputError, match=cause):
        list(kernel_edits(len(ROWS), ROWS[:1], [ROWS[0] | {"constraint": text}]))
