"""Seeded generators of input, each stressing something different. Their names begin the names of specs."""

import csv
import json
from collections.abc import Callable
from pathlib import Path
from random import Random

TOWNS = ["Aalborg", "Braga", "Cork", "Delft", "Essen", "Faro", "Gdańsk", "Haarlem", "Imola", "Jena", "Köln"]
NOUNS = ["atlas", "bridge", "comet", "dune", "engine", "forest", "glacier", "harvest", "island", "journey"]
PHRASES = [
    "こんにちは",
    "привет всем",
    "مرحبا بكم",
    "γειά σου",
    "नमस्ते",
    "你好世界",
    "안녕하세요",
    "👍🎉",
    "ok",
]
ESCAPED = ['"quoted"', "C:\\temp\\new", "one\ntwo", "\tindented", "bell\u0007", "\r\n"]


def compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)


def nouns(random: Random, count: int) -> str:
    return " ".join(random.choices(NOUNS, k=count))


def reading(random: Random) -> str:
    """Nearly all numbers."""
    return compact(
        {
            "probe": random.randrange(10**6),
            "volts": [round(random.uniform(-5, 5), 6) for _ in range(64)],
            "pulses": [random.randrange(10 ** random.randint(1, 7)) for _ in range(48)],
            "track": [[round(random.uniform(-90, 90), 7) for _ in range(2)] for _ in range(16)],
        }
    )


def cluster(random: Random) -> str:
    """Thirteen levels deep, with little at each."""

    def rack() -> object:
        memory = {"soft": random.randrange(1024), "hard": random.randrange(4096)}
        runtime = {"limits": {"memory": memory, "cpu": {"shares": random.randrange(64)}}}
        return {"host": {"name": f"h{random.randrange(10**4)}", "config": {"runtime": runtime}}}

    def region() -> object:
        zones = "abc"[: random.randint(1, 3)]
        return {"zones": {zone: {"racks": [rack() for _ in range(random.randint(1, 3))]} for zone in zones}}

    regions = sorted(random.sample(["east", "north", "south", "west"], random.randint(1, 3)))
    return compact({"name": random.choice(NOUNS), "regions": {name: region() for name in regions}})


def shipment(random: Random) -> str:
    """A business record with the shapes that common JOLT idioms work on."""

    def party() -> object:
        postcode = f"{random.randrange(10**5):05}"
        return {"name": nouns(random, 2).title(), "town": random.choice(TOWNS), "postcode": postcode}

    def parcel() -> object:
        return {
            "barcode": f"{random.getrandbits(48):012X}",
            "grams": random.randint(20, 9000),
            "handling": random.choice(["plain", "fragile", "chilled"]),
        }

    def scan() -> object:
        return {
            "at": 1_700_000_000 + random.randrange(10**7),
            "hub": random.choice(TOWNS[:4]),
            "outcome": random.choices(["sorted", "loaded", "missed", "damaged"], [5, 5, 2, 1])[0],
        }

    extras = random.sample(["fuel", "toll", "insurance", "remote", "weekend"], random.randint(1, 5))
    options = random.sample(["signature", "neighbour", "locker", "notify", "returns"], random.randint(1, 5))
    return compact(
        {
            "waybill": f"WB{random.randrange(10**10):010}",
            "sender": party(),
            "receiver": party(),
            "customs_code": random.randrange(10**6),
            "customs_contents": nouns(random, 3),
            "customs_value": random.randrange(10**5) / 100,
            "billing_account": f"A-{random.randrange(10**5)}",
            "billing_terms": random.choice(["prepaid", "collect"]),
            "parcels": [parcel() for _ in range(random.randint(1, 5))],
            "fees": {kind: random.randint(50, 5000) for kind in ["base", *extras]},
            "options": [{"option": name, "setting": random.choice(["on", "off", "ask"])} for name in options],
            "scans": [scan() for _ in range(random.randint(2, 9))],
        }
    )


def pretty(random: Random) -> str:
    """A shipment, indented by two spaces."""
    return json.dumps(json.loads(shipment(random)), indent=2, ensure_ascii=False)


