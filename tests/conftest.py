import gc
import os

from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from tests.rule_firing import RuleFiring
from tfdash.jobs.gate import every_rule

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")
# Hypothesis would draw literals from whichever of our modules happen to be imported, and so a
# seeded test's examples would depend on the tests that ran before it.
providers._get_local_constants = providers.Constants
gc.set_threshold(100_000)  # a full collection walks every build that a test has loaded


def pytest_xdist_auto_num_workers():
    """One more than there are cores, as a browser test often waits for a timer or a frame."""
    return (os.cpu_count() or 1) + 1


def pytest_configure(config):
    config.pluginmanager.register(RuleFiring(every_rule))
