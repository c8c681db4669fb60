"""Who may reach the explorer. Any site can have a browser call localhost, and could then read and save runs.

Such a call names that site as its Origin. If the site points its own name at this machine (DNS rebinding), the call
names it as the Host too. So both must be names of this server.
"""

import os
import re
import socket
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from ipaddress import ip_address
from urllib.parse import urlsplit

import psutil
from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send
from starlette.websockets import WebSocketClose

VARIABLE = "SSPP_ALLOWED_HOSTS"
SERVED = "SERVER_NAME"  # where `solara run` leaves its --host


def allow_hosts(names: Iterable[str]) -> None:
    """Also answer to these names, such as a proxy's."""
    os.environ[VARIABLE] = ",".join([os.environ.get(VARIABLE, ""), *names])


class OwnHostsOnly:
    """Middleware that refuses every request, and every socket, that is meant for another site or comes from one."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        refused = None if scope["type"] == "lifespan" else _foreign_name(Headers(scope=scope))
        if refused is None:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await WebSocketClose()(scope, receive, send)
        else:
            text = (
                f'This explorer does not answer to "{refused[:100]}". If that is its name or a proxy, start it with '
                f"`sspp explore --allow-host NAME` or, under `solara run`, with {VARIABLE}=NAME in the environment."
            )
            await PlainTextResponse(text, 403, {"X-Content-Type-Options": "nosniff"})(scope, receive, send)


def _foreign_name(headers: Headers) -> str | None:
    hosts = [headers.get("host", ""), *filter(None, re.split(r"[,\s]+", headers.get("x-forwarded-host", "")))]
    for host in hosts:
        if not _is_own(_name(host)):
            return host
    origin = headers.get("origin")
    # Another port of this machine is another site. A proxy that was named may have changed the Host.
    if origin is not None and origin.partition("://")[2] not in hosts and _name(origin) not in _allowed():
        return origin
    return None


def _is_own(name: str) -> bool:
    if not name:
        return False
    if name in ("localhost", _name(os.environ.get(SERVED, "")), *_allowed()):
        return True
    with suppress(ValueError):
        address = ip_address(name)
        cards = (each.address.partition("%")[0] for card in psutil.net_if_addrs().values() for each in card)
        return address.is_loopback or address.is_unspecified or str(address) in cards
    machine = socket.gethostname().lower()
    short = machine.partition(".")[0]
    return name in (machine, short, f"{short}.local") or name == _full_name()


def _allowed() -> set[str]:
    return {_name(text) for text in re.split(r"[,\s]+", os.environ.get(VARIABLE, ""))} - {""}


def _name(address: str) -> str:
    """The host's name in a URL or in HOST:PORT, or a bare IPv6 address."""
    with suppress(ValueError):
        return str(ip_address(address))
    with suppress(ValueError):
        return (urlsplit(address if "//" in address else f"//{address}").hostname or "").rstrip(".")
    return ""


@cache
def _full_name() -> str:
    return socket.getfqdn().lower()
