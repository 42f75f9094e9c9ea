"""Reshapes library loans with JOLT, then asks about them with JMESPath and a function of our own."""

from datetime import date
from pathlib import Path

import remold

EXAMPLES = Path(__file__).parent.parent


def weekday(day: str) -> str:
    return date.fromisoformat(day).strftime("%A")


def main() -> None:
    reminders = remold.compile(EXAMPLES / "library-loans.jolt.json")
    print(reminders.run_lines((EXAMPLES / "library-loans.jsonl").read_text()), end="")

    days = remold.compile("loans[*].weekday(dueOn)", "jmespath", functions={"weekday": weekday})
    print(days.apply({"loans": [{"dueOn": date(2031, 5, 9)}, {"dueOn": "2031-05-12"}]}))

    try:
        days.apply({"loans": [{"dueOn": "soon"}]})
    except remold.RecordError as error:
        print(f"{error.kind} at column {error.column}, from a {type(error.__cause__).__name__}")


if __name__ == "__main__":
    main()
