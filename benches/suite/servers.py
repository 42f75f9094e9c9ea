"""Races over HTTP, on loopback. As elsewhere, outputs are compared first, and contestants take turns."""

import os
import re
import resource
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

from . import builds
from .race import Command, Result, race_processes, require_agreement, turns
from .settings import THREADS, Failed, Scale, Unavailable

SERVE, ECHO, VERTX = "remold serve", "the same server echoing", "Java JOLT behind Vert.x"
RUN = "`remold run`"
CONNECTIONS = 32


@dataclass(frozen=True)
class Setting:
    name: str
    #: How many requests a connection sends before it waits for their answers.
    depth: int = 1
    #: Whether the client and the server have one core each, instead of sharing them all.
    is_pinned: bool = False

    def on_core(self, index: int) -> Command:
        """What goes before a command."""
        if not self.is_pinned:
            return []
        if THREADS < 2:
            raise Unavailable("there is only one core")
        return [builds.tool("taskset"), "--cpu-list", str(sorted(os.sched_getaffinity(0))[index])]


SHARING = Setting("server requests")
PINNED = Setting("server requests, one core each", is_pinned=True)
PIPELINED = Setting("server requests, pipelined 16 deep", depth=16)
STREAM = Setting("server stream")
PINNED_STREAM = Setting("server stream, one core each", is_pinned=True)


@dataclass
class Endpoint:
    url: str
    process: int

    def cpu_seconds(self) -> tuple[float, float]:
        """Of the server so far, in user and in kernel mode."""
        fields = Path(f"/proc/{self.process}/stat").read_text().rpartition(")")[2].split()
        ticks = os.sysconf("SC_CLK_TCK")
        return int(fields[11]) / ticks, int(fields[12]) / ticks


@dataclass
class Loaded(Result):
    """A server under wrk, with the totals of all rounds."""

    requests: int = 0
    user_seconds: float = 0
    kernel_seconds: float = 0
    client_seconds: float = 0


@contextmanager
def listening(command: Command, path: str = "") -> Iterator[Endpoint]:
    """At the URL that the server prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            assert server.stdout
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            if not (url := next(filter(None, found), None)):
                raise Failed(f"{command[0]} stopped with status {server.wait()}")
            yield Endpoint(url[0] + path, server.pid)
        finally:
            server.kill()


@contextmanager
def serving(remold: Command, spec: Path) -> Iterator[tuple[Endpoint, Endpoint]]:
    """Gives the transform and the echo."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(spec, folder)
        with listening([*remold, "serve", folder, "--listen", "127.0.0.1:0", "--echo"]) as root:
            transform = f"{root.url}/v1/transforms/{spec.name.split('.')[0]}"
            yield Endpoint(transform, root.process), Endpoint(f"{root.url}/v1/echo", root.process)


def curl(url: str, body: Path, content_type: str) -> Command:
    headers = ["-H", f"Content-Type: {content_type}", "-H", "Expect:"]
    return [builds.tool("curl"), "-fsS", "--noproxy", "*", "-X", "POST", *headers, "-T", body, url]


def children_seconds() -> float:
    """The CPU time of the child processes that have ended."""
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def load(result: Loaded, server: Endpoint, body: Path, setting: Setting, seconds: int) -> None:
    """Adds one round to `result`."""
    script = builds.SOURCES / ("post.lua" if setting.depth == 1 else "pipeline.lua")
    flags: Command = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s", "-s", script]
    wrk: Command = [*setting.on_core(0), builds.tool("wrk")]
    command: Command = [*wrk, *flags, server.url, "--", body, str(setting.depth)]
    (user, kernel), client = server.cpu_seconds(), children_seconds()
    report = subprocess.check_output(command, text=True)
    user_after, kernel_after = server.cpu_seconds()
    found = re.search(r"(\d+) requests in.*Requests/sec: *([\d.]+)", report, re.DOTALL)
    if not found or not float(found[2]) or "Non-2xx" in report or "Socket errors" in report:
        raise Failed(f"requests failed:\n{report}")
    result.rounds.append(1 / float(found[2]))
    result.requests += int(found[1])
    result.user_seconds += user_after - user
    result.kernel_seconds += kernel_after - kernel
    result.client_seconds += children_seconds() - client


def race_requests(remold: Path, spec: Path, records: Path, scale: Scale, setting: Setting) -> list[Result]:
    """Both servers size themselves to the cores that they may use."""
    pin, collector = setting.on_core(-1), "Serial" if setting.is_pinned else "Parallel"
    vertx: Command = [*pin, *builds.java("vertx", "Server", collector), spec]
    with ExitStack() as running:
        scratch = Path(running.enter_context(tempfile.TemporaryDirectory()))
        body = scratch / "body"
        body.write_bytes(min(records.read_bytes().splitlines(), key=lambda line: abs(len(line) - 1000)))
        ours, echo = running.enter_context(serving([*pin, remold], spec))
        theirs = running.enter_context(listening(vertx, "/transform"))
        servers = {SERVE: ours, ECHO: echo, VERTX: theirs}
        for name, server in servers.items():
            (scratch / name).write_bytes(subprocess.check_output(curl(server.url, body, "application/json")))
        require_agreement([SERVE, VERTX], [scratch / SERVE, scratch / VERTX])
        require_agreement(["the body", ECHO], [body, scratch / ECHO])
        # Longer than elsewhere, since the JVM's compiler takes turns with the requests.
        warm_seconds = (5 if setting.is_pinned else 2) * scale.jvm_warm_seconds
        load(Loaded(VERTX, 0), theirs, body, setting, max(1, round(warm_seconds)))
        names = [name for name in servers if setting.depth == 1 or name != ECHO]
        results = [Loaded(name, body.stat().st_size) for name in names]
        for turn in turns(len(results), scale.rounds):
            load(results[turn], servers[results[turn].name], body, setting, 1)
        return [*results]


def race_stream(remold: Path, spec: Path, records: Path, scale: Scale, setting: Setting) -> list[Result]:
    """The command has the same cores as the server."""
    program: Command = [*setting.on_core(-1), remold]
    with serving(program, spec) as (server, _):
        commands: dict[str, Command] = {
            SERVE: [*setting.on_core(0), *curl(server.url, records, "application/x-ndjson")],
            RUN: [*program, "run", spec, records],
        }
        return race_processes(commands, [records], scale)
