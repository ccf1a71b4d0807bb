"""Random shots, put together from tables of small ingredients.

A new kind of rig, way of moving, extra or happening is one function under `@ingredient(TABLE)`. Lengths are
in metres until `shot.at` turns them into the scene's units, and times in seconds until `shot.frame` does.
"""

from dataclasses import dataclass, field
from functools import cache
from math import cos, sin, tau
from random import Random

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from support import scenes
from support.assets import level_meshes
from support.geometry import box
from support.rigs import key
from wheelcaster import scene as api

LEVELS = ["ecctrl_test_map.glb", "webracing_track.glb", "fantasy_inn.glb", "../towns/truck_town.glb"]
RATES = [(12, 1), (24, 1), (24, 1.001), (25, 1), (30, 1.001), (50, 1), (60, 1)]
SECONDS = 2.5  # of the longest shots
RIGS, VEHICLE_WAYS, WALKER_WAYS, EXTRAS, HAPPENINGS = [], [], [], [], []


def ingredient(table):
    return lambda function: table.append(function) or function


@dataclass
class RandomShot:
    random: Random
    ground: BVHTree  # of the level, in metres
    place: np.ndarray  # round which the action is
    unit: float
    recipe: list = field(default_factory=list)  # what went into it, for a failure's message
    cuts: dict = field(default_factory=dict)  # the frame on which a rig is put elsewhere on purpose
    props: list = field(default_factory=list)  # scenery besides the level, which may move

    def use(self, table, *arguments):
        chosen = self.random.choice(table)
        self.recipe.append(chosen.__name__)
        return chosen(self, *arguments)

    def at(self, point):
        return tuple(np.divide(point, self.unit))

    def frame(self, seconds):
        scene = bpy.context.scene
        return scene.frame_start + round(seconds * scene.render.fps / scene.render.fps_base)

    def on_ground(self, x, y, z):
        """The level's surface near that height, or None."""
        return self.ground.ray_cast((x, y, z + 2), (0, 0, -1), 5)[0]

    def spot(self):
        """A place on open ground near the action, and a heading."""
        x, y, z = self.place
        tries = (
            self.on_ground(x + self.random.uniform(-9, 9), y + self.random.uniform(-9, 9), z)
            for _ in range(30)
        )
        return self.at(next(filter(self._is_open, tries), self.place)), self.random.uniform(0, tau)

    def _is_open(self, point):
        ways = [(cos(each * tau / 16), sin(each * tau / 16), 0.1) for each in range(16)]
        return point and not any(
            self.ground.ray_cast(np.add(point, (0, 0, 0.3)), way, 3.5)[0] for way in ways
        )

    def line(self, location, heading, length):
        """Points that lead on from there and bend at random, over the ground as far as that reaches."""
        points = [np.multiply(location, self.unit)]
        for _ in range(3):
            ahead = points[-1] + np.array([sin(heading), -cos(heading), 0]) * length / 3
            points.append(np.array(self.on_ground(*ahead) or ahead))
            heading += self.random.uniform(-0.8, 0.8)
        return [self.at(point) for point in points]


