"""Among many triangles, a query with a skin leaves out only more of the surfaces that it gives."""

import numpy as np
import pytest
from pytest import approx

from support.geometry import terrain, world_of
from wheelcaster.physics import Cylinder
from wheelcaster.physics.collision.cache.triangle_cache import TriangleCache
from wheelcaster.physics.vectors import IDENTITY, from_rotation_vector

WHEEL, SKIN = Cylinder(0.3, 0.2), 1e-4


@pytest.mark.parametrize("bumps", [0.0, 0.004])
def test_a_wheel_in_a_finely_modelled_corner_keeps_the_depth_and_both_surfaces(bumps):
    vertices, triangles = terrain(16, 0.04)
    x, y = (vertices[:, :2] - vertices[:, :2].mean(axis=0)).T
    z = bumps * np.sin(20 * x) * np.sin(30 * y)
    meshes = [np.column_stack([x, y, z]), np.column_stack([0.1 + z, x, y / 8 + 0.04])]
    cache = TriangleCache(world_of(*((mesh, triangles) for mesh in meshes)))
    place, turn = (0.002, 0.013, 0.298), from_rotation_vector((0.0, 0.01, 0.02))
    touching = [cache.contacts(WHEEL, place, turn, 0.005, skin) for skin in (0.0, SKIN)]
    course = (WHEEL, (-0.02, 0.013, 0.31), (0.8, 0.0, -0.6), 0.03, IDENTITY, 0.03)
    for every, kept in (touching, [cache.sweep_each(*course, skin) for skin in (0.0, SKIN)]):
        assert (kept[0].distance, kept[0].depth) == approx((every[0].distance, every[0].depth), abs=2 * SKIN)
        assert len({hit.collider for hit in kept}) == 2 and len(kept) < len(every) / 2
        given = {(hit.collider, hit.triangle) for hit in kept}
        for hit in (each for each in every if (each.collider, each.triangle) not in given):
            heights = (np.subtract(hit.point, front.point) @ front.normal for front in kept)
            assert min(heights) <= SKIN * 1.001
