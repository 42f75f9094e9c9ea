"""The exceptions. All of them pickle, so that they can come back from a worker process."""

from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "spec", "malformed", "unsupported", "invalid_type", "invalid_value", "documents", "limit", "internal"
]


@dataclass(eq=False, repr=False)
class Error(ValueError):
    """A spec does not compile, or a record gave no result. What does not apply is None."""

    #: The cause, without the excerpt.
    message: str
    kind: Kind
    #: The cause, with an excerpt of the spec.
    report: str | None = None
    #: What to try.
    help: str | None = None
    #: The spec's name, and the place in it. Lines and columns count from 1, and columns count characters.
    spec: str | None = None
    line: int | None = None
    column: int | None = None
    #: In malformed JSON, the offending byte.
    offset: int | None = None
    #: In a record of Python objects, the way to the offending value, such as `@.lines[2].price`.
    path: str | None = None
    #: In a batch, the line or the position of the record, from 1.
    record: int | None = None

    def __str__(self) -> str:
        text = (self.report or self.message).removeprefix("error: ")
        return text if self.record is None else f"in record {self.record}, {text}"


class SpecError(Error):
    """A spec does not compile."""


class RecordError(Error):
    """A record gave no result. The transform is ready for the next."""


class SpecWarning(UserWarning):
    """Something in a spec is legal, but likely a mistake."""
