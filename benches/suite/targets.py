"""The project's speed and memory targets, judged against a run's results."""

import statistics
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .java import ARRAYS, BUFFERS, EXTREMES, JOLT_WITH_JACKSON
from .kafka import RELAY
from .python import HUGE, JMESPATH_PY, SMALL
from .race import Result
from .servers import ECHO, PINNED, PINNED_STREAM, RUN, SERVE, SHARING, STREAM, VERTX
from .workloads import (
    AHEAD_OF_TIME,
    DUCKDB,
    EMBEDDED,
    FROM_C,
    FUSED,
    JMESPATH,
    JMESPATH_ON_VALUE,
    JOLT,
    JSLT,
    OWN_SPECS,
    QJ,
    SHARED_JMESPATH,
    SHARED_JOLT,
    SIMDJSON,
    SONIC,
    Kind,
    Suite,
    Workload,
)

#: For each workload that was measured: its results by contestant, remold's first.
Results = dict[str, dict[str, Result]]


def fastest_by_name(results: Sequence[Result]) -> dict[str, Result]:
    """Of a peer that was written in several ways, keeps the fastest."""
    kept: dict[str, Result] = {}
    for result in results:
        if result.name not in kept or result.rate > kept[result.name].rate:
            kept[result.name] = result
    return kept


def ours(race: dict[str, Result]) -> Result:
    return next(iter(race.values()))


def speedup(race: dict[str, Result], peer: str) -> float:
    return ours(race).rate / race[peer].rate


@dataclass
class Verdict:
    subject: str
    goal: float
    unit: str
    #: None unless every workload that it depends on was measured.
    measured: float | None
    is_ceiling: bool

    @property
    def holds(self) -> bool | None:
        if self.measured is None:
            return None
        return self.measured <= self.goal if self.is_ceiling else self.measured >= self.goal


