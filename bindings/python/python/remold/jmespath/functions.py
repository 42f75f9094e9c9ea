"""Custom functions, declared as for jmespath.py. Subclasses of its own `Functions` work too."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, TypeVar

from .._functions import Registered, registered
from .exceptions import JMESPathTypeError

__all__ = ["Functions", "signature"]

_Method = TypeVar("_Method", bound=Callable[..., Any])
_Signature = Sequence[Mapping[str, Any]]

_PREFIX = "_func_"
_TYPE_NAMES = {
    type(None): "null",
    bool: "boolean",
    int: "number",
    float: "number",
    str: "string",
    list: "array",
    dict: "object",
}


class Functions:
    """In a subclass, a method `_func_x` that has a `signature` is the function `x`."""


def signature(*arguments: Mapping[str, Any]) -> Callable[[_Method], _Method]:
    """Declares each argument as `{"types": [...]}`. No types allow any, and the last may be `"variadic"`."""

    def declare(method: _Method) -> _Method:
        vars(method)["signature"] = arguments
        return method

    return declare


def _has_type(value: object, wanted: str) -> bool:
    if isinstance(value, list) and wanted.startswith("array-"):
        return all(_has_type(element, wanted.removeprefix("array-")) for element in value)
    return _TYPE_NAMES[type(value)] == wanted


def _call_checked(name: str, method: Callable[..., Any], declared: _Signature, *arguments: object) -> object:
    for position, (parameter, value) in enumerate(zip(declared, arguments, strict=False), 1):
        if (types := parameter["types"]) and not any(_has_type(value, wanted) for wanted in types):
            wanted, found = " or ".join(types), _TYPE_NAMES[type(value)]
            raise JMESPathTypeError(f"`{name}` needs {wanted} as argument {position}, but found {found}")
    return method(*arguments)


def _called_in(expression: str, functions: object) -> Iterator[Registered]:
    for attribute in dir(functions):
        name = attribute.removeprefix(_PREFIX)
        if name == attribute or name not in expression:
            continue
        method = getattr(functions, attribute)
        # What a subclass inherits from jmespath.py is built in here.
        if hasattr(method, "signature") and method.__module__ != "jmespath.functions":
            declared = method.signature
            most = None if declared and declared[-1].get("variadic") else len(declared)
            yield registered(name, partial(_call_checked, name, method, declared), (len(declared), most))
