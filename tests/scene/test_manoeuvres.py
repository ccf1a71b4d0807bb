"""Route To for vehicles. What it promises is checked on the driven bake."""

from math import degrees, nan, pi, sin

import bpy
import numpy as np
import pytest
from pytest import approx

from support import manoeuvres as places
from support.manoeuvres import block, car, open_ground
from support.rigs import add_character, add_floor, key, matrix_at
from wheelcaster import scene as api
from wheelcaster.scene import Kind, SceneError
from wheelcaster.scene.edit.manoeuvring import VehicleRouter
from wheelcaster.scene.rig.rigs import Rig


def drive(start, goal):
    """Routes and bakes it, and checks the margin and the end. Gives the number of reversals."""
    notes = places.route(start, goal) + list(api.bake([start]).notes)
    assert not [note.text for note in notes if note.is_warning]
    metres, angle = places.misses(start, goal)
    assert metres < 0.1
    assert degrees(angle) < 1
    found = api.clearances(start)
    assert min(found.side.distance, found.head.distance) >= goal.get("margin", 0.2)
    return sum(mark.reverse for mark in start.wheelcaster.follow.marks)


def last_move(start):
    """How far it went forward in the last three seconds."""
    body, last = Rig.of(start).body, bpy.context.scene.frame_end
    return -(matrix_at(body, last - 72).inverted() @ matrix_at(body, last)).translation.y


@pytest.mark.slow
def test_a_car_parks_between_two_that_stand(scene):
    start, goal = places.parking()
    assert 1 <= drive(start, goal) <= 2


@pytest.mark.slow
def test_a_car_turns_in_the_road_in_three_points(scene):
    assert drive(*places.road()) == 2


@pytest.mark.slow
def test_a_semi_trailer_is_backed_into_a_dock(scene):
    start, goal = places.dock()
    assert drive(start, goal) <= 1
    assert last_move(start) < 0


@pytest.mark.slow
def test_a_car_goes_up_a_garage_to_the_floor_above(scene):
    assert drive(*places.garage("offroad")) == 0


@pytest.mark.slow
def test_a_gate_and_a_beam_with_little_to_spare_are_passed(scene):
    start, goal = places.yard_with_gate(0.08)
    block("Beam", (-4, -0.2, places.size_of(start)[2] + 0.25), (4, 0.2, 3))
    assert drive(start, goal) == 0


@pytest.mark.slow
def test_it_arrives_backward_on_hills_in_a_scene_of_centimetres(scene):
    def height(x, y):
        return 60 * sin(x / 500) * sin(y / 700) + 0.06 * x

    scene.unit_settings.scale_length = 0.01
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=40, y_subdivisions=40, size=5000)
    for vertex in bpy.context.object.data.vertices:
        vertex.co.z = height(*vertex.co.xy)
    start = car()
    drive(start, {"location": (500, -300, height(500, -300)), "heading": -pi / 2, "reverse": True})
    assert last_move(start) < 0


@pytest.mark.slow
def test_a_forklift_that_stalls_short_of_its_stop_creeps_on(scene):
    drive(*open_ground("forklift", location=(3, -3, 0), heading=0.0, reverse=True))


@pytest.mark.parametrize(
    ("build", "size", "name"),
    [
        pytest.param(places.yard_with_gate, -0.05, "Gate Post", marks=pytest.mark.slow),
        (places.yard_with_gate, -1.0, "Gate Post"),
        (places.yard_with_beam, -0.05, "Beam"),
        (places.alley, 2.6, "Corner House"),
    ],
)
def test_what_is_too_narrow_low_or_tight_is_named(scene, build, size, name):
    start, goal = build(size)
    before = set(bpy.data.objects)
    with pytest.raises(SceneError, match=f'"Sedan" .* in the way is "{name}'):
        api.route_to(start, **goal)
    assert set(bpy.data.objects) == before
    assert start.wheelcaster.follow.anchor == "FRONT_AXLE"


@pytest.mark.parametrize(
    ("goal", "message"),
    [
        ({"location": (10, 0, 0)}, 'does not fit at that place: in the way is "Wall"'),
        ({"location": (-12, 0, 0)}, 'in the way is "House"'),
        ({"location": (-12, 0, 4)}, 'cannot get there: in the way is the edge of "House"'),
        ({"location": (0, 12, 0)}, 'in the way is "Van"'),
        ({"location": (0, 150, 0)}, "no floor at that place"),
        ({"location": (0, 5000, 0)}, "which is the limit"),
        ({"location": (0, 0, 0)}, "at that place already"),
        ({"location": (0, -9, 0), "heading": nan}, "heading must be"),
        ({"location": (0, -9, 0), "margin": -1}, "margin must be"),
    ],
)
def test_a_goal_that_cannot_be_is_refused(scene, goal, message):
    start, _ = open_ground()
    block("Wall", (9.8, -9, 0), (10.2, 9, 2))
    block("House", (-20, -8, -1), (-5, 8, 4))
    car(0, 12, preset="van")
    with pytest.raises(SceneError, match=message):
        api.route_to(start, **goal)


@pytest.mark.slow
def test_the_operator_replaces_the_route_and_says_what_it_drops(scene):
    start, _ = open_ground()
    api.add_path(start, [(0, 0, 0), (0, -20, 0)])
    bpy.data.objects.remove(api.add_mark(start, (0, -9, 0), frame=40))
    start.wheelcaster.start_speed = 5
    bpy.ops.wheelcaster.route_to(location=(0, 2, 0), use_heading=True, heading=0, reverse=True)
    settings = start.wheelcaster
    assert settings.target_speed < 0
    assert settings.start_speed == 0
    assert len(bpy.data.curves) == 1

    key(start, "target_speed", {1: 9})
    settings.follow.arrive, notes = True, []
    api.route_to(start, (0, -2, 0), heading=0, notes=notes)
    assert [note.kind for note in notes] == [Kind.CHANGED, Kind.SETUP]
    assert "Arrive on Time" in notes[0].text
    assert [obj.name for obj in bpy.data.objects if " Mark " in obj.name] == [
        settings.follow.marks[0].object.name
    ]


@pytest.mark.slow
def test_a_click_at_a_wall_ends_as_near_as_the_margin_allows(scene):
    start, _ = open_ground()
    block("Wall", (-9, 5, 0), (9, 6, 2))
    router = VehicleRouter(scene, bpy.context.view_layer, start)
    cancelled = router.go_to((0, -3, 0), None, False, 0.3)
    next(share for share in cancelled if share > 0.8)
    cancelled.close()
    list(router.go_to((0, 4.9, 0), 0.0, True, 0.3, snaps=True))
    spec = api.spec_of(start)
    overhang = np.max(spec.hull, axis=0)[1] - spec.wheels[-1].center[1]
    assert router.plan.line.points[0, 1] == approx(spec.wheels[-1].center[1], abs=0.02)
    assert 0.3 < 5 - router.plan.line.points[-1, 1] - overhang < 0.45


def test_a_place_less_than_one_arc_ahead_is_not_overshot(scene):
    assert drive(*open_ground(location=(0, -0.5, 0), heading=0.0)) == 0


def test_the_function_routes_a_character_too(scene):
    add_floor(10)
    path = api.route_to(add_character().start, (2, 1, 0))
    assert (path.matrix_world @ path.data.splines[0].bezier_points[-1].co)[:2] == approx((2, 1), abs=0.05)


def test_a_trailer_that_nods_on_its_fifth_wheel_does_not_pass_into_its_tractor(scene):
    add_floor(100)
    places.lorry().wheelcaster.throttle, scene.frame_end = -0.8, 8
    assert not api.bake().notes
