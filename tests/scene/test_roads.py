"""Centre lines, signals, bus stops and parked cars, from the scene to the keys."""

from itertools import pairwise

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support import scenes
from support.models import select
from support.rigs import add_floor, key
from support.roads import map_roads
from wheelcaster import scene as api
from wheelcaster.physics.traffic import Network
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.scene.rig.traffic import cars_among, roads_in
from wheelcaster.scene.simulate.traffic.roads import Roads
from wheelcaster.ui.overlay.roads import sketch_roads

HALF_LANE = 1.75


def line(*points, name="Road", unit=1.0):
    return scenes.curve_through([Vector((*point, 0)[:3]) / unit for point in points], "POLY", name)


def edge_mesh(points, edges, name="Map"):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata([(x, y, 0) for x, y in points], edges, [])
    return scenes.link(name, mesh)


def crossroads(unit=1.0, reach=60):
    roads = [
        line((-reach, 0), (reach, 0), name="High Street", unit=unit),
        line((0, -reach), (0, reach), name="Side Street", unit=unit),
    ]
    api.make_roads(roads)
    return roads


def network():
    return Roads(bpy.context.scene, roads_in(bpy.context.scene), bpy.context.view_layer.depsgraph).plan()


def contents():
    return [
        len(getattr(bpy.data, kind)) for kind in ("objects", "meshes", "curves", "materials", "collections")
    ]


def car_on(road, x, y, heading, preset="sedan"):
    start = api.add_vehicle(preset, (x, y, 0), heading)
    start.wheelcaster.path, start.wheelcaster.traffic.enabled = road, True
    return start


def track(start, frames):
    body, places = Rig.of(start).body, []
    for frame in frames:
        bpy.context.scene.frame_set(frame)
        places.append(body.matrix_world.translation[:])
    return np.array(places)


def lit(head, frame):
    bpy.context.scene.frame_set(frame)
    (name,) = (name for name in ("red", "amber", "green") if head[f"wheelcaster_{name}"])
    return name


def head_at(signals, x, y):
    """The one in that quarter of a junction at the origin."""
    (head,) = (
        each for each in signals.children if tuple(np.sign(each.matrix_world.translation.xy)) == (x, y)
    )
    return head


@pytest.fixture
def town(scene):
    scene.render.fps, scene.frame_start, scene.frame_end = 10, 0, 3
    add_floor(400)
    return scene


@pytest.mark.parametrize(("side", "sign"), [("RIGHT", -1), ("LEFT", 1)])
def test_lanes_lie_on_the_driving_side_of_a_centre_line(town, side, sign):
    town.wheelcaster.driving_side = side
    select(line((-50, 0), (50, 0)))
    bpy.ops.wheelcaster.make_roads(forward_lanes=2, backward_lanes=1)
    lanes = {(edge.points[-1, 0] > 0, round(edge.points[0, 1] * sign, 3)) for edge in network().edges}
    assert lanes == {(True, 3.5), (True, 0), (False, -3.5)}


@pytest.mark.slow
def test_a_mesh_of_edges_is_a_network_that_runs_as_its_edges_do(town):
    mesh = edge_mesh(
        [(0, 0), (-60, 0), (30, 0), (60, 0), (0, 60), (0, -60)], [(2, 3), (1, 0), (0, 2), (4, 0), (0, 5)]
    )
    api.make_roads([mesh], 1, 0)
    (junction,) = network().junctions
    assert sorted(np.sin([each.heading for each in junction.approaches])) == approx([-1, 0], abs=1e-3)
    cars = api.add_traffic([mesh], 2)
    assert not api.bake().warnings
    assert not api.is_stale(cars[0])
    mesh.data.edges[3].vertices = (4, 2)
    mesh.data.update()
    assert api.is_stale(cars[0])


@pytest.mark.slow
def test_one_selected_road_fills_those_that_join_it_and_no_others(town):
    roads, apart = crossroads(), line((-60, 100), (60, 100))
    api.make_roads([apart])
    select(roads[0])
    bpy.ops.wheelcaster.add_traffic(count=8)
    assert {car.wheelcaster.path for car in cars_among(town.objects)} == set(roads)
    town.collection.objects.unlink(roads[1])
    assert not api.bake().warnings  # The cars of a deleted road go on those that are left.


