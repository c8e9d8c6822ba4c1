"""Where a pipeline runs: in processes of this machine, or on a runner that the user names."""

import argparse
import gc
import logging
import os
import re
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass, replace
from importlib import import_module
from typing import Any

import apache_beam as beam
import grpc
from apache_beam.options.pipeline_options import (
    PipelineOptions,
    PortableOptions,
    PrismRunnerOptions,
    StandardOptions,
)
from apache_beam.pvalue import PValue

from ..schemas import NamyabError
from ..schemas.errors import SettingsError
from ..schemas.secrets import without_secrets
from ..stores import StoreSettings
from .harness import without_progress_reports
from .prism import PRISM, find_prism, running_prism

# Beam's default, DirectRunner, tries to download Prism for every pipeline.
LOCAL = "apache_beam.runners.portability.fn_api_runner.FnApiRunner"
_DASK = "apache_beam.runners.dask.dask_runner.DaskRunner"
_RUNNERS = {"direct": LOCAL, "fnapi": LOCAL, "dask": _DASK, "prism": PRISM}
_FINITE = ("FnApiRunner", "BundleBasedDirectRunner", "DaskRunner")
_CLUSTERS = ("DaskRunner", "DataflowRunner", "FlinkRunner", "SparkRunner")
_OFFERED = ("PrismRunner", *_CLUSTERS)
_KNOWN = {path.rpartition(".")[2].lower() for path in StandardOptions.ALL_KNOWN_RUNNERS}
_SECRET = re.compile(r"secret|password|token|(?:api|access)_?key", re.IGNORECASE)
_NO_SPLITS = "--experiments=prism_disable_sdf_split"
_MOST_BY_DEFAULT = 4
_YEARS = 3 * 365 * 86_400  # seconds; about the longest deadline that gRPC sends


@dataclass(frozen=True)
class Runner:
    name: str = LOCAL
    flags: tuple[str, ...] = ()
    workers: int | None = None  # processes of this machine; None: by the size of the job
    has_many_threads: bool = False  # as a streaming job has, which quick switching would slow

    @classmethod
    def choose(
        cls, name: str | None, flags: Sequence[str], workers: int | None, store: StoreSettings
    ) -> "Runner":
        short = (name or "direct").rpartition(".")[2].lower().removesuffix("runner")
        runner = _RUNNERS.get(short) or str(name)
        if "." not in runner and f"{short}runner" not in _KNOWN:
            raise SettingsError(f"{name} is no runner; there are {', '.join(_OFFERED)} and others")
        if runner not in (LOCAL, PRISM):
            _check_store(str(name), store)
        if runner == _DASK:
            try:
                import_module("distributed")
                import_module(_DASK.rpartition(".")[0])  # declares Dask's options
            except ImportError:
                raise SettingsError("DaskRunner needs namyab's extra `dask`") from None
            # Beam's default puts 128 parts in one task.
            if not any(re.match(r"--dask_(npartitions|partition_size)", flag) for flag in flags):
                flags = [*flags, "--dask_partition_size=1"]
        given = _parse(flags)
        if runner == PRISM:
            find_prism(PipelineOptions(list(flags)))
        if runner == LOCAL and given.direct_num_workers != 1:
            workers = workers or given.direct_num_workers or None
            flags = [*flags, "--direct_num_workers=1", "--direct_running_mode=in_memory"]
        return cls(runner, tuple(flags), workers)

    @classmethod
    def choose_streaming(
        cls, name: str | None, flags: Sequence[str], store: StoreSettings
    ) -> "Runner | None":
        """None where the worker is to run the steps itself."""
        if flags and not name:
            word = without_secrets(flags[0].partition("=")[0])
            raise SettingsError(f"{word} is no option of namyab; Beam's need --runner")
        runner = cls.choose(name, flags, None, store) if name else None
        if runner and not runner.can_stream:
            raise SettingsError(
                f"{name} cannot run a source that never ends; use PrismRunner, or no --runner"
            )
        if not runner:
            return None
        # Prism's one Python process gains nothing from more bundles, and each costs it time.
        more = (_NO_SPLITS,) if runner.name == PRISM else ()
        return replace(runner, flags=runner.flags + more, has_many_threads=True)

    @property
    def is_local(self) -> bool:
        return self.name == LOCAL

    def options(self) -> PipelineOptions:
        return PipelineOptions(list(self.flags), runner=self.name)

    @property
    def can_stream(self) -> bool:
        return self.name not in (LOCAL, _DASK)

    def run(self, steps: Callable[[PValue], PValue], parts: Sequence[Any]) -> Any:
        """Beam's result."""
        with self.started(
            lambda pipeline: steps(pipeline | "parts" >> beam.Create(parts))
        ) as result:
            result.wait_until_finish()
        return result

    @contextmanager
    def started(self, build: Callable[[beam.Pipeline], object]) -> Iterator[Any]:
        """Our errors come back as they were raised, and a cluster's in one line."""
        options = self.options()
        prism = running_prism(options) if self.name == PRISM else nullcontext()
        reports = without_progress_reports() if _NO_SPLITS in self.flags else nullcontext()
        try:
            with prism, reports, _tuned(self.has_many_threads):
                if self.name == PRISM:
                    _wait_for_ever(options)
                build(pipeline := beam.Pipeline(options=options))
                result = pipeline.run()
                try:
                    yield result
                finally:
                    if client := getattr(result, "client", None):  # Dask's, which Beam leaves open
                        client.close()
        except Exception as error:
            if original := _ours(error):
                raise original from None
            if self.is_local:
                raise
            if isinstance(error, grpc.RpcError):
                raise NamyabError(
                    f"{self.name.rpartition('.')[2]} has stopped answering"
                ) from error
            cause = (str(error).strip().splitlines() or [type(error).__name__])[-1]
            raise NamyabError(f"{self.name.rpartition('.')[2]} failed: {cause}") from error

    def processes(self, large: bool) -> int:
        """A second process takes seconds to start, which only a large job wins back."""
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
        return self.workers or (min(cores or 1, _MOST_BY_DEFAULT) if large else 1)


