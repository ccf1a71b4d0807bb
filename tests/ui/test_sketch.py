from math import dist, pi

import numpy as np
from pytest import approx

from wheelcaster.physics.vectors import IDENTITY, from_rotation_vector
from wheelcaster.ui.overlay.sketch import Sketch

QUARTER_TURN_ABOUT_Z = from_rotation_vector((0, 0, pi / 2))


def ends(sketch):
    return np.concatenate(list(sketch.lines.values()))


def test_cylinder_lies_along_its_turned_axle():
    sketch = Sketch()
    sketch.cylinder((1, 2, 3), QUARTER_TURN_ABOUT_Z, 0.4, 0.2, "shape")
    x, y, z = (ends(sketch) - (1, 2, 3)).T
    assert np.hypot(x, z) == approx(0.4)
    assert abs(y) == approx(0.1)


def test_capsule_keeps_its_radius_from_its_spine():
    sketch = Sketch()
    sketch.capsule((0, 0, 0), IDENTITY, 0.3, 1.8, "shape")
    x, y, z = ends(sketch).T
    assert np.linalg.norm((x, y, z - z.clip(-0.6, 0.6)), axis=0) == approx(0.3)
    assert (z.min(), z.max()) == approx((-0.9, 0.9))


def test_box_has_four_edges_of_each_length():
    sketch = Sketch()
    sketch.box((0, 0, 0), QUARTER_TURN_ABOUT_Z, (1, 2, 3), "shape")
    lengths = sorted(dist(*edge) for edge in ends(sketch).reshape(-1, 2, 3))
    assert lengths == approx([1] * 4 + [2] * 4 + [3] * 4)


def test_arrow_of_no_length_draws_nothing():
    sketch = Sketch()
    sketch.arrow((1, 1, 1), (0, 0, 0), "shape")
    assert not sketch.lines
