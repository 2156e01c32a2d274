"""The files that the manifest lists under `[files]`. `open` and `os` reach none of them.

A path is absolute, starts with `~`, or is relative to the calling session's workspace.
"""

from wit_world.imports import files as host

from ._records import Info
from .failure import refusable

__all__ = ["Info", "list_folder", "read", "read_text", "remove", "stat", "write"]


@refusable
def read(path: str) -> bytes:
    return host.read(path)


def read_text(path: str) -> str:
    return read(path).decode(errors="replace")


@refusable
def stat(path: str) -> Info | None:
    """`None` if nothing is there."""
    return host.stat(path)


@refusable
def list_folder(path: str) -> list[Info]:
    """Sorted by name."""
    return host.list_folder(path)


@refusable
def write(path: str, content: str | bytes) -> None:
    """Replaces a file at once, making its folders."""
    host.write(path, content.encode() if isinstance(content, str) else content)


@refusable
def remove(path: str) -> None:
    host.remove(path)
