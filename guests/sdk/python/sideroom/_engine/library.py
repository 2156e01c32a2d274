"""The standard library, as compressed bytecode in memory: an instance has no disk to find it on."""

import marshal
import os
import sys
import zlib
from collections.abc import Iterator
from importlib.machinery import FrozenImporter, ModuleSpec
from types import CodeType, ModuleType

_FOLDER = "/python"
"""Where componentize-py has the sources while it builds."""

# These need a screen, another process or native code, or have a built-in twin.
_LEFT_OUT = """
    __hello__ __phello__ __pycache__ _aix_support _android_support _apple_support _ios_support
    _osx_support _pydecimal antigravity ctypes curses ensurepip idlelib pydoc_data site-packages
    test this tkinter turtle turtledemo venv
"""

_modules: dict[str, tuple[str, bytes]] = {}
"""The path and the packed code of each."""


class Library:
    """Finds and loads its modules for `import`."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in _modules:
            return None
        origin, _ = _modules[name]
        spec = ModuleSpec(name, self, origin=origin)  # type: ignore[arg-type]
        spec.has_location = True
        if origin.endswith("/__init__.py"):
            spec.submodule_search_locations = [os.path.dirname(origin)]
        return spec

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self.get_code(module.__name__), vars(module))

    def get_code(self, name: str) -> CodeType:
        code: CodeType = marshal.loads(zlib.decompress(_modules[name][1]))
        return code


def has(name: str) -> bool:
    return name in _modules or name in sys.builtin_module_names


def install() -> None:
    _modules.update({name: (path, _pack(path)) for name, path in _sources(_FOLDER, "")})
    sys.meta_path.insert(sys.meta_path.index(FrozenImporter) + 1, Library())


def _sources(folder: str, package: str) -> Iterator[tuple[str, str]]:
    for entry in sorted(os.listdir(folder)):
        path, stem = f"{folder}/{entry}", entry.removesuffix(".py")
        if stem in ("__main__", "__pycache__") or package + stem in _LEFT_OUT.split():
            continue
        if os.path.isdir(path):
            yield from _sources(path, f"{package}{entry}.")
        elif entry.endswith(".py"):
            yield (package + stem).removesuffix(".__init__"), path


def _pack(path: str) -> bytes:
    with open(path, "rb") as file:
        code = compile(file.read(), path, "exec", dont_inherit=True, optimize=2)
    return zlib.compress(marshal.dumps(code))
