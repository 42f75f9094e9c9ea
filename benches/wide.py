#!/usr/bin/env python3
"""Times every builtin, JOLT operation and file format, and lists them by distance from plain copying."""

import argparse
import math
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from random import Random

from suite import builds, calls, operations, records, report
from suite.calls import Record
from suite.race import Command, Resident, require_agreement
from suite.report import figure
from suite.settings import Failed, Unavailable
from suite.workloads import JMESPATH, JOLT, JSLT

BEGIN, END = "<!-- wide: written by benches/wide.py --publish -->\n", "<!-- end of wide -->\n"
PEERS = {"jolt": JOLT, "jslt": JSLT, "jmespath": JMESPATH}
CASE_BYTES, LEAST_RECORDS, MOST_RECORDS = 60_000, 10, 300
PASSES = 12
FORMAT_MEGABYTES, FORMAT_RUNS = 20, 3
PUBLISHED_ROWS = 10


@dataclass
class Timing:
    """In seconds for each record."""

    name: str
    ours: float
    copying: float
    #: NaN if there is no peer, or it gives another result.
    peer: float = math.nan


@dataclass
class Bench:
    remold: builds.Remold
    folder: Path
    arguments: argparse.Namespace
    running: ExitStack

    def wants(self, name: str) -> bool:
        return bool(self.arguments.only.search(name))

    @cached_property
    def jvm(self) -> subprocess.Popen[str]:
        pipe = subprocess.PIPE
        process = subprocess.Popen(builds.java(main="Series"), stdin=pipe, stdout=pipe, text=True)
        return self.running.enter_context(process)

    def fastest(self, program: Path, output: str, *arguments: str | Path) -> float:
        contestant = Resident(output, [program], self.folder / "input", arguments, is_quiet=True)
        with contestant.start(self.folder / output) as run:
            return min(run(0) for _ in range(PASSES))

    def peer(self, language: str) -> float:
        input, ours, theirs, spec = (self.folder / name for name in ("input", "ours", "theirs", "spec"))
        if language == "jmespath":
            seconds = self.fastest(builds.rust(), theirs.name, language, spec)
        else:
            assert self.jvm.stdout
            print(input, theirs, language, spec, sep="\t", file=self.jvm.stdin, flush=True)
            seconds = float(self.jvm.stdout.readline())
        if not math.isnan(seconds):
            require_agreement(["remold", PEERS[language]], [ours, theirs])
        return seconds

    def time(self, name: str, language: str, spec: str, record: Record, needs_result: bool = True) -> Timing:
        random = Random(1)
        lines = [records.compact(record(random))]
        count = max(LEAST_RECORDS, min(CASE_BYTES // len(lines[0]), MOST_RECORDS))
        lines += [records.compact(record(random)) for _ in range(count - 1)]
        (self.folder / "input").write_text("\n".join(lines) + "\n", "utf-8")
        (self.folder / "spec").write_text(spec, "utf-8")
        (self.folder / "copy").write_text("@")
        ours = self.fastest(self.remold.contestant, "ours", "native", f"{language}={self.folder}/spec")
        # A function that cannot use large arguments may give null, or in JOLT leave the record as it is.
        first = (self.folder / "ours").read_text("utf-8").split("\n")[0]
        if needs_result and (first == "null" or language == "jolt" and first == lines[0]):
            raise Failed(f"{name} gives nothing")
        copying = self.fastest(self.remold.contestant, "copied", "native", f"jmespath={self.folder}/copy")
        timing = Timing(name, ours / count, copying / count)
        if language in PEERS and not self.arguments.alone:
            with suppress(Failed, Unavailable):
                timing.peer = self.peer(language) / count
        return timing

    def builtins(self, untimed: list[str]) -> Iterator[Timing]:
        for page, syntax in calls.PAGES.items():
            for function in calls.functions(page):
                sizes: dict[str, Iterable[tuple[str, Record]]] = {"small": [function.small()]}
                sizes |= {size: function.large(words) for size, words in calls.SIZES.items()}
                for size, proposals in sizes.items():
                    name = f"{page} `{function.name}`, {size}"
                    for spec, record in proposals if self.wants(name) else []:
                        with suppress(Failed):
                            yield self.time(name, syntax.language, spec, record, size != "small")
                            break
                    else:
                        if size == "small" and self.wants(name):
                            untimed.append(f"{page} `{function.name}`")

    def operations(self) -> Iterator[Timing]:
        for label, (operation, spec) in operations.OPERATIONS.items():
            for size, width in operations.WIDTHS.items():
                if self.wants(name := f"operation `{label}`, {size}".replace("|", "\\|")):
                    chain = records.compact([{"operation": operation, "spec": spec}])
                    yield self.time(name, "jolt", chain, partial(operations.sheet, width))

    def formats(self) -> Iterator[Timing]:
        commands = dict(operations.formats(self.remold.command, self.folder, FORMAT_MEGABYTES))
        count = (self.folder / "in.jsonl").read_bytes().count(b"\n")
        seconds = {
            name: min(map(cpu_seconds, [each] * FORMAT_RUNS)) / count for name, each in commands.items()
        }
        return (Timing(name, each, seconds["JSON Lines"]) for name, each in seconds.items())


def cpu_seconds(command: Command) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def tables(lists: dict[str, list[Timing]], most_rows: int | None) -> Iterator[str]:
    def table(title: str, timings: list[Timing]) -> str:
        header = ["Case", "ns a record", "Over copying", "Peer over remold"]
        rows = [
            [
                each.name,
                figure(each.ours * 1e9),
                figure(each.ours / each.copying, "x"),
                "" if math.isnan(each.peer) else figure(each.peer / each.ours, "x"),
            ]
            for each in timings[:most_rows]
        ]
        return report.table(f"{title}: {len(rows)} of {len(timings)}", header, rows)

    for title, timings in lists.items():
        yield table(f"{title}, furthest from copying", sorted(timings, key=lambda it: it.copying / it.ours))
    raced = [each for timings in lists.values() for each in timings if not math.isnan(each.peer)]
    yield table("Nearest to the peer", sorted(raced, key=lambda each: each.peer / each.ours))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", metavar="PATTERN", type=re.compile, default="", help="match cases' names, or `formats`")
    add("--alone", action="store_true", help="leave out the peers")
    add("--prebuilt", metavar="DIR", type=Path, help="take remold and examples/contestant from DIR")
    add("--publish", action="store_true", help="rewrite the worst of each list in docs/performance.md")
    arguments = parser.parse_args()
    if arguments.publish and (arguments.only.pattern or arguments.alone):
        parser.error("--publish needs a full run, without --only or --alone")
    remold = builds.Remold(arguments.prebuilt)
    remold.prepare()

    untimed: list[str] = []
    with tempfile.TemporaryDirectory() as folder, ExitStack() as running:
        bench = Bench(remold, Path(folder), arguments, running)
        lists = {
            "JOLT operations": list(bench.operations()),
            "Builtins": list(bench.builtins(untimed)),
            "Formats": list(bench.formats()) if bench.wants("formats") else [],
        }
    note = f"Not timed, for want of an example that succeeds: {', '.join(untimed)}.\n\n" if untimed else ""
    sys.stdout.writelines([*tables(lists, None), note])
    if arguments.publish:
        before, rest = report.DOCUMENT.read_text("utf-8").split(BEGIN)
        text = f"\n{report.setting()}\n{''.join(tables(lists, PUBLISHED_ROWS))}{note}"
        report.DOCUMENT.write_text(f"{before}{BEGIN}{text}{END}{rest.split(END)[1]}", "utf-8")


if __name__ == "__main__":
    main()
