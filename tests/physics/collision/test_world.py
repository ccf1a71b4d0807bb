from math import inf, nan, pi, sqrt

import numpy as np
import pytest
from pytest import approx

from support import geometry
from support.geometry import ball, box, floor, moved, translation, world_of
from support.shapes import REACH, every_shape
from wheelcaster.physics import Box, Capsule, Cylinder, CylinderCaster, Sphere, World
from wheelcaster.physics.collision import MAX_TRIANGLES
from wheelcaster.physics.collision.cache.triangle_cache import TriangleCache
from wheelcaster.physics.vectors import DOWN, UP

CUBE = box((-1, -1, -1), (1, 1, 1))


@pytest.fixture
def storeys():
    return world_of(floor(z=0), floor(z=2), floor(z=1))


def test_all_hits_come_nearest_first_one_for_each_collider(storeys):
    storeys.add_mesh(*box((-1, -1, -3), (1, 1, -2)))
    assert [hit.distance for hit in storeys.raycast_all((0, 0, 5), DOWN)] == approx([3, 4, 5, 7])
    hits = storeys.sweep_all(Sphere(0.5), (0, 0, 5), DOWN, 4)
    assert [hit.distance for hit in hits] == approx([2.5, 3.5])


def test_a_line_ends_where_it_says(storeys):
    assert storeys.linecast((0, 0, 3), (0, 0, 2.001)) is None
    assert storeys.linecast((0, 0, 3), (4, 0, 1)).point == approx((2, 0, 2))


def test_every_query_can_leave_colliders_out(storeys):
    ground, top, middle = storeys.colliders
    without = {"exclude": [top]}
    assert storeys.raycast((0, 0, 5), DOWN, **without).collider is middle
    assert storeys.linecast((0, 0, 5), (0, 0, -1), **without).collider is middle
    assert storeys.sweep(Sphere(0.2), (0, 0, 5), DOWN, 9, **without).collider is middle
    assert [hit.collider for hit in storeys.raycast_all((0, 0, 5), DOWN, **without)] == [middle, ground]
    assert storeys.closest_point((0, 0, 5), **without).collider is middle
    assert not storeys.intersects(Sphere(0.2), (0, 0, 2), **without)
    assert not storeys.overlap(Sphere(0.2), (0, 0, 2), **without)


@every_shape
def test_overlaps_come_deepest_first_and_a_touch_is_none(shape):
    world = world_of(floor(z=0), floor(z=0.1))
    assert [hit.depth for hit in world.overlap(shape, (0, 0, REACH - 0.05))] == approx([0.15, 0.05])
    assert not world.intersects(shape, (0, 0, REACH + 0.1))
    assert world.intersects(shape, (0, 0, REACH + 0.0999))


def test_only_closed_meshes_contain_a_point():
    open_box = (CUBE[0], CUBE[1][2:])
    world = world_of(CUBE, ball(3), open_box, (CUBE[0] * 2, CUBE[1][:, ::-1]))
    cube, sphere, _, inside_out = world.colliders
    assert world.contains((0, 0, 0)) == [cube, sphere, inside_out]
    assert world.contains((1.5, 0, 0)) == [sphere, inside_out]
    assert world.contains((2.9, 2.9, 0)) == []


@every_shape
def test_only_a_solid_collider_overlaps_what_is_wholly_inside(shape):
    assert not world_of(CUBE).overlap(shape, (0, 0, 0.5))
    (hit,) = world_of(CUBE, solid=True).overlap(shape, (0, 0, 0.5))
    assert (hit.depth, *hit.normal) == approx((0.5 + REACH, *UP))


def test_instances_share_a_mesh_under_any_affine_matrix():
    world = World()
    original = world.add_mesh(*CUBE, name="Cube", friction=0.5)
    matrix = translation((10, 0, 0)) @ np.diag((-2, 1, 3, 1))
    copy = world.add_instance(original, matrix)
    hit = world.sweep(Sphere(0.5), (11.5, 0, 9), DOWN, 20)
    assert (hit.collider, hit.distance, hit.friction) == (copy, approx(5.5), 0.5)
    assert copy.mesh is original.mesh


