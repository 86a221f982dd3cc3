"""Timing whole processes, and stating a result as a ratio."""

import os
import pty
import subprocess
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from statistics import median
from typing import NamedTuple

from scripts.environments import ROOT

TFDASH = str(Path(sys.executable).with_name("tfdash"))
# A child's peak memory starts at its parent's, so a bare interpreter does the starting.
_PROBE = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[2], sys.argv[2:], os.environ), 0)
report = f"{time.perf_counter() - start} {usage.ru_maxrss} {os.waitstatus_to_exitcode(status)}"
os.write(int(sys.argv[1]), report.encode())
"""


class Cost(NamedTuple):
    seconds: float
    mib: float


class Result(NamedTuple):
    """With `at_least`, the ratio is the peer's figure over ours; otherwise ours over the peer's."""

    job: str
    ours: float
    peer: float
    unit: str
    target: float
    at_least: bool = False
    profile: str = ""

    def row(self) -> tuple[str, ...]:
        ratio = self.peer / self.ours if self.at_least else self.ours / self.peer
        holds = ratio >= self.target if self.at_least else ratio <= self.target
        scale, unit = (1000, "ms") if self.unit == "s" else (1, self.unit)
        figures = (f"{figure * scale:,.0f} {unit}" for figure in (self.ours, self.peer))
        word = (" as fast" if self.unit == "s" else " less") if self.at_least else ""
        target = f"{'≥' if self.at_least else '≤'} {self.target:g}×"
        return (
            self.job,
            *figures,
            f"{ratio:.{1 if ratio > 3 else 2}f}×{word}",
            target,
            f"{'yes' if holds else 'no'}{self.profile}",
        )


def run_once(command: Sequence[object], on_terminal: bool = False) -> Cost:
    output, sink = pty.openpty() if on_terminal else os.pipe()
    report, report_sink = os.pipe()
    probe = [sys.executable, "-S", "-c", _PROBE, str(report_sink), *map(str, command)]
    environment = {**os.environ, "TF_CPP_MIN_LOG_LEVEL": "3", "CUDA_VISIBLE_DEVICES": "-1"}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    process = subprocess.Popen(
        probe, stdout=sink, stderr=sink, pass_fds=[report_sink], env=environment, cwd=ROOT
    )
    os.close(sink)
    os.close(report_sink)
    printed = b""
    with suppress(OSError):  # how a terminal says that its other end is closed
        while chunk := os.read(output, 1 << 16):
            printed = (printed + chunk)[-2000:]
    process.wait()
    seconds, kib, status = os.read(report, 200).split()
    os.close(output)
    os.close(report)
    assert status == b"0", printed.decode(errors="replace")
    return Cost(float(seconds), int(kib) / 1024)


def side_by_side(
    *commands: Sequence[object], rounds: int = 7, on_terminal: bool = False
) -> list[Cost]:
    """Medians. The commands take turns, after one round that fills caches and writes bytecode."""
    runs = [[run_once(command, on_terminal) for command in commands] for _ in range(rounds + 1)][1:]
    return [Cost(*map(median, zip(*costs, strict=True))) for costs in zip(*runs, strict=True)]
