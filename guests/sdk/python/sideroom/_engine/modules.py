"""Lets `import` find the script's own modules, and the packages of its requirements.txt."""

import sys
from collections.abc import Iterator
from importlib.machinery import ModuleSpec, SourceFileLoader
from importlib.util import module_from_spec, source_hash
from types import CodeType

from wit_world.imports import script

from .._places import PACKAGES, PLUGIN
from . import disk, library, memo


class Loader(SourceFileLoader):
    def get_data(self, path: str) -> bytes:
        return disk.read(path)

    def get_code(self, fullname: str | None) -> CodeType:
        return compiled(self.path, disk.read(self.path))


class Finder:
    """Finds modules in one folder of `sys.path`, or of a package."""

    def __init__(self, folder: str) -> None:
        if not disk.is_folder(folder):
            raise ImportError(f"{folder} is not a folder of the plugin")
        self._folder = folder

    def find_spec(self, name: str, target: object = None) -> ModuleSpec | None:
        stem = f"{self._folder}/{name.rpartition('.')[2]}"
        if disk.is_folder(f"{stem}/__init__.py") is False:
            return _spec(name, f"{stem}/__init__.py", [stem])
        if disk.is_folder(f"{stem}.py") is False:
            return _spec(name, f"{stem}.py", None)
        if not disk.is_folder(stem):
            return None
        namespace = ModuleSpec(name, None)
        namespace.submodule_search_locations = [stem]
        return namespace

    def iter_modules(self, prefix: str = "") -> Iterator[tuple[str, bool]]:
        """For `pkgutil`."""
        for name in disk.list_folder(self._folder):
            if name.endswith(".py") and name != "__init__.py":
                yield prefix + name.removesuffix(".py"), False
            elif (
                name.endswith("/") and disk.is_folder(f"{self._folder}/{name}__init__.py") is False
            ):
                yield prefix + name.removesuffix("/"), True


def install() -> None:
    disk.mount(PLUGIN, script)
    sys.path[:] = [PLUGIN, f"{PLUGIN}/{PACKAGES}"]
    sys.path_hooks[:] = [Finder]
    sys.path_importer_cache.clear()


def run(entry: str) -> None:
    """The module is named after its file, unless that would hide another."""
    name = entry.rpartition("/")[2].removesuffix(".py")
    if not name.isidentifier() or is_provided(name):
        name = "plugin"
    loader = Loader(name, f"{PLUGIN}/{entry}")
    sys.modules[name] = module = module_from_spec(_spec(name, loader.path, None))
    loader.exec_module(module)


def is_provided(name: str) -> bool:
    """Whether the name of this top-level module belongs to the engine."""
    return library.has(name) or name in ("sideroom", "wit_world", "__main__")


def compiled(path: str, source: bytes) -> CodeType:
    def make() -> CodeType:
        try:
            # Given bytes, Python heeds a byte order mark and a coding line.
            return compile(source, path, "exec", dont_inherit=True)
        except SyntaxError as error:
            if error.filename is None:
                error.filename = path
                error.lineno = source.count(b"\n", 0, max(source.find(b"\0"), 0)) + 1
            raise

    return memo.remembered((path, source_hash(source)), make)


def _spec(name: str, path: str, folders: list[str] | None) -> ModuleSpec:
    spec = ModuleSpec(name, Loader(name, path), origin=path)
    spec.has_location, spec.submodule_search_locations = True, folders
    return spec
