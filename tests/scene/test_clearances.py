"""Clearances are those of the real meshes, and only a rig that asks for them is told."""

import json
from math import inf

import bpy
import numpy as np
import pytest

from support.rigs import add_character, add_floor, add_vehicle, position_at
from support.scenes import key, link
from support.yards import (
    BUS_SIDE,
    MIRROR_FOOT,
    MIRROR_TIP,
    block,
    drive,
    mirrored_bus,
    model_points,
    placed,
    semi,
)
from wheelcaster import scene as api
from wheelcaster.scene.baking.extras.fit.clearances import stored
from wheelcaster.scene.cli import headless
from wheelcaster.ui.overlay import clearances as overlay


@pytest.fixture
def bus(scene):
    add_floor()
    return mirrored_bus()


def clearance_notes(notes):
    return [note for note in notes if note.kind == api.Kind.CLEARANCE]


@pytest.mark.slow
def test_a_wall_a_canopy_and_a_ramp_are_as_near_as_the_meshes_say(bus):
    wall = block("Wall", (BUS_SIDE + 0.06, 3), (-8, -6.5), (0, 1.2))
    canopy = block("Canopy", (-3, 3), (-7, -6), (3.4, 3.6))
    mesh = bpy.data.meshes.new("Ramp")
    mesh.from_pydata([(-5, -9, 0), (5, -9, 0), (5, -25, 2), (-5, -25, 2)], [], [(0, 1, 2, 3)])
    ramp = link("Ramp", mesh)
    drive(bus, [(0, -3), (0, -24)], 3, 56)
    assert api.bake().impacts == []
    points, least = model_points(bus), np.full((57, 3), inf)
    for frame in range(1, 57):
        x, y, z = placed(points, bus.body, frame).T
        beside = np.hypot(BUS_SIDE + 0.06 - x, np.abs(y + 7.25).clip(0.75) - 0.75)[z < 1.2]
        under = (3.4 - z)[np.abs(y + 6.5) < 0.5]
        least[frame] = beside.min(), under.min(initial=inf), (z - ((-9 - y) / 8).clip(0)).min()
    found = api.clearances(bus.start)
    for gap, obj, column in zip(
        (found.side, found.head, found.ground), (wall, canopy, ramp), least.T, strict=True
    ):
        assert (gap.object, gap.distance) == (obj, pytest.approx(column.min(), abs=0.005))
        assert column[gap.frame] == pytest.approx(gap.distance, abs=0.01)
        assert np.linalg.norm(np.subtract(*gap.ends)) == pytest.approx(gap.distance, abs=1e-3)
    assert found.side.distance == pytest.approx(0.06, abs=0.005)


def test_a_post_that_a_mirror_passes_between_two_keys_is_found(bus):
    post = block("Post", (MIRROR_TIP + 0.03, 2), (-7.52, -7.5), (0, 4))
    drive(bus, [(0, -3), (0, -60)], 20, 6, guided=True)
    api.bake()
    mirror = [position_at(bus.body, frame)[1] - 5.425 for frame in range(1, 7)]
    assert np.abs(np.add(mirror, 7.51)).min() > 0.2
    side = api.clearances(bus.start).side
    assert (side.object, side.distance) == (post, pytest.approx(0.03, abs=0.005))


def test_a_bake_tells_only_a_rig_that_asks(bus, scene):
    wall = block("Wall", (BUS_SIDE + 0.06, 3), (-9, -5), (0, MIRROR_FOOT - 0.5))
    other = block("Fence", (-BUS_SIDE - 0.2, -3), (-9, -5), (0, 1))
    scene.frame_end = 3
    assert (api.bake().notes, stored(bus.start)) == ([], {})
    delivery = bus.start.wheelcaster.delivery
    delivery.clearances, delivery.margin = True, 0.25
    assert api.is_stale(bus.start)
    assert [note.other for note in api.bake().warnings] == [wall, other]
    assert not api.is_stale(bus.start)
    assert (stored(bus.start)["side"]["object"], stored(bus.start)["head"]) == ("Wall", None)
    bpy.context.view_layer.objects.active = bus.body
    assert [label.text.split()[0] for label in overlay.paint(bpy.context).labels] == ["Side", "Ground"]
    delivery.margin = 0.1
    (note,) = api.bake().warnings
    assert note.text.startswith('"Bus" has only 6') and 'mm beside "Wall"' in note.text
    api.clear_bake()
    assert stored(bus.start) == {}
    with pytest.raises(api.SceneError, match='"Bus" is not baked'):
        api.clearances(bus.start)


def test_a_hit_gets_no_second_note(bus):
    wall = block("Wall", (-3, 3), (-7, -6), (0, 4))
    drive(bus, [(0, -3), (0, -60)], 3, 8)
    bus.start.wheelcaster.delivery.clearances = True
    assert [note.kind for note in api.bake().warnings if note.other == wall] in (
        [api.Kind.HIT],
        [api.Kind.BLOCKED],
    )
    found = api.clearances(bus.start)
    assert found.side.distance < 0.01 and found.ground.distance > 0.2 and found.head.distance == inf


