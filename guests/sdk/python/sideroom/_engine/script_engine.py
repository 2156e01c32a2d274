"""The export `script-engine`: what the host calls before any hook."""

import random

from componentize_py_types import Err
from wit_world.exports.script_engine import Description
from wit_world.imports import script

from .. import _manifest, _places
from .._codec import to_json, well_formed
from . import local_time, memo, modules, packages
from .gather import Gathering

_places.explain_import = packages.why_not_imported


_warnings: list[str] = []


class ScriptEngine:
    def gather(self) -> None:
        try:
            memo.recall()
            gathering = Gathering(script.entry())
            gathering.run()
        except BaseException as error:
            raise Err(_places.explain(error)) from None
        _warnings[:] = map(well_formed, gathering.warnings)

    def start(self) -> None:
        # Else every instance would go on from the state in the snapshot.
        random.seed()
        local_time.offset_at = script.utc_offset
        modules.install()
        try:
            memo.recall()
            modules.run(script.entry())
            memo.keep()
        except BaseException as error:
            raise Err(_places.explain(error)) from None

    def describe(self, written: str | None) -> Description:
        try:
            keys = to_json(_manifest.describe(script.entry(), written))
        except Exception as error:
            raise Err(well_formed(str(error))) from None
        return Description(keys, _warnings)
