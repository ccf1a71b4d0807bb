"""Keys the cameras of rigs, in a bake or after a change of framing."""

import json
from collections.abc import Iterable, Mapping, Sequence
from functools import cache, partial
from zlib import crc32

import bpy
import numpy as np
from bpy.types import Object, Scene

from .....physics import World
from .....physics.arrays import Floats
from ....blender import animation
from ....blender.evaluation import evaluated, layer_of, unless_deleted
from ....blender.fingerprint import fingerprint
from ....blender.hierarchy import indexed
from ....blender.movement import playing_curves
from ....notes import Kind, Note
from ....rig import specs
from ....rig.cameras import SWITCHED, CameraKeys, cameras_among, filmed_by, is_detached
from ....rig.ownership import BAKED
from ....rig.reading import reading_parts
from ....rig.riding import carrying_body
from ....rig.rigs import Rig, find_start
from ...layers import under_layers
from .. import objects
from ..shot import Shot, outline_of
from .bystanders import Bystanders
from .eyes import store_sight
from .footage import Footage
from .framing import KEYABLE, Framing

_WORDS = {"lens": "lens", "dof.focus_distance": "focus"}


def film_shots(scene: Scene, shots: Sequence[Shot]) -> list[Note]:
    """Call it once the rigs are shown as they will be. It also tells of each camera that has lost its rig."""
    by_start, cameras = {shot.rig.start: shot for shot in shots}, []
    for walker in (each for each in shots if each.motion.walk and not each.motion.background):
        store_sight(walker)
    for camera in cameras_among(scene.objects):
        if shot := by_start.get(start := filmed_by(camera)):
            is_chase = camera == shot.rig.start.wheelcaster.delivery.made.chase_camera
            whole = np.vstack([shot.outline(), *(getattr(shot.actor, "towed", ()) if is_chase else ())])
            camera.wheelcaster.camera.size = _size(whole) / shot.actor.size
        if start is None or shot or find_start(carrying_body(start)) in by_start:
            cameras.append(camera)
    return film(scene, shots[0].world, cameras) if cameras else []


def film(
    scene: Scene, world: World, cameras: Sequence[Object], nudges: Mapping[str, float] | None = None
) -> list[Note]:
    """Brings these cameras into line with their rigs' keys. What the user has keyed on them stays."""
    notes = [Note(text, Kind.SETUP, camera) for camera in cameras if (text := lost_text(camera))]
    starts = {camera: start for camera in cameras if (start := filmed_by(camera)) and not is_detached(camera)}
    rigs = {start: Rig.of(start) for start in set(starts.values())}
    footage_of, found = cache(partial(Footage, scene)), []
    others = Bystanders(layer_of(scene), footage_of, cache(partial(_outline, scene)))
    with evaluated(layer_of(scene), [*starts, *(rig.body for rig in rigs.values())]), indexed():
        for camera, start in starts.items():
            settings, footage = camera.wheelcaster.camera, footage_of(rig := rigs[start])
            if not any(settings.size):
                settings.size = measure(scene, rig)
            if _lacks_sight(camera, rig):
                text = f'"{camera.name}" shows a change of framing once "{start.name}" has been baked again.'
                notes.append(Note(text, Kind.HINT, camera))
                continue
            framing = Framing(footage, world, camera, nudges or {})
            found.append((camera, footage, framing.channels(others)))
    with under_layers(starts, notes):
        for camera, footage, channels in found:
            keys = CameraKeys(camera)
            if len(camera.rotation_mode) > 3 and not keys.is_theirs(
                f"rotation_{camera.rotation_mode.lower()}"
            ):
                camera.rotation_mode = "XYZ"
            if (camera.data.users > 1 or camera.data.library) and channels.keys() & _WORDS.keys():
                camera.data = camera.data.copy()
            if theirs := keys.write(footage.frames, footage.jumps, channels):
                notes.append(Note(kept_text(camera, theirs), Kind.KEPT, camera))
    for camera, *_ in found:
        camera.wheelcaster.camera.made_from = inputs_sum(camera)
    return notes


def film_cleared(scene: Scene, rigs: Sequence[Rig]) -> list[Note]:
    """Once their bakes are cleared, the cameras that are left frame the rigs where they stand."""
    cameras = cameras_on(rigs)
    return film(scene, World(), cameras) if cameras else []


