"""Ten minutes of random controls on each of two levels."""

from benchmarks.report import Row
from support.vehicle_soak import LEVELS, soak


def measure():
    for level in LEVELS:
        found = soak(level, 600)
        work = f"Off-roader, 10 minutes and {found.distance / 1000:.1f} km on `{level}`"
        yield Row(f"{work}: steps through a surface", found.crossings, "", target=0)
        yield Row(f"{work}: deepest tyre", found.deepest_tyre * 1000, "mm", target=2)
        yield Row(f"{work}: largest rise in energy beyond the engine's work", found.energy_gain, "J/kg")
