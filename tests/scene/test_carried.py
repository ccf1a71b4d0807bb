"""Rigs, paths and loose meshes that travel with something else, or lie in a rig's way from the start."""

from math import inf

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support import scenes
from support.rigs import add_character, add_floor, add_vehicle, key, keys_of, matrix_at, position_at
from wheelcaster.scene import bake
from wheelcaster.scene.paths import path_settings
from wheelcaster.scene.rig.rigs import starts_in
from wheelcaster.scene.scenery import Scenery
from wheelcaster.scene.simulate import simulation
from wheelcaster.scene.simulate.trajectory import Trajectory


def driving(preset="sedan", speed=10):
    rig = add_vehicle(preset)
    rig.start.wheelcaster.start_speed, rig.start.wheelcaster.throttle = speed, 0.3
    return rig


def test_a_passenger_stays_in_its_seat_however_often_it_is_baked(scene):
    scene.frame_end = 12
    add_floor()
    bike, rider = driving("motorcycle"), add_character(location=(5, 0, 0))
    bake()
    rider.start.parent, rider.start.location = bike.body, (0, 0.2, 0.5)
    keys = []
    for _ in range(2):
        bake()
        keys.append(keys_of(bike.body, rider.body))
        assert position_at(rider.body, 12) == approx(matrix_at(bike.body, 12) @ Vector((0, 0.2, 0.5)))
    assert keys[0] == keys[1]
    assert position_at(bike.body, 12)[1] < -4


def test_a_rig_that_leaves_the_one_it_is_parented_to_goes_its_own_way(scene):
    scene.frame_end = 13
    add_floor()
    car, walker = driving(), add_character()
    walker.start.parent, walker.start.location, walker.start.wheelcaster.move = car.body, (3, 0, 0), (1, 0)
    keys = []
    for _ in range(2):
        bake()
        keys.append(keys_of(walker.body))
        assert position_at(walker.body, 13) == approx((3.5, 0, 0), abs=0.1)
    assert keys[0] == keys[1]


@pytest.mark.slow
def test_the_model_of_a_removed_rig_does_not_pin_a_new_one_and_is_solid_once_they_are_apart(scene):
    scene.frame_end = 110
    add_floor()
    add_vehicle()
    bpy.ops.wheelcaster.remove_rig()
    bpy.ops.mesh.primitive_cube_add(location=(0, -300, 0))
    car = add_vehicle(location=(50, 0, 0))
    car.start.location.x = 0
    key(car.start, "throttle", {1: 1, 24: 1, 25: -1})
    car.start.wheelcaster.start_speed = 3
    notes = [note.text for note in bake().notes]
    ys = [position_at(car.body, frame)[1] for frame in range(1, 111, 4)]
    assert min(ys) < -7
    assert -5 < max(ys[10:]) < -4  # It backs into the old body, a car's length from where it began.
    assert sum("until they are apart" in text for text in notes) == 1


def ferry(turn):
    deck = add_floor(60)
    scenes.key(deck, "location", 0, {1: 0, 13: 0.25, 25: 1, 73: 5})
    scenes.key(deck, "rotation_euler", 2, {1: 0, 13: 0, 73: turn})
    path = scenes.curve_through([(0, 2, 0), (0, -25, 0)])
    path.parent = deck
    return deck, path


@pytest.mark.parametrize(("way", "miss"), [("walk", 0.02), ("guided", 0.01), ("driven", 0.2)])
def test_a_path_moves_with_its_parent(scene, way, miss):
    scene.frame_end = 61
    deck, path = ferry(0.15)
    rig = add_character() if way == "walk" else add_vehicle()
    settings = rig.start.wheelcaster
    settings.path, settings.target_speed, settings.follow.guided = path, 2, way == "guided"
    settings.start_speed = 2
    bake()
    x, y, _ = matrix_at(deck, 61).inverted() @ matrix_at(rig.body, 61).translation
    assert (x, y) == (approx(0, abs=miss), approx(-2 * 60 / 24, abs=0.5))


def in_a_strip(rig):
    key(rig.start, "target_speed", {1: 3, 10: 12})
    data = rig.start.animation_data
    data.nla_tracks.new().strips.new("Speed", 1, data.action)
    data.action = None


def behind_a_gate(_rig):
    bpy.ops.mesh.primitive_cube_add(location=(0, -7, 1))
    scenes.key(bpy.context.object, "location", 2, {1: 1, 8: 5, 39: 5, 40: 1})


def aboard(rig):
    rig.start.parent, rig.start.wheelcaster.path = ferry(0.1)


@pytest.mark.parametrize("setting", [in_a_strip, behind_a_gate, aboard])
def test_the_preview_is_what_will_be_baked_and_leaves_the_frame_alone(scene, setting):
    scene.frame_end = 36
    add_floor(location=(0, 0, -0.01))
    rig = add_vehicle()
    settings = rig.start.wheelcaster
    settings.path, settings.start_speed = scenes.curve_through([(0, 0, 0), (0, -90, 0)]), 8
    setting(rig)
    scene.frame_set(40)
    unkeyed = scenes.link("Posed")
    scenes.key(unkeyed, "location", 0, {1: 0})
    world = Scenery(scene, bpy.context.evaluated_depsgraph_get()).world
    unkeyed.location.x = 7
    trajectory = Trajectory(scene, bpy.context.view_layer, rig.start, world)
    trajectory.advance(scene, inf)
    assert (scene.frame_current, unkeyed.location.x, len(bpy.data.scenes)) == (40, 7, 1)
    bake()
    assert np.array(trajectory.samples[-1].position) == approx(position_at(rig.body, 36), abs=2e-3)


def test_all_paths_are_read_in_one_pass(scene, monkeypatch):
    scene.frame_end, passes, read_all = 2, [], path_settings.read_all_lines
    for module in (path_settings, simulation):
        monkeypatch.setattr(
            module, "read_all_lines", lambda *given: passes.append(1) or read_all(*given), raising=False
        )
    add_floor()
    for x in (0, 2, 4):
        walker = add_character(location=(x, 0, 0))
        walker.start.wheelcaster.path = scenes.curve_through([(x, 0, 0), (x, -9, 0)])
    simulation.SceneSimulation(scene, bpy.context.view_layer, starts_in(scene))
    assert len(passes) == 1