@pytest.mark.parametrize("crowd", [0, 100])
def test_queries_see_every_change(crowd):
    world = world_of(*(moved(CUBE, (3 * index + 50, 0, 0)) for index in range(crowd)))
    lift, near = world.add_mesh(*floor(4)), TriangleCache(world)

    def levels():
        hits = world.raycast((0, 0, 5), DOWN, 7), near.raycast((0.0, 0.0, 5.0), DOWN, 7.0)
        return [hit and round(hit.point[2], 9) for hit in hits]

    assert levels() == [0, 0]
    lift.set_pose(translation((0, 0, 1)), velocity=(0, 0, 2), angular_velocity=(0, 0, 1))
    assert levels() == [1, 1]
    assert lift.velocity_at((1, 0, 1)) == approx((0, 1, 2))
    lift.set_vertices(floor(4, z=2)[0])
    assert levels() == [3, 3]
    world.remove(lift)
    assert levels() == [None, None]


def test_the_casters_mesh_is_a_tread_that_faces_outward_and_its_cast_is_round():
    caster = CylinderCaster(0.5, 0.2, resolution=8)
    vertices, triangles = caster.mesh()
    assert vertices[:6] == approx(
        np.array([(x, -0.5 * np.cos(a), 0.5 * np.sin(a)) for a in (0, pi / 4, pi / 2) for x in (-0.1, 0.1)])
    )
    assert triangles[-2:].tolist() == [[14, 15, 0], [15, 1, 0]]
    a, b, c = vertices[triangles].transpose(1, 0, 2)
    assert ((np.cross(b - a, c - a) * (a + b + c)).sum(axis=1) > 0).all()
    between_corners = (np.cos(pi / 16), np.sin(pi / 16), 0, 0)
    assert caster.cast(world_of(floor()), (0, 0, 2), DOWN, 3, between_corners).distance == approx(1.5)
    leaning = (np.cos(pi / 8), 0, np.sin(pi / 8), 0)
    assert caster.cast(world_of(floor()), (0, 0, 2), DOWN, 3, leaning).distance == approx(2 - 0.6 * sqrt(0.5))


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("radius", lambda world: Sphere(0)),
        ("width", lambda world: Cylinder(1, nan)),
        ("height", lambda world: Capsule(1, 1)),
        ("size", lambda world: Box((1, -1, 1))),
        ("resolution", lambda world: CylinderCaster(1, 1, 7)),
        ("origin", lambda world: world.raycast((0, nan, 0), DOWN)),
        ("direction", lambda world: world.raycast(UP, (0, 0, 0))),
        ("distance", lambda world: world.sweep(Sphere(1), UP, DOWN, -1)),
        ("distance", lambda world: world.closest_point(UP, nan)),
        ("rotation", lambda world: world.overlap(Sphere(1), UP, (0, 0, 0, 0))),
        ("shape", lambda world: world.sweep("ball", UP, DOWN, 1)),
        ("exclude", lambda world: world.raycast(UP, DOWN, exclude=["floor"])),
        ("vertices", lambda world: world.add_mesh([(0, 0, inf)] * 3, [(0, 1, 2)])),
        ("triangles", lambda world: world.add_mesh(CUBE[0], [(0, 1, 8)])),
        ("friction", lambda world: world.add_mesh(*CUBE, friction=-1)),
        ("matrix", lambda world: world.add_mesh(*CUBE, matrix=np.zeros((4, 4)))),
        ("collider", lambda world: world.remove(world_of(CUBE).colliders[0])),
    ],
)
def test_a_bad_argument_is_named_and_changes_nothing(name, call):
    world = world_of(floor())
    with pytest.raises(ValueError, match=name):
        call(world)
    assert len(world.colliders) == 1


def test_too_many_triangles_are_refused_before_they_are_copied():
    endless = np.broadcast_to(np.array((0, 1, 2)), (MAX_TRIANGLES + 1, 3))
    with pytest.raises(ValueError, match="limit"):
        World().add_mesh(geometry.floor()[0], endless)
