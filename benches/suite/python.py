"""The Python package against jmespath.py, on the interpreter that runs the suite."""

import platform
import sys
import tempfile
from functools import cache
from pathlib import Path

from . import builds, data, records
from .race import Resident, Result, race_residents
from .settings import CACHE, CHECKOUT, Scale

JMESPATH_PY = "jmespath.py"
JMESPATH_VERSION = "1.1.0"
#: A first search is slow in either library, so it is timed on fewer records.
ONCE_MEGABYTES = 0.1
SMALL, HUGE = "small dict", "huge dict"


@cache
def packages() -> Path:
    """Installed for each run, as the checkout may have changed. Cargo builds only what has."""
    folder, environment = CACHE / "python", {"CARGO_TARGET_DIR": str(CHECKOUT / "target"), "RUSTFLAGS": ""}
    install: list[str | Path] = [
        sys.executable,
        "-m",
        "pip",
        "install",
        "-q",
        "--upgrade",
        "--target",
        folder,
    ]
    builds.build(
        *install, CHECKOUT / "bindings/python", f"jmespath=={JMESPATH_VERSION}", environment=environment
    )
    builds.versions.add(f"jmespath.py {JMESPATH_VERSION} on CPython {platform.python_version()}")
    return folder


def resident(name: str, library: str, mode: str, spec: Path, input: Path) -> Resident:
    program: list[str | Path] = [sys.executable, builds.SOURCES / "contestant.py"]
    return Resident(name, program, input, [library, mode, spec], {"PYTHONPATH": str(packages())})


def race(mode: str, spec: Path, input: Path, scale: Scale) -> list[Result]:
    ours = resident("remold", "remold", mode, spec, input)
    return race_residents([ours, resident(JMESPATH_PY, "jmespath", mode, spec, input)], scale)


def beside_a_path(count: int) -> Path:
    def make() -> str:
        return records.compact({f"m{number}": {} for number in range(count)} | {"a": {"b": 1}}) + "\n"

    return data.written(f"beside-a-path-{count}", make, Path(__file__))


def race_lookups(scale: Scale) -> list[Result]:
    """`a.b` on one record, with few other members and with a million."""
    sizes = {SMALL: 1, HUGE: round(1_000_000 * scale.size)}
    with tempfile.TemporaryDirectory() as folder:
        spec = Path(folder, "path.jmespath")
        spec.write_text("a.b")
        inputs = {name: beside_a_path(count) for name, count in sizes.items()}
        return race_residents(
            [resident(name, "remold", "objects", spec, inputs[name]) for name in sizes], scale
        )
