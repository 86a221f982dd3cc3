import subprocess
import sys

from scripts.environments import ROOT

# The warm-up is held in the middle of importing pandas, and a page is asked for at that moment.
EARLY_VISITOR = """
import sys, threading
from tfdash.ui import frame
from tfdash.ui.server import app

is_half_imported, is_drawn = threading.Event(), threading.Event()

def pause(event, details):
    if event == "import" and details[0] == "pandas.core.api":
        is_half_imported.set()
        is_drawn.wait(0.5)

def show():
    from tfdash.ui.widgets import charts
    charts.figure([{"type": "bar", "x": [1], "y": ["a"]}], 100).to_json()
    is_drawn.set()

sys.addaudithook(pause)
frame.show = show
threading.Thread(target=app._warm_up, daemon=True).start()
assert is_half_imported.wait(60)
app.main()
assert is_drawn.is_set()
"""


def test_a_chart_that_is_asked_for_while_the_server_warms_up_is_drawn():
    done = subprocess.run(
        [sys.executable, "-c", EARLY_VISITOR], cwd=ROOT, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
