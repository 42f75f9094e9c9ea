"""The Java binding as a contestant, in each way that it can be called, beside JOLT on the same JVM."""

from pathlib import Path

from . import builds
from .race import Resident, Result, race_residents
from .settings import Scale, Unavailable

BUFFERS, ARRAYS, BATCH, ADAPTER = "ByteBuffer", "byte[]", "runBatch", "Chainr adapter"
FROM_RUST, JOLT_WITH_JACKSON = "From Rust", "JOLT with Jackson"
#: Beside the usual workloads: records of under 40 bytes, and one large document.
EXTREMES = ["ticks-rename.jolt", "library-index.jolt"]


def race(built: Path, from_rust: Resident, spec: Path, scale: Scale) -> list[Result]:
    """`built` is cargo's folder, which has the native library."""
    library = built / "libremold_java.so"
    if not library.exists():
        raise Unavailable(f"{library} is absent")
    jvm, *options = builds.java(main="Binding")
    binding = [jvm, f"-Dremold.library={library}", "--enable-native-access=ALL-UNNAMED", *options]
    input, warm = from_rust.input, scale.jvm_warm_seconds
    # Where there is little Java to compile, the JVM is warm much sooner.
    on_bytes = [
        Resident(name, binding, input, [way, spec], warm_seconds=warm / 4)
        for name, way in ((BUFFERS, "buffers"), (ARRAYS, "arrays"), (BATCH, "batch"))
    ]
    adapter = Resident(ADAPTER, binding, input, ["adapter", spec], warm_seconds=warm)
    jolt = Resident(JOLT_WITH_JACKSON, builds.java(), input, ["jolt", spec], warm_seconds=warm)
    return race_residents([*on_bytes, from_rust, adapter, jolt], scale)
