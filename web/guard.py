"""What holds for every request: no writes from other sites, bounded bodies, strict headers."""

from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ..schemas import limits

_HEADERS = {
    "Content-Security-Policy": "default-src 'none'; script-src 'self'; style-src 'self'; "
    "font-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


def _from_another_site(headers: Headers) -> bool:
    if "sec-fetch-site" in headers:
        return headers["sec-fetch-site"] != "same-origin"
    # Browsers leave that header out on plain HTTP. Programs send neither.
    return "origin" in headers and urlsplit(headers["origin"]).netloc != headers.get("host")


def _refusal(scope: Scope) -> JSONResponse | None:
    if scope["method"] in ("GET", "HEAD"):
        return None
    headers = Headers(scope=scope)
    if _from_another_site(headers):
        return JSONResponse({"detail": "another site's page may not send this"}, 403)
    if "transfer-encoding" in headers:
        return JSONResponse({"detail": "a request's body needs a Content-Length"}, 411)
    if int(headers.get("content-length", 0)) > limits.REQUEST_BYTES:
        detail = f"a request may have at most {limits.REQUEST_BYTES:,} bytes"
        return JSONResponse({"detail": detail}, 413)
    return None


class Guard:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        refusal = _refusal(scope) if scope["type"] == "http" else None
        await (refusal or self.app)(scope, receive, send_with_headers)
