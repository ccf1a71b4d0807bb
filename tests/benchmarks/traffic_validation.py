"""Prints the table of junctions for docs/validation.md: what ours pass, beside what SUMO's do."""

import sys
from pathlib import Path

sys.path[0] = str(Path(__file__).resolve().parents[1])

SECONDS = 1400  # twenty cycles of the signals


def main():
    import bpy  # noqa: F401 (under the wheel, `mathutils` imports only after it)

    from benchmarks import sumo
    from support.junction_trials import TRIALS, run_trial

    print("| Cars an hour | Wheelcaster | SUMO | Apart by | SUMO, with our measures |\n|---|---|---|---|---|")
    for name, trial in TRIALS.items():
        ours, theirs = run_trial(trial, SECONDS)[1], sumo.capacity(trial, SECONDS)
        alike = sumo.capacity(trial, SECONDS, sumo.LIKE_OURS, step=0.2)
        print(
            f"| {name} | {ours:,.0f} | {theirs:,.0f} | {ours / theirs - 1:+.0%} | {alike:,.0f} |", flush=True
        )


if __name__ == "__main__":
    main()
