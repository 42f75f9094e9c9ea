"""Races from topic to topic, through a real broker on loopback, by the CPU time of each whole process.

Both contestants stay running, so that the JVM stays warm, but each is stopped outside its turns. A turn
works off the same backlog.
"""

import signal
import socket
import subprocess
import tempfile
import time
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from . import builds
from .race import Command, Result, require_agreement, turns
from .settings import CHECKOUT, Failed, Scale, Unavailable

WORKER, RELAY = "remold kafka", "Java JOLT between Kafka's Java clients"
PATIENCE_SECONDS = 300
#: For both. All but the last two, which outlast the stops, are remold's defaults.
SETTINGS = """
acks=all
enable.idempotence=true
compression.type=none
linger.ms=5
batch.size=1000000
isolation.level=read_committed
auto.offset.reset=earliest
check.crcs=true
session.timeout.ms=900000
max.poll.interval.ms=900000
"""

Process = subprocess.Popen[str]


def free_ports() -> tuple[str, str]:
    with socket.create_server(("127.0.0.1", 0)) as first, socket.create_server(("127.0.0.1", 0)) as second:
        return str(first.getsockname()[1]), str(second.getsockname()[1])


def cpu_seconds(process: Process) -> float:
    """Of all its threads, in user and kernel mode. The clock is what Linux's `clock_getcpuclockid` gives."""
    return time.clock_gettime(~process.pid << 3 | 2)


def take_turn(name: str, process: Process, is_done: Callable[[], bool]) -> float:
    before, deadline = cpu_seconds(process), time.monotonic() + PATIENCE_SECONDS
    process.send_signal(signal.SIGCONT)
    while not is_done():
        if process.poll() is not None or time.monotonic() > deadline:
            raise Failed(f"{name} did not finish; its status is {process.returncode}")
        time.sleep(0.05)
    process.send_signal(signal.SIGSTOP)
    return cpu_seconds(process) - before


def race(remold: Path, spec: Path, records: Path, scale: Scale) -> list[Result]:
    if "--brokers" not in subprocess.check_output([remold, "kafka", "--help"], text=True):
        raise Unavailable("this build of remold lacks the feature kafka")
    with ExitStack() as running:
        scratch = Path(running.enter_context(tempfile.TemporaryDirectory()))

        def start(command: Command) -> Process:
            pipe, quiet = subprocess.PIPE, subprocess.DEVNULL
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=quiet, text=True)
            running.callback(running.enter_context(process).kill)
            return process

        ports = free_ports()
        address = f"127.0.0.1:{ports[0]}"
        start([*builds.java(CHECKOUT / "tests/kafka", "Broker"), scratch, *ports])
        feeder = start([*builds.java("relay", "Feeder"), address, records, scratch])

        def ask(request: str, topic: str) -> int:
            assert feeder.stdout
            print(request, topic, file=feeder.stdin, flush=True)
            if answer := feeder.stdout.readline():
                return int(answer)
            raise Failed(f"the feeder could not {request} the topic {topic}")

        outputs = {WORKER: "ours", RELAY: "theirs"}
        for topic in ("input", *outputs.values()):
            ask("create", topic)
        settings = scratch / "client.properties"
        settings.write_text(f"{SETTINGS}bootstrap.servers={address}\ngroup.id=theirs\n")
        flags = ["--brokers", address, "--group", "ours", "--from-topic", "input", "--to-topic", "ours"]
        processes = {
            WORKER: start([remold, "kafka", spec, *flags, "--properties", settings]),
            RELAY: start([*builds.java("relay", "Relay"), spec, settings, "input", "theirs"]),
        }

        def play(order: list[str]) -> dict[str, float]:
            fed = ask("feed", "input")

            def turn(name: str) -> float:
                return take_turn(name, processes[name], lambda: ask("count", outputs[name]) >= fed)

            return {name: turn(name) for name in order}

        names = list(outputs)
        play(names)
        for topic in outputs.values():
            ask("dump", topic)
        require_agreement(names, [scratch / topic for topic in outputs.values()])
        # The clients have far more code to compile than JOLT alone.
        for _ in range(round(4 * scale.jvm_warm_seconds)):
            play(names)

        results = {name: Result(name, records.stat().st_size) for name in names}
        order = [names[turn] for turn in turns(len(names), scale.rounds)]
        for first in range(0, len(order), len(names)):
            for name, seconds in play(order[first : first + len(names)]).items():
                results[name].rounds.append(seconds)
        return list(results.values())
