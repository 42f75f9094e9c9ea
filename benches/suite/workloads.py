"""What is measured. A workload is a name and a function that returns its results, remold's first."""

import os
import subprocess
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum, auto
from functools import partial
from pathlib import Path

from . import builds, data, java, kafka, python, records, servers
from .builds import Remold
from .race import Command, Resident, Result, check_residents, peak_memory, race_processes, race_residents
from .settings import BENCHES, THREADS, Scale

SPECS = BENCHES / "specs"
RESIDENT_MEGABYTES = 4
PROCESS_MEGABYTES = 200
STREAM_MEGABYTES = 2000
BACKLOG_MEGABYTES = 40

JOLT, JSLT, JMESPATH = "Java JOLT", "Java JSLT", "jmespath crate"
SONIC, SIMDJSON, QJ, DUCKDB = "sonic-rs by hand", "simdjson by hand", "qj", "DuckDB"

SHARED_JOLT = [
    f"{name}.jolt"
    for name in (
        "orders-reshape",
        "orders-chain",
        "orders-group",
        "orders-redact",
        "posts-select",
        "events-prefix",
    )
]
SHARED_JMESPATH = [f"{name}.jmespath" for name in ("orders-reshape", "orders-query", "posts-select")]
SHARED_SPECS = [*SHARED_JOLT, *SHARED_JMESPATH, "orders-invoice.braces"]
OWN_SPECS = sorted(path.name.removesuffix(".json") for path in SPECS.glob("*-*.*"))

BY_HAND = {
    "orders-reshape.jolt": [SONIC, SIMDJSON],
    "posts-select.jmespath": [SONIC],
    "events-select.jmespath": [SONIC],
    "orders-invoice.braces": [SONIC],
}
#: Records of about 200 bytes, 1 kB and 4 kB.
EMBEDDED = ["events-select.jmespath", "orders-reshape.jmespath", "posts-select.jmespath"]
FROM_C, AHEAD_OF_TIME = "remold from C", "remold from C, ahead of time"
JMESPATH_ON_VALUE = "jmespath crate on a Value"
#: By the contestant's mode.
ON_VALUE = {"value": "`run_value`", "new-value": "`run_value_into` a new Value"}
#: The first step of one hands on most of the record, and that of the other a third.
FUSED = ["events", "orders", "shipments"]
PYTHON_SPECS = [name for name in SHARED_SPECS + OWN_SPECS if name.endswith(".jmespath")]
SERVED = "orders-reshape.jolt"
JQ_FILTERS = {
    "orders-reshape.jolt": """{id: .orderId, created: .createdAt,
        buyer: {email: .customer.email, city: .customer.address.city, country: .customer.address.country},
        lines: [.items[] | {sku, qty: .quantity, price: .unitPrice}], total: .payment.total}""",
    "posts-select.jmespath": "{id, title, author: .author.login, labels: [.labels[].name], comments}",
}
#: Declaring the columns spares DuckDB from sniffing, and from reading those that the query leaves out.
EVENTS_QUERY = """
    SELECT id AS event_id, ts AS "at", type AS kind, userId AS user_id, latencyMs AS latency_ms,
        latencyMs > 500 AS slow, NOT ok AS failed
    FROM read_ndjson(getvariable('first'), columns = {
        id: 'BIGINT', ts: 'BIGINT', type: 'VARCHAR', userId: 'VARCHAR', latencyMs: 'DOUBLE', ok: 'BOOLEAN'})
"""
#: Ordering each finished list is quicker than `list(... ORDER BY ordinality)`.
JOIN_QUERY = """
    SELECT account, holder, town, coalesce(payments, []) AS payments
    FROM read_csv(getvariable('first'), all_varchar = true) WITH ORDINALITY
    LEFT JOIN (
        SELECT account, list_select(
            list(struct_pack(payment, account, day, amount, memo)), list_grade_up(list(ordinality))
        ) AS payments
        FROM read_csv(getvariable('second'), all_varchar = true) WITH ORDINALITY
        GROUP BY account
    ) USING (account)
    ORDER BY ordinality
"""
#: Each scanner kernel, with the processor flag that it needs.
KERNELS = {"avx512": "avx512bw", "avx2": "avx2", "portable": None}
GROWTH: list[tuple[Callable[[int], object], int]] = [
    (records.groups, 100_000),
    (records.members, 100_000),
    (records.elements, 1_000_000),
]