def cameras_on(rigs: Iterable[Rig]) -> list[Object]:
    starts, cameras = {rig.start for rig in rigs}, cameras_among(bpy.data.objects)
    return [each for each in cameras if filmed_by(each) in starts and unless_deleted(each)]


def unkey(camera: Object) -> None:
    """Takes our keys off a camera. Any that are left are the user's."""
    CameraKeys(camera).write(np.zeros(1), np.zeros(1, bool), {})
    for action in filter(None, map(animation.action_of, (camera, camera.data))):
        action.pop(BAKED, None)
    camera.wheelcaster.property_unset("rest")


def measure(scene: Scene, rig: Rig) -> tuple[float, float]:
    """A rig's length and height, in its body's units."""
    length, height = _size(_outline(scene, rig)) / specs.metres_per_unit(scene, rig)
    return length, height


def _outline(scene: Scene, rig: Rig) -> Floats:
    with reading_parts(layer_of(scene), [rig.start]) as depsgraph:
        if rig.is_vehicle:
            return outline_of(specs.read_vehicle(scene, rig, depsgraph).spec)
        return outline_of(specs.read_character(scene, rig))


def inputs_sum(camera: Object) -> str:
    """Changes with all on a camera that its keys are worked out from, and not with the current frame."""
    settings = camera.wheelcaster.camera
    paths = [
        f"wheelcaster.camera.{name}"
        for name in (*KEYABLE, "lag", "acceleration", "seed", "focus", "trails_nose")
    ]
    state: list[object] = [settings.wheel and settings.wheel.name]
    own = ("location", "rotation_euler")[: {"ROADSIDE": 1, "MOUNT": 2, "DRIVER": 2}.get(settings.kind, 0)]
    for owner, wanted in ((camera, (*paths, *own)), (camera.data, ("lens", "sensor_width"))):
        curves = [each for each in playing_curves(owner) if each.data_path in wanted]
        keyed = {each.data_path for each in curves}
        state += [fingerprint(each) for each in curves]
        state += [np.ravel(owner.path_resolve(path)).tolist() for path in wanted if path not in keyed]
    return str(crc32(repr(state).encode()))


def lost_text(camera: Object) -> str:
    if filmed_by(camera) or (is_detached(camera) and not camera.wheelcaster.camera.made_from):
        return ""
    return (
        f'The rig that "{camera.name}" filmed is gone, so the camera keeps its keys. Undo, or give '
        "it another Rig in the Cameras panel and click Follow Again, or click Leave As It Is."
    )


def kept_text(camera: Object, paths: Iterable[str]) -> str:
    words = dict.fromkeys(
        _WORDS.get(path, "rotation" if "rotation" in path else "location") for path in paths
    )
    return (
        f'"{camera.name}" plays your own keys on its {" and ".join(words)}, which no longer follow the '
        "rig. To undo that, click Follow Again in the Cameras panel."
    )


def choose_camera(scene: Scene, rigs: Sequence[Rig]) -> None:
    """Gives the scene the camera whose switch was turned on last, unless another has been chosen since.

    A scene with none takes any. A vehicle's wins, as only those are off by default.
    """
    start, asked, before = json.loads(scene.wheelcaster.asked_camera or "[null, null, null]")
    made = {
        (rig.start.name, kind): camera
        for rig in sorted(rigs, key=lambda rig: not rig.is_vehicle)
        for kind in SWITCHED
        if getattr(rig.start.wheelcaster.delivery, kind) and (camera := objects.find(rig, kind))
    }
    if (start, asked) in made:
        scene.wheelcaster.property_unset("asked_camera")
        if before == (scene.camera and scene.camera.name):
            scene.camera = made[start, asked]
    scene.camera = scene.camera or next(iter(made.values()), None)


def _size(outline: Floats) -> Floats:
    height = outline[:, 2].max()
    return np.array((max(np.ptp(outline[:, 1]), height), height))


def _lacks_sight(camera: Object, rig: Rig) -> bool:
    """Whether it follows a look that its character's bake has not stored."""
    made = rig.start.wheelcaster.delivery.made
    is_stored = rig.is_vehicle or not rig.is_baked or rig.body.wheelcaster.rest.sight
    return not is_stored and camera in (made.eye_camera, made.chase_camera)
