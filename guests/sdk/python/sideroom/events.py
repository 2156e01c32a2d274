"""What happens in sessions. Follow a kind with `@on_event(events.TurnEnded)`."""

from dataclasses import dataclass
from typing import ClassVar, Literal

from .sessions import Waiting


@dataclass(frozen=True)
class Event:
    """`at` is in milliseconds since the Unix epoch."""

    claim: ClassVar[str]
    """Its name under `events` in plugin.toml."""

    session: str
    parent: str | None
    at: int


@dataclass(frozen=True)
class TurnStarted(Event):
    """A turn began with this message."""

    claim = "turn-started"
    run: str
    text: str


@dataclass(frozen=True)
class Text(Event):
    """The model wrote more. A retried request starts its text again."""

    claim = "text"
    run: str
    text: str


@dataclass(frozen=True)
class TurnEnded(Event):
    """`answer` is all that the model said, and `reason` says why a turn failed."""

    claim = "turn-ended"
    run: str
    outcome: Literal["completed", "stopped", "failed", "other"]
    reason: str | None
    answer: str


@dataclass(frozen=True)
class Inbox(Event):
    """The steers or the queue changed. `run` is the turn that a steer waits for."""

    claim = "inbox"
    action: Literal[
        "steered",
        "consumed",
        "queued",
        "demoted",
        "returned",
        "edited",
        "cancelled",
        "drained",
        "other",
    ]
    run: str | None
    message: Waiting
    depth: int


@dataclass(frozen=True)
class Closed(Event):
    """The session is gone."""

    claim = "closed"
    undelivered: list[Waiting]


@dataclass(frozen=True)
class Timer(Event):
    """The plugin's timer of this name has run out."""

    claim = "timer"
    name: str


@dataclass(frozen=True)
class ToolStarted(Event):
    """The model has called a tool. `arguments` are as it wrote them."""

    claim = "tool-started"
    id: str
    name: str
    arguments: str


@dataclass(frozen=True)
class ToolEnded(Event):
    """The result of one of the model's calls has been logged."""

    claim = "tool-ended"
    id: str
    name: str
    failed: bool


@dataclass(frozen=True)
class ApprovalRequested(Event):
    """The user is asked something."""

    claim = "approval-requested"
    id: str
    tool: str
    title: str


@dataclass(frozen=True)
class ApprovalSettled(Event):
    """The user has answered, or the call was stopped."""

    claim = "approval-settled"
    id: str
    allowed: bool


@dataclass(frozen=True)
class ModelChanged(Event):
    """The session has another model or effort."""

    claim = "model-changed"
    model: str
    effort: str | None


@dataclass(frozen=True)
class TitleChanged(Event):
    """The session has been renamed."""

    claim = "title-changed"
    title: str


@dataclass(frozen=True)
class ProviderReplied(Event):
    """The data of each event of a provider's reply. Needs the permission `requests`."""

    claim = "provider-replied"
    model: str
    events: list[str]
