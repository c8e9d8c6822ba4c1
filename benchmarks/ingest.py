"""`namyab ingest` beside `Recognizer` on the same real articles: speed, two workers, memory."""

import tempfile
from pathlib import Path

from timed_runs import Table, arguments, namyab, temporary_index, write_archive


def main() -> None:
    args = arguments(__doc__, share=0.3)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        archive = write_archive(folder / "news.jsonl", args.share)
        tenth = write_archive(folder / "tenth.jsonl", args.share / 10)
        nothing = write_archive(folder / "nothing.jsonl", 0)

        table = Table(archive)
        idle = namyab("ingest", nothing, "--store", folder / "idle.db")
        one = namyab("ingest", archive, "--store", folder / "one.db", "--workers", 1)
        table.row("SQLite, one worker", one, idle)
        two = namyab("ingest", archive, "--store", folder / "two.db", "--workers", 2)
        table.row("SQLite, two workers", two, idle)
        again = namyab("ingest", archive, "--store", folder / "one.db", "--workers", 1)
        table.row("SQLite, all unchanged", again, idle)
        if args.server:
            with temporary_index(args.server) as url:
                idle_server = namyab("ingest", nothing, "--store", url)
                served = namyab("ingest", archive, "--store", url, "--workers", 1)
                table.row("search server, one worker", served, idle_server)
        small = namyab("ingest", tenth, "--store", folder / "tenth.db", "--workers", 1)

    assert one.summary["written"] == two.summary["written"] == again.summary["unchanged"]
    gain = (one.seconds - idle.seconds) / (two.seconds - idle.seconds)
    print(f"\nStart-up takes {idle.seconds:.1f} s.")
    print(f"Two workers: {gain:.2f} times one; {one.seconds / two.seconds:.2f} with start-up.")
    print(f"Peak memory: {small.megabytes:.0f} MB for a tenth, {one.megabytes:.0f} MB for all.")


if __name__ == "__main__":
    main()
