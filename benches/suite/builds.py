"""Gets and builds the contestants. Each peer is built on first need, once, into the cache."""

import os
import re
import shutil
import subprocess
import sys
import tomllib
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path

from .settings import BENCHES, CACHE, CHECKOUT, Unavailable, cached

SOURCES = BENCHES / "contestants"
JAVA_BINDING = CHECKOUT / "bindings/java/src/main/java"
QJ_VERSION = "0.3.0"
SIMDJSON_VERSION = "4.6.11"
DUCKDB_VERSION = "2.0.1"
NATIVE = {"RUSTFLAGS": "-C target-cpu=native"}

#: Of each peer that this run has used.
versions: set[str] = set()


def tool(name: str) -> str:
    if path := shutil.which(name):
        return path
    raise Unavailable(f"{name} is not installed")


def jdk(name: str) -> str:
    return tool(str(Path(os.environ["JAVA_HOME"], "bin", name)) if "JAVA_HOME" in os.environ else name)


def build(*command: str | Path, environment: dict[str, str] | None = None) -> None:
    subprocess.run(["nice", *command], env=os.environ | (environment or {}), stdout=sys.stderr, check=True)


def first_line(*command: str | Path) -> str:
    return subprocess.check_output(command, text=True).splitlines()[0]


@cache
def processor(field: str) -> str:
    found = re.search(rf"^{field}\s*: (.*)$", Path("/proc/cpuinfo").read_text(), re.MULTILINE)
    return found[1] if found else ""


@dataclass(frozen=True)
class Remold:
    """The command and the in-process contestant: prebuilt, or else a release build with Kafka."""

    prebuilt: Path | None

    @property
    def folder(self) -> Path:
        return self.prebuilt or CHECKOUT / "target/release"

    def prepare(self) -> None:
        products = ["--workspace", "--lib", "--bin", "remold", "--example", "contestant"]
        products += ["--features", "remold-cli/kafka"]
        if not self.prebuilt:
            paths: list[str | Path] = [
                "--manifest-path",
                CHECKOUT / "Cargo.toml",
                "--target-dir",
                self.folder.parent,
            ]
            build("cargo", "build", "--release", *paths, *products, environment={"RUSTFLAGS": ""})
        elif not (self.command.exists() and self.contestant.exists()):
            sys.exit(f"{self.folder} lacks what `cargo build {' '.join(products)}` makes")

    @property
    def command(self) -> Path:
        return self.folder / "remold"

    @property
    def contestant(self) -> Path:
        return self.folder / "examples/contestant"

    @cached_property
    def languages(self) -> list[str]:
        return subprocess.check_output([self.contestant, "languages"], text=True).split()

    def language_of(self, spec: Path) -> str:
        language = spec.name.split(".")[1]
        if language not in self.languages:
            raise Unavailable(f"this build of remold lacks the language {language}")
        return language

    def c_contestant(self, spec: Path, folder: Path) -> Path:
        """Links the static library, and the spec as `remold build` compiles it."""
        library, program = self.folder / "libremold_c.a", folder / "contestant"
        if not library.exists():
            raise Unavailable(f"{library} is absent")
        build(self.command, "build", spec, "-o", folder / "timed.o")
        flags = ["-O2", "-Wall", "-Wextra", "-pthread", f"-I{CHECKOUT}/bindings/c/include", f"-I{folder}"]
        inputs = [SOURCES / "remold.c", folder / "timed.o", library]
        build(tool("cc"), *flags, *inputs, "-lm", "-ldl", "-o", program)
        return program

    def require_command(self, name: str) -> None:
        if subprocess.run([self.command, name, "--help"], capture_output=True).returncode != 0:
            raise Unavailable(f"this build of remold lacks the command {name}")


