"""The benchmark suite. `run.py` is its entry point, and docs/performance.md gives the method."""
