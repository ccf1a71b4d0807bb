"""Works out a camera's keys from its settings and its rig's footage."""

from collections.abc import Mapping
from math import inf, sqrt
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Euler, Matrix
from numpy.typing import NDArray

from .....physics import World
from .....physics.arrays import Floats
from .....physics.cameras import moves
from .....physics.cameras.clearance import keep_clear, surfaced
from .....physics.filters import resampled, smooth_below
from .....physics.rotations import aligned, apply, to_matrices, to_quaternions
from ....blender.evaluation import unless_deleted
from ....rig.cameras import CameraKeys
from ....rig.rigs import rest_basis
from .bystanders import Bystanders
from .footage import Footage, evened, rotations_of

KEYABLE = ("orbit", "distance", "height", "aim", "lead", "zoom", "shake")
CLEARANCE = 0.15  # how far a camera stays from scenery, in heights of the rig. A mount keeps a third of it.
DODGE = {"TRACKING": (0.25, 0.4), "DRONE": (0.8, 2.0), "MOUNT": (0.1, inf)}  # the ease and the patience, in s
CHASE_DODGE = (0.15, 0.0)
EYE_HEIGHT = 0.92  # of a character's, where no bake has stored its eyes
ZOOM_BLUR = 0.25  # s
LENSES = (18.0, 800.0)  # mm; the range of the zoom
Rows = dict[str, Floats]


