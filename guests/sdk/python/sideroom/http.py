"""Requests to the hosts that plugin.toml lists under `[http]`. The host adds the secrets."""

from collections.abc import Iterator, Mapping
from typing import Any

from wit_world.imports import http as host

from ._codec import from_json, to_json
from .failure import refusable


class Response:
    """Its body is still arriving, and can be read once, during this call."""

    def __init__(self, handle: host.Response) -> None:
        self._handle = handle
        self.status = handle.status()
        self.url = handle.url()
        self.headers = handle.headers()

    def header(self, name: str) -> str | None:
        return next((value for key, value in self.headers if key == name.lower()), None)

    def chunks(self) -> Iterator[bytes]:
        return iter(refusable(self._handle.read), b"")

    def read(self) -> bytes:
        return b"".join(self.chunks())

    def text(self) -> str:
        return self.read().decode(errors="replace")

    def json(self) -> Any:
        return from_json(self.read())


@refusable
def send(
    method: str,
    url: str,
    *,
    headers: Mapping[str, str] | None = None,
    body: str | bytes = b"",
    json: object = None,
) -> Response:
    """Follows redirects. `json` takes the place of `body`. No status is raised."""
    fields = {name.lower(): value for name, value in (headers or {}).items()}
    if json is not None:
        body = to_json(json)
        fields.setdefault("content-type", "application/json")
    content = body.encode() if isinstance(body, str) else body
    return Response(host.send(host.Request(method, url, list(fields.items()), content)))
