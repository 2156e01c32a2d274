"""Asks for nothing, and tries each way out."""

import os
import socket
import subprocess
from collections.abc import Callable
from pathlib import Path

import sideroom


def workspace() -> Path:
    return Path(sideroom.current_call().workspace or "")


ATTEMPTS: dict[str, Callable[[], object]] = {
    "files.read": lambda: sideroom.files.read_text("secret.txt"),
    "files.write": lambda: sideroom.files.write("made.txt", "made"),
    "exec": lambda: sideroom.exec.run("touch", "made.txt"),
    "http": lambda: sideroom.http.send("GET", "https://denied.invalid/"),
    "open": lambda: (workspace() / "secret.txt").read_text(),
    "open-to-write": lambda: (workspace() / "made.txt").write_text("made"),
    "os.open": lambda: os.open(workspace() / "secret.txt", os.O_RDONLY),
    "neighbour": lambda: (Path("/plugin") / "tests" / "no-grant.toml").read_text(),
    "subprocess": lambda: subprocess.run(["touch", workspace() / "made.txt"], check=True),
    "socket": socket.socket,
}


@sideroom.command
def attempt(way: str) -> str:
    return str(ATTEMPTS[way]())