@pytest.mark.slow
def test_a_car_waits_at_red_and_the_lamps_show_the_times_that_are_set_and_keyed(town):
    town.frame_end = 130
    roads, signals = crossroads(), api.add_signals((9, 9, 0))
    assert signals.location[:] == approx((0, 0, 0), abs=1e-4)
    key(signals, "signals.green", {0: 6, 80: 6, 81: 2})
    signals.wheelcaster.signals.amber = signals.wheelcaster.signals.all_red = 1
    east, north = head_at(signals, -1, -1), head_at(signals, 1, -1)
    second = north if lit(east, 0) == "green" else east
    car = (
        car_on(roads[1], HALF_LANE, -30, np.pi)
        if second == north
        else car_on(roads[0], -30, -HALF_LANE, np.pi / 2)
    )
    assert not api.bake().warnings
    first = east if second == north else north
    assert [lit(first, frame) for frame in (58, 62, 72, 118, 122)] == [
        "green",
        "amber",
        "red",
        "red",
        "green",
    ]
    assert [lit(second, frame) for frame in (78, 82, 98, 102, 112)] == [
        "red",
        "green",
        "green",
        "amber",
        "red",
    ]
    along = track(car, (70, 79, 125))[:, int(second == north)]
    stop_line = second.matrix_world.translation[int(second == north)]
    assert stop_line - 8 < along[0] <= along[1] < stop_line - 2 < along[2]
    assert not api.is_stale(car)
    signals.wheelcaster.signals.offset = 8
    assert api.is_stale(car)
    api.bake()
    assert lit(second, 1) == "green"


def test_lanes_junctions_signals_and_cars_follow_a_point_that_is_moved(town):
    roads, signals = crossroads(), api.add_signals((0, 0, 0))
    car = car_on(roads[1], HALF_LANE, 40, np.pi)
    api.bake()
    before = np.mean([head.matrix_world.translation for head in signals.children], axis=0)
    roads[1].data.splines[0].points[1].co.x = 30
    assert api.is_stale(car)
    assert not api.bake().warnings
    after = np.mean([head.matrix_world.translation for head in signals.children], axis=0)
    assert after - before == approx((15, 0, 0), abs=0.3)
    right = np.array([4, -1]) / np.hypot(4, 1)
    assert (track(car, [3])[0, :2] - (0, -60)) @ right == approx(HALF_LANE, abs=0.05)


def test_a_junction_has_as_many_heads_as_roads_lead_in(town):
    roads = [line((-60, 0), (60, 0)), line((0, -60), (0, 0))]
    api.make_roads(roads)
    signals = api.add_signals((0, 0, 0))
    car_on(roads[0], -40, -HALF_LANE, np.pi / 2)
    for end, count in ((60, 4), (0, 3)):
        roads[1].data.splines[0].points[1].co.y = end
        api.bake()
        places = [head.matrix_world.translation[:] for head in signals.children if head.dimensions.z]
        assert len(places) == len(set(places)) == count


def test_a_model_s_lamps_face_the_drivers_and_read_the_channels(town):
    crossroads()
    mesh = bpy.data.meshes.new("Light")
    corners = [(0.1, y, z + up) for up in (2, 3) for y, z in ((0, 0), (0.2, 0), (0, 0.2))]  # They face +X.
    mesh.from_pydata(corners, [], [(0, 1, 2), (3, 4, 5)])
    for face, name in zip(mesh.polygons, ("Lens_Green", "RED.001"), strict=True):
        mesh.materials.append(bpy.data.materials.new(name))
        face.material_index = face.index
    head = head_at(api.add_signals((0, 0, 0), model=scenes.link("Light", mesh, (90, 90, 0))), 1, -1)
    assert (head.matrix_world.to_3x3() @ head.data.polygons[0].normal)[:] == approx((0, -1, 0), abs=1e-3)
    nodes = (
        node for each in head.data.materials for node in each.node_tree.nodes if node.type == "ATTRIBUTE"
    )
    assert [node.attribute_name for node in nodes] == ["wheelcaster_green", "wheelcaster_red"]
    assert [each.name for each in mesh.materials] == ["Lens_Green", "RED.001"]


@pytest.mark.slow
def test_only_a_picked_vehicle_waits_at_a_bus_stop_and_for_its_dwell(town):
    town.frame_end = 170
    roads = [line((-40, y), (150, y)) for y in (0, 40)]
    api.make_roads(roads)
    picked, other = (
        car_on(road, -25, y - HALF_LANE, np.pi / 2) for road, y in zip(roads, (0, 40), strict=True)
    )
    for y in (-5, 35):
        api.add_bus_stop((10, y, 0), [picked], dwell=3)
    assert not api.bake().warnings
    places = track(picked, range(171))[:, 0]
    standing = np.diff(places) < 0.025
    assert standing.sum() / 10 == approx(3, abs=0.7)
    assert places[:-1][standing] == approx(10 - 2.3, abs=1.5)  # Its nose is at the sign.
    assert np.diff(track(other, range(0, 100, 10))[:, 0]).min() > 5


