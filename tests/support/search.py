"""Search servers for tests: the shared one, and ones that a test may stop or lock."""

import os
import shutil
import socket
import subprocess
import tempfile
import uuid
from contextlib import contextmanager
from pathlib import Path

import httpx
import pytest

from .shared import ROOT

# Read on import, as each test runs without the NAMYAB_* variables.
SERVICES = ROOT / os.environ.get("NAMYAB_SERVICES", ".services")


def server_url():
    url = os.environ.get("NAMYAB_TEST_SEARCH_URL")
    if not url:
        pytest.skip("needs a search server (set NAMYAB_TEST_SEARCH_URL)")
    return url.rstrip("/")


@contextmanager
def temporary_index():
    """The URL of a store on the shared server that does not exist yet; removed afterwards."""
    server, name = server_url(), f"test-{uuid.uuid4().hex[:12]}"
    try:
        yield f"{server}/{name}"
    finally:
        with httpx.Client(base_url=server, timeout=60, trust_env=False) as client:
            if indices := client.get(f"/{name}*/_alias").json():
                client.delete(f"/{','.join(indices)}").raise_for_status()


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class OwnServer:
    """`with OwnServer() as server: server.start()`. Its data outlives `stop` and `start`."""

    def __init__(self, engine="elasticsearch"):
        server_url()  # whoever runs the shared server can run another
        # Not under pytest's folder, which the server's user may not enter.
        self.folder = Path(tempfile.mkdtemp(prefix="namyab-search-"))
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self._variables = {"NAMYAB_SERVICES": str(SERVICES), "NAMYAB_SEARCH_ENGINE": engine}

    def start(self):
        self._run("start")

    def stop(self):
        self._run("stop")

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def _run(self, verb):
        script = ROOT / "deploy/services/search.sh"
        command = [script, verb, self.folder, str(self.port)]
        subprocess.run(command, check=True, env=os.environ | self._variables)
