from importlib.metadata import version

import yaml  # type: ignore[import-untyped]
from dateutil import parser, zoneinfo  # type: ignore[import-untyped]
from sideroom import remote


@remote("packages/use")
def use(text: str) -> dict[str, object]:
    moment = parser.parse(yaml.safe_load(text)["when"])
    # This zone comes from an archive among the package's files.
    tokyo = zoneinfo.get_zonefile_instance().get("Asia/Tokyo")
    return {"tokyo": moment.astimezone(tokyo).isoformat(), "version": version("python-dateutil")}


@remote("packages/missing")
def missing() -> None:
    import left_out  # type: ignore[import-not-found]  # noqa: F401


@remote("packages/native")
def native() -> None:
    import yaml.cyaml  # type: ignore[import-untyped]  # noqa: F401
