"""Python functions, in the form in which specs call them."""

import inspect
import json
from collections.abc import Callable
from functools import partial
from typing import Any, TypeAlias

from . import _json

#: A name, the least and the most arguments, and a call from JSON text to JSON text.
Registered: TypeAlias = tuple[str, int, int | None, Callable[[str], bytes]]

_decode = json.JSONDecoder().raw_decode


def _call(function: Callable[..., Any], arguments: str) -> bytes:
    return _json.compact(function(*_decode(arguments)[0]))


def registered(name: str, function: Callable[..., Any], arity: tuple[int, int | None]) -> Registered:
    return name, *arity, partial(_call, function)


def arity_of(function: Callable[..., Any]) -> tuple[int, int | None]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        # Some builtins, such as `max`, do not say. They check for themselves.
        return 0, None
    positional = [
        each for each in parameters if each.kind in (each.POSITIONAL_ONLY, each.POSITIONAL_OR_KEYWORD)
    ]
    is_variadic = any(each.kind is each.VAR_POSITIONAL for each in parameters)
    return sum(each.default is each.empty for each in positional), None if is_variadic else len(positional)
