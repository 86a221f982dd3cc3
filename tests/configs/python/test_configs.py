import os
import textwrap

import pytest
from google.protobuf import text_format

import tfdash
from tests.python_configs import CALLS, FAILING, GPUS, GROW, MESSAGES, SLICE, SPLIT
from tfdash import InputError, samples
from tfdash.configs.reading import follow
from tfdash.protos.reading.reader import AmbiguousInput
from tfdash.protos.schema import message_class

NEW = "config = tf.ConfigProto()\n"
GROWTH = "gpu_options { allow_growth: true }"
GROWS = "config.gpu_options.allow_growth = True\n"


def message(text, type_name="ConfigProto"):
    return text_format.Parse(text, message_class(type_name)())


def named(document, rule="python-not-followed"):
    return [finding.line for finding in tfdash.lint(document) if finding.rule == rule]


@pytest.mark.parametrize("name", MESSAGES)
def test_messages(name):
    code, text, type_name = MESSAGES[name]
    document = tfdash.read(code.encode())
    assert (document.form, document.remarks) == ("python", ())
    assert document.message == message(text, type_name)


@pytest.mark.parametrize("cards", [1, 2])
@pytest.mark.parametrize("name", CALLS)
def test_tf_config_calls_on_each_machine(name, cards):
    code, wanted = CALLS[name][0], CALLS[name][cards]
    document = follow(tfdash.read(code.encode()), lambda _: cards)
    assert named(document) == []
    if isinstance(wanted, str):
        assert document.message == message(wanted)
    else:
        (error,) = document.remarks
        assert (error.rule, error.severity) == ("python-raises", "error")
        assert wanted.__name__ in error.message


@pytest.mark.parametrize(("code", "kind"), FAILING)
def test_code_that_raises_is_refused_at_its_line(code, kind):
    with pytest.raises(InputError, match=f":{len(code.splitlines())}:1: .*{kind.__name__}"):
        tfdash.read(code.encode())


def test_code_that_works_on_no_machine_is_not_blamed_for_naming_a_second_card():
    growth = "tf.config.experimental.set_memory_growth"
    code = (
        f"g = tf.config.list_physical_devices('GPU')\n{growth}(g[0], True)\n{growth}(g[1], False)"
    )
    with pytest.raises(InputError, match="raises ValueError: memory growth must be the same"):
        tfdash.read(code.encode())


def test_with_no_cards_given_the_fewest_that_will_do_are_assumed_and_named():
    document = tfdash.read(CALLS["the second card"][0].encode())
    assert document.message == message(CALLS["the second card"][2])
    notes = tfdash.read(CALLS["growth on the first card"][0].encode()).remarks
    assert {note.rule for note in notes} == {"python-assumed"}
    assert any("1 card. With one more, it raises ValueError" in note.message for note in notes)


