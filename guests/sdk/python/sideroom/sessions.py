"""Reads, forks and drives conversations. Needs the permission `sessions`."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

from wit_world.imports import sessions as host

from ._codec import from_json, to_json
from ._names import member, name_of
from ._records import Waiting
from .failure import refusable
from .messages import Message, lift_message

__all__ = ["Entry", "Mode", "Receipt", "Session", "Waiting", "current", "open"]

type Mode = Literal["read-only", "workspace-write", "full-access"]

_PAGE = 50


@dataclass(frozen=True)
class Receipt:
    """What became of a submitted message: its turn, or its id and the queue's depth."""

    status: Literal["started", "steered", "queued"]
    run: str | None = None
    id: str | None = None
    depth: int = 0
    demoted: bool = False


@dataclass(frozen=True)
class Entry:
    """Something that the plugin wrote into a session's log."""

    id: str
    data: Any


class Session:
    """A conversation as it was when opened. It lasts for one call: keep its `id` instead."""

    def __init__(self, handle: host.Session) -> None:
        self._handle = handle
        self.id = handle.id()
        self.parent = handle.parent()
        self.workspace = handle.workspace()
        self.title = handle.title()
        self.model = handle.model()
        self.mode: Mode = name_of(handle.mode())
        self.is_ephemeral = handle.is_ephemeral()
        self.is_own_fork = handle.is_own_fork()
        self.created_at = handle.created_at()
        self.updated_at = handle.updated_at()

    @property
    def data(self) -> Any:
        """What this plugin attached when it made the fork."""
        return from_json(self._handle.data() or "null")

    @property
    def is_running(self) -> bool:
        return self._handle.is_running()

    @refusable
    def messages(self, *, before: str | None = None, limit: int = _PAGE) -> list[Message]:
        """The newest `limit` (at most 1,000) before the one with that id, oldest first."""
        return [lift_message(message) for message in self._handle.messages(before, limit)]

    def newest_first(self) -> Iterator[Message]:
        """All of its messages, loaded as they are needed."""
        page = self.messages()
        while page:
            yield from reversed(page)
            page = self.messages(before=page[0].id)

    @refusable
    def fork(
        self,
        *,
        ephemeral: bool = False,
        cut: Literal["last-step", "last-turn", "empty"] = "last-step",
        cut_after: str | None = None,
        mode: Mode | None = None,
        approval: Literal["never", "ask"] | None = None,
        tools: Literal["none", "built-in", "all"] | None = None,
        forbid_jobs: bool = False,
        forbid_forks: bool = False,
        model: str | None = None,
        message_limit: int | None = None,
        boundary: str | None = None,
        context: str | None = None,
        key: str | None = None,
        data: object = None,
    ) -> "Session":
        """Starts a conversation from this one. See `fork-options` in wit/sessions.wit."""
        options = host.ForkOptions()
        options.cut(member(host.Cut, cut))
        if ephemeral:
            options.ephemeral()
        if forbid_jobs:
            options.forbid_jobs()
        if forbid_forks:
            options.forbid_forks()
        chosen: list[tuple[Callable[[Any], None], object]] = [
            (options.mode, mode and member(host.Mode, mode)),
            (options.approval, approval and member(host.Approval, approval)),
            (options.tools, tools and member(host.ToolSet, tools)),
            (options.cut_after, cut_after),
            (options.model, model),
            (options.message_limit, message_limit),
            (options.boundary, boundary),
            (options.context, context),
            (options.key, key),
            (options.data, None if data is None else to_json(data)),
        ]
        for choose, value in chosen:
            if value is not None:
                choose(value)
        return Session(self._handle.fork(options))

    @refusable
    def forks(self) -> list["Session"]:
        """This plugin's forks of it, last active first."""
        return [Session(fork) for fork in self._handle.forks()]

    @refusable
    def submit(self, text: str, when_busy: Literal["steer", "queue"] = "queue") -> Receipt:
        """Sends a message, and returns once it is stored."""
        match self._handle.submit(text, member(host.WhenBusy, when_busy)):
            case host.Receipt_Started(run):
                return Receipt("started", run)
            case host.Receipt_Steered(steered):
                return Receipt("steered", steered.run, steered.id)
            case host.Receipt_Queued(queued):
                return Receipt("queued", None, queued.id, queued.depth, queued.demoted)

    @refusable
    def ask(self, text: str) -> str:
        """Runs a turn of an idle session, and returns the model's last words."""
        return self._handle.ask(text)

    @refusable
    def follow_turn(self) -> None:
        """Sends the plugin this session's events until the running turn has ended."""
        self._handle.follow_turn()

    @refusable
    def compact(self, instructions: str = "") -> None:
        """Shortens the history of an idle session."""
        self._handle.compact(instructions)

    @refusable
    def queue(self) -> list[Waiting]:
        """Next entry first."""
        return self._handle.queue()

    @refusable
    def edit_queued(self, id: str, text: str) -> int:
        """Returns the queue's depth."""
        return self._handle.edit_queued(id, text)

    @refusable
    def cancel_queued(self, id: str) -> tuple[str, int]:
        """Returns the entry's text and the queue's depth."""
        return self._handle.cancel_queued(id)

    @refusable
    def stop(self) -> None:
        """Ends the running turn, if any, and holds the queue."""
        self._handle.stop()

    @refusable
    def resume(self) -> None:
        """Lets a held queue drain again."""
        self._handle.resume()

    @refusable
    def set_model(self, model: str) -> None:
        self._handle.set_model(model)
        self.model = model

    @refusable
    def close(self) -> list[Waiting]:
        """Ends one of the plugin's ephemeral forks, and hands back what was not delivered."""
        return self._handle.close()

    @refusable
    def delete(self) -> list[Waiting]:
        """Erases one of the plugin's forks, and hands back what was not delivered."""
        return self._handle.delete()

    @refusable
    def promote(self) -> str:
        """Makes a session of the user's from one of the plugin's forks, and returns its id."""
        return self._handle.promote()

    @refusable
    def append_entry(self, data: object) -> None:
        """Writes into the log. Forks inherit it, and the model never sees it."""
        self._handle.append_entry(to_json(data))

    @refusable
    def entries(self, *, before: str | None = None, limit: int = _PAGE) -> list[Entry]:
        """The newest `limit` (at most 1,000) before the one with that id, oldest first."""
        return [Entry(it.id, from_json(it.data)) for it in self._handle.entries(before, limit)]


@refusable
def current() -> Session:
    """The session that this call is made for."""
    return Session(host.current())


@refusable
def open(id: str) -> Session:
    """One of the plugin's forks, or with the permission `all-sessions` any session."""
    return Session(host.open(id))
