"""One virtual environment for each line of releases.toml, made on first use under .envs/."""

import subprocess
import sys
import tomllib
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
RELEASES: dict[str, list[str]] = tomllib.loads((ROOT / "scripts/releases.toml").read_text())


def python_of(build: str) -> Path:
    """An interpreter that has the build's TensorFlow. uv finds the Python, or downloads it."""
    version, *requirements = RELEASES[build]
    folder = ROOT / ".envs" / build
    python, stamp = folder / "bin/python", folder / "installed.txt"
    if not stamp.exists() or stamp.read_text().split() != RELEASES[build]:
        uv = [sys.executable, "-m", "uv", "--quiet"]
        subprocess.run([*uv, "venv", "--clear", "--python", version, folder], check=True)
        subprocess.run([*uv, "pip", "install", "--python", python, *requirements], check=True)
        stamp.write_text("\n".join(RELEASES[build]))
    return python
