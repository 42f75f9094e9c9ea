"""Where things are, how large a run is, and the cache of what is made only once."""

import hashlib
import os
import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

BENCHES = Path(__file__).resolve().parent.parent
CHECKOUT = BENCHES.parent
CACHE = Path(os.environ.get("REMOLD_BENCH_CACHE", CHECKOUT / "target/bench")).resolve()
SHARED = Path(os.environ.get("REMOLD_BENCH_WORKLOADS", CHECKOUT.parent / "shared/workloads")).resolve()
THREADS = len(os.sched_getaffinity(0))


class Unavailable(Exception):
    """Something that a workload needs is not there, so it is skipped."""


class Failed(Exception):
    """A contestant failed, or gave a different result from the others."""


@dataclass(frozen=True)
class Scale:
    #: Multiplies the size of every input.
    size: float
    rounds: int
    #: The least that a contestant runs in each round.
    turn_seconds: float
    #: The least that a JVM runs before it is timed.
    jvm_warm_seconds: float


FULL = Scale(size=1, rounds=5, turn_seconds=0.1, jvm_warm_seconds=4)
QUICK = Scale(size=0.01, rounds=2, turn_seconds=0.002, jvm_warm_seconds=0)


def cached(name: str, inputs: list[str | Path], make: Callable[[Path], object]) -> Path:
    """A folder that `make` fills, and fills again only when a text or a file in `inputs` changes."""
    contents = [part.read_bytes() if isinstance(part, Path) else part.encode() for part in inputs]
    folder = CACHE / f"{name}-{hashlib.sha256(b''.join(contents)).hexdigest()[:10]}"
    if not (folder / ".complete").exists():
        print(f"making {name}", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        make(folder)
        (folder / ".complete").touch()
    return folder
