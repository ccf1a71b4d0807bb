import bmesh
import numpy as np
import pytest
from mathutils import Vector
from mathutils.bvhtree import BVHTree
from pytest import approx

from wheelcaster.physics.vehicle import PRESETS, VehicleSpec
from wheelcaster.scene.models import character_figure, proving_ground, vehicle_shell, wheel_mesh


def points(mesh):
    return np.array([vertex.co for vertex in mesh.vertices], np.float64)


def tree(mesh):
    return BVHTree.FromPolygons(points(mesh).tolist(), [face.vertices for face in mesh.polygons])


def share_facing_outward(mesh):
    """Of rays from all round toward the middle, the share that first meet a face's front."""
    middle, faces = points(mesh).mean(axis=0), tree(mesh)
    directions = [Vector(each).normalized() for each in np.random.default_rng(1).normal(size=(400, 3))]
    hits = [(faces.ray_cast(Vector(middle) + 20 * each, -each)[1], each) for each in directions]
    return np.mean([normal.dot(each) > 0 for normal, each in hits if normal])


@pytest.mark.parametrize("preset", PRESETS)
def test_shell_fills_the_bounds_of_its_hull_and_faces_outward(scene, preset):
    mesh, hull = vehicle_shell(preset), np.array(VehicleSpec.preset(preset).hull)
    assert points(mesh).min(axis=0) == approx(hull.min(axis=0), abs=0.01)
    assert points(mesh).max(axis=0) == approx(hull.max(axis=0), abs=0.01)
    assert share_facing_outward(mesh) == 1
    assert not mesh.validate()


@pytest.mark.parametrize("preset", PRESETS)
def test_shell_leaves_room_for_its_wheels(scene, preset):
    shell = tree(vehicle_shell(preset))
    for wheel in VehicleSpec.preset(preset).wheels:
        mesh = wheel_mesh(wheel.radius, wheel.width)
        for vertex in mesh.vertices:
            vertex.co += Vector(wheel.center) + Vector((0, 0, wheel.bump_travel / 2))
        assert not shell.overlap(tree(mesh))


@pytest.mark.parametrize(("radius", "width"), [(0.33, 0.22), (0.02, 0.03), (1.5, 0.2)])
def test_wheel_fills_its_cylinder_and_no_more(scene, radius, width):
    mesh = wheel_mesh(radius, width)
    x, y, z = points(mesh).T
    assert np.hypot(y, z).max() == approx(radius, rel=1e-6)
    assert (x.min(), x.max()) == approx((-width / 2, width / 2), rel=1e-6)
    assert share_facing_outward(mesh) == 1


def test_figure_stands_within_its_radius_and_height(scene):
    mesh = character_figure(0.5, 1.2)
    x, y, z = points(mesh).T
    assert (z.min(), z.max()) == approx((0, 1.2), abs=1e-6)
    assert np.hypot(x, y).max() <= 0.5
    assert share_facing_outward(mesh) == 1


def test_models_share_their_materials(scene):
    assert wheel_mesh(0.3, 0.2).materials[:] == wheel_mesh(0.5, 0.3).materials[:]


def test_proving_ground_is_one_flat_sheet_under_its_obstacles(scene):
    root = proving_ground(scene.collection)
    sheet = bmesh.new()
    for obj in (root, scene.objects["Ice"]):
        sheet.from_mesh(obj.data)
    assert all(vertex.co.z == 0 for vertex in sheet.verts)
    assert all(face.normal.z > 0 for face in sheet.faces)
    assert sum(face.calc_area() for face in sheet.faces) == approx(
        np.ptp(points(root.data), axis=0)[:2].prod()
    )
    for obj in root.children:
        if obj.name != "Ice":
            assert tree(obj.data).find_nearest((0, 0, 0))[3] > 6
            normals = [
                tree(obj.data).ray_cast(f.center + Vector((0, 0, 9)), (0, 0, -1))[1]
                for f in obj.data.polygons[:20]
            ]
            assert all(normal.z > -1e-6 for normal in normals if normal)
