"""A news site on loopback."""

import threading
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from xml.sax.saxutils import escape

import pytest


class Site:
    """`routes` maps a path to a body, to (status, headers, body), or to a function of the request
    that returns one of those, or None if it has answered by itself."""

    def __init__(self):
        self.routes = {}
        self.otherwise = (404, {}, "")
        self.requests = []  # (path, headers)
        self.closing = threading.Event()
        self.url = ""

    def hits(self, path):
        return [headers for asked, headers in self.requests if asked == path]

    def stall(self, _request):
        self.closing.wait(60)


@contextmanager
def running_site(host="127.0.0.1", tls=None):
    site = Site()

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            site.requests.append((self.path, self.headers))
            with suppress(OSError):
                answer = site.routes.get(self.path, site.otherwise)
                answer = answer(self) if callable(answer) else answer
                if answer is None:
                    return
                status, headers, body = answer if isinstance(answer, tuple) else (200, {}, answer)
                body = body.encode() if isinstance(body, str) else body
                self.send_response(status)
                for name, value in {"Content-Length": len(body), **headers}.items():
                    self.send_header(name, value)
                self.end_headers()
                self.wfile.write(body)

        do_HEAD = do_PUT = do_POST = do_GET

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 512

    with Server((host, 0), Handler) as server:
        if tls:
            server.socket = tls.wrap_socket(server.socket, server_side=True)
        site.url = f"{'https' if tls else 'http'}://{host}:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield site
        finally:
            site.closing.set()
            server.shutdown()


@pytest.fixture
def site(monkeypatch):
    for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
        monkeypatch.delenv(name.upper(), raising=False)
    with running_site() as site:
        yield site


def rss(*items):
    """Each item is (link, title)."""
    listed = "".join(
        f"<item><link>{escape(link)}</link><title>{escape(title)}</title>"
        f"<description>چکیده خبر</description></item>"
        for link, title in items
    )
    return f'<?xml version="1.0"?><rss version="2.0"><channel>{listed}</channel></rss>'


def page(title, paragraph):
    filler = "مسئولان درباره جزئیات این طرح و زمان اجرای آن با خبرنگاران گفت‌وگو کردند. " * 5
    return (
        f"<!DOCTYPE html><html><head><title>{title}</title></head><body>"
        '<nav><ul><li><a href="/">صفحه نخست</a></li><li><a href="/s">ورزشی</a></li></ul></nav>'
        f"<article><h1>{title}</h1><p>{paragraph}</p><p>{filler}</p></article>"
        '<div class="note"><p>پانوشت <b>یک</b></p><p>پانوشت دو</p></div></body></html>'
    )


CHALLENGE = (
    "<!DOCTYPE html><html><head><title>One moment</title></head><body><h1>One moment</h1>"
    "<p>Your browser is being checked before you enter. Turn on JavaScript and cookies.</p>"
    "<p>در حال بررسی مرورگر شما هستیم. لطفاً چند لحظه صبر کنید.</p></body></html>"
)
