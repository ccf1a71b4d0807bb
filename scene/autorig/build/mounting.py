"""Carries out a plan: hangs the model's objects and pieces from the parts of a new rig."""

import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix, Vector

from ...rig.assemble import attach
from ...rig.copying import copy_object
from ...rig.fork import add_fork
from ...rig.rigs import Rig
from ..detect.carriers import (
    BODY,
    FORK,
    GROUND,
    HELPER,
    SHADOW,
    STEERING_WHEEL,
    body_of,
    legs_of,
    spinning,
    steering,
)
from ..detect.islands import Array
from ..detect.naming import trailer_name
from ..detect.rounds import Round
from . import changes
from .pieces import Piece, active_modifiers
from .plan import Plan

_INTANGIBLE = (SHADOW, HELPER)


class Mounts:
    """The rig's object for each carrier, such as the body or a caster. Empties are made on demand."""

    def __init__(self, rigs: list[Rig], casters: list[Object], collection: Collection, resize: Array) -> None:
        """`resize` is the 4×4 matrix that scales the model and stands it upright, in world space."""
        self._rigs, self._rig, self._collection, self._resize = rigs, rigs[0], collection, resize
        self._objects = {body_of(index): rig.body for index, rig in enumerate(rigs)}
        self._objects |= {HELPER: self._rig.body} | {spinning(i): caster for i, caster in enumerate(casters)}
        self._knuckles = {steering(index): caster for index, caster in enumerate(casters)}

    def __getitem__(self, carrier: int) -> Object:
        if carrier not in self._objects:
            makers = {GROUND: self._ground, SHADOW: self._shadow}
            joint = makers[carrier]() if carrier in makers else self._knuckle(self._knuckles[carrier])
            joint.wheelcaster.rigging.is_joint = True
            self._objects[carrier] = joint
        return self._objects[carrier]

    def _ground(self) -> Object:
        start = self._rig.start
        start.wheelcaster.rigging.ground = attach(self._collection, f"{start.name} Ground", None, None)
        return start.wheelcaster.rigging.ground

    def _shadow(self) -> Object:
        joint = attach(self._collection, f"{self._rig.start.name} Shadow", None, self._rig.body)
        joint.empty_display_size, joint.wheelcaster.rigging.lies_flat = (
            self._rig.body.empty_display_size,
            True,
        )
        return joint

    def add_fork(self, point: Array, rake: float) -> None:
        """Makes the fork. Its axis runs through `point`, in the body's frame, and leans back by `rake`."""
        self._objects[FORK] = add_fork(self._collection, self._rig, tuple(point.tolist()), rake)
        self._objects[FORK].wheelcaster.rigging.is_joint = True

    def add_legs(self, unit: int) -> Object:
        rig = self._rigs[unit]
        joint = self._objects[legs_of(unit)] = attach(
            self._collection, f"{rig.start.name} Legs", None, rig.body
        )
        joint.empty_display_size, joint.wheelcaster.rigging.is_joint = rig.body.empty_display_size / 2, True
        return joint

    def add_steering_wheel(self, ring: Round) -> None:
        """Makes the joint that turns about the column. `ring` is in the world, before the model is scaled."""
        start, body = self._rig.start, self._rig.body
        joint = attach(self._collection, f"{start.name} Steering Wheel", None, body)
        to_body = start.matrix_basis.inverted() @ Matrix(self._resize)
        joint.location = to_body @ Vector(ring.center)
        joint.rotation_euler = (to_body.to_3x3() @ Vector(ring.axis)).to_track_quat("X", "Z").to_euler()
        joint.empty_display_size, joint.wheelcaster.rigging.is_joint = (
            ring.radius * to_body.median_scale,
            True,
        )
        start.wheelcaster.steering_wheel = self._objects[STEERING_WHEEL] = joint

    def _knuckle(self, caster: Object) -> Object:
        knuckle = attach(self._collection, f"{caster.name} Knuckle", None, caster.parent)
        knuckle.matrix_basis, knuckle.empty_display_size = caster.matrix_basis, caster.wheelcaster.radius / 2
        knuckle.wheelcaster.steers_with = caster
        return knuckle

    def place(self, carrier: int, frame: Matrix) -> tuple[Object, Matrix]:
        """The new parent of an object that was in the world frame `frame`, and its parent inverse."""
        parent = self[carrier]
        if carrier == GROUND:
            return parent, frame
        world = np.array(self._start_of(parent).matrix_basis, np.float64) @ np.array(
            parent.matrix_basis, np.float64
        )
        return parent, Matrix(np.linalg.solve(world, self._resize @ np.array(frame, np.float64)))

    def _start_of(self, mount: Object) -> Object:
        return next(rig.start for rig in self._rigs if rig.body in (mount, mount.parent))

    def suffix(self, carrier: int, is_sawn: bool) -> str:
        """What is added to an object's name to name the piece of it that goes with a carrier."""
        named = {GROUND: " Ground", HELPER: " Helper", BODY: ""}
        if carrier not in named:
            start = self._start_of(self[carrier])
            own = self[carrier].name.removeprefix(start.name).removesuffix(" Body")
            index = [rig.start for rig in self._rigs].index(start)
            named[carrier] = f" {trailer_name(index)}{own}" if index else own
        return named[carrier] + " Cut" * is_sawn


