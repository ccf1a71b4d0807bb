"""A random walk with jumps, 20,000 steps on each of four levels."""

from benchmarks.report import Row
from support.random_walk import LEVELS, judge, shared_level
from wheelcaster.physics.character import CharacterSpec


def measure():
    for name in LEVELS:
        verdict = judge(shared_level(name), CharacterSpec(), 20_000)
        work = f"Character, 20,000 steps and {verdict.walked:.0f} m on `{name}`"
        yield Row(f"{work}: deepest in a surface", verdict.deepest * 1000, "mm", target=1)
        yield Row(f"{work}: steps through a surface", verdict.crossings, "", target=0)
        yield Row(f"{work}: times stuck", verdict.stuck, "", target=0)
