"""Write the sample model and the error that it raises. Run it in a Python that has TensorFlow."""

import shutil
import tempfile
from pathlib import Path

import tensorflow as tf

SAMPLES = Path(__file__).resolve().parents[1] / "sample_configs"


class Scorer(tf.Module):
    """Scores a sentence. It has one flaw: a determinant in half precision."""

    def __init__(self):
        words = tf.lookup.KeyValueTensorInitializer(["good", "bad"], tf.constant([1, 2], tf.int64))
        self.vocabulary = tf.lookup.StaticHashTable(words, default_value=0)
        self.embedding = tf.Variable(tf.ones([3, 4]))
        self.mixer = tf.Variable(tf.eye(4))

    @tf.function(jit_compile=True)
    def mix(self, vectors):
        return tf.nn.relu(tf.matmul(vectors, self.mixer) + 0.1)

    @tf.function(input_signature=[tf.TensorSpec([None], tf.string)])
    def score(self, words):
        vectors = tf.gather(self.embedding, self.vocabulary.lookup(tf.strings.lower(words)))
        for _ in tf.range(3):
            vectors = self.mix(vectors)
        spread = tf.matmul(vectors, vectors, transpose_a=True)
        return tf.linalg.det(tf.cast(spread, tf.float16))


with tempfile.TemporaryDirectory() as folder:
    scorer = Scorer()
    tf.saved_model.save(scorer, folder, signatures=scorer.score)
    shutil.copy(Path(folder, "saved_model.pb"), SAMPLES / "model_scorer.pb")
try:
    scorer.score(["good"])
except tf.errors.OpError as error:
    (SAMPLES / "error_no_kernel.txt").write_text(f"{type(error).__name__}: {error.message}\n")
