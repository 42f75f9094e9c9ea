"""Races over HTTP, on loopback. As elsewhere, outputs are compared first, and contestants take turns."""

import re
import shutil
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from . import builds
from .race import Command, Result, race_processes, require_agreement, turns
from .settings import THREADS, Failed, Scale

SERVE, ECHO, VERTX = "remold serve", "the same server echoing", "Java JOLT behind Vert.x"
RUN, RUN_ALONE = "`remold run`", "`remold run --threads 1`"
CONNECTIONS = 32


@contextmanager
def listening(command: Command) -> Iterator[str]:
    """Gives the URL that the server prints."""
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as server:
        try:
            assert server.stdout
            found = (re.search(r"http://127\.0\.0\.1:\d+", line) for line in server.stdout)
            if not (url := next(filter(None, found), None)):
                raise Failed(f"{command[0]} stopped with status {server.wait()}")
            yield url[0]
        finally:
            server.kill()


@contextmanager
def serving(remold: Path, spec: Path) -> Iterator[tuple[str, str]]:
    """Gives the URLs of the transform and of the echo."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(spec, folder)
        with listening([remold, "serve", folder, "--listen", "127.0.0.1:0", "--echo"]) as url:
            yield f"{url}/v1/transforms/{spec.name.split('.')[0]}", f"{url}/v1/echo"


def curl(url: str, body: Path, content_type: str) -> Command:
    headers = ["-H", f"Content-Type: {content_type}", "-H", "Expect:"]
    return [builds.tool("curl"), "-fsS", "--noproxy", "*", "-X", "POST", *headers, "-T", body, url]


def seconds_a_request(url: str, body: Path, seconds: int) -> float:
    load = ["-t1", f"-c{CONNECTIONS}", f"-d{seconds}s", "--timeout", "30s"]
    command: Command = [builds.tool("wrk"), *load, "-s", builds.SOURCES / "post.lua", url, "--", body]
    report = subprocess.check_output(command, text=True)
    rate = re.search(r"Requests/sec: *([\d.]+)", report)
    if not rate or not float(rate[1]) or "Non-2xx" in report or "Socket errors" in report:
        raise Failed(f"requests failed:\n{report}")
    return 1 / float(rate[1])


def race_requests(remold: Path, spec: Path, records: Path, scale: Scale) -> list[Result]:
    with ExitStack() as running:
        scratch = Path(running.enter_context(tempfile.TemporaryDirectory()))
        body = scratch / "body"
        body.write_bytes(min(records.read_bytes().splitlines(), key=lambda line: abs(len(line) - 1000)))
        ours, echo = running.enter_context(serving(remold, spec))
        theirs = running.enter_context(listening([*builds.java("vertx", "Server"), spec]))
        urls = {SERVE: ours, ECHO: echo, VERTX: f"{theirs}/transform"}
        for name, url in urls.items():
            (scratch / name).write_bytes(subprocess.check_output(curl(url, body, "application/json")))
        require_agreement([SERVE, VERTX], [scratch / SERVE, scratch / VERTX])
        require_agreement(["the body", ECHO], [body, scratch / ECHO])
        # Twice as long as elsewhere, since the JVM's compiler shares the cores with wrk.
        seconds_a_request(urls[VERTX], body, max(1, round(2 * scale.jvm_warm_seconds)))
        results = [Result(name, body.stat().st_size) for name in urls]
        for turn in turns(len(results), scale.rounds):
            results[turn].rounds.append(seconds_a_request(urls[results[turn].name], body, 1))
        return results


def race_stream(remold: Path, spec: Path, records: Path, scale: Scale) -> list[Result]:
    with serving(remold, spec) as (url, _):
        commands: dict[str, Command] = {
            SERVE: curl(url, records, "application/x-ndjson"),
            RUN: [remold, "run", spec, records, "--threads", str(THREADS)],
            RUN_ALONE: [remold, "run", spec, records, "--threads", "1"],
        }
        return race_processes(commands, [records], scale)
