"""Builds engine.wasm in a folder that has this package and `wit`. The host runs this once.

It runs on the user's own Python, which can be as old as 3.9.
"""

import os
import subprocess
import sys

OLDEST_PYTHON = (3, 9)
VENV = os.path.abspath(".venv")
PYTHON = os.path.join(VENV, "bin", "python")
PINS = os.path.join("sideroom", "requirements.txt")


def run(command: "list[str]", failure: str) -> None:
    # Without VIRTUAL_ENV, componentize-py would put the system's packages on the engine's path.
    environment = {**os.environ, "VIRTUAL_ENV": VENV, "RUST_BACKTRACE": "0"}
    finished = subprocess.run(
        command,
        env=environment,
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        errors="replace",
        check=False,
    )
    if finished.returncode:
        last_lines = finished.stdout.strip().splitlines()[-12:]
        sys.exit("\n  ".join([failure, *last_lines]))


def main() -> None:
    if sys.version_info < OLDEST_PYTHON:
        sys.exit("python3 is version " + sys.version.split()[0] + "; install Python 3.9 or later")
    run(
        [sys.executable, "-I", "-m", "venv", VENV],
        "python3 cannot make a virtual environment; install its venv module, "
        "which Debian and Ubuntu have as python3-venv",
    )
    options = "--quiet --disable-pip-version-check --no-user --no-compile --only-binary=:all:"
    run(
        [PYTHON, "-I", "-m", "pip", "install", *options.split(), "-r", PINS],
        "pip cannot fetch the tools that build the Python engine; check that this machine "
        "reaches PyPI, or set PIP_INDEX_URL to a mirror",
    )
    program = os.path.join(VENV, "bin", "componentize-py")
    world = "--quiet --wit-path=wit --world=engine"
    step = "componentize sideroom._engine.app --python-path=. --output=engine.wasm"
    run(
        [PYTHON, "-I", program, *world.split(), *step.split()],
        "componentize-py cannot build the Python engine; check that 1 GiB of memory "
        "and of temporary space is free, and try again",
    )


main()
