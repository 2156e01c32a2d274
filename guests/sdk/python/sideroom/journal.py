"""Shows and takes back what the session's turns have changed. Needs the permission `journal`.

A `path` narrows a call to that file or folder. Ask the user before you set `include_uncertain`,
`skip_obstacles` or `overwrite_edits`. A plan that needs one of them raises `Conflict` without it.
"""

from dataclasses import dataclass

from wit_world.imports import journal as host

from ._records import Remark
from .failure import refusable

__all__ = ["Plan", "Remark", "Step", "diff", "plan_redo", "plan_undo", "redo", "turns", "undo"]

_ACTIONS = {
    host.Action_Create: "create",
    host.Action_Change: "change",
    host.Action_Remove: "remove",
    host.Action_MoveFrom: "move",
}


@dataclass(frozen=True)
class Step:
    path: str
    action: str
    """`create`, `change`, `remove`, `move` or `other`."""
    moved_from: str | None
    is_folder: bool
    is_uncertain: bool


@dataclass(frozen=True)
class Plan:
    steps: list[Step]
    obstacles: list[Remark]
    left_alone: list[Remark]
    is_unfinished: bool


@refusable
def turns() -> list[str]:
    """The run ids of the turns that have tried to change something, newest first."""
    return host.turns()


@refusable
def diff(turn: str, path: str | None = None) -> str:
    """A patch in git's format, of the files that are left to undo."""
    return host.diff(turn, path)


@refusable
def plan_undo(turn: str, path: str | None = None) -> Plan:
    return _plan(host.plan_undo(turn, path))


@refusable
def undo(
    turn: str,
    path: str | None = None,
    *,
    include_uncertain: bool = False,
    skip_obstacles: bool = False,
    overwrite_edits: bool = False,
) -> Plan:
    consent = host.Consent(include_uncertain, skip_obstacles, overwrite_edits)
    return _plan(host.undo(turn, path, consent))


@refusable
def plan_redo() -> Plan | None:
    """`None` if no undo is left to take back."""
    plan = host.plan_redo()
    return None if plan is None else _plan(plan)


@refusable
def redo(
    *, include_uncertain: bool = False, skip_obstacles: bool = False, overwrite_edits: bool = False
) -> Plan:
    return _plan(host.redo(host.Consent(include_uncertain, skip_obstacles, overwrite_edits)))


def _plan(plan: host.Plan) -> Plan:
    steps = [_step(step) for step in plan.steps]
    return Plan(steps, plan.obstacles, plan.left_alone, plan.is_unfinished)


def _step(step: host.Step) -> Step:
    action = _ACTIONS.get(type(step.action), "other")
    source = step.action.value if isinstance(step.action, host.Action_MoveFrom) else None
    return Step(step.path, action, source, step.is_folder, step.is_uncertain)
