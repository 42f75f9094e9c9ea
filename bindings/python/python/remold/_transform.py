"""Compiling, pickling, and running on files."""

import os
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import astuple, dataclass, replace
from typing import Any, Literal, Self, TypeAlias

from . import _files, _json, _native
from ._errors import RecordError, SpecWarning
from ._functions import arity_of, registered
from ._native import Context
from ._specs import Files, Language, Source, Spec, Step, read_step

ContextLike: TypeAlias = Context | Mapping[str, Any] | str | bytes
Rows: TypeAlias = Iterable[Mapping[str, Any]] | str | bytes


@dataclass(frozen=True, kw_only=True)
class Limits:
    """What one record may cost. Past a limit, that record fails."""

    #: Of one record's JSON text.
    record_bytes: int = _native.DEFAULT_LIMITS["record_bytes"]
    #: Of intermediate values, and separately of output.
    memory_bytes: int = _native.DEFAULT_LIMITS["memory_bytes"]
    #: Loop iterations, calls and visits of values.
    steps: int = _native.DEFAULT_LIMITS["steps"]
    #: Of one spec. A larger one does not compile.
    spec_bytes: int = _native.DEFAULT_LIMITS["spec_bytes"]

    def __post_init__(self) -> None:
        for name, value in vars(self).items():
            most = 2**63 - 1 if name == "steps" else _native.MOST_BYTES
            if not 1 <= value <= most:
                raise ValueError(f"{name} is from 1 to {most}, not {value}")


@dataclass(frozen=True)
class Recipe:
    """All that it takes to compile a transform again, on any machine."""

    steps: list[Step]
    engine: str
    limits: Limits
    context: Context | None
    functions: dict[str, Callable[..., Any]]
    tables: dict[str, bytes]
    files: Files
    files_directory: str | None


class Transform(_native.Program):
    """What `compile` gives. It is immutable, threads can share it, and it pickles if its functions do."""

    __slots__ = ("__weakref__", "_recipe")
    _recipe: Recipe

    def __new__(cls, recipe: Recipe) -> Self:
        self = super().__new__(
            cls,
            recipe.steps,
            recipe.engine,
            limits=astuple(recipe.limits),
            context=recipe.context,
            functions=[registered(name, each, arity_of(each)) for name, each in recipe.functions.items()],
            tables=recipe.tables,
            files=recipe.files,
            files_directory=recipe.files_directory,
        )
        self._recipe = recipe
        return self

    def __reduce__(self) -> tuple[type[Self], tuple[Recipe]]:
        return type(self), (self._recipe,)

    def __repr__(self) -> str:
        return f"<remold.Transform: {', '.join(f'{step.name} ({step.lang})' for step in self._recipe.steps)}>"

    def run_file(
        self,
        source: str | os.PathLike[str] | _files.Reader,
        destination: str | os.PathLike[str] | _files.Writer,
        *,
        context: ContextLike | None = None,
        on_error: Callable[[RecordError], object] | None = None,
    ) -> None:
        """Streams JSON Lines, as `run_lines` would, between paths or binary files.

        A `destination` that is a path is replaced only once all has gone well, so it may be the source.
        """
        context, line = _converted(context), 1
        with _files.writing(destination) as writer, _files.reading(source) as reader:
            for part in _files.parts(reader, self._recipe.limits.record_bytes):
                output, line = self._run_part(part, line, context, on_error)
                writer.write(output)
            self.check_join_keys()


def _converted(context: ContextLike | None) -> Context | None:
    return context if context is None or isinstance(context, Context) else Context(context)


def _as_lines(rows: Rows) -> bytes:
    return _json.text_of(rows) if isinstance(rows, str | bytes) else b"\n".join(map(_json.compact, rows))


def _chain(spec: Source | Spec) -> Sequence[Spec]:
    if isinstance(spec, list | tuple) and any(isinstance(each, Spec | os.PathLike) for each in spec):
        return [each if isinstance(each, Spec) else Spec(each) for each in spec]
    return [spec if isinstance(spec, Spec) else Spec(spec)]


def compile(
    spec: Source | Spec,
    lang: Language | None = None,
    *,
    context: ContextLike | None = None,
    functions: Mapping[str, Callable[..., Any]] | None = None,
    tables: Mapping[str, Rows] | None = None,
    limits: Limits | None = None,
    engine: Literal["native", "interpreter"] = "native",
    files_directory: str | os.PathLike[str] | None = None,
) -> Transform:
    """Compiles a spec, or raises `SpecError`.

    Args:
        spec: Text, parsed JSON, a path object or a `Spec`. A list of paths and `Spec`s is a chain, which
            becomes one program.
        lang: The language of any spec that does not have its own. A file's name can tell it instead.
        context: What the spec can read besides the record, unless a call gives its own.
        functions: What the spec can call, by name.
        tables: The rows of a pipeline's lookup tables, as mappings or as JSON Lines.
        limits: What one record may cost.
        engine: The interpreter compiles sooner and runs slower.
        files_directory: The one directory that `FILEEXISTS` and `FILESIZE` can see.
    """
    files = Files()
    recipe = Recipe(
        [read_step(replace(each, lang=each.lang or lang), files) for each in _chain(spec)],
        engine,
        limits or Limits(),
        _converted(context),
        dict(functions or {}),
        {name: _as_lines(rows) for name, rows in (tables or {}).items()},
        files,
        None if files_directory is None else os.path.abspath(files_directory),
    )
    transform = Transform(recipe)
    for warning in transform.warnings:
        warnings.warn(warning.removeprefix("warning: "), SpecWarning, stacklevel=2)
    return transform
