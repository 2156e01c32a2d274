"""The packages that pip has installed from requirements.txt, and why one cannot be imported."""

import sys
import traceback
from collections.abc import Iterator

from wit_world.imports import script

from .._places import PACKAGES, PLUGIN

_NATIVE = (".so", ".pyd", ".dylib", ".dll")
_OF_NO_USE = (*_NATIVE, ".pyc", ".pyi", ".pyx", ".pxd", ".c", ".h", ".a", ".exe")


def gather() -> None:
    """Takes all of them, since packages often import by a computed name."""
    for name in _installed():
        if name.endswith(".dist-info/"):
            _take_metadata(f"{PACKAGES}/{name}")
        elif name != "bin/":
            _take(f"{PACKAGES}/{name}")


def has(name: str) -> bool:
    return bool(script.is_folder(f"{PACKAGES}/{name}")) or f"{name}.py" in _installed()


def not_installed(module: str) -> str:
    name = module.partition(".")[0]
    if name in sys.stdlib_module_names:
        return (
            f"{name!r} is a part of the standard library that needs an operating system or native "
            "code, so a plugin lacks it; use sideroom's http, exec or files"
        )
    return (
        f"there is no module named {name!r}; add its package, which must be pure Python, "
        "to a requirements.txt beside plugin.py"
    )


def why_not_imported(error: ImportError) -> str | None:
    """The cause and the fix, where Python's own message has neither."""
    for failed in _causes(error):
        module = ".".join(filter(None, [failed.name, failed.name_from]))
        if native := _native_package_of(module):
            wanted = _outermost_package(error) or native
            subject = native if wanted == native else f"{wanted} needs {native}, which"
            return (
                f"{subject} is a native package: it has compiled code, which a plugin cannot "
                "load; replace it in requirements.txt with one in pure Python"
            )
    if not isinstance(error, ModuleNotFoundError) or not error.name or "." in error.name:
        return None
    return not_installed(error.name)


def _installed() -> list[str]:
    return script.list_folder(PACKAGES) if script.is_folder(PACKAGES) else []


def _take(path: str) -> None:
    if path.endswith("/") and not path.endswith(("/__pycache__/", ".libs/", ".dylibs/")):
        for name in script.list_folder(path[:-1]):
            _take(path + name)
    elif not path.endswith(("/", *_OF_NO_USE)):
        script.read(path)


def _take_metadata(folder: str) -> None:
    """What `importlib.metadata` reads, and a native package's list of files, for its error."""
    script.read(f"{folder}METADATA")
    script.read(f"{folder}entry_points.txt")
    if b"-none-any" not in (script.read(f"{folder}WHEEL") or b""):
        script.read(f"{folder}RECORD")


def _native_package_of(module: str) -> str | None:
    stem = module.replace(".", "/") + "."
    for name in _installed():
        record = script.read(f"{PACKAGES}/{name}RECORD") if name.endswith(".dist-info/") else None
        paths = (line.partition(",")[0] for line in (record or b"").decode().splitlines())
        if any(path.startswith(stem) and path.endswith(_NATIVE) for path in paths):
            return name.partition("-")[0]
    return None


def _causes(error: BaseException | None) -> Iterator[ImportError]:
    """A package may answer a failed import with an error of its own."""
    while isinstance(error, ImportError):
        yield error
        error = error.__context__


def _outermost_package(error: ImportError) -> str | None:
    for frame, _ in traceback.walk_tb(error.__traceback__):
        if frame.f_code.co_filename.startswith(f"{PLUGIN}/{PACKAGES}/"):
            return str(frame.f_globals.get("__name__")).partition(".")[0]
    return None
