"""The examples, and the sessions in the documentation."""

import doctest
import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

import remold

ROOT = Path(__file__).parents[3]
EXAMPLES = ROOT / "examples"


def test_documentation(monkeypatch):
    monkeypatch.chdir(ROOT)
    page = doctest.testfile("docs/python.md", module_relative=False, encoding="utf-8")
    for results in (page, doctest.testmod(remold)):
        assert results.attempted and not results.failed


def test_loans():
    assert subprocess.check_output([sys.executable, EXAMPLES / "python/loans.py"], text=True).splitlines()[
        1:
    ] == [
        '{"reminders":[{"card":"L-3105","due":"2031-06-01"}]}',
        "['Friday', 'Monday']",
        "invalid_value at column 10, from a ValueError",
    ]


@pytest.mark.spark
def test_spark_job(tmp_path):
    cases = json.loads((EXAMPLES / "rental-overdue.cases.json").read_text())["cases"] * 5000
    source, destination = tmp_path / "in.jsonl", tmp_path / "out"
    source.write_text("".join(json.dumps(case["input"]) + "\n" for case in cases) + "not JSON\n")
    settings = "--master local[2] --conf spark.ui.enabled=false pyspark-shell"
    environment = {
        "PYSPARK_SUBMIT_ARGS": settings,
        "PYSPARK_PYTHON": sys.executable,
        "SPARK_LOCAL_IP": "127.0.0.1",
    }
    job = [EXAMPLES / "python/spark_job.py", EXAMPLES / "rental-overdue.pipeline.json", source, destination]
    printed = subprocess.check_output(
        [sys.executable, *job], env=os.environ | environment, cwd=tmp_path, text=True
    )
    parts = sorted(destination.glob("part-*"))
    written = [json.loads(line) for part in parts for line in part.read_text().splitlines()]
    assert (printed, len(parts)) == ("failed records: 1\n", 2)
    assert written == [document for case in cases for document in case["outputs"]]
