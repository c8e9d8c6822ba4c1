"""Runs Prism, Beam's portable runner, which Beam itself would download, with no time-out."""

import os
import shutil
import socket
import subprocess
import threading
from collections.abc import Iterator
from contextlib import contextmanager

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import (
    JobServerOptions,
    PipelineOptions,
    PortableOptions,
    PrismRunnerOptions,
)
from apache_beam.pvalue import PValue
from apache_beam.version import __version__ as beam_version

from ..schemas.errors import SettingsError

PRISM = "apache_beam.runners.portability.prism_runner.PrismRunner"
_HOW = (
    f"build it with `go install github.com/apache/beam/sdks/v2/go/cmd/prism@v{beam_version}`,"
    " and put it on the PATH, in NAMYAB_PRISM or in --prism_location"
)
# The shell's input ends when this process does, however it dies.
_UNTIL_END_OF_INPUT = '"$@" & read _; kill $!'


def find_prism(options: PipelineOptions) -> str | None:
    """The program's path. None if the options name a Prism that is running already."""
    if options.view_as(PortableOptions).job_endpoint:
        return None
    named = options.view_as(PrismRunnerOptions).prism_location or os.environ.get("NAMYAB_PRISM")
    if found := shutil.which(named or "prism") or (named and shutil.which(f"./{named}")):
        return found
    raise SettingsError(f"{f'{named} is no program' if named else 'Prism was not found'}; {_HOW}")


@contextmanager
def running_prism(options: PipelineOptions) -> Iterator[None]:
    """Starts it and points `options` at it. Beam's own would outlive a killed launcher."""
    if not (program := find_prism(options)):
        yield
        return
    port = options.view_as(JobServerOptions).job_port or _free_port()
    options.view_as(PortableOptions).job_endpoint = f"localhost:{port}"
    flags = [f"--job_port={port}", "--serve_http=false"]
    with subprocess.Popen(
        ["sh", "-c", _UNTIL_END_OF_INPUT, "sh", program, *flags],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,  # What matters comes back as the job's messages.
        start_new_session=True,  # Ctrl-C is ours to handle.
    ):
        _quieten_threads()
        yield


def keep_from_spinning(slow: PValue) -> None:
    """Prism 2.78 spins a core for as long as a stage without an output runs. This gives the stage
    of `slow` one, to which nothing is written."""
    if type(slow.pipeline.runner).__name__ in ("PrismRunner", "SwitchingDirectRunner"):
        _ = [slow | "nothing" >> beam.FlatMap(_nothing)] | "out" >> beam.Flatten()


def _nothing(_element: object) -> tuple[bytes, ...]:
    return ()


def _quieten_threads() -> None:
    """Beam's threads print a traceback each when Prism goes. The job's state says all of it."""
    report = threading.excepthook
    threading.excepthook = lambda it: None if issubclass(it.exc_type, grpc.RpcError) else report(it)


def _free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]
