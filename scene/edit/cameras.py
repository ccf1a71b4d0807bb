"""Add Camera, Follow Again and Cut Here."""

from math import pi, radians, remainder, tau
from typing import Any

import numpy as np
from bpy.types import Object, Scene, TimelineMarker
from mathutils import Matrix, Vector
from mathutils.bvhtree import BVHTree

from ...physics import World
from ...physics.cameras.clearance import keep_clear
from ...physics.cameras.moves import looks_along
from ..autorig.seat import find_places, life_of
from ..baking.extras.cameras.aiming import facing
from ..baking.extras.cameras.filming import film, lost_text, measure
from ..baking.extras.cameras.footage import Footage
from ..baking.extras.cameras.making import new_camera
from ..baking.extras.material_patches import read_patches
from ..blender.clock import current_frame
from ..blender.evaluation import layer_of, unless_deleted
from ..blender.rollback import all_or_nothing
from ..blender.shading import shading_of
from ..errors import SceneError
from ..notes import Note
from ..rig.cameras import CameraKeys, filmed_by
from ..rig.reading import reading_parts
from ..rig.rigs import Rig, descendants, find_start
from ..rig.specs import CasterMount

# The lens, f-stop and settings of each kind. Distance and height are in lengths and heights of the rig.
_PRESETS: dict[str, tuple[float, float, dict[str, Any]]] = {
    "TRACKING": (35, 2.8, {"orbit": radians(145), "distance": 1.7, "height": 0.7, "lag": 0.5, "lead": 0.25}),
    "ROADSIDE": (50, 2.8, {"lag": 0.15, "lead": 0.55}),
    "DRONE": (28, 5.6, {"orbit": radians(20), "distance": 3.2, "height": 6.0, "lag": 0.8, "lead": 0.2}),
    "MOUNT": (20, 8.0, {}),
    "DRIVER": (22, 8.0, {"lag": 0.15}),
}
SHAKE = 0.3
SEATED_EYES = (0.0, -0.12, 0.77)  # m from the seat
OUTSIDE = 0.15  # m
ASTRIDE_EYES = (0.0, -0.38, 0.68)


def add_camera(
    scene: Scene, world: World, rig: Rig, kind: str, view: Matrix | None, lens: float | None
) -> Object:
    """`view` is the world matrix of a camera that frames the rig as it should at the current frame."""
    with all_or_nothing(scene, []), reading_parts(layer_of(scene), [rig.start]):
        footage, size = Footage(scene, rig), measure(scene, rig)
        length, height = (each * footage.scale for each in size)
        own_lens, f_stop, preset = _PRESETS[kind]
        values = preset | {
            "kind": kind,
            "size": size,
            "shake": SHAKE,
            "focus": True,
            "seed": len(scene.objects),
        }
        values["aim"] = 0.75 if rig.is_two_wheeler else 0.45 if rig.is_vehicle else 0.55
        if rig.is_two_wheeler or not rig.is_vehicle:
            length *= 1.4  # A person needs more room in a frame that is wider than it is high.
        if "orbit" in values:
            values["distance"] *= length / footage.unit
            values["height"] *= height / footage.unit * (1 if rig.is_vehicle or kind != "DRONE" else 0.5)
            values |= _arm_to(footage, view.translation) if view else {}
        camera = new_camera(
            scene, rig, f"{kind.title()} Camera", (kind != "DRIVER" and lens) or own_lens, height, values
        )
        camera.data.dof.use_dof, camera.data.dof.aperture_fstop = True, f_stop
        if kind == "ROADSIDE":
            camera.location = view.translation if view else _verge(footage, world, length, height)
        elif kind == "MOUNT":
            _clamp(camera, rig, view, size[1])
        elif kind == "DRIVER" and rig.is_vehicle:
            _seat(scene, camera, rig, view)
        film(scene, world, [camera])
        camera.wheelcaster.camera.replaced = scene.camera.name if scene.camera else ""
        scene.camera = camera
    return camera


def follow_again(scene: Scene, world: World, camera: Object) -> list[Note]:
    """Puts a camera back on its rig. A copy of the keys that the user had changed stays in the file."""
    if not (start := filmed_by(camera)):
        raise SceneError(lost_text(camera) or f'"{camera.name}" has no Rig. Choose one.')
    with all_or_nothing(scene, [camera]):
        rig, settings = Rig.of(start), camera.wheelcaster.camera
        if settings.kind != "ROADSIDE" and find_start(camera) != start:
            is_clamped = settings.kind == "MOUNT" or (settings.kind == "DRIVER" and rig.is_vehicle)
            camera.parent = rig.body if is_clamped else start
        settings.size = measure(scene, rig)
        return CameraKeys(camera).reclaim() + film(scene, world, [camera])


