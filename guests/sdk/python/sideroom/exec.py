"""Runs the programs that the manifest lists under `[exec]`, confined to the hosts listed there."""

from collections.abc import Mapping

from wit_world.imports import exec as host

from ._records import Finished
from .failure import refusable
from .timers import milliseconds

__all__ = ["Finished", "data_folder", "run", "writable_roots"]


@refusable
def run(
    program: str,
    *arguments: str,
    environment: Mapping[str, str] | None = None,
    stdin: str | bytes = b"",
    workdir: str | None = None,
    timeout_seconds: float | None = None,
) -> Finished:
    """Waits for the program. No shell reads the arguments, and no exit status is raised."""
    variables = list((environment or {}).items())
    given = stdin.encode() if isinstance(stdin, str) else stdin
    timeout = None if timeout_seconds is None else milliseconds(timeout_seconds)
    return host.run(host.Command(program, list(arguments), variables, given, workdir, timeout))


@refusable
def data_folder() -> str:
    """A lasting folder for this plugin and workspace, which only the plugin's programs can see."""
    return host.data_folder()


@refusable
def writable_roots() -> list[str]:
    """Where a program can write, the workspace first."""
    return host.writable_roots()
