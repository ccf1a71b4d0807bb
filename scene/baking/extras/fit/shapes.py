"""The triangles by which a rig's clearances are measured."""

from collections.abc import Iterator

import numpy as np
from bpy.types import Depsgraph, Scene

from .....physics.arrays import Floats
from .....physics.clearance.passage import MovingShape
from .....physics.dynamics.body_shape import convex_part
from ....rig import specs
from ....rig.body_shape import body_mesh
from .tracks import RigTrack

SIDES = 32  # of the prism that stands for a tyre or a character
ROLLS_OVER = 0.6  # of a wheel's radius; what is lower is a kerb to the tyre, and not beside it


def moving(track: RigTrack, corners: Floats) -> MovingShape:
    return MovingShape(corners, track.positions, track.axes, track.shown, track.nexts)


def _prism(radius: float, low: float, high: float) -> Floats:
    """The triangles of one that stands about Z."""
    angles = np.linspace(0, 2 * np.pi, SIDES + 1)
    foot = np.column_stack([radius * np.cos(angles), radius * np.sin(angles), np.full(SIDES + 1, low)])
    top = foot * (1, 1, 0) + (0, 0, high)
    sides = (foot[:-1], foot[1:], top[1:]), (foot[:-1], top[1:], top[:-1])
    caps = ((ring[1:] * (0, 0, 1), ring[:-1], ring[1:]) for ring in (foot, top))
    return np.concatenate([np.stack(each, axis=1) for each in (*sides, *caps)])


def piece_triangles(track: RigTrack) -> Floats:
    assert track.build
    spec = track.build.spec
    parts = map(convex_part, (spec.surface and spec.surface.pieces) or (spec.hull,))
    return np.concatenate([part.corners[part.triangles] for part in parts])


def body_of(scene: Scene, depsgraph: Depsgraph, track: RigTrack) -> MovingShape:
    if not track.build:
        spec = specs.read_character(scene, track.rig)
        return moving(track, _prism(spec.radius, max(spec.step_height, spec.radius), spec.height))
    vertices, triangles = body_mesh(track.rig, track.size, track.build.ground, depsgraph)
    return moving(track, vertices[triangles] if len(triangles) else piece_triangles(track))


def tyres_of(track: RigTrack) -> Iterator[MovingShape]:
    """They steer, and may stand proud of the body."""
    for index, wheel in enumerate(track.build.spec.wheels if track.build else ()):
        corners = _prism(wheel.radius, -wheel.width / 2, wheel.width / 2)[..., ::-1].copy()
        corners[..., 2] = np.maximum(corners[..., 2], (ROLLS_OVER - 1) * wheel.radius)
        axle = track.axles[:, index]
        ahead = np.cross(track.axes[:, :, 2], axle)
        ahead /= np.linalg.norm(ahead, axis=1, keepdims=True)
        axes = np.stack([axle, ahead, np.cross(axle, ahead)], axis=2)
        yield MovingShape(corners, track.hubs[:, index], axes, track.shown, track.nexts)
