"""Lays results out as Markdown, for the terminal and for docs/performance.md."""

import os
import platform
from collections.abc import Iterable, Iterator, Sequence

from . import builds, chart, java
from .kafka import RELAY
from .python import JMESPATH_PY
from .race import Result
from .servers import Loaded
from .settings import CHECKOUT, THREADS
from .targets import Results, Verdict, ours, speedup
from .workloads import JMESPATH, JOLT, JSLT, KERNELS, SIMDJSON, SONIC, Kind, Workload

DOCUMENT = CHECKOUT / "docs/performance.md"
CHART = DOCUMENT.with_suffix(".svg")
BEGIN, END = "<!-- results: written by benches/run.py --publish -->\n", "<!-- end of results -->\n"
RESIDENT_PEERS = [JOLT, JMESPATH, JSLT, SONIC, SIMDJSON]

Row = list[str]


def figure(value: float, unit: str = "") -> str:
    """About three significant digits."""
    return f"{value:,.{0 if value >= 100 else 1 if value >= 10 else 2}f}{unit}"


def spread(*results: Result) -> str:
    return f"±{max(result.spread for result in results):.0%}"


def table(title: str, header: Row, rows: Iterable[Row], text_columns: int = 1) -> str:
    lines = [header, *rows]
    if len(lines) == 1:
        return ""
    widths = [max(len(cell) for cell in column) for column in zip(*lines, strict=True)]
    rule = ["-" * (width - 1) + ("-" if at < text_columns else ":") for at, width in enumerate(widths)]
    lines.insert(1, rule)

    def render(row: Row) -> str:
        cells = (
            (str.ljust if at < text_columns else str.rjust)(cell, widths[at]) for at, cell in enumerate(row)
        )
        return f"| {' | '.join(cells)} |\n"

    return f"### {title}\n\n{''.join(map(render, lines))}\n"


def verdict_row(verdict: Verdict) -> Row:
    goal = f"{'≤' if verdict.is_ceiling else '≥'} {verdict.goal:g}{verdict.unit}"
    measured = "not measured" if verdict.measured is None else figure(verdict.measured, verdict.unit)
    return [verdict.subject, goal, measured, {True: "yes", False: "NO", None: ""}[verdict.holds]]


