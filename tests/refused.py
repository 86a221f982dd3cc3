"""For each error rule about configs, a case, and the words in which TensorFlow refuses it."""

from typing import NamedTuple

import tfdash
from tfdash import Card

TWO_CARDS = (Card(16384, 16000), Card(8192, 8000))


class Refused(NamedTuple):
    rule: str
    words: str
    config: str = ""
    options: str = ""
    cards: tuple = ()
    build: str = "2.22"

    def documents(self):
        return tfdash.read(self.config.encode(), "ConfigProto"), tfdash.read(
            self.options.encode(), "RunOptions"
        )

    def findings(self):
        config, options = self.documents()
        if self.options:
            return tfdash.lint(options, session=config, build=self.build)
        return tfdash.lint(config, gpus=self.cards, build=self.build)

    def finding(self):
        return self.findings()[0]

    def mended(self):
        config, options = self.documents()
        edited = (options if self.options else config).edited(self.finding().edits)
        return self._replace(
            **{"options" if self.options else "config": tfdash.write(edited).decode()}
        )


def gpu(rule, words, settings="", *entries, cards=TWO_CARDS):
    devices = " ".join(f"virtual_devices {{ {entry} }}" for entry in entries)
    return Refused(
        rule, words, f"gpu_options {{ {settings} experimental {{ {devices} }} }}", cards=cards
    )


def watch(rule, words, node="y", slot=0, op="DebugIdentity", url="file:///tmp/tfdbg"):
    fields = f'node_name: "{node}" output_slot: {slot} debug_ops: "{op}" debug_urls: "{url}"'
    return Refused(
        rule, words, options=f"debug_options {{ debug_tensor_watch_opts {{ {fields} }} }}"
    )


ONE, TWO = "memory_limit_mb: 1024", "memory_limit_mb: [1024, 2048]"
REFUSED = [
    gpu("visible-list-syntax", "Could not parse entry", 'visible_device_list: "0,"'),
    gpu("visible-list-card", "invalid Device id", 'visible_device_list: "2"'),
    gpu("visible-list-repeat", "duplicate entry", 'visible_device_list: "1,1"'),
    gpu("split-with-fraction", "invalid to set", "per_process_gpu_memory_fraction: 0.5", ONE, ONE),
    gpu("split-too-few-cards", "Not enough GPUs", 'visible_device_list: "0"', ONE, ONE),
    gpu("split-list-mismatch", "in visible_device_list doesn't", 'visible_device_list: "1,0"', TWO),
    gpu("split-card-mismatch", "valid GPUs doesn't match", "", TWO),
    gpu("split-some-ordinals", "ordinals must be set for all", "", f"{ONE} device_ordinal: 1", ONE),
    gpu("split-some-ordinals", "ordinals must be set for all", "", f"{ONE} device_ordinal: 1", ""),
    gpu("split-ordinal-count", "ordinals specified", "", *[f"{TWO} device_ordinal: 1"] * 2),
    gpu("split-some-priorities", "Priority must be set for all", "", ONE, f"{ONE} priority: -1"),
    gpu("split-some-priorities", "Priority must be set for all", "", "", f"{ONE} priority: -1"),
    gpu("split-priority-count", "priorities specified", "", f"{TWO} priority: -1", ""),
    gpu("split-priority-range", "outside the range", "", f"{TWO} priority: [-6, 1]", ""),
    gpu("gpu-allocator", "memory allocator", 'allocator_type: "bfc"'),
    gpu(
        "gpu-unified-memory",
        "Unified memory",
        "per_process_gpu_memory_fraction: 2",
        cards=(Card(4096, 4000, 5),),
    ),
    Refused("session-no-cpu", "No CPU devices", 'device_count { key: "CPU" value: 0 }'),
    Refused("session-intra-op-threads", "ValueError", "intra_op_parallelism_threads: -1"),
    Refused("session-intra-op-threads", "died", "intra_op_parallelism_threads: -1", build="2.15"),
    Refused(
        "session-pool-aborts",
        "died",
        "session_inter_op_thread_pool { num_threads: -1 }",
        build="2.15",
    ),
    Refused("session-executor", "No executor factory", 'experimental { executor_type: "FAST" }'),
    Refused("run-pool-index", "Invalid inter_op_thread_pool", "", "inter_op_thread_pool: 1"),
    Refused(
        "run-pool-index",
        "Invalid inter_op_thread_pool",
        "session_inter_op_thread_pool {}",
        "inter_op_thread_pool: -2",
    ),
    Refused(
        "run-partition-graphs",
        "disable_output_partition_graphs",
        "experimental { disable_output_partition_graphs: true }",
        "output_partition_graphs: true",
    ),
    watch("watch-slot", "negative", slot=-1),
    watch("watch-slot", "output_slot", node="*"),
    watch("watch-debug-op", "DebugIdentiy", op="DebugIdentiy"),
    watch("watch-url", "Invalid debug target URL", url="/tmp/tfdbg"),
]