def mount_model(plan: Plan, mounts: Mounts) -> list[Object]:
    """Parents each object and piece to its carrier. Returns the objects whose animation was set aside."""
    held = {obj for obj in plan.stilled | plan.clips if changes.is_constrained(obj)}
    frames = {obj: changes.frame_of(obj, obj in held) for obj in plan.carriers}
    silenced = []
    for obj, carrier in plan.carriers.items():
        # Under a parent with the same carrier it stays where it is, which keeps the model's hierarchy.
        on_vertices = obj.parent in plan.pieces and obj.parent_type.startswith("VERTEX")
        if plan.carriers.get(obj.parent, GROUND) != carrier or obj in held or on_vertices:
            changes.reparent(obj, *mounts.place(carrier, frames[obj]))
        for piece in plan.pieces.get(obj, ())[1:]:
            _add_piece(obj, piece, frames[obj], mounts)
        if obj in plan.realised:
            _add_instances(obj, plan, mounts)
        if obj in plan.pieces:
            changes.swap_mesh(obj, plan.pieces[obj][0].mesh)
            changes.switch_off(obj, plan.pieces[obj][0].applied)
        if carrier in _INTANGIBLE:
            changes.stop_colliding(obj)
        if (obj in plan.stilled or obj in plan.clips) and changes.set_motion_aside(obj):
            silenced.append(obj)
    return silenced


def _add_piece(source: Object, piece: Piece, frame: Matrix, mounts: Mounts) -> None:
    obj = copy_object(source)
    obj.data = piece.mesh
    obj.name = piece.mesh.name = source.name + mounts.suffix(piece.carrier, piece.is_sawn)
    obj.wheelcaster.property_unset("rigging")
    obj.animation_data_clear()
    obj.constraints.clear()
    if obj.rigid_body:
        obj.rigid_body.kinematic = True
    obj.instance_type = "NONE"
    for name in piece.applied:
        obj.modifiers.remove(obj.modifiers[name])
    _adopt(obj, source, piece.carrier, frame, mounts)


def _add_instances(source: Object, plan: Plan, mounts: Mounts) -> None:
    for made in plan.realised[source]:
        carrier = plan.carriers[source] if made.carrier is None else made.carrier
        obj = attach(
            source.users_collection[0], made.name + mounts.suffix(carrier, made.is_sawn), made.data, None
        )
        _adopt(obj, source, carrier, made.matrix, mounts)
    changes.stop_instancing(source)
    if source not in plan.pieces:
        changes.switch_off(source, [modifier.name for modifier in active_modifiers(source)])


def _adopt(obj: Object, source: Object, carrier: int, frame: Matrix, mounts: Mounts) -> None:
    obj.wheelcaster.rigging.piece_of = source
    obj.wheelcaster.collide = source.wheelcaster.collide and carrier not in _INTANGIBLE
    changes.hang(obj, *mounts.place(carrier, frame))
