"""Shows `open`, `os` and `pathlib` read-only folders, so that a package finds its data files."""

import builtins
import contextlib
import errno
import io
import os
import stat
import tokenize
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Protocol, Self

_ADVICE = "a plugin can only read its own files this way; use sideroom.files for the workspace's"


class Tree(Protocol):
    """The functions of the `script` interface that give files."""

    def read(self, path: str) -> bytes | None: ...
    def is_folder(self, path: str) -> bool | None: ...
    def list_folder(self, path: str) -> list[str]: ...


_mounts: dict[str, Tree] = {}


def mount(folder: str, tree: Tree) -> None:
    """`folder` is directly under the root."""
    _mounts[folder] = tree


def read(path: Any) -> bytes:
    tree, inner = _locate(path)
    content = tree.read(inner) if tree and inner else None
    if content is None:
        raise _error(errno.EISDIR, path) if is_folder(path) else _missing(path)
    return content


def is_folder(path: Any) -> bool | None:
    """`None` if nothing is there."""
    tree, inner = _locate(path)
    if tree is None:
        return None
    return tree.is_folder(inner) if inner else True


def list_folder(path: Any) -> list[str]:
    """Folders have a slash at the end."""
    tree, inner = _locate(path)
    kind = is_folder(path)
    if tree is None or not kind:
        raise _missing(path) if kind is None else _error(errno.ENOTDIR, path)
    return tree.list_folder(inner)


def install() -> None:
    replace(_open, "open", builtins, io)
    replace(_open, "_builtin_open", tokenize)
    replace(_stat, "stat", os)
    replace(_stat, "lstat", os)
    replace(_listdir, "listdir", os)
    replace(_Listing, "scandir", os)


def replace(function: Callable[..., Any], name: str, *modules: object) -> None:
    for module in modules:
        # Like the built-in function, this does not become a method when a class holds it.
        setattr(module, name, staticmethod(function))


def _locate(path: Any) -> tuple[Tree | None, str]:
    folder, _, inner = os.path.normpath(os.fsdecode(path))[1:].partition("/")
    return (_mounts.get(f"/{folder}") if os.path.isabs(path) else None), inner


def _error(number: int, path: Any) -> OSError:
    return OSError(number, os.strerror(number), os.fspath(path))


def _missing(path: Any) -> OSError:
    return OSError(errno.ENOENT, f"No such file ({_ADVICE})", os.fspath(path))


_open_descriptor, _stat_descriptor = open, os.stat


def _open(
    file: Any,
    mode: str = "r",
    buffering: int = -1,
    encoding: str | None = None,
    errors: str | None = None,
    newline: str | None = None,
    closefd: bool = True,
    opener: Any = None,
) -> Any:
    if isinstance(file, int):
        return _open_descriptor(file, mode, buffering, encoding, errors, newline, closefd, opener)
    if set(mode) & set("wax+"):
        raise OSError(errno.EROFS, f"Cannot write ({_ADVICE})", os.fspath(file))
    content = io.BytesIO(read(file))
    content.name = os.fspath(file)
    if "b" in mode:
        return content
    encoding = "utf-8" if encoding in (None, "locale") else encoding
    return io.TextIOWrapper(content, encoding, errors, newline)


def _stat(path: Any, *, dir_fd: int | None = None, follow_symlinks: bool = True) -> os.stat_result:
    if isinstance(path, int):
        return _stat_descriptor(path)
    mode, size = (stat.S_IFDIR | 0o555, 0) if is_folder(path) else (stat.S_IFREG | 0o444, None)
    size = len(read(path)) if size is None else size
    inode = abs(hash(os.path.normpath(path)))
    return os.stat_result((mode, inode, 0, 1, 0, 0, size, 0, 0, 0))


def _listdir(path: Any = ".") -> list[str]:
    return [name.removesuffix("/") for name in list_folder(path)]


@dataclass(frozen=True)
class _Entry:
    """Stands for `os.DirEntry`."""

    name: str
    path: str

    def __fspath__(self) -> str:
        return self.path

    def is_dir(self, *, follow_symlinks: bool = True) -> bool:
        return is_folder(self.path) is True

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return is_folder(self.path) is False

    def is_symlink(self) -> bool:
        return False

    is_junction = is_symlink

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        return _stat(self.path)


class _Listing(contextlib.AbstractContextManager["_Listing"]):
    """Stands for what `os.scandir` returns."""

    def __init__(self, path: Any = ".") -> None:
        entries = [_Entry(name, os.path.join(path, name)) for name in _listdir(path)]
        self._entries: Iterator[_Entry] = iter(entries)

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> _Entry:
        return next(self._entries)

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._entries = iter(())
