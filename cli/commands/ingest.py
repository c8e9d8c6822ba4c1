"""namyab ingest"""

import json
import sys
import time
from argparse import ArgumentParser, ArgumentTypeError, Namespace
from datetime import UTC, datetime
from typing import TYPE_CHECKING
from zoneinfo import ZoneInfo

from ...schemas.errors import InputError, SettingsError
from ...schemas.settings import Config
from ...sources.options import Period, Reading
from ...stores.search.filters import period
from ...text.languages import UNKNOWN
from ...text.timestamps import parse_timestamp
from ...workers.dead_letters.spent import remove_mended, remove_spent
from ..columns import one_line, print_columns
from ..flags.runner import add_runner_flags, progress_bar
from ..flags.store import add_store_flag, store_settings

if TYPE_CHECKING:
    from ...beam_jobs.launcher import Launcher
    from ...beam_jobs.summary import Summary
    from ...sources.files.inputs import Input

_TOP = 10


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="SOURCE",
        help="the URL of a feed, sitemap, home page or OPML list; a channel's @NAME or t.me/NAME; "
        "a file (.jsonl, .json, .csv, .xlsx, .parquet, .zip, .txt, .html, .xml) or a folder; "
        "s3://..., gs://... or kafka://HOST:PORT/TOPIC",
    )
    add_store_flag(parser)
    parser.add_argument(
        "--source",
        metavar="NAME",
        help="the source of records that name none; a Telegram export's @NAME",
    )
    parser.add_argument(
        "--field",
        "--column",
        dest="column",
        action="append",
        type=_column,
        metavar="FIELD=COLUMN",
        help="the column or JSON key that holds a field, such as body=text; published= for none",
    )
    parser.add_argument("--encoding", metavar="NAME", help="of CSV and text files (default: UTF-8)")
    parser.add_argument(
        "--since",
        metavar="DATE",
        help="only articles from this Jalali or Gregorian date on; "
        "channels, sitemaps and sites are read back to it",
    )
    parser.add_argument("--until", metavar="DATE", help="only articles up to this date, inclusive")
    add_runner_flags(parser)


def run(args: Namespace, config: Config) -> int:
    # These load Beam, which --help has no use for.
    from ...beam_jobs.job import Model
    from ...beam_jobs.launcher import Launcher
    from ...beam_jobs.pipelines.ingest import IngestSettings, ingest, locate
    from ...beam_jobs.runners import Runner
    from ...beam_jobs.summary import Summary

    began, started = time.monotonic(), datetime.now(UTC)
    settings = config.section(
        "ingest",
        IngestSettings,
        workers=args.workers,
        source=args.source,
        columns=args.column and dict(args.column),
        encoding=args.encoding,
    )
    store = store_settings(args, config)
    runner = Runner.choose(args.runner, args.beam_args, settings.workers, store)
    topics = [source for source in args.sources if source.lower().startswith("kafka://")]
    if topics and not runner.is_local:
        raise SettingsError("a topic is read on this machine; to share one, run `namyab watch`")
    if topics and (args.since or args.until):
        raise SettingsError("--since and --until do not apply to a topic")
    inputs, skipped = locate([s for s in args.sources if s not in topics], runner)
    if skipped:
        _warn(f"skipping {len(skipped):,} notes and files of other kinds, such as {skipped[0]}")

    summary = Summary()
    model = Model.read(config, args.model)
    reading = _reading(args, config, ZoneInfo(model.zone), inputs)
    with Launcher.open(model, store, runner, settings.patience, create=True) as launcher:
        if inputs:
            with progress_bar(args, sum(one.size for one in inputs), lambda t: t.progress) as show:
                summary = ingest(launcher, inputs, settings, show, reading)
        for topic in topics:
            _ingest_topic(topic, config, launcher, summary)
        opened, retry = launcher.resources.store, launcher.resources.retry
        files = [one.location for one in inputs if one.kind != "url" and not summary.problems]
        retry(remove_spent, opened, ZoneInfo(model.zone))
        retry(remove_mended, opened, files, started)

    if summary.problems and not summary.read:
        for problem in summary.problems[:-1]:
            _warn(problem)
        raise InputError(one_line(summary.problems[-1]))
    for trouble in (*summary.problems, *summary.failures):
        _warn(trouble)
    if summary.unread_date:
        place, raw = summary.unread_date
        try:
            parse_timestamp(raw, ZoneInfo(model.zone))
        except ValueError as error:
            _warn(f"{place}: {error} (articles stored without a date: {summary.unread_dates:,})")
    if summary.counts["failed"]:
        _warn("`namyab failed list` shows every dead letter")
    _summarise(summary, store.name, time.monotonic() - began, args.json)
    return 1 if summary.problems or summary.counts["failed"] else 0


