"""A character's keyed move adds to that of its path."""

from math import pi

import numpy as np
from pytest import approx

from support.geometry import floor, world_of
from support.paths import DT, straight
from wheelcaster.physics import Character, CharacterSpec
from wheelcaster.physics.path import PathWalker


def test_a_keyed_move_along_the_path_adds_to_the_walkers_speed():
    character = Character(world_of(floor()), CharacterSpec(), (0, 0, 0))
    walker, places = PathWalker(character, [straight(20)], -pi / 2), []
    for _ in range(round(1.5 / DT)):
        character.step(DT, walker.move(DT, 1.0, (0, -0.5)))
        places.append(character.position)
    assert np.subtract(places[-1], places[-2]) / DT == approx((0, -1.5, 0), abs=1e-3)