@pytest.mark.parametrize(
    "pasted",
    [
        GROWS,
        textwrap.indent(NEW + GROWS, "    "),
        "# Grow\n" + textwrap.indent(NEW + GROWS + "return tf.Session(config=config)", "\t"),
        f">>> {NEW}>>> if True:\n...     {GROWS}...\n>>> config\ngpu_options {{\n}}\n",
        f"In [1]: {NEW}\nIn [2]: {GROWS}Out[2]: nothing\n",
        f"%matplotlib inline\n!pip install tensorflow\n{NEW}{GROWS}print 'done'\n",
        f"```python\n{NEW}{GROWS}```\n",
        (NEW + GROWS).replace(" ", "\xa0"),
        "with tf.Session(config=tf.ConfigProto(gpu_options={'allow_growth': True})) as s:\n  ...",
        "def session(grow=True):\n  return tf.ConfigProto(gpu_options=dict(allow_growth=grow))",
        f"class A:\n  def __init__(self):\n    self.{NEW}    self.grow()\n"
        f"  def grow(self):\n    self.{GROWS}",
        f"def grow(config):\n  {GROWS}def main(argv):\n  {NEW}  grow(config)\n"
        "if __name__ == '__main__':\n  tf.app.run()",
        f"{NEW}{GROWS}s = tf.Session(config=config)\nfor step in range(10 ** 6):\n  s.run(train)",
        f"for gpu in gpus:\n  {GROW}(gpu, True)",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_code_as_people_paste_it(pasted, encoding):
    document = tfdash.read(pasted.replace("\n", "\r\n").encode(encoding))
    assert (document.message, named(document)) == (message(GROWTH), [])


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        ("config.placement_period = args.period", [3]),
        ("config.placement_period = 4\nconfig.placement_period = os.cpu_count()", [4]),
        ("if args.log:\n  config.log_device_placement = True", [4]),
        ("args.log and setattr(config, 'log_device_placement', True)", [3]),
        ("for name in names:\n  config.device_filters.append(name)", [4]),
        ("while more():\n  config.placement_period += 1", [4]),
        ("tune(config)", [3]),
        ("tune(options=config.gpu_options)", [3]),
        ("config.MergeFrom(load())", [3]),
        ("config.device_count[kind] = 1", [3]),
        ("other().gpu_options.allow_growth = False", [3]),
        ("n = 2\nif args.big:\n  n = 8\nconfig.placement_period = n", [6]),
        ("ns = [2, 1]\nns.sort()\nconfig.placement_period = ns[0]", [5]),
        ("ns = [2]\nboth = [ns]\nshuffle(ns)\nconfig.placement_period = both[0][0]", [6]),
        ("def n():\n  if big():\n    return 8\n  return 2\nconfig.placement_period = n()", [7]),
        ("n = 1\ndef f():\n  global n\n  n = 2\nif x:\n  f()\nconfig.placement_period = n", [9]),
        ("n = 0\nfor i in (1, 2):\n  if x:\n    break\n  n += 1\nconfig.placement_period = n", [8]),
        ("def unused():\n  config.placement_period = 1", [4]),
        ("def f():\n  if x:\n    return\n  config.placement_period = 1\nf()", [6]),
        ("try:\n  import a\nexcept ImportError:\n  config.placement_period = 1", [6]),
        ("try:\n  import a\n  n = 4\nexcept:\n  n = 2\nconfig.placement_period = n", [8]),
        ("def n():\n  raise NotImplementedError\nconfig.placement_period = n()", [5]),
        ("import os\nos.environ['CUDA_VISIBLE_DEVICES'] = args.gpu", [4]),
        ("%env CUDA_VISIBLE_DEVICES=$gpu", [3]),
        ("tf.config.experimental.enable_op_determinism()", [3]),
        (f"{GPUS}{SPLIT}(gpus[0], [{SLICE}(args.mib)])", [4]),
        ("config.placement_period = 9 ** 9 ** 9", [3]),
        ("config.device_filters.extend(['a'] * 10 ** 9)", [3]),
        ("def f():\n  return f()\nconfig.placement_period = f()", [5]),
        ("config.placement_period = config.__class__.__dict__", [3]),
    ],
)
def test_what_cannot_be_followed_is_named_and_left_unset(code, lines):
    document = tfdash.read((NEW + GROWS + code).encode())
    assert (document.message, named(document)) == (message(GROWTH), lines)


def test_one_unknown_argument_leaves_the_others():
    code = b"tf.ConfigProto(\n  allow_soft_placement=True,\n  log_device_placement=FLAGS.log)"
    document = tfdash.read(code)
    assert (document.message, named(document)) == (message("allow_soft_placement: true"), [3])


def test_the_only_config_is_read_even_in_a_branch_that_may_not_run():
    code = "for step in range(steps):\n  if step % 100 == 99:\n    o = tf.RunOptions(trace_level=3)"
    document = tfdash.read(code.encode())
    assert (document.message.trace_level, named(document)) == (3, [1, 2])


@pytest.mark.parametrize(
    ("code", "text", "line"),
    [
        (f"{NEW}tf.Session(config=config)\n{GROWS}", "", 2),
        (
            "o = tf.GPUOptions()\ntf.ConfigProto(gpu_options=o)\no.allow_growth = True",
            "gpu_options {}",
            2,
        ),
        (CALLS["a split CPU drops growth"][0], CALLS["a split CPU drops growth"][1], 2),
        (
            f"{GPUS}{GROW}(gpus[0], True)\ntry:\n  {SPLIT}(gpus[0], [{SLICE}()])\nexcept:\n  pass",
            GROWTH,
            4,
        ),
    ],
)
def test_a_setting_that_never_takes_effect(code, text, line):
    document = tfdash.read(code.encode())
    assert (document.message, named(document, "python-no-effect")) == (message(text), [line])


