"""Prints the benchmark table. Name topics to run only those: `python tests/benchmarks casts bake`."""

import argparse
import importlib
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[0] = str(HERE.parent)
TOPICS = sorted(
    path.stem for path in HERE.glob("*.py") if "def measure(" in path.read_text() and path.stem[0] != "_"
)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("topics", nargs="*", default=TOPICS, help=", ".join(TOPICS))
    topics = parser.parse_args().topics

    import wheelcaster

    wheelcaster.register()
    try:
        rows = [row for topic in topics for row in importlib.import_module(f"benchmarks.{topic}").measure()]
    finally:
        wheelcaster.unregister()
    print("\n| Work | Wheelcaster | Peer | Ratio | At most |\n|---|---|---|---|---|")
    print("\n".join(row.markdown() for row in rows))


main()
