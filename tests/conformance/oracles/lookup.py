"""For each node of the binary GraphDef on standard input: does TensorFlow find a kernel?"""

import json
import sys

import tensorflow as tf
from tensorflow.python.util._pywrap_kernel_registry import TryFindKernelClass

with tf.Graph().as_default(), tf.compat.v1.Session() as session:
    session.run(tf.constant(1.0) + 1.0)  # XLA registers its kernels now
nodes = tf.compat.v1.GraphDef.FromString(sys.stdin.buffer.read()).node
print(json.dumps([bool(TryFindKernelClass(node.SerializeToString())) for node in nodes]))