@pytest.mark.slow
def test_a_trailer_wheel_that_cuts_across_a_footway_is_named(scene):
    add_floor()
    tractor, trailer = semi()
    footway = block("Footway", (3.2, 30), (-8.6, 20), (0, 0.125))
    turn = [(10 - 10 * np.cos(angle), -4 - 10 * np.sin(angle)) for angle in np.linspace(0, np.pi / 2, 5)]
    drive(tractor, [(0, -2), *turn, (14, -14), (40, -14)], 4, 170)
    tractor.start.wheelcaster.delivery.clearances = True
    (note,) = clearance_notes(api.bake().warnings)
    assert (note.subject, note.other) == (trailer.start, footway) and "125 mm" in note.text
    (wheel,) = [wheel for wheel in trailer.wheels if f'"{wheel.name}"' in note.text]
    edges = np.outer((-0.5, 0.5), (wheel.wheelcaster.width, 0, 0))
    over = [any(x > 3.2 and y > -8.6 for x, y, _ in placed(edges, wheel, each)) for each in range(1, 171)]
    assert note.frame == pytest.approx(over.index(True) + 1, abs=1)
    assert [each.text for each in api.clearances(tractor.start).notes] == [note.text]


def test_a_hump_and_the_seams_of_tiles_are_no_kerbs(scene):
    for y in range(-16, 4, 4):
        block("Tile", (-4, 4), (y, y + 4), (-1, 0))
    bpy.ops.mesh.primitive_cylinder_add(
        radius=2, depth=6, vertices=64, location=(0, -4, -1.92), rotation=(0, np.pi / 2, 0)
    )
    car = add_vehicle()
    drive(car, [(0, -1.4), (0, -15)], 6, 30)
    api.bake()
    assert not [note for note in api.clearances(car.start).notes if "kerb" in note.text]


@pytest.mark.slow
def test_a_parked_rig_and_a_gate_that_closes_are_measured(scene):
    add_floor()
    van, parked = add_vehicle("van"), add_vehicle("van", location=(2.4, 0, 0))
    gate = block("Gate", (-1, 1), (-1, 1), (4, 4.2))
    key(gate, "location", 2, {1: 4.1, 4: 2.6, 6: 4.1})
    scene.frame_end = 6
    van.start.wheelcaster.delivery.clearances = True
    api.bake()
    found = api.clearances(van.start)
    assert (found.side.object, found.side.distance) == (parked.start, pytest.approx(0.4, abs=0.02))
    assert (found.head.object, found.head.frame) == (gate, 4)
    assert found.head.distance == pytest.approx(2.5 - 2.3, abs=0.01)
    assert stored(van.start)["head"]["distance"] == pytest.approx(found.head.distance, abs=1e-3)
    assert scene.frame_current == 1


def test_a_hidden_rig_in_centimetres_is_measured_in_metres_with_its_offsets(scene):
    scene.unit_settings.scale_length, scene.frame_end = 0.01, 2
    add_floor()
    van = add_vehicle("van")
    block("Wall", (150, 160), (-500, 500), (0, 300))
    api.bake()
    van.body.delta_location.x, van.body.hide_viewport = 0.2, True
    side = api.clearances(van.start).side
    assert (side.distance, side.ends[1][0]) == pytest.approx((0.3, 150), abs=0.005)


def test_a_character_has_room_beside_it_and_overhead(scene):
    add_floor()
    walker = add_character()
    spec, scene.frame_end = api.spec_of(walker.start), 2
    block("Jamb", (0.5, 0.6), (-1, 1), (0, 2.2))
    block("Lintel", (-1, 1), (-1, 1), (2.2, 2.3))
    api.bake()
    found = api.clearances(walker.start)
    assert (found.side.distance, found.head.distance) == pytest.approx(
        (0.5 - spec.radius, 2.2 - spec.height), abs=0.015
    )
    assert found.ground.distance == inf


def test_the_report_has_clearances_unasked(bus, scene, tmp_path):
    block('Wall "1"', (BUS_SIDE + 0.06, 3), (-4, 4), (0, 1))
    scene.frame_end = 2
    headless.bake_to(scene, [bus.start], None, None, None, print, tmp_path / "out.json", strict=True)
    found = json.loads((tmp_path / "out.json").read_text("utf-8"))["clearances"]["Bus"]
    assert (found["side"]["object"], found["side"]["distance"]) == (
        'Wall "1"',
        pytest.approx(0.06, abs=0.005),
    )
    assert found["head"] is None


def test_measuring_a_bake_leaves_it_up_to_date(bus, scene):
    scene.frame_end = 2
    api.bake()
    bpy.context.view_layer.objects.active = bus.body
    bpy.ops.wheelcaster.measure_clearances()
    assert stored(bus.start)["ground"]["distance"] == pytest.approx(model_points(bus)[:, 2].min(), abs=0.005)
    assert not api.is_stale(bus.start)


def test_a_broken_rig_nearby_does_not_stop_the_measuring(bus, scene):
    scene.frame_end, bus.start.wheelcaster.delivery.clearances = 2, True
    add_vehicle(location=(6, 0, 0)).start.scale.x = 2
    assert [note.kind for note in api.bake().notes] == [api.Kind.SKIPPED]
    assert stored(bus.start)["ground"]["object"] == "Plane"
