"""Only the app's own pages may talk to it, and they may talk to nothing else."""

import re

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

# Any port, so that an SSH tunnel works. Another name that resolves to us is DNS rebinding.
_LOOPBACK = re.compile(r"(127\.0\.0\.1|localhost)(:\d+)?")
_POLICY = (
    "default-src 'self' data: blob:; style-src 'self' 'unsafe-inline';"
    " script-src 'self' blob: 'unsafe-inline' 'wasm-unsafe-eval'; connect-src 'self' ws://{host};"
    " object-src 'none'; base-uri 'self'; form-action 'self'; frame-ancestors 'none'"
)


def admitted(headers: Headers) -> bool:
    host = headers.get("host", "")
    elsewhere = headers.get("sec-fetch-site") in ("cross-site", "same-site")
    return (
        bool(_LOOPBACK.fullmatch(host))
        and headers.get("origin") in (None, f"http://{host}")
        and not (elsewhere and headers.get("sec-fetch-dest") != "document")
    )


class Gate:
    """It comes before Streamlit's own check, which meets a strange origin by asking a server on
    the internet for this machine's address."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                host = Headers(scope=scope)["host"]
                headers["Content-Security-Policy"] = _POLICY.format(host=host)
                headers["Referrer-Policy"] = "same-origin"
            await send(message)

        if scope["type"] == "lifespan" or admitted(Headers(scope=scope)):
            await self.app(scope, receive, send_with_policy)
        elif scope["type"] == "websocket":
            await WebSocketClose(1008)(scope, receive, send)
        else:
            refusal = PlainTextResponse("Open sccdb at the address that `scc serve` printed.", 403)
            await refusal(scope, receive, send)
