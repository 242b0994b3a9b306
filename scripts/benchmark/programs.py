"""Finds and runs other programs."""

import subprocess
import sys
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


class BenchmarkError(Exception):
    """A failure that its message explains without a traceback."""


def progress(message: str) -> None:
    print(message, file=sys.stderr)


@cache
def need(prerequisite: str, program: str) -> Path:
    """Locate a program, after a function of prerequisites.sh has installed or built it."""
    script = f'source "$0"; {prerequisite} >&2; command -v {program}'
    command = ["bash", "-c", script, str(ROOT / "scripts" / "prerequisites.sh")]
    found = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if found.returncode:
        raise BenchmarkError(f"cannot get {program}")
    return Path(found.stdout.strip())


def run(program: Path, *arguments: str) -> str:
    """Return what the program prints."""
    done = subprocess.run([program, *arguments], capture_output=True, text=True, check=False)
    if done.returncode:
        raise BenchmarkError(f"{program.name} failed:\n{(done.stdout + done.stderr)[-2000:]}")
    return done.stdout
