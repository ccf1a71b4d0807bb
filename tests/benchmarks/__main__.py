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
    lines = ["", "| Work | Wheelcaster | Peer | Ratio | At most |", "|---|---|---|---|---|"]
    try:
        for topic in topics:
            for row in importlib.import_module(f"benchmarks.{topic}").measure():
                lines.append(row.markdown())
                print("Measured:", lines[-1], file=sys.stderr, flush=True)
    finally:
        wheelcaster.unregister()
    print("\n".join(lines))


main()