def _reading(args: Namespace, config: Config, zone: ZoneInfo, inputs: "list[Input]") -> Reading:
    since = period(args.since, zone)[0] if args.since else None
    until = period(args.until, zone)[1] if args.until else None
    if since and until and since >= until:
        raise SettingsError(f"--since {args.since} is after --until {args.until}")
    if not any(one.kind in ("url", "xml") for one in inputs):
        return Reading(period=Period(since, until))
    from ...sources.following.settings import WatchSettings

    watch = config.section("watch", WatchSettings, feeds=[])
    return Reading(
        period=Period(since, until),
        allow_networks=watch.allow_networks,
        user_agent=watch.user_agent,
    )


def _column(pair: str) -> tuple[str, str]:
    field, equals, name = pair.partition("=")
    if not equals:
        raise ArgumentTypeError(f"expected FIELD=COLUMN, such as body=text, not {pair!r}")
    return field.strip().lower(), name


def _ingest_topic(url: str, config: Config, launcher: "Launcher", summary: "Summary") -> None:
    from tqdm import tqdm

    from ...beam_jobs.batch import Batch
    from ...beam_jobs.pipelines.ingest import annotate_and_store
    from ...beam_jobs.pipelines.watch import follow
    from ...workers.kafka.topic_ingest import TopicToEnd

    resources = launcher.resources
    with tqdm(desc="ingest", unit=" messages", disable=None, leave=False) as bar:

        def stored(batch: Batch) -> None:
            summary.add(batch)
            bar.update(len(batch.entries))

        topic = TopicToEnd(url, config, resources.store, stored)
        try:
            with topic.consuming():
                follow(topic, resources, annotate_and_store)
        except InputError as error:
            summary.problems.append(str(error))
    resources.retry(resources.store.refresh)


def _summarise(summary: "Summary", store: str, seconds: float, as_json: bool) -> None:
    new, updated, unchanged, failed = (
        summary.counts[state] for state in ("created", "updated", "unchanged", "failed")
    )
    top = summary.top(_TOP)
    if as_json:
        fields = {
            "read": summary.read,
            "written": new + updated,
            "created": new,
            "updated": updated,
            "unchanged": unchanged,
            "failed": failed,
            "untagged": summary.untagged,
            "unreadable_dates": summary.unread_dates,
            "unreadable_sources": summary.problems,
            "seconds": round(seconds, 2),
            "top": [dict(zip(("type", "name", "articles"), row, strict=True)) for row in top],
        }
        print(json.dumps(fields, ensure_ascii=False))
        return
    print(
        f"read {summary.read:,} = written {new + updated:,} + unchanged {unchanged:,}"
        f" + failed {failed:,}"
    )
    print(f"{new:,} new and {updated:,} updated in {store}, in {seconds:.1f} s")
    if summary.untagged:
        counts = ", ".join(
            f"{'unknown' if code == UNKNOWN else code} {count:,}"
            for code, count in summary.untagged.most_common()
        )
        print(f"stored but not tagged, as their language has no bundle: {counts}")
    if summary.problems:
        print(f"sources that could not be read to their end: {len(summary.problems):,}")
    if top:
        print()
        print_columns([("articles", "type", "name"), *((f"{n:,}", t, name) for t, name, n in top)])


def _warn(message: str) -> None:
    print(f"namyab: {one_line(message)}", file=sys.stderr)
