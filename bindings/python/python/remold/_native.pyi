from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, AnyStr, Literal, Self, TypeAlias, final, overload

from typing_extensions import Buffer, disjoint_base

from ._errors import RecordError
from ._functions import Registered

__all__ = ["DEFAULT_LIMITS", "MOST_BYTES", "VERSION", "Context", "Program", "language_of_file"]

_Context: TypeAlias = Context | Mapping[str, Any] | str | bytes | None
_OnError: TypeAlias = Callable[[RecordError], object]

DEFAULT_LIMITS: dict[str, int]
MOST_BYTES: int
VERSION: str

def language_of_file(name: str) -> str | None: ...

@final
class Context:
    def __new__(cls, values: Mapping[str, Any] | str | bytes) -> Self: ...

@disjoint_base
class Program:
    def __new__(
        cls,
        steps: Sequence[tuple[str, str, str, str | None, str | None, str | None]],
        engine: str,
        optimize: bool = True,
        lazy: bool = False,
        dict_class: Callable[[], Any] | None = None,
        opaque_dates: bool = False,
        functions: Sequence[Registered] = ...,
        limits: tuple[int, ...] | None = None,
        context: Context | None = None,
        tables: dict[str, bytes] = ...,
        files: Callable[[str, str], tuple[str, str]] | None = None,
        files_directory: str | None = None,
    ) -> Self: ...
    @overload
    def run(self, record: str, /, *, context: _Context = None) -> str: ...
    @overload
    def run(self, record: Buffer, /, *, context: _Context = None) -> bytes: ...
    def apply(self, record: object, /, *, context: _Context = None) -> Any: ...
    def apply_all(self, record: object, /, *, context: _Context = None) -> list[Any]: ...
    @overload
    def run_many(
        self, records: Iterable[AnyStr], /, *, context: _Context = None, on_error: None = None
    ) -> list[AnyStr]: ...
    @overload
    def run_many(
        self, records: Iterable[AnyStr], /, *, context: _Context = None, on_error: _OnError
    ) -> list[AnyStr | None]: ...
    @overload
    def run_lines(
        self, lines: str, /, *, context: _Context = None, on_error: _OnError | None = None
    ) -> str: ...
    @overload
    def run_lines(
        self, lines: Buffer, /, *, context: _Context = None, on_error: _OnError | None = None
    ) -> bytes: ...
    @overload
    def run_tables(
        self, lines: str, /, *, context: _Context = None, on_error: _OnError | None = None
    ) -> dict[str, str]: ...
    @overload
    def run_tables(
        self, lines: Buffer, /, *, context: _Context = None, on_error: _OnError | None = None
    ) -> dict[str, bytes]: ...
    def _run_part(
        self, lines: bytes, first_line: int, context: _Context, on_error: _OnError | None
    ) -> tuple[bytes, int]: ...
    def check_join_keys(self) -> None: ...
    @property
    def columns(self) -> list[str] | None: ...
    @property
    def engine(self) -> Literal["native", "interpreter"]: ...
    @property
    def warnings(self) -> list[str]: ...
