"""Runs a spec over JSON Lines on Spark: `spark-submit spark_job.py SPEC INPUT OUTPUT`.

The driver compiles the spec, so a mistake in it stops the job at once. The transform travels in a pickle:
executors need the `remold` package, but not the spec's files.
"""

import sys
from collections.abc import Iterable, Iterator
from itertools import islice
from pathlib import Path

from pyspark import SparkContext

import remold

BATCH_RECORDS = 4096


def main(spec: str, source: str, destination: str) -> None:
    transform = remold.compile(Path(spec))
    with SparkContext(appName="remold") as spark:
        # A broadcast is unpickled, and so compiled, once in each worker and not once for each task.
        shared, failures = spark.broadcast(transform), spark.accumulator(0)

        def run(lines: Iterable[str]) -> Iterator[str]:
            lines = iter(lines)
            while batch := list(islice(lines, BATCH_RECORDS)):
                output = shared.value.run_lines("\n".join(batch), on_error=lambda _: failures.add(1))
                yield from output.split("\n")[:-1]

        spark.textFile(source).mapPartitions(run).saveAsTextFile(destination)
        print(f"failed records: {failures.value}")


if __name__ == "__main__":
    main(*sys.argv[1:])