def check_runner(
    pipeline: beam.Pipeline, *, endless: bool = False, store: StoreSettings | None = None
) -> None:
    """Refuses a user's pipeline that would hang, end in silence, or write to scattered files."""
    name, options = type(pipeline.runner).__name__, pipeline.options
    is_default = name == "SwitchingDirectRunner"  # Prism if it can be had, else FnApiRunner
    if name == "PrismRunner" or is_default:
        try:
            options.view_as(PrismRunnerOptions).prism_location = find_prism(options)
        except SettingsError:
            if endless or not is_default:
                raise
    elif endless and name in _FINITE:
        raise SettingsError(f"{name} cannot run a source that never ends; use PrismRunner")
    elif store and name in _CLUSTERS:
        _check_store(name, store)
    if endless:
        options.view_as(StandardOptions).streaming = True
        _wait_for_ever(options)


def _wait_for_ever(options: PipelineOptions) -> None:
    """Beam puts its time-out for reaching a job server on following the job too, and so would end
    every job after five minutes."""
    portable = options.view_as(PortableOptions)
    endpoint, seconds = portable.job_endpoint, portable.job_server_timeout
    portable.job_server_timeout = _YEARS
    if endpoint not in (None, "embed") and seconds != _YEARS:
        with grpc.insecure_channel(endpoint) as channel:
            try:
                grpc.channel_ready_future(channel).result(seconds)
            except grpc.FutureTimeoutError:
                raise SettingsError(f"no job server answers at {endpoint}") from None


def _check_store(runner: str, store: StoreSettings) -> None:
    if not store.is_server:
        raise SettingsError(
            f"{runner} cannot use the SQLite store {store.name}: it is a file of this machine,"
            " which other machines cannot lock; use a search server, or no runner"
        )


def _parse(flags: Sequence[str]) -> argparse.Namespace:
    """Beam ignores what it does not know, and a mistyped --store must not be ignored."""
    for flag in flags:
        if flag.startswith("--") and _SECRET.search(name := flag.partition("=")[0]):
            raise SettingsError(
                f"{name} would be shown to everyone who can see the job;"
                " set secrets in the workers' environment"
            )
    parsers: list[Any] = []
    PipelineOptions([]).get_all_options(add_extra_args_fn=parsers.append)
    [parser] = parsers
    parser.allow_abbrev = parser.exit_on_error = False
    try:
        given, unknown = parser.parse_known_args(flags)
    except argparse.ArgumentError as error:
        raise SettingsError(str(error)) from None
    if unknown and not unknown[0].startswith("-"):
        word = without_secrets(unknown[0])
        raise SettingsError(f"{word} stands among the options; write sources before them")
    if unknown:
        raise SettingsError(f"{unknown[0].partition('=')[0]} is no option of namyab or of Beam")
    return given


def _ours(error: BaseException | None) -> BaseException | None:
    """Beam raises a copy of what a step raised, with the step's name added or of another type."""
    while error and " [while running '" in str(error) and error.__context__:
        error = error.__context__
    return error if isinstance(error, NamyabError | KeyboardInterrupt) else None


# Beam logs a traceback for whatever a step raises; ours are told in one line.
logging.getLogger("apache_beam.runners.common").addFilter(
    lambda record: not (record.exc_info and _ours(record.exc_info[1]))
)


@contextmanager
def _tuned(has_many_threads: bool) -> Iterator[None]:
    """Keeps the collector from walking Beam's and the model's objects over and over, and lets the
    writing thread, which holds SQLite's lock, have the interpreter back sooner after each row."""
    thresholds, interval = gc.get_threshold(), sys.getswitchinterval()
    gc.freeze()
    gc.set_threshold(50_000)
    sys.setswitchinterval(interval if has_many_threads else 1e-4)
    try:
        yield
    finally:
        sys.setswitchinterval(interval)
        gc.set_threshold(*thresholds)
        gc.unfreeze()
