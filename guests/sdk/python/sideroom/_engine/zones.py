"""The time zones of the `tzdata` package, as a folder in memory for `zoneinfo` to read."""

import importlib.util
import os
import zlib

FOLDER = "/zoneinfo"


class Zones:
    def __init__(self) -> None:
        spec = importlib.util.find_spec("tzdata")
        assert spec and spec.origin, "_build.py installs tzdata"
        package = os.path.dirname(spec.origin)
        with open(f"{package}/zones", encoding="ascii") as listing:
            names = listing.read().split()
        self._files: dict[str, bytes] = {}
        # Many names are aliases, which share one copy.
        copies: dict[bytes, bytes] = {}
        for name in names:
            with open(f"{package}/zoneinfo/{name}", "rb") as file:
                packed = zlib.compress(file.read())
            self._files[name] = copies.setdefault(packed, packed)

    def read(self, path: str) -> bytes | None:
        return zlib.decompress(self._files[path]) if path in self._files else None

    def is_folder(self, path: str) -> bool | None:
        return False if path in self._files else bool(self.list_folder(path)) or None

    def list_folder(self, path: str) -> list[str]:
        prefix = f"{path}/" if path else ""
        inside = (name.removeprefix(prefix) for name in self._files if name.startswith(prefix))
        return sorted({"".join(name.partition("/")[:2]) for name in inside})
