"""A whole bake on the million-triangle terrain, beside a car made of Blender's rigid bodies."""

from math import pi

import bpy
import numpy as np
from mathutils import Vector

from benchmarks.report import Row, cpu_seconds
from support import geometry
from support.rigs import add_vehicle, key, position_at
from wheelcaster.scene.baking import resuming

FRAMES = 250
START = Vector((0, 60, 0))
SPEED = 8.0  # m/s that both cars hold, roughly


def terrain_scene(seed):
    """The seed nudges one far corner, so that no earlier run's trees can serve."""
    bpy.ops.wm.read_homefile(use_empty=True, use_factory_startup=True)
    vertices, triangles = geometry.terrain()
    vertices[0, 2] += seed / 1000
    mesh = bpy.data.meshes.new("Terrain")
    mesh.vertices.add(len(vertices))
    mesh.loops.add(triangles.size)
    mesh.polygons.add(len(triangles))
    mesh.vertices.foreach_set("co", vertices.astype(np.float32).ravel())
    mesh.loops.foreach_set("vertex_index", triangles.astype(np.int32).ravel())
    mesh.polygons.foreach_set("loop_start", np.arange(0, triangles.size, 3, dtype=np.int32))
    mesh.update()
    terrain = bpy.data.objects.new("Terrain", mesh)
    bpy.context.scene.collection.objects.link(terrain)
    bpy.context.scene.frame_end = FRAMES
    bpy.context.view_layer.update()
    return terrain


def our_car(seed):
    """Added before the terrain is shown, since adding a vehicle reads the scenery too."""
    terrain = terrain_scene(seed)
    terrain.wheelcaster.collide = False
    rig = add_vehicle(location=START + Vector((0, 0, geometry.terrain_height(START.x, START.y))))
    terrain.wheelcaster.collide = True
    rig.start.wheelcaster.start_speed = SPEED
    key(rig.start, "throttle", {1: 0.1})
    return rig


def rigid_body(obj, shape, mass=1.0, kind="ACTIVE"):
    bpy.context.view_layer.objects.active = obj
    bpy.ops.rigidbody.object_add(type=kind)
    obj.rigid_body.collision_shape, obj.rigid_body.mass, obj.rigid_body.friction = shape, mass, 1.0
    return obj


def joint(kind, body, wheel):
    bpy.ops.object.empty_add(location=wheel.location)
    bpy.ops.rigidbody.constraint_add(type=kind)
    constraint = bpy.context.object.rigid_body_constraint
    constraint.object1, constraint.object2 = body, wheel
    return constraint


def rigid_body_car():
    rigid_body(terrain_scene(0), "MESH", kind="PASSIVE")
    origin = START + Vector((0, 0, geometry.terrain_height(START.x, START.y) + 0.25))
    bpy.ops.mesh.primitive_cube_add(size=1, location=origin + Vector((0, 0, 0.7)), scale=(1.7, 4.4, 0.7))
    body = rigid_body(bpy.context.object, "BOX", 1340)
    for x in (0.78, -0.78):
        for y in (-1.38, 1.38):
            place = origin + Vector((x, y, 0.33))
            bpy.ops.mesh.primitive_cylinder_add(
                radius=0.33, depth=0.22, location=place, rotation=(0, pi / 2, 0)
            )
            wheel = rigid_body(bpy.context.object, "CYLINDER", 40)
            spring = joint("GENERIC_SPRING", body, wheel)
            for axis, reach in (("lin_x", 0), ("lin_y", 0), ("lin_z", 0.15), ("ang_y", 0), ("ang_z", 0)):
                setattr(spring, f"use_limit_{axis}", True)
                setattr(spring, f"limit_{axis}_lower", -reach)
                setattr(spring, f"limit_{axis}_upper", reach)
            spring.use_spring_z, spring.spring_stiffness_z, spring.spring_damping_z = True, 40000, 3000
            motor = joint("MOTOR", body, wheel)
            motor.use_motor_ang, motor.motor_ang_max_impulse = True, 500.0
            motor.motor_ang_target_velocity = -SPEED / 0.33
    world = bpy.context.scene.rigidbody_world
    world.substeps_per_frame, world.solver_iterations, world.point_cache.frame_end = 20, 50, FRAMES
    return body


def play(frames):
    for frame in frames:
        bpy.context.scene.frame_set(frame)


def peer_times():
    """Blender builds its collision shapes by the second frame; the rest is stepping."""
    body = rigid_body_car()
    set_up = cpu_seconds(lambda: play([1, 2]), repeats=1)
    stepping = cpu_seconds(lambda: play(range(3, FRAMES + 1)), repeats=1)
    assert (body.matrix_world.translation - START).xy.length > 20, "the peer's car did not drive"
    return set_up + stepping, stepping


def bake_seconds():
    """From the first frame: without `forget`, a bake would resume from where an edit takes effect."""
    resuming.forget()
    return cpu_seconds(bpy.ops.wheelcaster.bake, repeats=1)


def our_times(seed):
    rig = our_car(seed)
    first = bake_seconds()
    key(rig.start, "steer", {100: 0, 150: 0.05})
    again = bake_seconds()
    assert np.linalg.norm(position_at(rig.body, FRAMES)[:2] - START.xy) > 20, "our car did not drive"
    return first, again


def length_times():
    """Circles, so that a long bake stays on the terrain."""
    rig = our_car(0)
    key(rig.start, "steer", {1: 0.3})
    times = []
    for frames in (FRAMES, 10 * FRAMES):
        bpy.ops.wheelcaster.clear_bake()
        bpy.context.scene.frame_end = frames
        times.append(min(bake_seconds() for _ in range(2)))
    return times


def measure():
    runs = np.array([(*peer_times(), *our_times(seed)) for seed in (1, 2, 3)])
    peer_first, peer_stepping, first, again = runs.min(axis=0)
    yield Row("First bake of 250 frames on the terrain", first, "s", peer_first, "rigid-body car", 0.6)
    yield Row("Baking again after a key changes", again, "s", peer_stepping, "its stepping alone", 1.5)
    _, peer_stepping, _, again = max(runs, key=lambda run: run[3] / run[1])
    yield Row("The same, in the worst of three runs", again, "s", peer_stepping, "its stepping alone", 1.5)
    short, long = length_times()
    yield Row("Bake of ten times the frames", long, "s", short, "250 frames", 11)
