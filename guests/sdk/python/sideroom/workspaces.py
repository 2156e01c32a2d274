"""Looks up folders. Needs the permission `workspaces`."""

from wit_world.imports import workspaces as host

from .failure import refusable


@refusable
def resolve(path: str) -> str:
    """The canonical path of an existing folder. `path` is absolute or starts with `~`."""
    return host.resolve(path)


@refusable
def normalize(path: str) -> str:
    """The path that `resolve` would have given for a folder that no longer exists."""
    return host.normalize(path)