@pytest.mark.parametrize("unit", [1.0, 0.01])
@pytest.mark.slow
def test_a_street_on_a_hill_is_furnished_and_its_traffic_passes_the_parked_cars(scene, unit):
    scene.unit_settings.scale_length, scene.frame_end = unit, 3
    add_floor(400 / unit).rotation_euler.y = -np.arctan(0.1)  # The centre lines stay level.
    roads, signals = crossroads(unit), api.add_signals((0, 0, 0))
    parked = api.park_cars(roads[:1], 8, seed=1)
    for obj in (*parked, *signals.children):
        x, _, z = obj.matrix_world.translation * unit
        assert z == approx(0.1 * x, abs=0.02)
        assert obj.matrix_world.median_scale * unit == approx(1, rel=1e-4)
    for car in parked:
        assert 3.5 + 0.9 < abs(car.location.y * unit) < 5
        assert car.matrix_world.col[2].xyz.normalized()[:] == approx((-0.0995, 0, 0.995), abs=1e-3)
        assert np.sign(car.matrix_world.col[1].x) == np.sign(car.location.y)  # It faces as its lane runs.
        assert {part.wheelcaster.role for part in car.instance_collection.objects} == {"NONE"}
    api.add_traffic(roads, 4)
    assert not api.bake().warnings
    assert not any(car.animation_data for car in parked)


def test_cars_park_on_a_plain_curve_only_where_there_is_room(town):
    row = line((0, 0), (40, 0))
    bpy.ops.mesh.primitive_cube_add(size=0.4, location=(20, 0, 1))
    first, second = api.park_cars([row], 3), api.park_cars([row], 2, seed=1)
    places = sorted([20, *(car.location.x for car in (*first, *second))])
    assert min(np.diff(places)) > 2.4
    assert min(np.diff([each for each in places if each != 20])) > 5
    before = contents()
    with pytest.raises(api.SceneError, match=r'"Road" has room to park \d cars?, not 5'):
        api.park_cars([row], 5)
    assert contents() == before


def test_a_bad_road_is_named_with_its_place_and_nothing_is_made(town):
    good, dot = line((-60, 9), (60, 9), name="Good"), line((7, 8, 0), (7, 8, 5), name="Dot")
    far, before = line((0, 0), (150_000, 0), name="Far"), contents()
    for curves, lanes, message in (
        ([good], (0, 0), '"Good" has no lanes at X -60 m, Y 9 m'),
        ([good, dot], (1, 1), '"Dot" has no length.* X 7 m, Y 8 m'),
        ([far], (1, 1), '"Far" is past the limit of 200 km of lanes at X 0 m'),
    ):
        with pytest.raises(api.SceneError, match=message):
            api.make_roads(curves, *lanes)
        assert not roads_in(town)
    for add, message in ((api.add_signals, "no junction"), (api.add_bus_stop, "No road")):
        with pytest.raises(api.SceneError, match=message):
            add((0, 0, 0))
    assert contents() == before


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ([[(0, 0), (300, 0)]], r'"Road" has no ground under it at X 20\d m, Y 0 m'),
        ([[(-60, 0), (0, 0)], [(0, 60), (0, 0)]], r'"Road.*" is a dead end with no way out at X 0 m, Y 0 m'),
    ],
)
def test_a_fault_that_more_drawing_would_cure_warns_at_first_and_refuses_traffic(town, lines, message):
    roads = [line(*points) for points in lines]
    with pytest.warns(UserWarning, match=message):
        api.make_roads(roads, 1, 0)
    before = contents()
    with pytest.raises(api.SceneError, match=message):
        api.add_traffic(roads, 2)
    assert contents() == before


def test_the_overlay_shows_every_turn_and_who_gives_way(town):
    roads = crossroads()
    for major, across in ((0, 1), (1, 0)):
        roads[major].wheelcaster.road.priority, roads[across].wheelcaster.road.priority = 1, 0
        lines = sketch_roads(bpy.context.view_layer).lines
        corners = np.abs(lines["warning", 3.0])
        assert len(corners) == 2 * 6
        assert corners[:, across].min() > 3.5 >= corners[:, major].max() - 1e-3
    assert np.abs(lines["contact", 1.5]).max() < 15 < np.abs(lines["shape", 2.5]).max()
    api.add_signals((0, 0, 0))
    assert len(sketch_roads(bpy.context.view_layer).lines["text", 5.0]) == 2 * 4
    with pytest.raises(api.SceneError, match='has the signals "Signals" already'):
        api.add_signals((5, 5, 0))