def tables(workloads: Sequence[Workload], results: Results, verdicts: Iterable[Verdict]) -> Iterator[str]:
    def races(kind: Kind) -> list[tuple[str, dict[str, Result]]]:
        names = [each.name for each in workloads if each.kind is kind and each.name in results]
        return [(name.removeprefix(f"{kind.name.lower()} "), results[name]) for name in names]

    def versus(race: dict[str, Result], peer: str) -> Row:
        rates = [figure(ours(race).rate), figure(race[peer].rate)]
        return [*rates, figure(speedup(race, peer), "x"), spread(ours(race), race[peer])]

    def milliseconds(result: Result) -> str:
        return figure(result.seconds * 1e3)

    def served(result: Result) -> str:
        return figure(1 / result.seconds if isinstance(result, Loaded) else result.rate)

    def cpu_times(result: Loaded) -> Row:
        user, kernel = result.user_seconds, result.kernel_seconds
        times = (user, kernel, user + kernel, result.client_seconds)
        return [figure(seconds * 1e6 / result.requests) for seconds in times]

    def megabytes(count: int) -> str:
        return figure(count / 1e6)

    yield table("Targets", ["Measure", "Target", "Measured", "Holds"], map(verdict_row, verdicts))
    for peer in RESIDENT_PEERS:
        yield table(
            f"Against {peer}, one thread",
            ["Workload", "remold MB/s", "Peer MB/s", "Ratio", "Spread"],
            ([name, *versus(race, peer)] for name, race in races(Kind.PEERS) if peer in race),
        )
    yield table(
        f"Whole processes, {THREADS} threads",
        ["Workload", "Peer", "remold MB/s", "Peer MB/s", "Ratio", "Spread", "remold peak MB", "Peer peak MB"],
        (
            [name, peer, *versus(race, peer), *(megabytes(each.peak_bytes) for each in race.values())]
            for name, race in races(Kind.PROCESS)
            for peer in list(race)[1:]
        ),
        text_columns=2,
    )
    yield table(
        "Against remold's own interpreter and `--no-opt`",
        ["Workload", "Native MB/s", "Interpreter MB/s", "Ratio", "`--no-opt` MB/s", "Ratio"],
        (
            [name, *versus(race, "interpreter")[:3], *versus(race, "no-opt")[1:3]]
            for name, race in races(Kind.PEERS)
        ),
    )
    yield table(
        "Fusion",
        ["Three steps", "Fused MB/s", "Separate MB/s", "Ratio", "Spread", "First step alone MB/s"],
        ([name, *versus(race, "separate"), figure(race["first"].rate)] for name, race in races(Kind.FUSION)),
    )
    yield table(
        "Embedded, one call for each record",
        ["Workload", "Against", "Rust API MB/s", "Other MB/s", "Ratio", "Spread"],
        (
            [name, other, *versus(race, other)]
            for name, race in races(Kind.EMBEDDING)
            for other in list(race)[1:]
        ),
        text_columns=2,
    )
    ways = [java.BUFFERS, java.ARRAYS, java.BATCH, java.ADAPTER, java.FROM_RUST]
    yield table(
        "From Java: times the rate of JOLT with Jackson",
        ["Workload", "JOLT MB/s", *ways, "Spread"],
        (
            [
                name,
                figure(race[java.JOLT_WITH_JACKSON].rate),
                *(figure(race[way].rate / race[java.JOLT_WITH_JACKSON].rate, "x") for way in ways),
                spread(*race.values()),
            ]
            for name, race in races(Kind.JAVA)
        ),
    )
    yield table(
        "From Python, against jmespath.py: bytes to bytes, objects to objects, and an expression seen once",
        ["Workload", "remold MB/s", "Peer MB/s", "Ratio", "Spread"],
        ([name, *versus(race, JMESPATH_PY)] for name, race in races(Kind.PYTHON) if JMESPATH_PY in race),
    )
    yield table(
        "Over HTTP on loopback: requests a second, and MB/s of a stream",
        ["Workload", "Against", "remold serve", "Other", "Ratio", "Spread"],
        (
            [name, other, served(ours(race)), served(race[other]), *versus(race, other)[2:]]
            for name, race in races(Kind.SERVER)
            for other in list(race)[1:]
        ),
        text_columns=2,
    )
    yield table(
        "Over HTTP on loopback: microseconds of CPU time for a request",
        ["Workload", "Server", "User", "Kernel", "Server in all", "wrk"],
        (
            [name, result.name, *cpu_times(result)]
            for name, race in races(Kind.SERVER)
            for result in race.values()
            if isinstance(result, Loaded)
        ),
        text_columns=2,
    )
    yield table(
        "From topic to topic: MB of input for each second of CPU time",
        ["Workload", "remold kafka", "Java JOLT and clients", "Ratio", "Spread"],
        ([name, *versus(race, RELAY)] for name, race in races(Kind.KAFKA)),
    )
    columns = [
        name for name in ("compact", "spaced", *KERNELS) if any(name in race for race in results.values())
    ]
    yield table(
        "Spacing and scanner kernels, MB/s",
        ["Workload", *columns],
        ([name, *(figure(race[column].rate) for column in columns)] for name, race in races(Kind.SCANNER)),
    )
    yield table(
        "Growth of one document",
        ["Input", "A tenth, ms", "Whole, ms", "Ratio"],
        (
            [name, *map(milliseconds, race.values()), figure(race["10n"].seconds / race["n"].seconds, "x")]
            for name, race in races(Kind.GROWTH)
        ),
    )
    yield table(
        "Memory",
        ["Input", "Piped MB", "Peak MB"],
        (
            ["shipments", megabytes(ours(race).input_bytes), megabytes(ours(race).peak_bytes)]
            for _, race in races(Kind.MEMORY)
        ),
    )
    compiled = ([name, milliseconds(ours(race))] for name, race in races(Kind.COMPILE))
    yield table("Compile time", ["Spec", "ms"], compiled)


def setting() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    flags = builds.processor("flags").split()
    kernel = next(name for name, flag in KERNELS.items() if flag is None or flag in flags)
    processor = builds.processor("model name") or platform.machine()
    if family := builds.processor("cpu family"):
        processor += f" (family {family}, model {builds.processor('model')}, widest kernel {kernel})"
    commit = builds.first_line("git", "-C", CHECKOUT, "describe", "--always", "--dirty")
    return (
        f"- Hardware: {processor}, {THREADS} cores, {memory:.0f} GiB, {platform.system()}.\n"
        f"- remold: commit {commit}, built with {builds.first_line('rustc', '--version')}.\n"
        f"- Peers: {'; '.join(sorted(builds.versions, key=str.lower))}.\n"
    )


def publish(text: str, results: Results, missing: Sequence[str]) -> None:
    groups = {
        peer: [
            chart.Pair(name, ours(race).rate, race[peer].rate)
            for name, race in results.items()
            if peer in race
        ]
        for peer in RESIDENT_PEERS
    }
    before, rest = DOCUMENT.read_text("utf-8").split(BEGIN)
    _, after = rest.split(END)
    absent = f"- Not measured: {'; '.join(missing)}.\n" if missing else ""
    image = f"![Throughput of remold and its peers on one thread]({CHART.name})"
    DOCUMENT.write_text(f"{before}{BEGIN}\n{setting()}{absent}\n{image}\n\n{text}{END}{after}", "utf-8")
    CHART.write_text(chart.draw({peer: pairs for peer, pairs in groups.items() if pairs}), "utf-8")
