import re
import subprocess
import sys

import pytest

from scripts.environments import ROOT
from scripts.reference import pages
from tfdash.cli import COMMANDS

DOCS = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def test_generated_pages_are_up_to_date():
    stale = [
        path for path, text in pages().items() if (ROOT / path).read_text(encoding="utf-8") != text
    ]
    assert not stale, "run `make docs`"


@pytest.mark.parametrize("page", DOCS, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!http|#)([^)#]+)", page.read_text(encoding="utf-8"))
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_every_command_is_in_the_guide():
    guide = (ROOT / "docs/guide.md").read_text(encoding="utf-8")
    assert [name for name in COMMANDS if f"tfdash {name}" not in guide] == []


def test_the_api_example_runs():
    printed = subprocess.check_output([sys.executable, "docs/example.py"], cwd=ROOT, text=True)
    assert f"/device:GPU:0 {6144 << 20}" in printed and "\nTrue\nBroken on CPU" in printed