def cut_to(scene: Scene, camera: Object, frame: int) -> TimelineMarker:
    """Blender shows the first cut's camera before it too, so a first cut gives the opening its own."""
    markers = scene.timeline_markers
    cuts = {marker.frame: marker for marker in markers if marker.camera}
    before = scene.camera if scene.camera != camera else scene.objects.get(camera.wheelcaster.camera.replaced)
    if not cuts and frame > scene.frame_start and before and before != camera:
        markers.new(before.name, frame=scene.frame_start).camera = before
    marker = cuts.get(frame) or markers.new(camera.name, frame=frame)
    if marker.camera and marker.name == marker.camera.name:
        marker.name = camera.name
    marker.camera = camera
    if max((each for each in (*cuts, frame) if each <= scene.frame_current), default=None) == frame:
        scene.camera = camera
    return marker


def _arm_to(footage: Footage, place: Vector) -> dict[str, float]:
    row = int(np.abs(footage.frames - current_frame(footage.scene)).argmin())
    nose, positions = -footage.axes[row, :, 1], footage.positions
    travel = positions[row] - positions[np.searchsorted(footage.seconds, footage.seconds[row] - 1.0)]
    offset = positions[row] / footage.unit - place
    heading, sight = looks_along(np.array([travel if travel @ nose > footage.scale else nose, offset]))[:, 0]
    return {"orbit": remainder(heading - sight, tau), "distance": np.hypot(*offset[:2]), "height": -offset[2]}


def _verge(footage: Footage, world: World, length: float, height: float) -> Vector:
    """Beside the middle of the rig's way, or ahead of one that stands, on the side with more room."""
    gone = np.linalg.norm(np.diff(footage.positions, axis=0, prepend=footage.positions[:1]), axis=1).cumsum()
    row = np.searchsorted(gone, gone[-1] / 2)
    aim = footage.positions[row : row + 1] + np.array((0, 0, height / 2))
    ways = np.array([(-2.5, -1.5, 0), (2.5, -1.5, 0)]) @ footage.axes[row].T * (length, length, 0)
    places = [keep_clear(world, aim, aim + way, 1.0, 1.3 * height, 1.0, 1.0)[0] for way in ways]
    return Vector(max(places, key=lambda place: round(np.hypot(*(place - aim[0])[:2]), 3)) / footage.unit)


def _clamp(camera: Object, rig: Rig, view: Matrix | None, height: float) -> None:
    """With no view it looks forward past a front wheel, or back into a character's face."""
    hubs = [CasterMount.of(rig, wheel) for wheel in rig.wheels]
    if view:
        camera.location, turn, _ = (rig.body.matrix_world.inverted() @ view).decompose()
        camera.rotation_euler = turn.to_euler()
        near = (hub for hub in hubs if (hub.matrix.translation - camera.location).length < 2 * hub.radius)
        camera.wheelcaster.camera.wheel = next((hub.caster for hub in near), None)
    elif hubs:
        hub = min(hubs, key=lambda hub: hub.matrix.translation.y - hub.matrix.translation.x)
        camera.location = hub.matrix.translation + Vector((2.3, 3.6, 0.7)) * hub.radius
        camera.rotation_euler = facing(radians(-22), radians(-4))
    else:
        camera.location, camera.rotation_euler = (0, -0.5 * height, 0.85 * height), facing(pi, 0)


def _seat(scene: Scene, camera: Object, rig: Rig, view: Matrix | None) -> None:
    """A view counts only from near the driver's seat, and never for where the driver looks."""
    life, seat = life_of(scene, rig), unless_deleted(rig.start.wheelcaster.riding.seat)
    hips = rig.in_body(seat).translation if seat else Vector(find_places(scene, rig, life).seat)
    camera.location = hips + Vector(ASTRIDE_EYES if rig.is_two_wheeler else SEATED_EYES) / life
    # Windows that are only painted on cannot be seen through, so it then goes just outside the windscreen.
    for patch in read_patches(scene, rig, list(descendants(rig.body))):
        if not shading_of(patch.material).see_through:
            corners = patch.corners[..., :3].reshape(-1, 3)
            tree = BVHTree.FromPolygons(corners.tolist(), np.arange(len(corners)).reshape(-1, 3).tolist())
            if screen := tree.ray_cast(camera.location, (0, -1, 0), 2 / life)[0]:
                camera.location.y = screen.y - OUTSIDE / life
    if (
        view
        and ((seen := rig.body.matrix_world.inverted() @ view.translation) - camera.location).length * life
        < 1
    ):
        camera.location = seen
    camera.rotation_euler = facing(0, radians(-22 if rig.is_two_wheeler else -3))
