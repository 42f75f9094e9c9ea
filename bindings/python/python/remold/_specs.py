"""Reading specs, and the files that they name."""

import codecs
import os
from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from pathlib import Path
from typing import Any, Literal, NamedTuple, TypeAlias

from . import _json, _native

Language: TypeAlias = Literal[
    "braces", "braces-text", "columns", "jmespath", "jolt", "jslt", "lat", "pipeline", "transformer"
]
Source: TypeAlias = str | bytes | os.PathLike[str] | Mapping[str, Any] | Sequence[Any]


@dataclass(frozen=True)
class Spec:
    """One step of a chain, with the settings that belong to it."""

    #: The text, a path object, or parsed JSON. A `str` is never taken for a path.
    source: Source
    #: A file's name can tell it instead, as in `orders.jolt.json`.
    lang: Language | None = None
    _: KW_ONLY
    #: What errors call a spec that is not a file.
    name: str = "spec"
    #: Reads the source as the bare spec of this one JOLT operation.
    jolt_operation: str | None = None
    #: What `[]` means in a JOLT shift.
    jolt_append: Literal["per-write", "per-match"] = "per-write"
    #: Chooses among the topics and file groups of a LAT pipeline.
    topic: str | None = None


class Step(NamedTuple):
    """A spec that has been read."""

    lang: str
    text: str
    name: str
    jolt_operation: str | None
    jolt_append: str | None
    topic: str | None


def _decode(data: bytes) -> str:
    return data.decode(
        "utf-16" if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8-sig"
    )


@dataclass
class Files:
    """Reads the files that specs name, and keeps them, so that a pickled transform needs none."""

    #: The specs that came from files. Only they may name others.
    names: set[str] = field(default_factory=set)
    found: dict[tuple[str, str], tuple[str, str]] = field(default_factory=dict)

    def read(self, path: Path) -> tuple[str, str]:
        text = _decode(path.read_bytes())
        self.names.add(str(path))
        return str(path), text

    def __call__(self, path: str, named_in: str) -> tuple[str, str]:
        if named_in not in self.names:
            raise PermissionError("only a spec that was given as a path may name other files")
        if (path, named_in) not in self.found:
            self.found[path, named_in] = self.read((Path(named_in).parent / path).resolve())
        return self.found[path, named_in]


def read_step(spec: Spec, files: Files) -> Step:
    source, name = spec.source, spec.name
    if isinstance(source, os.PathLike):
        name, text = files.read(Path(source))
    elif isinstance(source, str):
        text = source
    elif isinstance(source, bytes):
        text = _decode(source)
    elif isinstance(source, Mapping | list | tuple):
        text = _json.indented(source)
    else:
        raise TypeError(f"a spec is text, a path or parsed JSON, not {type(source).__name__}")
    lang = spec.lang or _native.language_of_file(name)
    if lang is None:
        raise ValueError(f"the language of `{name}` is not known: pass lang=, or a path such as x.jolt.json")
    return Step(lang, text, name, spec.jolt_operation, spec.jolt_append, spec.topic)
