"""Make Props from start to finish."""

from collections.abc import Iterator, Sequence

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...physics import World
from ...physics.arrays import Floats
from ...physics.vectors import DOWN
from ..blender import rigid_bodies
from ..blender.clock import set_frame
from ..blender.evaluation import evaluated
from ..blender.movement import may_move
from ..blender.time_map import TimeMap
from ..errors import SceneError
from ..notes import Kind, Note
from ..rig.linking import is_linked, is_read_only
from ..rig.rigs import find_start, starts_in
from ..scenery import Scenery
from ..scenery.gravity import match_gravity
from ..simulate.simulation import keeping_frame
from .ground import add_body, make_ground
from .hulls import Hull, centre_origins, hull_of

# Props are hollow, so mass goes with area: a traffic cone weighs 3 kg, an oil drum 11, a 1 m crate 30.
AREAL_DENSITY = 5.0  # kg/m²
SUBSTEPS = 60  # With fewer in a frame, a fast car presses a cone through the road.
# Bullet's tolerances are in the scene's units, so a scene in centimetres needs 480 to hold a prop up.
SUBSTEP_UNITS, MOST_SUBSTEPS = 4.8, 1000  # m, substeps times the unit; a count


def make_props(scene: Scene, layer: ViewLayer, selected: Sequence[Object]) -> tuple[list[Object], list[Note]]:
    """Returns the props, and notes for the user. A `SceneError` leaves the scene as it was."""
    bodies = scene.rigidbody_world
    if bodies and bodies.point_cache.is_baked and not rigid_bodies.has_only_props(scene):
        raise SceneError(f'The rigid-body cache of "{scene.name}" is baked. Delete that bake first.')
    props, unit = _gather(selected), scene.unit_settings.scale_length
    with keeping_frame(scene), evaluated(layer, props) as depsgraph:
        set_frame(scene, TimeMap.of(scene).first)  # Props that exist already stand where they start.
        hulls = {obj: hull_of(obj, depsgraph, unit) for obj in props}
        places = np.array([obj.matrix_world @ hull.center for obj, hull in hulls.items()]) * unit
        world = Scenery(scene, depsgraph, follow=False).world
        parts = {part.session_uid for obj in props for part in (obj, *obj.children_recursive)}
        for collider in world.colliders:
            if collider.data.owner.uid in parts:
                world.remove(collider)

        earlier = [obj.matrix_world.translation * unit for obj in rigid_bodies.active_bodies(scene)]
        if scene.rigidbody_world:
            rigid_bodies.free_cache(scene)
        centre_origins(hulls)
        for (obj, hull), place in zip(hulls.items(), places, strict=True):
            _make_prop(obj, hull, scene, _rides(world, place))
        if not earlier:
            bodies, substeps = scene.rigidbody_world, min(round(SUBSTEP_UNITS / unit), MOST_SUBSTEPS)
            bodies.substeps_per_frame = max(bodies.substeps_per_frame, SUBSTEPS, substeps)
            # Without this, each short substep turns the least overlap into a speed that throws the prop.
            bodies.use_split_impulse |= substeps > SUBSTEPS
        make_ground(scene, world, np.array([*places, *earlier]))
        rigid_bodies.cover_shot(scene)
    notes = match_gravity(scene) + [
        Note(f'"{obj.name}" has no scenery under it, and will fall for ever once it is hit.', Kind.SETUP, obj)
        for obj, place in zip(props, places, strict=True)
        if not world.raycast(place, DOWN)
    ]
    starts = starts_in(scene)
    for start in starts:
        if is_read_only(start):
            notes.append(
                Note(
                    f'"{start.name}" is linked, and will pass through props. Use Make Override on it.',
                    Kind.SETUP,
                    start,
                )
            )
        else:
            start.wheelcaster.delivery.collider = True
    return props, notes


def _rides(world: World, place: Floats) -> bool:
    hit = world.raycast(place, DOWN)
    return bool(hit and may_move(hit.collider.data.owner.find(bpy.data.objects)))


def _gather(selected: Sequence[Object]) -> list[Object]:
    """Each mesh is a prop, with all that hangs from it. An empty stands for the meshes under it."""

    def meshes(obj: Object) -> Iterator[Object]:
        if obj.instance_type != "NONE" or obj.type in ("CURVE", "SURFACE", "FONT", "META"):
            raise SceneError(
                f'"{obj.name}" is no mesh, as a prop must be. Convert it, or make its instances real.'
            )
        if obj.type == "MESH":
            yield obj
        else:
            yield from (mesh for child in obj.children for mesh in meshes(child))

    found = dict.fromkeys(mesh for obj in selected if not find_start(obj) for mesh in meshes(obj))
    carried = {part for obj in found for part in obj.children_recursive}
    props = [obj for obj in found if obj not in carried]
    if not props:
        raise SceneError("No props are selected. Select the meshes that rigs should knock over.")
    for obj in props:
        if is_linked(obj) or is_linked(obj.data):
            raise SceneError(f'"{obj.name}" is linked from another file. Append it, or make it local.')
        if may_move(obj, simulated=False):
            raise SceneError(
                f'"{obj.name}" is animated or constrained, and a prop moves by itself. Clear that.'
            )
    return props


def _make_prop(obj: Object, hull: Hull, scene: Scene, rides: bool) -> None:
    add_body(obj, scene, "ACTIVE", hull.shape)
    body = obj.rigid_body
    body.kinematic, body.mass = False, AREAL_DENSITY * hull.area
    # Ground that moves would rise into a sleeping prop, and then throw it off.
    body.use_deactivation = body.use_start_deactivated = not rides
    obj[rigid_bodies.PROP], obj[rigid_bodies.RIDES] = True, rides
    body.deactivate_linear_velocity = 0.1 / scene.unit_settings.scale_length
    body.angular_damping = 0.3  # Without it, a barrel rolls for ever.
    for part in obj.children_recursive:  # They ride along, so a rig must not take them for still scenery.
        part.wheelcaster.collide = False
