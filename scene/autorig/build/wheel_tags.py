"""Mark as Wheel: tags the objects or faces that are wheels, for models where detection misses them."""

from collections.abc import Sequence

import bmesh
from bpy.types import Object

from ...errors import SceneError

WHEEL_FACES = "wheelcaster_wheel"  # a face attribute


def mark_wheels(objects: Sequence[Object], marked: bool = True) -> None:
    """Mark the selected faces of meshes in Edit Mode, or else whole objects with all under them."""
    if not objects:
        raise SceneError("Nothing is selected. Select a wheel's objects, or its faces in Edit Mode.")
    for obj in objects:
        check_local(obj)
    editing = [obj for obj in objects if obj.type == "MESH" and obj.mode == "EDIT"]
    if editing and not any(obj.data.total_face_sel for obj in editing):
        raise SceneError(f'"{editing[0].name}" has no faces selected. Select the faces of a wheel.')
    for obj in editing:
        _mark_faces(obj, marked)
    for obj in () if editing else objects:
        obj.wheelcaster.rigging.is_wheel = marked
        if not marked and obj.type == "MESH" and not obj.data.library and WHEEL_FACES in obj.data.attributes:
            obj.data.attributes.remove(obj.data.attributes[WHEEL_FACES])


def _mark_faces(obj: Object, marked: bool) -> None:
    mesh = bmesh.from_edit_mesh(obj.data)
    layer = mesh.faces.layers.int.get(WHEEL_FACES) or mesh.faces.layers.int.new(WHEEL_FACES)
    for face in mesh.faces:
        if face.select:
            face[layer] = int(marked)
    bmesh.update_edit_mesh(obj.data)


def check_local(obj: Object) -> None:
    if obj.library or obj.override_library:
        raise SceneError(
            f'"{obj.name}" is linked from another file, so it cannot be changed. '
            "Append it, or use Object > Relations > Make Local."
        )
