#!/usr/bin/env python3
"""Measures remold against its peers. docs/performance.md gives the method.

The exit status is 1 if a contestant fails or gives a different result. A missed target is only reported.
"""

import argparse
import re
import subprocess
import sys
import time
from pathlib import Path

from suite import report, targets
from suite.builds import Remold
from suite.settings import FULL, QUICK, Failed, Unavailable
from suite.workloads import Suite


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add("--only", metavar="PATTERN", type=re.compile, help="run workloads whose names match this regex")
    add("--list", action="store_true", help="print the workloads' names")
    add("--quick", action="store_true", help="tiny inputs and no warming: checks outputs, times mean nothing")
    add("--prebuilt", metavar="DIR", type=Path, help="take remold and examples/contestant from DIR")
    add("--publish", action="store_true", help="rewrite the results and the chart in docs/performance.md")
    arguments = parser.parse_args()
    if arguments.publish and (arguments.only or arguments.quick):
        parser.error("--publish needs a full run, without --only or --quick")
    return arguments


def main() -> int:
    arguments = parse_arguments()
    suite = Suite(Remold(arguments.prebuilt), QUICK if arguments.quick else FULL)
    workloads = list(suite.workloads())
    chosen = [each for each in workloads if not arguments.only or arguments.only.search(each.name)]
    if not chosen:
        sys.exit("no workload matches; --list prints their names")
    if arguments.list:
        print(*(workload.name for workload in chosen), sep="\n")
        return 0
    suite.remold.prepare()

    results: targets.Results = {}
    failures = []
    began = time.monotonic()
    for workload in chosen:
        print(f"[{time.monotonic() - began:3.0f} s] {workload.name}", file=sys.stderr)
        try:
            measured = workload.measure()
            results[workload.name] = targets.fastest_by_name(measured)
            if len(measured) > 1:
                rates = ", ".join(f"{result.name} {report.figure(result.rate)}" for result in measured)
                print(f"        MB/s: {rates}", file=sys.stderr)
        except Unavailable as reason:
            print(f"        skipped: {reason}", file=sys.stderr)
        except (Failed, subprocess.CalledProcessError, BrokenPipeError) as reason:
            print(f"        FAILED: {reason}", file=sys.stderr)
            failures.append(workload.name)

    verdicts = targets.judge(suite, workloads, results)
    shown = [verdict for verdict in verdicts if verdict.measured is not None or not arguments.only]
    text = "".join(report.tables(workloads, results, shown))
    print(f"\n{text}", end="")
    if arguments.publish:
        missing = [each.name for each in workloads if each.name not in results]
        report.publish(text, results, [f"{name} (failed)" if name in failures else name for name in missing])
    if failures:
        print(f"FAILED: {'; '.join(failures)}", file=sys.stderr)
    return 1 if failures else 0


if __name__ == "__main__":
    sys.exit(main())
