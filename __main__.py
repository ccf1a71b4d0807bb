"""Runs the command line on the `bpy` wheel."""

import sys

from . import register, unregister
from .operators.command_line import run


def main() -> int:
    register()
    try:
        return run(sys.argv[1:])
    finally:
        unregister()  # the 4.5 wheel hangs at exit otherwise


if __name__ == "__main__":
    sys.exit(main())
