"""The interface of jmespath.py: `from remold import jmespath` in place of `import jmespath`.

Generating code takes as long as thousands of searches. So an expression starts in the interpreter, and is
compiled to native code once it has been used often.
"""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, Protocol

from .._errors import RecordError, SpecError
from .._native import Program
from . import exceptions, functions
from .exceptions import ArityError, UnknownFunctionError, _translate
from .functions import _called_in

__all__ = ["Options", "ParsedResult", "compile", "exceptions", "functions", "search"]

_CACHED_EXPRESSIONS = 512
#: After so many searches, the expression is optimized, and then compiled to native code.
_WARM, _HOT = 50, 2000


@dataclass(eq=False)
class Options:
    """How to search. jmespath.py's own `Options` works too."""

    #: Makes the mappings that an expression builds, in place of `dict`.
    dict_cls: Callable[[], Any] | None = None
    #: An instance of a subclass of `functions.Functions`.
    custom_functions: Any = None


class _AnyOptions(Protocol):
    @property
    def dict_cls(self) -> Any: ...
    @property
    def custom_functions(self) -> Any: ...


class ParsedResult:
    """An expression, ready to search with. It may be shared between threads, and pickles."""

    __slots__ = ("_options", "_program", "_searches", "_variant", "expression")

    def __init__(self, expression: str, options: Options | None = None) -> None:
        self.expression = expression
        self._options = options or _NO_OPTIONS
        self._searches = 0
        self._program: Program | None = None
        #: The same expression, with the options that it was last given.
        self._variant: ParsedResult | None = None

    def search(self, value: Any, options: _AnyOptions | None = None) -> Any:
        """Evaluates the expression on `value`."""
        if options is not None:
            return self._with(options).search(value)
        searches = self._searches = self._searches + 1
        program = self._program
        if program is None or searches in (_WARM, _HOT):
            program = self._compile()
        try:
            return program.apply(value)
        except RecordError as error:
            # What a custom function raised reaches the caller as it is.
            failure = error.__cause__ or _translate(error, self.expression)
        raise failure

    def _with(self, options: _AnyOptions) -> "ParsedResult":
        variant, dict_cls, custom = self._variant, options.dict_cls, options.custom_functions
        if (
            not variant
            or variant._options.dict_cls is not dict_cls
            or variant._options.custom_functions is not custom
        ):
            variant = self._variant = ParsedResult(self.expression, Options(dict_cls, custom))
        return variant

    def _compile(self) -> Program:
        expression, custom = self.expression, self._options.custom_functions
        try:
            self._program = Program(
                [("jmespath", expression, "expression", None, None, None)],
                "native" if self._searches >= _HOT else "interpreter",
                optimize=self._searches >= _WARM,
                lazy=True,
                functions=() if custom is None else list(_called_in(expression, custom)),
                dict_class=self._options.dict_cls,
                # jmespath.py's `to_string` quotes a date. Refusing beats a filter that quietly differs.
                opaque_dates="to_string" in expression,
            )
        except SpecError as error:
            raise _translate(error, expression) from None
        return self._program

    def __reduce__(self) -> tuple[Callable[[str], "ParsedResult"], tuple[str]]:
        return compile, (self.expression,)

    def __repr__(self) -> str:
        return f"remold.jmespath.compile({self.expression!r})"


_NO_OPTIONS = Options()
_cached = lru_cache(_CACHED_EXPRESSIONS)(ParsedResult)


def compile(expression: str) -> ParsedResult:
    """Checks the syntax. Calls are checked by `search`, which knows the custom functions."""
    parsed = _cached(expression)
    if parsed._program is None:
        with suppress(UnknownFunctionError, ArityError):
            parsed._compile()
    return parsed


def search(expression: str, data: Any, options: _AnyOptions | None = None) -> Any:
    """Evaluates `expression` on `data`."""
    return _cached(expression).search(data, options)