class Framing:
    """`nudges` are added to keyed settings, to show a value that has no key yet."""

    def __init__(self, footage: Footage, world: World, camera: Object, nudges: Mapping[str, float]) -> None:
        self._footage, self._world, self._camera, rig = footage, world, camera, footage.rig
        self._settings = settings = camera.wheelcaster.camera
        self._kind = "EYES" if settings.kind == "DRIVER" and not rig.is_vehicle else settings.kind
        self._length, self._height = (each * footage.scale for each in settings.size)
        self._margin = CLEARANCE * self._height / (3 if self._kind == "MOUNT" else 1)
        values, count = footage.reader(camera), len(footage.frames)
        rows = {name: values(f"wheelcaster.camera.{name}")[:, 0] + nudges.get(name, 0.0) for name in KEYABLE}
        rows["distance"], rows["height"] = rows["distance"] * footage.unit, rows["height"] * footage.unit
        if camera == (delivery := rig.start.wheelcaster.delivery).made.chase_camera:
            rows["distance"][:] = delivery.chase_distance * self._length
            rows["height"][:] = delivery.chase_height * self._height
        rows["distance"] = np.maximum(rows["distance"], self._margin)
        self._parents, self._rows = footage.parent_matrices(camera), rows
        self._location, self._rotation = np.zeros((count, 3)), np.eye(3)  # the user's
        if self._kind in ("ROADSIDE", "MOUNT", "DRIVER"):
            self._location = values("location")
            rows["place"] = apply(self._parents[:, :3, :3], self._location) + self._parents[:, :3, 3]
            rows["place"] *= footage.unit
        if self._kind in ("MOUNT", "DRIVER"):
            angles, back = np.unique(values("rotation_euler"), axis=0, return_inverse=True)
            turns = np.array([Euler(each, self._order).to_matrix() for each in angles.tolist()], np.float64)
            self._rotation = turns[back.ravel()]
        if self._kind == "MOUNT" and (wheel := unless_deleted(settings.wheel)) in rig.wheels:
            travel = footage.reader(wheel)("location") - rest_basis(wheel).translation
            rows["place"] += (
                apply(footage.axes, travel @ np.array(rig.parent_in_body(wheel))[:3, :3].T) * footage.scale
            )
        keys = CameraKeys(camera)
        self._zooms = (
            rows["zoom"].any() and settings.kind not in ("MOUNT", "DRIVER") and not keys.is_theirs("lens")
        )
        rows["lens"] = footage.reader(camera.data)("lens")[:, 0]
        if "lens" in keys.record and not keys.is_theirs("lens"):  # Those are the keys of an earlier zoom.
            rows["lens"][:] = keys.record["lens"][1]
        if not rig.is_vehicle:
            level = np.tile((0, 0, EYE_HEIGHT * self._height, 0, 0, 0, 0), (count, 1))
            rows["sight"] = level if (sight := footage.sight()) is None else sight

    @property
    def _order(self) -> str:
        return self._camera.rotation_mode if len(self._camera.rotation_mode) == 3 else "XYZ"

    def channels(self, others: Bystanders) -> Rows:
        """The rows of each data path. The place of a tripod and the pose of a clamp stay the user's."""
        footage, rows, kind = self._footage, self._rows, self._kind
        parts = [self._stint(stint, others) for stint in footage.stints()]
        found = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
        places, parents = footage.positions + found["offset"], rotations_of(self._parents)
        is_clamped = kind in ("MOUNT", "DRIVER")
        axes = (
            to_matrices(found["turn"]) @ parents @ self._rotation
            if is_clamped
            else moves.camera_axes(found["look"])
        )
        sights = found["sight"]
        depths = -(sights * axes[:, :, 2]).sum(axis=1)
        if rows["shake"].any():
            # A tripod feels only what passes close by, and nobody's hands are on a clamp.
            nearness = (
                np.minimum(self._length / np.linalg.norm(sights, axis=1), 1) if kind == "ROADSIDE" else 1
            )
            hands = np.full(len(places), 0.0 if kind == "MOUNT" else 1.0)
            strengths = np.column_stack(
                [hands, *(found["unrest"].T * nearness * (0.2 if kind == "DRONE" else 1))]
            )
            shake = moves.shake(footage.seconds, self._settings.seed, strengths)
            axes = axes @ moves.turns(shake * (rows["shake"] * self._fields(found["lens"]))[:, None])
        local = np.linalg.solve(
            self._parents[:, :3, :3], (places / footage.unit - self._parents[:, :3, 3])[..., None]
        )
        shifts, turns = (
            local[..., 0] - self._location,
            parents.swapaxes(1, 2) @ axes @ np.swapaxes(self._rotation, -1, -2),
        )
        channels = {
            "delta_location" if "place" in rows else "location": shifts,
            "delta_rotation_euler" if is_clamped else "rotation_euler": self._eulers(turns),
        }
        least = {"delta_location": 1e-4 * self._height / footage.scale, "delta_rotation_euler": 1e-5}
        channels = {path: each for path, each in channels.items() if np.abs(each).max() >= least.get(path, 0)}
        if self._zooms:
            channels["lens"] = found["lens"][:, None]
        if self._settings.focus:
            # From the seat, or from a clamp that looks away, the road ahead is what there is to see.
            is_seen = (depths > 0.1 * self._length) & (kind not in ("DRIVER", "EYES"))
            sees = is_seen.mean() > 0.5 or not (is_clamped or kind == "EYES")
            distances = np.maximum(depths, self._margin) if sees else np.full(len(depths), 2 * self._length)
            channels["dof.focus_distance"] = distances[:, None] / footage.unit
        return channels

    def _stint(self, stint: slice, others: Bystanders) -> Rows:
        """Goes to evenly spaced times and back. Places return as offsets, so the rig stays exactly framed."""
        footage, seconds = self._footage, self._footage.seconds[stint]
        even, interval = evened(seconds)
        rows = {name: resampled(each[stint], seconds, even) for name, each in self._rows.items()}
        axes = resampled(footage.axes[stint], seconds, even)
        positions = resampled(footage.positions[stint], seconds, even)
        subject = moves.Subject(interval, positions, axes, self._length, self._height)
        found = self._move(subject, rows | {"seconds": even}, others) | {"unrest": moves.unrest(subject)}
        places = found.pop("place")
        found = {name: resampled(each, even, seconds) for name, each in found.items()}
        if "place" in rows:  # What stands still, or is clamped, stays exactly so.
            moved = self._rows["place"][stint] + resampled(places - rows["place"], even, seconds)
            return found | {"offset": moved - footage.positions[stint]}
        return found | {"offset": resampled(places - positions, even, seconds)}

    def _move(self, subject: moves.Subject, rows: Rows, others: Bystanders) -> Rows:
        kind, lag, aims = self._kind, self._settings.lag, moves.aims_at(subject, rows["aim"])
        if kind == "EYES":
            eyes, looks = (
                subject.positions + rows["sight"][:, :3],
                self._looks(subject, rows["sight"][:, 3:5]),
            )
            return {
                "place": eyes,
                "look": subject.lagged(looks, lag),
                "sight": aims - eyes,
                "lens": rows["lens"],
            }
        if kind in ("MOUNT", "DRIVER"):
            shifts, turns = moves.head(subject, lag) if kind == "DRIVER" else (0.0, moves.flex(subject, lag))
            places, middle = (
                rows["place"] + shifts,
                subject.positions + subject.axes[:, :, 2] * self._height / 2,
            )
            if kind == "MOUNT":
                places = keep_clear(self._world, middle, places, subject.interval, self._margin, *DODGE[kind])
            turns = aligned(to_quaternions(turns), np.array((1.0, 0, 0, 0)))
            return {"place": places, "turn": turns, "sight": middle - places, "lens": rows["lens"]}
        astray = np.zeros_like(aims)
        if kind == "ROADSIDE":
            near = np.linalg.norm(aims - rows["place"], axis=1).argmin()
            place = rows["place"][near]
            places = rows["place"] + surfaced(self._world, aims[near], place, self._margin) - place
        else:
            places, astray = self._flown(subject, rows, aims, others)
        if self._zooms:
            wanted = rows["zoom"] * np.linalg.norm(aims - places, axis=1) / self._length
            lenses = np.log(np.clip(wanted * self._camera.data.sensor_width, *LENSES))
            rows["lens"] = np.exp(subject.smooth(lenses, ZOOM_BLUR))
        late = {"ROADSIDE": lag, "DRONE": lag / 8}.get(kind, 0.0)
        looks = moves.pan(subject, aims - places, astray, late, rows["lead"], self._fields(rows["lens"]))
        return {"place": places, "look": looks, "sight": aims - places, "lens": rows["lens"]}

    def _flown(
        self, subject: moves.Subject, rows: Rows, aims: Floats, others: Bystanders
    ) -> tuple[Floats, Floats]:
        """The places of a camera on an arm or a drone, and how far from the aims it would rather look."""
        settings, orbits, distances = self._settings, rows["orbit"], rows["distance"]
        is_drone, lag, slack = self._kind == "DRONE", settings.lag, np.zeros_like(aims)
        pitches = np.zeros(len(aims)) if is_drone or "sight" in rows else moves.slopes(subject, orbits)
        if not settings.trails_nose:
            headings = moves.course(subject, lag)
            slack = slack if is_drone else moves.slack(subject, headings, lag, distances)
        elif "sight" in rows:
            headings, pitches = self._looks(subject, rows["sight"][:, 5:]).T
        else:
            headings = moves.trailed_nose(subject, lag)
        rises = rows["height"] - rows["aim"] * self._height
        places = aims + slack + moves.arm(headings - orbits, pitches, distances, rises)
        if is_drone:
            places = moves.flight(subject, places, settings.acceleration)
        ease, patience = CHASE_DODGE if settings.trails_nose else DODGE[self._kind]

        def cleared(seconds: float) -> Floats:
            limits = (subject.interval, self._margin, seconds, patience)
            clear = keep_clear(self._world, aims, places, *limits)
            if not (rises := others.rises(self._footage, rows["seconds"], aims, clear, self._margin)).any():
                return clear
            clear = clear - np.outer(smooth_below(-rises, seconds / subject.interval), (0, 0, 1))
            return keep_clear(self._world, aims, clear, *limits)

        clear = cleared(ease)
        if is_drone and (detour := np.linalg.norm(clear - places, axis=1).max()):
            clear = cleared(max(ease, sqrt(detour / settings.acceleration)))
        return clear, slack

    def _looks(self, subject: moves.Subject, looks: Floats) -> Floats:
        """From a character's looks, which count from its body's heading."""
        return np.column_stack([subject.noses[:, 0] + looks[:, 0], looks[:, 1]])

    def _fields(self, lenses: Floats) -> Floats:
        """The angles of view, across the frame."""
        return 2 * np.arctan2(self._camera.data.sensor_width / 2, lenses)

    def _eulers(self, turns: NDArray[Any]) -> Floats:
        order, rows = self._order, [Euler()]
        for turn in turns.tolist():
            rows.append(Matrix(turn).to_euler(order, rows[-1]))
        return np.array([each[:] for each in rows[1:]])