def judge(suite: Suite, workloads: Sequence[Workload], results: Results) -> Iterator[Verdict]:
    def verdict(
        subject: str,
        names: Sequence[str],
        figure: Callable[[dict[str, Result]], float],
        combine: Callable[[list[float]], float],
        goal: float,
        unit: str = "x",
    ) -> Verdict:
        complete = names and all(name in results for name in names)
        measured = combine([figure(results[name]) for name in names]) if complete else None
        return Verdict(subject, goal, unit, measured, is_ceiling=combine is max)

    def against(peer: str, name: str, goal: float) -> Verdict:
        return verdict(f"{peer}: {name}", [name], lambda race: speedup(race, peer), min, goal)

    def on_average(peer: str, names: Sequence[str], goal: float) -> Verdict:
        subject = f"{peer}: geometric mean of {len(names)} workloads"
        return verdict(subject, names, lambda race: speedup(race, peer), statistics.geometric_mean, goal)

    def named(kind: Kind) -> list[str]:
        return [workload.name for workload in workloads if workload.kind is kind]

    def share(part: str, whole: str) -> Callable[[dict[str, Result]], float]:
        return lambda race: 100 * race[part].rate / race[whole].rate

    def from_java(way: str, names: Sequence[str], which: str) -> Verdict:
        def ratio(race: dict[str, Result]) -> float:
            return race[way].rate / race[JOLT_WITH_JACKSON].rate

        subject = f"{JOLT}, from Java on `{way}`: geometric mean of {which}"
        return verdict(subject, [f"java {name}" for name in names], ratio, statistics.geometric_mean, 8)

    def growth(race: dict[str, Result]) -> float:
        return race["10n"].seconds / race["n"].seconds

    def peak_per_child_byte(race: dict[str, Result]) -> float:
        return ours(race).peak_bytes / suite.join_tables()[1].stat().st_size

    yield on_average(JOLT, SHARED_JOLT, 12)
    yield verdict(f"{JOLT}: the lowest of those", SHARED_JOLT, lambda race: speedup(race, JOLT), min, 5)
    yield on_average(JMESPATH, SHARED_JMESPATH, 10)
    yield on_average(JSLT, [name for name in OWN_SPECS if name.endswith(".jslt")], 8)
    yield against(SONIC, "orders-reshape.jolt", 3)
    yield against(SONIC, "orders-reshape.jolt shuffled", 2)
    yield against(SONIC, "posts-select.jmespath", 1.5)
    yield against(SONIC, "orders-invoice.braces", 1.5)
    yield against(SIMDJSON, "orders-reshape.jolt", 1)
    yield against(SIMDJSON, "orders-reshape.jolt shuffled", 2)
    yield against(QJ, "process orders-reshape.jolt", 3)
    yield against(QJ, "process posts-select.jmespath", 2)
    yield against(DUCKDB, "process events-table.columns", 3)
    yield against(DUCKDB, "process join", 2)
    yield verdict(
        "Join: peak memory over the child file's size", ["process join"], peak_per_child_byte, max, 3
    )
    for name in FUSED:
        measure = f"Three steps fused, against separately: {name}"
        yield verdict(measure, [f"fusion {name}"], lambda race: speedup(race, "separate"), min, 2.5)

    calls = [f"embedding call {name}" for name in EMBEDDED]
    yield against(SONIC, calls[0], 2)
    values = [f"embedding value {name}" for name in EMBEDDED]
    subject = f"{JMESPATH_ON_VALUE}: the lowest of {len(values)} workloads"
    yield verdict(subject, values, lambda race: speedup(race, JMESPATH_ON_VALUE), min, 3)
    for way in (FROM_C, AHEAD_OF_TIME):
        yield verdict(f"{way}: lowest share of the rate from Rust", calls, share(way, "run"), min, 90, "%")

    for way in (BUFFERS, ARRAYS):
        yield from_java(way, SHARED_JOLT, f"{len(SHARED_JOLT)} workloads")
    yield from_java(ARRAYS, EXTREMES, "tiny and huge records")
    for mode, goal in (("bytes", 15), ("objects", 3), ("once", 1)):
        names = [name for name in named(Kind.PYTHON) if name.split()[1] == mode]
        subject = f"{JMESPATH_PY}, {mode}: the lowest of {len(names)} workloads"
        yield verdict(subject, names, lambda race: speedup(race, JMESPATH_PY), min, goal)
    subject = "Python: time of `a.b` on a huge dict, over a small one"
    yield verdict(
        subject, ["python lookups"], lambda race: race[HUGE].seconds / race[SMALL].seconds, max, 1.2
    )

    for requests, stream in ((SHARING, STREAM), (PINNED, PINNED_STREAM)):
        yield against(VERTX, requests.name, 2)
        for setting, peer, goal in ((requests, ECHO, 85), (stream, RUN, 60)):
            subject = f"Share of {peer}: {setting.name}"
            yield verdict(subject, [setting.name], share(SERVE, peer), min, goal, "%")
    subject = f"Kafka: CPU time as a share of {RELAY}"
    yield verdict(subject, named(Kind.KAFKA), lambda race: 100 / speedup(race, RELAY), max, 50, "%")

    scanned = named(Kind.SCANNER)
    with_avx512 = [name for name in scanned if "avx512" in results.get(name, {})]
    yield verdict(
        "Spaced input: lowest share of the compact rate", scanned, share("spaced", "compact"), min, 75, "%"
    )
    yield verdict(
        "AVX2: lowest share of the AVX-512 rate", with_avx512, share("avx2", "avx512"), min, 80, "%"
    )

    *specs, long_shift = named(Kind.COMPILE)
    compiled = [name for name in specs if name in results]
    subject = f"Compile time: the slowest of {len(compiled)} workloads"
    yield verdict(subject, compiled, lambda race: ours(race).seconds * 1e3, max, 10, " ms")
    yield verdict("Compile time: 5,000 rules", [long_shift], lambda race: ours(race).seconds, max, 2, " s")
    yield verdict(
        "Peak memory on a piped stream", ["memory"], lambda race: ours(race).peak_bytes / 1e6, max, 100, " MB"
    )
    # Linear work gives 10x, somewhat more once it outgrows the caches; quadratic work gives 100x.
    yield verdict("Ten times the input: highest growth in time", named(Kind.GROWTH), growth, max, 20)