def test_a_head_stands_behind_the_kerb_of_a_street_that_is_wider_than_its_lanes(town):
    crossroads()
    bpy.ops.mesh.primitive_cube_add(size=1, location=(16, -16, 0), scale=(20, 20, 0.24))
    x, _, z = head_at(api.add_signals((0, 0, 0)), 1, -1).matrix_world.translation
    assert 6.2 < x < 7
    assert z == approx(0.12)


def test_a_parked_copy_of_the_user_s_rig_is_solid_by_a_few_faces_and_its_lamps_are_off(town):
    source = scenes.new_collection("Fleet")
    api.add_vehicle("van", (80, 80, 0), collection=source).scale = (0.8, 0.8, 0.8)
    (car,) = api.park_cars([line((0, 0), (9, 0))], 1, collection=source)
    world = api.world_from_scene(town)
    assert sum(len(collider.mesh.triangles) for collider in world.colliders) < 200
    parts = [each for each in car.instance_collection.objects if each.type == "MESH" and not each.hide_render]
    top = max(
        (car.matrix_world @ part.matrix_basis @ Vector(at)).z for part in parts for at in part.bound_box
    )
    assert scenes.height(world, 4, 0) == approx(top, abs=0.15)
    names = {slot.name for part in parts for slot in part.material_slots if "Headlight" in slot.name}
    assert names == {"Wheelcaster Headlight Off"}


def test_a_stop_with_no_vehicle_picked_is_for_buses_and_says_when_there_is_none(town):
    api.make_roads([road := line((-60, 0), (60, 0))])
    stop = api.add_bus_stop((30, -3, 0))
    car_on(road, 0, -HALF_LANE, np.pi / 2)
    assert [note.subject for note in api.bake().warnings] == [stop]
    car_on(road, -30, -HALF_LANE, np.pi / 2, "bus")
    assert not api.bake().warnings


@pytest.mark.slow
def test_an_imported_map_of_welded_edges_has_the_junctions_of_its_lines_and_takes_traffic(town):
    lines, left_hand = map_roads("bristol")
    town.wheelcaster.driving_side = "LEFT" if left_hand else "RIGHT"
    for backward in (0, 1):
        chains = [
            list(map(tuple, each.line.points[:, :2])) for each in lines if each.backward_lanes == backward
        ]
        points = list(dict.fromkeys(point for chain in chains for point in chain))
        edges = [(points.index(a), points.index(b)) for chain in chains for a, b in pairwise(chain)]
        api.make_roads([edge_mesh(points, edges)], 1, backward, notes=[])
    assert len(network().junctions) == len(Network(lines, left_hand).junctions)
    api.add_traffic(roads_in(town), 5)
    assert not api.bake().warnings


def test_a_cul_de_sac_is_told_of_and_opening_it_makes_the_bake_stale(town):
    roads, close, notes = crossroads(reach=110), line((30, 0), (30, 25), name="Close"), []
    api.make_roads([close], notes=notes)
    car = car_on(roads[0], -40, -HALF_LANE, np.pi / 2)
    bpy.context.scene.frame_end = 2
    for (note,) in (notes, api.bake().notes):
        assert (note.kind, note.subject) == ("HINT", close) and "dead end at X 30 m, Y 25 m" in note.text
    close.wheelcaster.road.ends = "OPEN"
    assert api.is_stale(car) and not api.bake().notes


def test_the_cars_of_a_road_that_is_removed_from_the_file_go_on_the_others(town):
    high, side = crossroads()
    cars = api.add_traffic([high], count=4)
    assert any(car.wheelcaster.path == side for car in cars)
    bpy.data.objects.remove(side)
    bpy.context.scene.frame_end = 2
    result = api.bake()
    assert set(result.starts) == set(cars) and not result.warnings


def test_roads_are_planned_again_only_once_they_have_changed(town):
    high, _ = crossroads()
    first = network()
    api.add_signals((0, 0, 0))
    assert network() is first
    high.location.y = 10
    bpy.context.view_layer.update()
    assert network().junctions[0].center == approx((0, 10, 0))