@cache
def rust() -> Path:
    crate, target = SOURCES / "rust", CACHE / "cargo"

    def make(folder: Path) -> None:
        paths: list[str | Path] = ["--manifest-path", crate / "Cargo.toml", "--target-dir", target]
        build(tool("cargo"), "build", "--release", "--locked", *paths, environment=NATIVE)
        shutil.copy(target / "release/peers", folder)

    sources = [SOURCES / "protocol.rs", *sorted(crate.glob("Cargo.*")), *sorted(crate.glob("src/*.rs"))]
    folder = cached("rust", [*sources, processor("flags")], make)
    for package in tomllib.loads((crate / "Cargo.lock").read_text())["package"]:
        if package["name"] in ("jiff", "jmespath", "sonic-rs"):
            versions.add(f"{package['name']} {package['version']}")
    return folder / "peers"


@cache
def java(
    project: str | Path = "java", main: str = "Contestant", collector: str = "Parallel"
) -> list[str | Path]:
    pom, source = SOURCES / project / "pom.xml", SOURCES / project / f"{main}.java"
    roots = [source.parent, SOURCES / "jolt", JAVA_BINDING]

    def make(folder: Path) -> None:
        build(
            tool("mvn"), "-B", "-q", "-f", pom, "dependency:copy-dependencies", f"-DoutputDirectory={folder}"
        )
        paths: list[str | Path] = ["-cp", folder / "*", "-sourcepath", ":".join(map(str, roots))]
        build(jdk("javac"), "--release", "17", *paths, "-d", folder, source)

    sources = sorted(file for root in roots for file in root.rglob("*.java"))
    folder = cached(pom.parent.name, [pom, main, *sources], make)
    versions.add(first_line(jdk("java"), "--version"))
    for library in ("jolt-core", "jslt", "jackson-databind", "vertx-core", "kafka-clients"):
        versions.update(" ".join(jar.stem.rsplit("-", 1)) for jar in folder.glob(f"{library}-*.jar"))
    # A throughput collector, on a fixed heap whose pages are touched before timing starts.
    heap = ["-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch", "-XX:+UseTransparentHugePages"]
    # The JVM logs to standard output by default, where the suite reads answers.
    logging = ["-Xlog:disable", "-Xlog:all=warning:stderr"]
    return [jdk("java"), f"-XX:+Use{collector}GC", *heap, *logging, "-cp", f"{folder}:{folder / '*'}", main]


@cache
def simdjson() -> Path:
    source = SOURCES / "simdjson.cpp"

    def make(folder: Path) -> None:
        prefix = folder / "prefix"
        channel = ["--override-channels", "-c", "conda-forge"]
        build(tool("micromamba"), "create", "-qy", "-p", prefix, *channel, f"simdjson={SIMDJSON_VERSION}")
        flags = ["-std=c++20", "-O3", "-march=native", "-DNDEBUG", "-Wall", "-Wextra", f"-I{prefix}/include"]
        linking = [f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lsimdjson"]
        build(tool("c++"), *flags, source, *linking, "-o", folder / "simdjson")

    folder = cached("simdjson", [source, SIMDJSON_VERSION, processor("flags")], make)
    versions.add(f"simdjson {SIMDJSON_VERSION} with {first_line(tool('c++'), '--version')}")
    return folder / "simdjson"


@cache
def qj() -> Path:
    def make(folder: Path) -> None:
        build(tool("cargo"), "install", f"qj@{QJ_VERSION}", "--locked", "--root", folder, environment=NATIVE)

    folder = cached("qj", [QJ_VERSION, processor("flags")], make)
    versions.add(f"qj {QJ_VERSION}")
    return folder / "bin/qj"


@cache
def duckdb() -> Path:
    """The native shell, so that Python's start-up is not charged to DuckDB."""

    def make(folder: Path) -> None:
        build(
            sys.executable, "-m", "pip", "install", "-q", "--target", folder, f"duckdb-cli=={DUCKDB_VERSION}"
        )

    folder = cached("duckdb", [DUCKDB_VERSION], make)
    versions.add(f"DuckDB {DUCKDB_VERSION}")
    return folder / "duckdb_cli/duckdb"