def tick(random: Random) -> str:
    """Under 40 bytes, so the cost of starting a record is all there is."""
    symbol = random.choice(NOUNS)[:4].upper()
    return compact({"s": symbol, "p": random.randrange(10**5) / 100, "q": random.randint(1, 900)})


def chat(random: Random) -> str:
    """Non-Latin text full of escapes. Half of the records spell all but ASCII with escapes, keys too."""
    record = {
        "комната": random.choice(PHRASES),
        "from": random.choice(PHRASES),
        "text": " ".join(random.choices(PHRASES + ESCAPED, k=random.randint(5, 50))),
        "attachment": tick(random),
    }
    return json.dumps(record, separators=(",", ":"), ensure_ascii=random.random() < 0.5)


def survey(random: Random) -> str:
    """301 short members whose keys look alike."""
    answers = [1, 2, 3, 4, 5, True, False, None, "often", "never"]
    topics = ["diet", "sleep", "travel", "work", "media", "sport"]
    members = {f"{topic}_{number:02}": random.choice(answers) for topic in topics for number in range(50)}
    return compact({"respondent": random.randrange(10**8), **members})


def volume(random: Random) -> str:
    loans = range(random.randint(0, 4))
    return compact(
        {
            "isbn": f"978{random.randrange(10**10):010}",
            "title": nouns(random, random.randint(1, 6)).title(),
            "year": random.randint(1900, 2020),
            "shelf": {"room": random.choice(TOWNS), "row": random.randint(1, 80)},
            "loans": [{"card": random.randrange(10**6), "days": random.randint(1, 40)} for _ in loans],
        }
    )


def repeat(make: Callable[[Random], str], megabytes: float) -> list[str]:
    random, size, made = Random(1), 0, []
    while size < megabytes * 1e6:
        made.append(make(random))
        size += len(made[-1].encode()) + 1
    return made


def lines_of(make: Callable[[Random], str]) -> Callable[[float], str]:
    return lambda megabytes: "\n".join(repeat(make, megabytes)) + "\n"


def library(megabytes: float) -> str:
    """One large document."""
    return '{"branch":"central","volumes":[' + ",".join(repeat(volume, megabytes)) + "]}\n"


GENERATORS: dict[str, Callable[[float], str]] = {
    "chats": lines_of(chat),
    "clusters": lines_of(cluster),
    "library": library,
    "pretty": lines_of(pretty),
    "readings": lines_of(reading),
    "shipments": lines_of(shipment),
    "surveys": lines_of(survey),
    "ticks": lines_of(tick),
}


def groups(count: int) -> object:
    keys = [f"k{number}" for number in range(count)] * 2
    Random(1).shuffle(keys)
    return {"rows": [{"key": key, "value": number % 1000} for number, key in enumerate(keys)]}


def members(count: int) -> object:
    return {f"m{number:07}": number % 1000 for number in range(count)}


def elements(count: int) -> object:
    return {"values": [number % 1000 for number in range(count)]}


def long_shift(rules: int) -> object:
    """A JOLT spec with sections of 50 rules, which write to 97 objects."""
    sections: dict[str, dict[str, str]] = {}
    for rule in range(rules):
        sections.setdefault(f"section{rule // 50}", {})[f"field{rule}"] = f"part{rule % 97}.item{rule}"
    return [{"operation": "shift", "spec": sections}]


def write_join_tables(folder: Path, count: int) -> None:
    """Accounts, and twenty times as many payments in no order. A few accounts have none."""
    random = Random(1)
    accounts = [f"AC{number:07}" for number in random.sample(range(10**7), count)]
    paying = [account for account in accounts if random.random() < 0.98]
    with (folder / "accounts.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["account", "holder", "town"])
        table.writerows([account, nouns(random, 2).title(), random.choice(TOWNS)] for account in accounts)
    with (folder / "payments.csv").open("w", encoding="utf-8", newline="") as file:
        table = csv.writer(file, lineterminator="\n")
        table.writerow(["payment", "account", "day", "amount", "memo"])
        for number in range(count * 20):
            day = f"2025-{random.randint(1, 12):02}-{random.randint(1, 28):02}"
            memo = nouns(random, 2) + (", urgent" if random.random() < 0.05 else "")
            table.writerow([f"P{number:08}", random.choice(paying), day, random.randrange(10**6) / 100, memo])
