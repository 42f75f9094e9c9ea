"""The classes of jmespath.py's exceptions, with remold's messages."""

import re

from .._errors import Error, SpecError

__all__ = [
    "ArityError",
    "EmptyExpressionError",
    "IncompleteExpressionError",
    "JMESPathError",
    "JMESPathTypeError",
    "LexerError",
    "ParseError",
    "UnknownFunctionError",
    "VariadictArityError",
]


class JMESPathError(ValueError):
    """The base of all the others."""


class ParseError(JMESPathError):
    """The expression is not valid."""

    expression: str
    #: The place of the mistake, in characters from 0.
    lex_position: int


class IncompleteExpressionError(ParseError):
    """The expression ends too soon."""


class LexerError(ParseError):
    """The expression has a stray character, or a malformed string or literal."""


class ArityError(ParseError):
    """A function is given the wrong number of arguments."""


class VariadictArityError(ArityError):
    """A function that takes any number of arguments is given too few. The spelling is jmespath.py's."""


class JMESPathTypeError(JMESPathError):
    """A function or an operator is given a value of the wrong type."""


class EmptyExpressionError(JMESPathError):
    """The expression is the empty string."""


class UnknownFunctionError(JMESPathError):
    """The expression calls a function that is neither built in nor custom."""


_BY_MESSAGE: dict[str, type[JMESPathError]] = {
    r"there is no function named": UnknownFunctionError,
    r"`\w+` takes \d+ or more argument": VariadictArityError,
    r"`\w+` takes \d": ArityError,
    r"`\w+` (needs .* as argument|takes only values)": JMESPathTypeError,
    r"expected .*, but the expression ends": IncompleteExpressionError,
    r"unexpected character|this . is never closed|a quoted name must|the literal is not": LexerError,
}


def _translate(error: Error, expression: str) -> JMESPathError:
    if not isinstance(error, SpecError):
        return (JMESPathTypeError if error.kind in ("invalid_type", "unsupported") else JMESPathError)(
            str(error)
        )
    if not expression:
        return EmptyExpressionError("the expression is empty")
    classes = (each for pattern, each in _BY_MESSAGE.items() if re.match(pattern, error.message))
    translated = next(classes, ParseError)(str(error))
    if isinstance(translated, ParseError) and error.line and error.column:
        lines_before = expression.split("\n")[: error.line - 1]
        translated.expression = expression
        translated.lex_position = sum(len(line) + 1 for line in lines_before) + error.column - 1
    return translated
