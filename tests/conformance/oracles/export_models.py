"""Export the named models into a folder: export_models.py FOLDER NAME..."""

import sys

import keras
import tensorflow as tf

FLOATS = tf.TensorSpec([2, 2], tf.float32)


def save(function, spec, path, **resources):
    module = tf.Module()
    for name, resource in resources.items():
        setattr(module, name, resource)
    module.call = tf.function(function, input_signature=[spec])
    tf.saved_model.save(module, path, signatures=module.call)


def resnet50(path):
    keras.applications.ResNet50(weights=None).export(path, verbose=False)


def efficientnet_b7(path):
    keras.applications.EfficientNetB7(weights=None).export(path, verbose=False)


def lstm(path):
    with tf.device("/CPU:0"):
        model = keras.Sequential([keras.Input((5, 3)), keras.layers.LSTM(4), keras.layers.Dense(1)])
        model.export(path, verbose=False)


def tables(path):
    words = tf.lookup.KeyValueTensorInitializer(["a", "b"], tf.constant([1, 2], tf.int64))
    table = tf.lookup.StaticVocabularyTable(words, num_oov_buckets=2)

    def call(text):
        tokens = tf.strings.split(tf.strings.regex_replace(tf.strings.lower(text), "[.,]", ""))
        return tf.strings.as_string(table.lookup(tokens.flat_values))

    save(call, tf.TensorSpec([None], tf.string), path, table=table)


def _loops(x, innermost):
    for i in tf.range(3):
        for _ in tf.range(i):
            if tf.reduce_sum(x) > 100:
                x = innermost(x)
            else:
                x = tf.switch_case(i % 2, [lambda x=x: tf.tanh(x), lambda x=x: x + 1])
    return x


def _half_determinant(x):
    return x * tf.cast(tf.linalg.det(tf.cast(x, tf.float16)), tf.float32)


def loops(path):
    save(lambda x: _loops(x, tf.sin), FLOATS, path)


def broken_in_untaken_branch(path):
    save(lambda x: _loops(x, _half_determinant), FLOATS, path)


def compiled(path):
    """That determinant has only an XLA kernel."""
    inner = tf.function(_half_determinant, jit_compile=True)
    save(lambda x: inner(x), FLOATS, path)


def broken_under_xla(path):
    inner = tf.function(lambda x: tf.strings.to_number(tf.as_string(x)), jit_compile=True)
    save(lambda x: inner(x), FLOATS, path)


def broken_only_where_not_called(path):
    unused = tf.function(_half_determinant, input_signature=[FLOATS])
    save(lambda x: x + 1, FLOATS, path, unused=unused)


for name in sys.argv[2:]:
    globals()[name](f"{sys.argv[1]}/{name}")
print("null")