def test_of_several_configs_the_one_that_a_session_gets_is_shown():
    code = f"{NEW}{GROWS}tf.Session(config=config)\nspare = tf.ConfigProto(placement_period=1)"
    document = tfdash.read(code.encode())
    assert (document.message, named(document, "python-other-config")) == (message(GROWTH), [4])


def test_a_session_and_a_run_are_a_question():
    code = f"{NEW}{GROWS}options = tf.RunOptions(timeout_in_ms=5)".encode()
    with pytest.raises(AmbiguousInput):
        tfdash.read(code)
    assert tfdash.read(code, "RunOptions").message.timeout_in_ms == 5


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        (f"{NEW}Then run this:\n{GROWS}", ":2:.*not valid Python"),
        (
            f"{SPLIT}(pick(), [{SLICE}(8), {SLICE}(1)])",
            ":1:1: no config .* Line 1 was not followed",
        ),
        ("tf.GPUOptions(allow_grow=True)", 'Did you mean "allow_growth"'),
        (NEW + "x = 1\n" * 50_000, "limit for Python code"),
        (NEW + "a = [1]\n" + "a = [a, a]\n" * 99, "steps, the limit"),
        (NEW + "a = []\na.append(a)\nb = a", "steps, the limit"),
        (NEW + "a = " + "1 + " * 20_000 + "1", "nested past the limit"),
    ],
    ids=lambda value: value[-24:],
)
def test_refusals(code, cause):
    with pytest.raises(InputError, match=cause):
        tfdash.read(code.encode())


@pytest.mark.parametrize(
    "line",
    [
        "open(MARK, 'w').close()",
        "exec('open(MARK, \"w\").close()')",
        "import pathlib; pathlib.Path(MARK).touch()",
        "def period(): return len(open(MARK, 'w+').read())\nconfig.placement_period = period()",
        "config.placement_period = [open(name, 'w').close() for name in [MARK]].count(1)",
        "import os; os.environ['TF_GPU_THREAD_MODE'] = 'global'; os.close(os.open(MARK, 64))",
    ],
)
def test_the_code_is_never_run(line, tmp_path, monkeypatch):
    mark = tmp_path / "ran"
    # It makes its config without TensorFlow, so that nothing would stop it before the mark.
    code = f"MARK = {str(mark)!r}\nconfig = ConfigProto()\n{GROWS}{line}\n"
    monkeypatch.setattr(os, "environ", {})
    assert tfdash.read(code.encode()).message.gpu_options.allow_growth
    assert (mark.exists(), os.environ) == (False, {})
    exec(code, {"ConfigProto": message_class("ConfigProto")})
    assert mark.exists()


def test_code_cannot_be_saved_in_place():
    document = tfdash.read((NEW + GROWS).encode()).edited([tfdash.Edit("placement_period", "1")])
    with pytest.raises(InputError, match="cannot write it back"):
        document.saved()


@pytest.mark.parametrize("name", ["split_one_card.pbtxt", "split_two_cards.pbtxt"])
@pytest.mark.parametrize("form", ["python", "tf-config"])
def test_an_export_reads_back_as_the_same_devices(name, form):
    document, cards = tfdash.read(samples.read(name)), ["16384", "16384"]
    cards = cards[: len(document.message.gpu_options.experimental.virtual_devices)]
    read_back = tfdash.read(tfdash.write(document, form))
    assert tfdash.split(read_back, cards).devices == tfdash.split(document, cards).devices != []


@pytest.mark.parametrize(
    ("code", "lines"),
    [
        (
            "options = tf.GPUOptions(allow_growth=True)\n"
            "config = tf.ConfigProto(\n  gpu_options=options,\n  placement_period=2)\n"
            "config.device_count['GPU'] = 1\n"
            "config.placement_period = 3\n"
            "config.device_filters.append('a')\n"
            "tf.Session(config=config)",
            {
                "gpu_options.allow_growth": 1,
                'device_count["GPU"]': 5,
                "placement_period": 6,
                "device_filters": 7,
            },
        ),
        ("tf.ConfigProto(\n  placement_period=2)", {"placement_period": 2}),
        (
            f"{GPUS}{GROW}(gpus[0], True)\ntf.config.set_soft_device_placement(True)",
            {"gpu_options.allow_growth": 2, "allow_soft_placement": 3},
        ),
    ],
)
def test_each_field_has_the_line_that_set_it(code, lines):
    assert tfdash.read(code.encode()).lines == lines
