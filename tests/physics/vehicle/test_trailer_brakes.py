"""A trailer's handbrake follows its tractor's."""

from pytest import approx

from support.trailers import CARAVAN, Combination


def test_the_tractors_handbrake_brakes_the_trailers_wheels_until_it_is_released():
    train = Combination(CARAVAN, speed=10).drive(0.5, handbrake=1)
    spec = train.trailer.spec

    def braking():
        """In g of the trailer's own weight. It travels toward -Y."""
        return sum(wheel.force[1] for wheel in train.trailer.wheels) / (spec.mass * 9.81)

    assert braking() == approx(spec.handbrake_strength, rel=0.2)
    train.drive(0.5)
    assert abs(braking()) < 0.05
