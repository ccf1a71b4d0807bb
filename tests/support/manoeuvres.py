"""Places to manoeuvre in. Each builds its scene, and gives the vehicle's start and Route To's arguments."""

from math import pi, remainder, tau

import bpy
import numpy as np

from support.assets import asset, import_asset
from support.rigs import add_floor, add_vehicle, matrix_at
from wheelcaster import scene
from wheelcaster.scene.rig.rigs import Rig
from wheelcaster.scene.rig.towing import combination


def block(name, low, high):
    bpy.ops.mesh.primitive_cube_add(size=1, location=np.add(low, high) / 2, scale=np.subtract(high, low))
    bpy.context.object.name = name
    return bpy.context.object


def car(x=0.0, y=0.0, heading=0.0, preset="sedan", z=0.0):
    return add_vehicle(preset, location=(x, y, z), rotation=(0, 0, heading)).start


def lorry(x=0.0, y=0.0, heading=0.0, preset="semi_truck", trailer="semi_trailer"):
    start = car(x, y, heading, preset)
    bpy.ops.wheelcaster.add_trailer(preset=trailer)
    return start


def size_of(start):
    """Its width, length and height."""
    return np.ptp([*scene.spec_of(start).hull, (0, 0, 0)], axis=0)


def parking(room=2.2):
    """The space is `room` metres longer than the car."""
    add_floor(200)
    block("Kerb", (-4, -40, 0), (-1.3, 40, 0.12))
    block("Far Kerb", (6, -40, 0), (9, 40, 0.12))
    start = car(3, 12)
    for side in (1, -1):
        car(0, side * (size_of(start)[1] + room / 2)).name = f"Parked {side}"
    return start, {"location": (0, 0, 0), "heading": 0.0}


def road(width=8.5):
    add_floor(200)
    for side in (1, -1):
        block(
            f"Wall {side}",
            (side * (width / 2 + 0.5) - 0.5, -100, 0),
            (side * (width / 2 + 0.5) + 0.5, 100, 1),
        )
    return car(-2, 0), {"location": (2, 6, 0), "heading": pi}


def dock_yard(width=4.0):
    """The bay opens toward +X, and the yard runs past it along Y."""
    add_floor(300)
    block("Dock", (-16, -60, 0), (-14, 60, 1.2))
    block("Left Shed", (-14, width / 2, 0), (0, 60, 5))
    block("Right Shed", (-14, -60, 0), (0, -width / 2, 5))
    block("Fence", (28, -60, 0), (28.2, 60, 2))


def dock():
    dock_yard()
    return lorry(14, -20), {"location": (-6.8, 0, 0), "heading": pi / 2, "reverse": True}


def model_dock():
    start = scene.rig_vehicle(import_asset("trailers/semi_truck_box_trailer.glb"))
    start.location = (10, 20, 0)
    dock_yard(3.0)
    return start, {"location": (-12, 0, 0), "heading": pi / 2, "reverse": True}


def garage(preset="sedan", floor=5.79):
    path = str(asset("levels/osrf_parking_garage.obj"))
    bpy.ops.wm.obj_import(filepath=path, forward_axis="Y", up_axis="Z", global_scale=0.0254)
    return car(8, -12, -pi / 2, preset, 0.23), {"location": (10, 12, floor), "heading": pi / 2}


def yard_with_gate(spare, margin=0.2):
    """The gate is `spare` metres wider than the car and its margins."""
    add_floor(200)
    start = car(2, 9)
    half = (size_of(start)[0] + 2 * margin + spare) / 2
    for side in (1, -1):
        block("Gate Post", (side * (half + 0.25) - 0.25, -0.25, 0), (side * (half + 0.25) + 0.25, 0.25, 2))
        block("Front", (side * (half + 5.5) - 5, -0.1, 0), (side * (half + 5.5) + 5, 0.1, 2))
        block("Side", (side * 10 - 0.1, -20, 0), (side * 10 + 0.1, 0, 2))
    block("Back", (-10, -20.2, 0), (10, -20, 2))
    return start, {"location": (-1, -7, 0), "margin": margin}


def yard_with_beam(spare):
    start, goal = yard_with_gate(3.0)
    block("Beam", (-4, -0.2, size_of(start)[2] + goal["margin"] + spare), (4, 0.2, 3))
    return start, goal


def alley(width):
    """Two dead ends meet at a right angle."""
    add_floor(200)
    half = width / 2
    block("Corner House", (half, half, 0), (20, 20, 3))
    block("Corner House", (-half - 1, -half - 1, 0), (-half, 20, 3))
    block("Corner House", (-half, -half - 1, 0), (20, -half, 3))
    block("End", (-half, 20, 0), (half, 21, 3))
    block("End", (20, -half, 0), (21, half, 3))
    return car(0, 12), {"location": (12, 0, 0)}


def open_ground(preset="sedan", **goal):
    add_floor(200)
    return car(preset=preset), goal


def route(start, goal):
    """Routes it, and ends the shot when it has arrived. Gives the notes."""
    notes, bpy.context.scene.frame_end = [], 1
    scene.route_to(start, **goal, notes=notes)
    bpy.context.scene.frame_end = int(notes[-1].text.split("frame ")[1].split(".")[0])
    return notes[:-1]


def misses(start, goal):
    """The metres and radians by which the last unit's baked body ends off its goal."""
    body = matrix_at(Rig.of(combination(start)[-1]).body, bpy.context.scene.frame_end)
    apart = np.subtract(body.translation, goal["location"]) * bpy.context.scene.unit_settings.scale_length
    assert abs(apart[2]) < 0.3
    return np.hypot(*apart[:2]), abs(
        remainder(body.to_euler().z - goal.get("heading", body.to_euler().z), tau)
    )
