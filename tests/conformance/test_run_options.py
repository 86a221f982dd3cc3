"""What we write has its effect in a real Session."""

import tfdash
from tests.conformance import real
from tfdash import samples

RUN = """
options = tf.compat.v1.RunOptions.FromString({data!r})
metadata = tf.compat.v1.RunMetadata()
with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    x = tf.compat.v1.placeholder(tf.float32)
    blocked = tf.compat.v1.FIFOQueue(1, tf.float32).dequeue()
    session.run({fetch}, {{x: 2.0}}, options=options, run_metadata=metadata)
result = [len(metadata.step_stats.dev_stats) > 0, len(metadata.partition_graphs) > 0]
"""


def test_trace_partition_graphs_and_deadline():
    def snippet(sample, *edits, fetch="x * x"):
        document = tfdash.read(samples.read(sample)).edited(edits)
        return RUN.format(data=tfdash.write(document, "binary"), fetch=fetch)

    both, graphs, neither, deadline = real.answers(
        [
            snippet("run_full_trace.pbtxt"),
            snippet("run_full_trace.pbtxt", tfdash.Edit("trace_level")),
            snippet("run_timeout.pbtxt"),
            snippet("run_timeout.pbtxt", tfdash.Edit("timeout_in_ms", "200"), fetch="blocked"),
        ]
    )
    assert [both, graphs, neither] == [
        {"result": r} for r in ([True, True], [False, True], [False, False])
    ]
    assert deadline["error"].startswith("DeadlineExceededError")


def test_python_export_and_debug_watch(tmp_path):
    watch = tfdash.read(samples.read("run_debug_watches.pbtxt")).edited(
        [
            tfdash.Edit("debug_options.debug_tensor_watch_opts[1]"),
            tfdash.Edit(
                "debug_options.debug_tensor_watch_opts[0].debug_urls", f"file://{tmp_path}/it's"
            ),
        ]
    )
    use = """
with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    x = tf.compat.v1.placeholder(tf.float32, [1, 1])
    y = tf.matmul(x, x, name="dense/MatMul") + 1
    session.run(y, {x: [[2.0]]}, options=options, run_metadata=metadata)
"""
    assert real.answers([tfdash.write(watch, "python").decode() + use]) == [{"result": None}]
    assert list((tmp_path / "it's").rglob("MatMul_0_DebugNanCount_*"))
