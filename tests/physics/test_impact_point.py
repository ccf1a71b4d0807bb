"""An impact lies where two things pressed hardest, and sums all of their contacts."""

from dataclasses import replace

from pytest import approx

from support.vehicles import SEDAN, G, plain, turn
from wheelcaster.physics import Simulation, Vehicle


def test_a_car_on_a_three_cornered_roof_presses_hardest_with_the_corner_nearest_its_centre_of_mass():
    roof = [(0, -1.5, 1.3), (-0.8, 1, 1.3), (0.8, 1, 1.3)]
    hull = [*roof, *((x, y, 0.3) for x in (-0.9, 0.9) for y in (-2, 2))]
    spec = replace(SEDAN, hull=hull, center_of_mass=(0, -0.5, 0.6))  # The front corner bears 60%.
    sim = Simulation(plain())
    sim.add(Vehicle(sim.world, spec, (0, 0, 1.3), turn("Y", 180)))
    for _ in range(30):
        sim.step(1 / 120, {})
    (impact,) = sim.impacts
    assert impact.point == approx((0, -1.5, 0), abs=0.02)
    assert impact.impulse == approx(spec.mass * G / 120, rel=0.02)
