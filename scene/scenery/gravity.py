"""A scene's gravity in m/s²."""

from math import log

from bpy.types import Scene

from ...physics import vectors
from ...physics.vectors import ZERO, Vec3
from ..blender.rigid_bodies import MOST_WEIGHT, active_bodies, has_only_props
from ..blender.units import number_text
from ..notes import Kind, Note

_EARTH = 9.81  # m/s²
_BY_HAND = 3  # A weight of gravity under this is an artist's choice, and no conversion of units.


def gravity_of(scene: Scene) -> Vec3:
    return vectors.scale(scene.gravity[:], _metres_per_unit(scene)) if scene.use_gravity else ZERO


def match_gravity(scene: Scene) -> list[Note]:
    """Has props fall as the rigs do. A world with the user's own simulation is left alone."""
    weights = scene.rigidbody_world.effector_weights
    factor = _metres_per_unit(scene) / scene.unit_settings.scale_length
    if not has_only_props(scene) or (factor == 1 and weights.gravity < _BY_HAND):
        return []
    if factor <= MOST_WEIGHT:
        weights.gravity = factor
        return []
    scene.gravity, weights.gravity = scene.gravity * factor, 1
    text = f'The gravity of "{scene.name}" is now given in its units, so that props fall as the rigs do.'
    return [Note(text, Kind.CHANGED)]


def gravity_warnings(scene: Scene) -> list[Note]:
    """Says so if the user's own rigid bodies will fall at another rate than the rigs."""
    unit, world = scene.unit_settings.scale_length, scene.rigidbody_world
    falling = active_bodies(scene) and world.enabled and not has_only_props(scene)
    if not (falling and any(gravity_of(scene)) and _metres_per_unit(scene) != unit):
        return []
    if world.effector_weights.gravity != 1:
        return []
    pull = scene.gravity.length
    return [
        Note(
            f'In "{scene.name}" rigs fall at {number_text(pull)} m/s², and rigid bodies at '
            f"{number_text(pull * unit)} m/s² because of the unit scale. Multiply the scene's gravity by "
            f"{number_text(1 / unit, 4)} to make them agree.",
            Kind.SETUP,
        )
    ]


def _metres_per_unit(scene: Scene) -> float:
    """The length in which the gravity is meant.

    Blender takes it in scene units, but leaves it at 9.81 when the unit scale changes, and only some users
    correct it. So it is read in scene units or in metres, whichever comes nearer to the Earth's.
    """
    pull = scene.gravity.length or _EARTH
    return min(1.0, scene.unit_settings.scale_length, key=lambda unit: abs(log(pull * unit / _EARTH)))