@cache
def level(name):
    """Its meshes, a tree of them, and the middles and areas of its level triangles."""
    meshes = level_meshes(name)
    corners = np.concatenate([vertices[triangles] for _, vertices, triangles in meshes])
    tree = BVHTree.FromPolygons(
        corners.reshape(-1, 3).tolist(), np.arange(corners.size // 3).reshape(-1, 3).tolist()
    )
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    is_level = normals[:, 2] > 0.95 * np.linalg.norm(normals, axis=1)
    return meshes, tree, corners[is_level], np.minimum(normals[is_level, 2], 400).cumsum().tolist()


def add_mesh(name, vertices, triangles):
    mesh = bpy.data.meshes.new(name)
    mesh.from_pydata(np.asarray(vertices).tolist(), [], np.asarray(triangles).tolist())
    return scenes.link(name, mesh)


def build(seed):
    random = Random(seed)
    name = random.choice(LEVELS)
    meshes, tree, floors, areas = level(name)
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    scene = bpy.context.scene
    (floor,) = random.choices(floors, cum_weights=areas)
    shot = RandomShot(random, tree, floor.mean(axis=0), random.choice([1.0, 1.0, 0.01, 0.3048]))
    scene.unit_settings.scale_length = shot.unit
    scene.render.fps, scene.render.fps_base = random.choice(RATES)
    scene.frame_start = random.choice([0, 1, 1, 37, 1001])
    scene.frame_end = shot.frame(random.choice([1.2] * 5 + [SECONDS]))
    scene.wheelcaster.pre_roll = random.choice([0, 0, 2, 6])
    scene.wheelcaster.keys_per_frame = random.choice([1, 1, 1, 2])
    shot.recipe += [name, f"unit {shot.unit}", f"{scene.render.fps} fps", f"from {scene.frame_start}"]
    for part, vertices, triangles in meshes:
        add_mesh(part, vertices / shot.unit, triangles)
    for _ in range(random.choice([1, 1, 2])):
        start = shot.use(RIGS)
        shot.use(EXTRAS, start)
    shot.use(HAPPENINGS)
    return shot


def vehicle(shot, presets):
    shot.recipe.append(preset := shot.random.choice(presets))
    start = api.add_vehicle(preset, *shot.spot())
    shot.use(VEHICLE_WAYS, start)
    return start


def lead(shot, start, speed):
    start.wheelcaster.target_speed = speed
    points = shot.line(start.location, start.rotation_euler.z, max(speed * SECONDS, 3))
    api.add_path(start, points, notes=[])
    return points


@ingredient(RIGS)
def car(shot):
    return vehicle(shot, ["sedan", "sports", "offroad", "van", "truck"])


@ingredient(RIGS)
def two_wheeler(shot):
    return vehicle(shot, ["motorcycle", "bicycle"])


@ingredient(RIGS)
def ridden(shot):
    start = vehicle(shot, ["motorcycle", "bicycle", "kart", "sedan"])
    api.seat_figure(start, notes=[])
    return start


@ingredient(RIGS)
def combination(shot):
    tractor = vehicle(shot, ["offroad", "van"])
    bpy.context.view_layer.objects.active = tractor
    bpy.ops.wheelcaster.add_trailer(preset="trailer")
    return tractor


@ingredient(RIGS)
def person(shot):
    start = api.add_character(*shot.spot(), figure=shot.random.random() < 0.5)
    shot.use(WALKER_WAYS, start)
    return start


@ingredient(RIGS)
def traffic(shot):
    """A lane needs ground all along, so it gets a deck a little under the level's surface."""
    lane = api.add_lane(points := shot.line(*shot.spot(), 60))
    low, high, margin = np.min(points, axis=0), np.max(points, axis=0), np.array(shot.at((15, 15, 0.3)))
    shot.props.append(add_mesh("Deck", *box(low - margin, (*(high + margin)[:2], low[2] - 0.02 / shot.unit))))
    count, speed = shot.random.randint(1, 3), shot.random.uniform(5, 14)
    try:
        return api.add_traffic([lane], count, speed)[0]
    except api.SceneError as refusal:  # The level's own walls may leave too little of the lane.
        assert "room for" in str(refusal)
        return car(shot)


@ingredient(RIGS)
def crowd(shot):
    """On a low deck, into which the level's own walls and slopes may reach."""
    middle = np.multiply(shot.spot()[0], shot.unit)
    shot.props.append(
        deck := add_mesh("Deck", *box(shot.at(middle - (3, 3, 1)), shot.at(np.add(middle, (3, 3, 0.05)))))
    )
    return api.add_crowd([deck], shot.random.randint(1, 4), shot.random.randrange(100))[0]


@ingredient(RIGS)
def junction(shot):
    """On a deck over the level, whose walls would otherwise stand in the roads."""
    middle = np.array([*shot.place[:2], shot.place[2] + shot.random.uniform(100, 900)])
    shot.props.append(
        add_mesh("Deck", *box(shot.at(middle - (60, 60, 1)), shot.at(np.add(middle, (60, 60, 0)))))
    )
    ways = [np.array([cos(each), sin(each), 0]) * 45 for each in (0, shot.random.uniform(1, 2))]
    roads = [api.add_lane([shot.at(middle - way), shot.at(middle + way)]) for way in ways]
    bpy.context.scene.wheelcaster.driving_side = shot.random.choice(["RIGHT", "LEFT"])
    api.make_roads(roads, shot.random.randint(1, 2))
    api.add_signals(shot.at(middle)).wheelcaster.signals.offset = shot.random.uniform(0, 40)
    return api.add_traffic(roads, shot.random.randint(1, 3), shot.random.uniform(5, 14))[0]


@ingredient(VEHICLE_WAYS)
@ingredient(WALKER_WAYS)
def standing(shot, start):
    pass


@ingredient(VEHICLE_WAYS)
def keyed_pedals(shot, start):
    start.wheelcaster.start_speed = shot.random.uniform(0, 15)
    for name in ("throttle", "steer"):
        key(start, name, {shot.frame(each): shot.random.uniform(-1, 1) for each in (0, 1, 2)})


@ingredient(VEHICLE_WAYS)
def driven(shot, start):
    start.wheelcaster.start_speed = speed = shot.random.uniform(2, 15)
    return lead(shot, start, speed)


@ingredient(VEHICLE_WAYS)
def guided(shot, start):
    start.wheelcaster.follow.guided = True
    return driven(shot, start)


@ingredient(VEHICLE_WAYS)
def guided_to_a_mark(shot, start):
    api.add_mark(start, guided(shot, start)[2], frame=shot.frame(2), drift=shot.random.choice([0, 0.4]))


@ingredient(VEHICLE_WAYS)
def moved_aside_or_kicked(shot, start):
    name, most = shot.random.choice([("offset", 1.0), ("kick", 6.0)])
    api.add_mark(start, guided(shot, start)[1], **{name: shot.random.uniform(-most, most)})


@ingredient(VEHICLE_WAYS)
def released(shot, start):
    guided(shot, start)
    key(start, "follow.guided", {shot.frame(0): True, shot.frame(0.6): False})


@ingredient(VEHICLE_WAYS)
def released_by_a_hit(shot, start):
    guided(shot, start)
    start.wheelcaster.follow.release_on_hit = True
    start.wheelcaster.follow.after_hit = shot.random.choice(["BRAKE", "COAST", "CARRY_ON"])


@ingredient(WALKER_WAYS)
def walking_a_path(shot, start):
    lead(shot, start, shot.random.uniform(1, 5))


@ingredient(WALKER_WAYS)
def keyed_moves(shot, start):
    settings = start.wheelcaster.character
    settings.acceleration, settings.use_max_drop = shot.random.choice([(0, False), (12, True)])
    key(
        start,
        "move",
        {shot.frame(t): (shot.random.uniform(-4, 4), shot.random.uniform(-4, 4)) for t in (0, 2)},
    )
    key(start, shot.random.choice(["jump", "crouch"]), {shot.frame(0): False, shot.frame(0.6): True})


@ingredient(EXTRAS)
def delivered(shot, start):
    delivery = start.wheelcaster.delivery
    for name in shot.random.sample(sorted(type(delivery.made).__annotations__), 2):
        shot.recipe.append(name)
        setattr(delivery, name, True)


@ingredient(EXTRAS)
def filmed(shot, start):
    api.add_camera(start, shot.random.choice(["TRACKING", "ROADSIDE", "DRONE", "MOUNT", "DRIVER"]))


@ingredient(EXTRAS)
def performed(shot, start):
    for name, most in (("roll", 3), ("pitch", 3), ("bounce", 3), ("life", 1)):
        key(start, f"performance.{name}", {shot.frame(t): shot.random.uniform(0, most) for t in (0, 1)})


@ingredient(EXTRAS)
def delayed(shot, start):
    """A rig that opens at speed then comes from further back, which is refused if there is no ground."""
    frames, heading = shot.random.choice([-3, 4, 10]), start.rotation_euler.z
    way = np.array([-sin(heading), cos(heading), 0]) * (start.wheelcaster.start_speed * frames / 12 + 1)
    behind = np.multiply(start.location, shot.unit) + np.linspace(0, way, 20)
    start.wheelcaster.time_offset = frames if all(shot.on_ground(*each) for each in behind) else -3


@ingredient(EXTRAS)
def reset(shot, start):
    shot.cuts[start] = shot.frame(0.9)
    key(start, "reset", {shot.frame(0): False, shot.cuts[start]: True})


@ingredient(EXTRAS)
def ignoring_rigs(shot, start):
    start.wheelcaster.collide_with_rigs = False


@ingredient(EXTRAS)
@ingredient(HAPPENINGS)
def plain(shot, start=None):
    pass


@ingredient(HAPPENINGS)
def sliding_block(shot):
    block = add_mesh("Block", *box(shot.at((-0.5, -2, 0)), shot.at((0.5, 2, 2))))
    block.location = shot.at(shot.place)
    scenes.key(
        block, "location", 0, {shot.frame(t): (shot.place[0] + 6 * t - 8) / shot.unit for t in (0, SECONDS)}
    )
    shot.props.append(block)


@ingredient(HAPPENINGS)
def speed_ramp(shot):
    """It begins after any reset, whose frame the judge knows."""
    scene = bpy.context.scene
    for seconds, scale in ((0.95, 1), (1.1, shot.random.choice([0.02, 0.1, 0.5, 2]))):
        scene.wheelcaster.time_scale = scale
        scene.keyframe_insert("wheelcaster.time_scale", frame=shot.frame(seconds))


@ingredient(HAPPENINGS)
def rain(shot):
    for obj in bpy.context.scene.objects:
        obj.wheelcaster.wet = obj.type == "MESH" and not obj.parent
        if obj.wheelcaster.role == "VEHICLE":
            obj.wheelcaster.delivery.smoke = obj.wheelcaster.delivery.skid_marks = True


@ingredient(HAPPENINGS)
def locked_rig(shot):
    start = car(shot)
    api.bake([start])
    start.wheelcaster.lock_bake = True
