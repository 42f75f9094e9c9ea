"""Input files, made on first need and kept in the cache."""

import json
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

from . import records
from .settings import SHARED, Unavailable, cached

GENERATOR_SOURCE = Path(records.__file__)


def shared(name: str) -> Path:
    if not (SHARED / name).exists():
        raise Unavailable(f"{SHARED / name} is absent (REMOLD_BENCH_WORKLOADS names the folder)")
    return SHARED / name


def written(name: str, make: Callable[[], str], source: Path = GENERATOR_SOURCE) -> Path:
    return (
        cached(name, [source], lambda folder: (folder / "data.json").write_text(make(), "utf-8"))
        / "data.json"
    )


def stream(kind: str, megabytes: float, *flags: str) -> Path:
    """Records of a kind that `records.py` makes, or else the shared workloads' `make-data.py`."""
    name = f"{kind}{''.join(flags)}-{megabytes:g}MB"
    if kind in records.GENERATORS:
        return written(name, lambda: records.GENERATORS[kind](megabytes))
    script = shared("make-data.py")

    def make(folder: Path) -> None:
        with (folder / "data.jsonl").open("wb") as file:
            subprocess.run([sys.executable, script, kind, str(megabytes), *flags], stdout=file, check=True)

    return cached(name, [script], make) / "data.jsonl"


def spaced(compact: Path) -> Path:
    """The same records as `make-data.py --spaced` spells them, so that the results can be compared."""

    def make() -> str:
        return "".join(json.dumps(json.loads(line)) + "\n" for line in compact.read_bytes().splitlines())

    return written("spaced", make, compact)


def document(make: Callable[[int], object], count: int) -> Path:
    return written(f"{make.__name__}-{count}", lambda: records.compact(make(count)) + "\n")


def join_tables(parents: int) -> tuple[Path, Path]:
    folder = cached(f"join-{parents}", [GENERATOR_SOURCE], lambda to: records.write_join_tables(to, parents))
    return folder / "accounts.csv", folder / "payments.csv"