class Kind(Enum):
    PEERS = auto()
    PROCESS = auto()
    SCANNER = auto()
    FUSION = auto()
    EMBEDDING = auto()
    JAVA = auto()
    PYTHON = auto()
    GROWTH = auto()
    COMPILE = auto()
    MEMORY = auto()
    SERVER = auto()
    KAFKA = auto()


@dataclass
class Workload:
    kind: Kind
    name: str
    measure: Callable[[], list[Result]]


def spec_file(name: str) -> Path:
    file = name + ".json" if name.endswith((".jolt", ".columns")) else name
    return SPECS / file if name in OWN_SPECS else data.shared(f"specs/{file}")


@dataclass
class Suite:
    remold: Remold
    scale: Scale

    def workloads(self) -> Iterator[Workload]:
        for name in SHARED_SPECS + OWN_SPECS:
            yield Workload(Kind.PEERS, name, partial(self.against_peers, name))
            if name == "orders-reshape.jolt":
                yield Workload(Kind.PEERS, f"{name} shuffled", partial(self.against_peers, name, "--shuffle"))
        for name in JQ_FILTERS:
            yield Workload(Kind.PROCESS, f"process {name}", partial(self.against_qj, name))
        yield Workload(Kind.PROCESS, "process events-table.columns", self.table)
        yield Workload(Kind.PROCESS, "process join", self.join)
        for name in ("orders-reshape.jolt", "posts-select.jolt", "shipments-label.jolt"):
            yield Workload(Kind.SCANNER, f"scanner {name}", partial(self.scanner, name))
        for name in FUSED:
            yield Workload(Kind.FUSION, f"fusion {name}", partial(self.fusion, name))
        for name in EMBEDDED:
            yield Workload(Kind.EMBEDDING, f"embedding call {name}", partial(self.calls, name))
            for mode in ON_VALUE:
                yield Workload(Kind.EMBEDDING, f"embedding {mode} {name}", partial(self.values, mode, name))
        for name in SHARED_JOLT + java.EXTREMES:
            yield Workload(Kind.JAVA, f"java {name}", partial(self.from_java, name))
        for mode in ("bytes", "objects", "once"):
            for name in PYTHON_SPECS:
                yield Workload(Kind.PYTHON, f"python {mode} {name}", partial(self.from_python, mode, name))
        yield Workload(Kind.PYTHON, "python lookups", partial(python.race_lookups, self.scale))
        for make, count in GROWTH:
            count = round(count * self.scale.size)
            yield Workload(
                Kind.GROWTH, f"growth {count:,} {make.__name__}", partial(self.growth, make, count)
            )
        for name in [*SHARED_SPECS, "events-table.columns", *OWN_SPECS]:
            yield Workload(Kind.COMPILE, f"compile {name}", partial(self.compile_workload, name))
        yield Workload(Kind.COMPILE, "compile 5,000 rules", self.compile_long_shift)
        yield Workload(Kind.MEMORY, "memory", self.memory)
        for setting in (servers.SHARING, servers.PINNED, servers.PIPELINED):
            yield Workload(Kind.SERVER, setting.name, partial(self.requests, setting))
        for setting in (servers.STREAM, servers.PINNED_STREAM):
            yield Workload(Kind.SERVER, setting.name, partial(self.served_stream, setting))
        yield Workload(Kind.KAFKA, f"kafka {SERVED}", self.topic_to_topic)

    def input(self, name: str, *flags: str, megabytes: float = RESIDENT_MEGABYTES) -> Path:
        return data.stream(name.split("-")[0], megabytes * self.scale.size, *flags)

    def ours(self, name: str, input: Path, *specs: Path, mode: str = "native") -> Resident:
        steps = [f"{self.remold.language_of(spec)}={spec}" for spec in specs]
        return Resident(name, [self.remold.contestant], input, [mode, *steps])

    def peers(self, name: str, input: Path, spec: Path) -> Iterator[Resident]:
        """A peer that is written in two ways appears twice, under one name."""
        job, language = name.split(".")
        if java := {"jolt": JOLT, "jslt": JSLT}.get(language):
            warm = self.scale.jvm_warm_seconds
            yield Resident(java, builds.java(), input, [language, spec], warm_seconds=warm)
        if language == "jmespath":
            yield Resident(JMESPATH, [builds.rust()], input, [language, spec])
        if SONIC in BY_HAND.get(name, []):
            yield from (Resident(SONIC, [builds.rust()], input, [job, way]) for way in ("typed", "raw"))
        if SIMDJSON in BY_HAND.get(name, []):
            yield from (
                Resident(SIMDJSON, [builds.simdjson()], input, [way]) for way in ("lookup", "dispatch")
            )

    def against_peers(self, name: str, *flags: str) -> list[Result]:
        spec, input = spec_file(name), self.input(name, *flags)
        modes = [self.ours(mode, input, spec, mode=mode) for mode in ("native", "interpreter", "no-opt")]
        return race_residents([*modes, *self.peers(name, input, spec)], self.scale)

    def command(self, *arguments: str | Path) -> Command:
        return [self.remold.command, *arguments, "--threads", str(THREADS)]

    def run_command(self, name: str, *inputs: Path) -> Command:
        spec = spec_file(name)
        return self.command("run", "--lang", self.remold.language_of(spec), spec, *inputs)

    def against_qj(self, name: str) -> list[Result]:
        input = self.input(name, megabytes=PROCESS_MEGABYTES)
        ours = self.run_command(name, input)
        theirs: Command = [builds.qj(), "--threads", str(THREADS), "-c", JQ_FILTERS[name], input]
        return race_processes({"remold": ours, QJ: theirs}, [input], self.scale)

    def against_duckdb(self, ours: Command, query: str, *inputs: Path) -> list[Result]:
        script = f"SET threads = {THREADS}; SET autoinstall_known_extensions = false;"
        for variable, path in zip(("first", "second"), inputs, strict=False):
            script += "SET VARIABLE {} = '{}';".format(variable, str(path).replace("'", "''"))
        script += f"COPY ({query}) TO '/dev/stdout' (FORMAT json, USE_TMP_FILE false)"
        theirs: Command = [builds.duckdb(), "-no-init", "-bail", "-c", script]
        return race_processes({"remold": ours, DUCKDB: theirs}, inputs, self.scale)

    def table(self) -> list[Result]:
        input = self.input("events", megabytes=PROCESS_MEGABYTES)
        return self.against_duckdb(self.run_command("events-table.columns", input), EVENTS_QUERY, input)

    def join_tables(self) -> tuple[Path, Path]:
        return data.join_tables(round(100_000 * self.scale.size))

    def join(self) -> list[Result]:
        self.remold.require_command("join")
        tables = self.join_tables()
        ours = self.command("join", *tables, "--on", "account", "--into", "payments")
        return self.against_duckdb(ours, JOIN_QUERY, *tables)

    def scanner(self, name: str) -> list[Result]:
        spec, input = spec_file(name), self.input(name)
        contestants = [self.ours("compact", input, spec), self.ours("spaced", data.spaced(input), spec)]
        for kernel, flag in KERNELS.items():
            if flag is None or flag in builds.processor("flags").split():
                contestants.append(self.ours(kernel, input, spec))
                contestants[-1].environment["REMOLD_SCANNER"] = kernel
        return race_residents(contestants, self.scale)

    def fusion(self, name: str) -> list[Result]:
        input, steps = self.input(name), sorted((SPECS / "fused" / name).iterdir())
        contestants = [
            self.ours("fused", input, *steps),
            self.ours("separate", input, *steps, mode="separate"),
        ]
        # Its output is another, so it cannot be in their race.
        first = race_residents([self.ours("first", input, steps[0])], self.scale)
        return race_residents(contestants, self.scale) + first

    def calls(self, name: str) -> list[Result]:
        spec, input = spec_file(name), self.input(name)
        by_hand = [peer for peer in self.peers(name, input, spec) if peer.name == SONIC]
        with tempfile.TemporaryDirectory() as folder:
            program = [self.remold.c_contestant(spec, Path(folder))]
            from_c = Resident(FROM_C, program, input, [self.remold.language_of(spec), spec])
            ours = [
                self.ours("run", input, spec, mode="call"),
                from_c,
                Resident(AHEAD_OF_TIME, program, input, []),
            ]
            return race_residents([*ours, *by_hand], self.scale)

    def values(self, mode: str, name: str) -> list[Result]:
        spec, input = spec_file(name), self.input(name)
        theirs = Resident(JMESPATH_ON_VALUE, [builds.rust()], input, ["jmespath-value", spec])
        return race_residents([self.ours(ON_VALUE[mode], input, spec, mode=mode), theirs], self.scale)

    def from_java(self, name: str) -> list[Result]:
        spec = spec_file(name)
        from_rust = self.ours(java.FROM_RUST, self.input(name), spec)
        return java.race(self.remold.folder, from_rust, spec, self.scale)

    def from_python(self, mode: str, name: str) -> list[Result]:
        input = self.input(name, megabytes=python.ONCE_MEGABYTES if mode == "once" else RESIDENT_MEGABYTES)
        return python.race(mode, spec_file(name), input, self.scale)

    def growth(self, make: Callable[[int], object], count: int) -> list[Result]:
        spec = SPECS / f"growth/{make.__name__}.jolt.json"
        small = self.ours("n", data.document(make, count // 10), spec)
        large = self.ours("10n", data.document(make, count), spec)
        unoptimized = self.ours("no-opt", large.input, spec, mode="no-opt")
        check_residents([small, Resident(JOLT, builds.java(), small.input, ["jolt", spec])])
        check_residents([large, unoptimized])
        return race_residents([small, large], self.scale, compare=False)

    def compile(self, language: str, spec: Path) -> list[Result]:
        command: Command = [self.remold.contestant, "compile", f"{language}={spec}"]
        rounds = [float(subprocess.check_output(command)) for _ in range(self.scale.rounds)]
        return [Result("remold", spec.stat().st_size, rounds)]

    def compile_workload(self, name: str) -> list[Result]:
        return self.compile(self.remold.language_of(spec_file(name)), spec_file(name))

    def compile_long_shift(self) -> list[Result]:
        return self.compile("jolt", data.document(records.long_shift, 5000))

    def requests(self, setting: servers.Setting) -> list[Result]:
        spec, input = spec_file(SERVED), self.input(SERVED)
        return servers.race_requests(self.remold.command, spec, input, self.scale, setting)

    def served_stream(self, setting: servers.Setting) -> list[Result]:
        spec, input = spec_file(SERVED), self.input(SERVED, megabytes=PROCESS_MEGABYTES)
        return servers.race_stream(self.remold.command, spec, input, self.scale, setting)

    def topic_to_topic(self) -> list[Result]:
        spec, input = spec_file(SERVED), self.input(SERVED, megabytes=BACKLOG_MEGABYTES)
        return kafka.race(self.remold.command, spec, input, self.scale)

    def memory(self) -> list[Result]:
        chunk = self.input("shipments").read_bytes()
        chunks = [chunk] * (STREAM_MEGABYTES // RESIDENT_MEGABYTES)
        peak = peak_memory(self.run_command("shipments-label.jolt"), Path(os.devnull), chunks)
        return [Result("remold", sum(map(len, chunks)), peak_bytes=peak)]
