"""Add Lamp: marks a spot of the model, and its mirror image, as a lamp."""

import numpy as np
from bpy.types import Object, Scene
from mathutils import Vector

from ..autorig.build.wheel_tags import check_local
from ..baking.extras.lamps.lamps import lamp_holders
from ..baking.extras.lamps.markers import radius_at
from ..baking.extras.material_patches import read_patches
from ..errors import SceneError
from ..rig.assemble import attach
from ..rig.rigs import Rig


def add_lamp(scene: Scene, start: Object, kind: str, location: Vector) -> Object:
    """Returns the marker. `location` is in the world, on the model as it stands in this frame."""
    check_local(start)
    rig = Rig.of(start)
    patches = read_patches(scene, rig, lamp_holders(rig))
    point = rig.body.matrix_world.inverted_safe() @ location
    width = 2 * max((np.abs(patch.corners[..., 0]).max() for patch in patches), default=0.0)
    radius = radius_at(patches, np.array(point, np.float64), width) if width else None
    if radius is None:
        raise SceneError(f'That place is not on the body of "{start.name}". Click one of its lamps.')
    marker = attach(rig.body.users_collection[0], f"{start.name} {kind.title()} Lamp", None, rig.body)
    marker.location, marker.empty_display_type, marker.empty_display_size = point, "SPHERE", radius
    marker.wheelcaster.lamp, rigging = kind, marker.wheelcaster.rigging
    rigging.is_joint, rigging.rig_id = True, start.wheelcaster.rigging.rig_id
    start.wheelcaster.delivery.channels = start.wheelcaster.delivery.lights = True
    return marker
