"""Runs contestants against each other.

Nothing is timed until every contestant has given the same output by value. They then take turns, one at a
time and in an order that rotates, so that a slow moment of the machine falls on all of them alike.
"""

import json
import os
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from itertools import zip_longest
from pathlib import Path

from .builds import tool
from .settings import Failed, Scale

Command = Sequence[str | Path]


@dataclass
class Result:
    """What one contestant did in one race."""

    name: str
    input_bytes: int
    #: For one pass over the input, in each round.
    rounds: list[float] = field(default_factory=list)
    peak_bytes: int = 0

    @property
    def seconds(self) -> float:
        return statistics.median(self.rounds)

    @property
    def rate(self) -> float:
        """In MB/s of input."""
        return self.input_bytes / self.seconds / 1e6

    @property
    def spread(self) -> float:
        """The median distance of a round from the median, as a fraction of it."""
        return statistics.median(abs(seconds / self.seconds - 1) for seconds in self.rounds)


@dataclass
class Resident:
    """A contestant that stays running and speaks the protocol of contestants/protocol.rs."""

    name: str
    program: Command
    input: Path
    arguments: Command
    environment: dict[str, str] = field(default_factory=dict)
    warm_seconds: float = 0
    #: Whether to drop its error messages, because it is expected to refuse some inputs.
    is_quiet: bool = False

    @contextmanager
    def start(self, output: Path) -> Iterator[Callable[[float], float]]:
        """Writes one pass to `output`, and gives a function that runs for a time and returns a pass's."""
        with subprocess.Popen(
            [*self.program, self.input, output, *self.arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL if self.is_quiet else None,
            env=os.environ | self.environment,
            text=True,
        ) as process:

            def answer() -> str:
                assert process.stdout
                if line := process.stdout.readline():
                    return line
                raise Failed(f"{self.name} stopped with status {process.wait()}")

            def run(seconds: float) -> float:
                print(seconds, file=process.stdin, flush=True)
                return float(answer())

            answer()
            yield run

    def warm(self, run: Callable[[float], float]) -> None:
        """Runs for the stated time, then on while it is still getting faster, up to twice that."""
        window = self.warm_seconds / 10
        best = min(run(window) for _ in range(10 if window else 1))
        for _ in range(10 if window else 0):
            latest = run(window)
            if latest > best * 0.98:
                break
            best = latest


@contextmanager
def started(contestants: Sequence[Resident], compare: bool) -> Iterator[list[Callable[[float], float]]]:
    with tempfile.TemporaryDirectory() as scratch, ExitStack() as running:
        outputs = [Path(scratch, str(number)) for number in range(len(contestants))]
        runs = [running.enter_context(each.start(to)) for each, to in zip(contestants, outputs, strict=True)]
        if compare:
            require_agreement([each.name for each in contestants], outputs)
        yield runs


def check_residents(contestants: Sequence[Resident]) -> None:
    with started(contestants, compare=True):
        pass


def race_residents(contestants: Sequence[Resident], scale: Scale, compare: bool = True) -> list[Result]:
    with started(contestants, compare) as runs:
        for contestant, run in zip(contestants, runs, strict=True):
            contestant.warm(run)
        results = [Result(each.name, each.input.stat().st_size) for each in contestants]
        for turn in turns(len(contestants), scale.rounds):
            results[turn].rounds.append(runs[turn](scale.turn_seconds))
        return results


def race_processes(commands: dict[str, Command], inputs: Sequence[Path], scale: Scale) -> list[Result]:
    """The checked run also measures memory and fills the page cache. Timed runs discard their output."""
    results = [Result(name, sum(file.stat().st_size for file in inputs)) for name in commands]
    with tempfile.TemporaryDirectory() as scratch:
        outputs = [Path(scratch, name) for name in commands]
        for result, output in zip(results, outputs, strict=True):
            result.peak_bytes = peak_memory(commands[result.name], output)
        require_agreement(list(commands), outputs)
    for turn in turns(len(results), scale.rounds):
        began = time.perf_counter()
        subprocess.run(commands[results[turn].name], stdout=subprocess.DEVNULL, check=True)
        results[turn].rounds.append(time.perf_counter() - began)
    return results


def peak_memory(command: Command, output: Path, piped: Sequence[bytes] = ()) -> int:
    """By GNU time, because a direct child would report this process's peak if that were the higher."""
    with tempfile.NamedTemporaryFile("r") as report, output.open("wb") as file:
        timed = [tool("time"), "--format=%M", f"--output={report.name}", *command]
        with subprocess.Popen(timed, stdin=subprocess.PIPE, stdout=file) as process:
            assert process.stdin
            process.stdin.writelines(piped)
        if process.returncode != 0:
            raise Failed(f"{command[0]} stopped with status {process.returncode}")
        return int(report.read()) * 1024


def turns(contestants: int, rounds: int) -> list[int]:
    return [(first + step) % contestants for first in range(rounds) for step in range(contestants)]


def by_value(line: bytes) -> str:
    """One spelling for each value: key order, escapes and `1.0` against `1` make no difference."""

    def number(text: str) -> float:
        return int(value) if (value := float(text)).is_integer() else value

    try:
        return json.dumps(json.loads(line, parse_float=number), sort_keys=True, ensure_ascii=False)
    except ValueError as error:
        raise Failed(f"an output is not JSON ({error}): {line[:200]!r}") from error


def require_agreement(names: Sequence[str], outputs: Sequence[Path]) -> None:
    if outputs[0].stat().st_size == 0:
        raise Failed(f"{names[0]} wrote nothing")
    for name, output in zip(names[1:], outputs[1:], strict=True):
        with outputs[0].open("rb") as first, output.open("rb") as other:
            for number, (expected, actual) in enumerate(zip_longest(first, other), 1):
                if expected == actual:
                    continue
                if expected is None or actual is None:
                    raise Failed(f"of {names[0]} and {name}, only one wrote a record {number}")
                values = [by_value(expected), by_value(actual)]
                if values[0] != values[1]:
                    start = max(0, len(os.path.commonprefix(values)) - 60)
                    left, right = (value[start : start + 160] for value in values)
                    raise Failed(f"in record {number}, {names[0]} has `{left}` but {name} has `{right}`")
