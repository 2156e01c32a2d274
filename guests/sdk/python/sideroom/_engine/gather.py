"""Reads the files that a script needs, which puts them into the plugin. It runs none of them."""

import contextlib
from collections.abc import Iterator
from inspect import CO_NEWLOCALS
from types import CodeType

from wit_world.imports import script

from .._places import PLUGIN
from . import bytecode, modules, packages

_USE_HTTP, _USE_EXEC = "use sideroom.http", "use sideroom.exec"
_CANNOT_WORK = {
    "http.client": f"a plugin has no sockets; {_USE_HTTP}",
    "socket": f"a plugin has no sockets; {_USE_HTTP}",
    "urllib.request": f"a plugin has no sockets; {_USE_HTTP}",
    "multiprocessing": f"a plugin cannot start a process this way; {_USE_EXEC}",
    "subprocess": f"a plugin cannot start a process this way; {_USE_EXEC}",
    "asyncio": "a plugin has no event loop; write plain functions",
}


class Gathering:
    def __init__(self, entry: str) -> None:
        self.warnings: list[str] = []
        self._entry = entry
        # A lone file can lie anywhere, so what is beside it is not its own.
        self._has_own_folder = entry == "plugin.py"
        self._followed: set[str] = set()
        self._folders: set[str] = set()
        self._unimported: list[str] = []

    def run(self) -> None:
        packages.gather()
        self._follow(self._entry)
        for path in self._unimported:
            # No statement imports it, and so it may be a template and no module.
            with contextlib.suppress(SyntaxError):
                self._follow(path)

    def _follow(self, path: str) -> None:
        if path in self._followed:
            return
        self._followed.add(path)
        source = script.read(path)
        if source is None:
            raise FileNotFoundError(f"{path} cannot be read; check that it is a file")
        scopes = bytecode.scopes(modules.compiled(f"{PLUGIN}/{path}", source))
        for scope in scopes:
            for statement in bytecode.imports(scope):
                self._resolve(statement, path)
        if self._has_own_folder and b"__file__" in source:
            self._take_named_files(path, scopes)
        if self._has_own_folder and b"import_module" in source:
            self._take_modules()

    def _resolve(self, statement: bytecode.Import, path: str) -> None:
        parts = statement.module.split(".") if statement.module else []
        if statement.level:
            parts = path.split("/")[: -statement.level] + parts
        elif modules.is_provided(parts[0]):
            self._check_provided(statement, path)
            return
        if parts and not self._find(parts) and not packages.has(parts[0]):
            self._check_missing(statement, path)
        elif parts and script.is_folder("/".join(parts)):
            for name in statement.names:
                self._find([*parts, name])

    def _find(self, parts: list[str]) -> bool:
        """Follows a module and the packages above it. Says whether the script has the first."""
        for depth in range(1, len(parts) + 1):
            stem = "/".join(parts[:depth])
            is_folder = script.is_folder(stem)
            if is_folder and _is_file(f"{stem}/__init__.py"):
                self._take_folder(stem)
                self._follow(f"{stem}/__init__.py")
            elif _is_file(f"{stem}.py"):
                self._follow(f"{stem}.py")
                break
            elif not is_folder:
                return depth > 1
        return True

    def _take_folder(self, folder: str) -> None:
        if folder in self._folders:
            return
        self._folders.add(folder)
        for name in script.list_folder(folder):
            if name.startswith(".") or name == "__pycache__/":
                continue
            if name.endswith("/"):
                self._take_folder(f"{folder}/{name[:-1]}")
            else:
                self._take_file(f"{folder}/{name}")

    def _take_file(self, path: str) -> None:
        if path.endswith(".py"):
            self._unimported.append(path)
        else:
            script.read(path)

    def _take_named_files(self, path: str, scopes: list[CodeType]) -> None:
        """For `Path(__file__).parent / "words.txt"`."""
        folder = path.split("/")[:-1]
        for text in set(_texts(scopes)):
            parts = text.removeprefix("./").strip("/").split("/")
            if not all(part and not part.startswith(".") for part in parts):
                continue
            for named in {"/".join(folder + parts), "/".join(parts)}:
                if (is_folder := script.is_folder(named)) is not None:
                    (self._take_folder if is_folder else self._take_file)(named)

    def _take_modules(self) -> None:
        """For `importlib.import_module(name)`, which can mean any."""
        for name in script.list_folder(""):
            if name.endswith(".py") and not name.startswith("."):
                self._take_file(name)
            elif name.endswith("/") and name[:-1].isidentifier() and _is_file(f"{name}__init__.py"):
                self._take_folder(name[:-1])

    def _check_provided(self, statement: bytecode.Import, path: str) -> None:
        module = statement.module
        for name in (module, *(f"{module}.{name}" for name in statement.names)):
            if name in _CANNOT_WORK:
                self._warn(statement, path, f"{name} cannot work: {_CANNOT_WORK[name]}")
        if f"{module}.py" != self._entry and self._has_own_folder and _is_file(f"{module}.py"):
            self._warn(statement, path, f"{module}.py is hidden by a built-in module; rename it")

    def _check_missing(self, statement: bytecode.Import, path: str) -> None:
        """At the top level the start tells. In a function, nothing would until it is called."""
        scope = statement.scope
        is_optional = {"ImportError", "ModuleNotFoundError"} & set(scope.co_names)
        if scope.co_flags & CO_NEWLOCALS and not is_optional:
            self._warn(statement, path, packages.not_installed(statement.module))

    def _warn(self, statement: bytecode.Import, path: str, text: str) -> None:
        self.warnings.append(f"{text} ({path}:{statement.line})")


def _is_file(path: str) -> bool:
    return script.is_folder(path) is False


def _texts(scopes: list[CodeType]) -> Iterator[str]:
    """The constants that could be a path."""
    constants = [constant for scope in scopes for constant in scope.co_consts]
    for constant in constants:
        if isinstance(constant, tuple | frozenset):
            constants += constant
        elif isinstance(constant, str) and len(constant) < 256 and constant.isprintable():
            yield constant
