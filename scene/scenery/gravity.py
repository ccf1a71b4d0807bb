"""A scene's gravity in m/s²."""

from math import log

from bpy.types import Scene

from ...physics import vectors
from ...physics.vectors import ZERO, Vec3
from ..notes import Kind, Note

_EARTH = 9.81  # m/s²


def gravity_of(scene: Scene) -> Vec3:
    return vectors.scale(scene.gravity[:], _metres_per_unit(scene)) if scene.use_gravity else ZERO


def gravity_warnings(scene: Scene) -> list[Note]:
    """Says so if Blender's rigid bodies will fall at another rate than the rigs."""
    unit, world = scene.unit_settings.scale_length, scene.rigidbody_world
    bodies = world.collection.all_objects if world and world.enabled and world.collection else ()
    falling = any(obj.rigid_body and obj.rigid_body.type == "ACTIVE" for obj in bodies)
    if not (falling and any(gravity_of(scene)) and _metres_per_unit(scene) != unit):
        return []
    pull = scene.gravity.length
    return [
        Note(
            f'In "{scene.name}" rigs fall at {pull:.3g} m/s², and rigid bodies at {pull * unit:.3g} m/s² '
            f"because of the unit scale. Multiply the scene's gravity by {1 / unit:.4g} to "
            "make them agree.",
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
