"""Which objects count as scenery, and with what settings."""

from functools import cached_property
from typing import NamedTuple

import bpy
from bpy.types import Collection, Material, Object, Scene, ViewLayer

from ..blender.evaluation import layer_of
from ..blender.visibility import Visibility
from ..rig.riding import carrying_body
from ..rig.rigs import START_ROLES, starts_in
from .operands import operands


class Traits(NamedTuple):
    friction: float
    solid: bool


def moves_with_rig(obj: Object | None) -> bool:
    """Whether an object is a body, or hangs from one by parents, constraints or an armature."""
    return carrying_body(obj) is not None


def is_ours(obj: Object) -> bool:
    """Whether an object is a caster, a probe or part of a rig."""
    return obj.wheelcaster.role != "NONE" or moves_with_rig(obj)


def may_have_faces(obj: Object) -> bool:
    if obj.instance_type != "NONE" or obj.modifiers:
        return True
    if obj.type == "CURVE":
        curve = obj.data
        return bool(
            curve.bevel_depth
            or curve.bevel_object
            or curve.extrude
            or curve.dimensions == "2D"
            or curve.animation_data
        )
    return obj.type in {"MESH", "SURFACE", "FONT", "META"}


def collides(material: Material | None) -> bool:
    """Whether the faces that have a material can be touched."""
    return material is None or (material.wheelcaster.collide and not _is_only_volume(material))


def _is_only_volume(material: Material) -> bool:
    """Whether it is fog or the like, whose faces merely mark where the volume ends."""
    tree = material.node_tree if bpy.app.version >= (5, 0) or material.use_nodes else None
    outputs = [tree.get_output_node(engine) for engine in ("EEVEE", "CYCLES")] if tree else []
    shaders = {
        (socket.name, link.from_node.type)
        for output in filter(None, outputs)
        for socket in output.inputs
        for link in socket.links
        if not link.is_muted
    }
    filled = {name for name, shader in shaders if shader != "BSDF_TRANSPARENT"}
    return "Volume" in filled and "Surface" not in filled


def _members(collection: Collection | None) -> set[Object]:
    return set(collection.all_objects) if collection else set()


def _bodiless_rigs(scene: Scene) -> set[str]:
    """The ids of rigs whose body was deleted. Their parts fall to the origin, into the way of other rigs."""
    members = [obj.wheelcaster for obj in scene.objects if obj.wheelcaster.role != "NONE"]
    starts = {each.rigging.rig_id for each in members if each.role in START_ROLES}
    return starts - {each.rigging.rig_id for each in members if each.role == "BODY"} - {""}


class Rules:
    """A scene's say on what collides. All objects given to it are originals, not evaluated copies."""

    def __init__(self, scene: Scene, layer: ViewLayer | None = None) -> None:
        settings = scene.wheelcaster
        self._layer = layer or layer_of(scene)
        self._kept = {each.object: each.collide for each in settings.kept_scenery}
        self._bars: dict[Object, str] = {}
        self._bodiless = _bodiless_rigs(scene)
        self._targets = {obj.wheelcaster.follow.target for obj in starts_in(scene)} - {None}
        self.left_out = _members(settings.exclude_collection)
        self.only = _members(settings.only_collection) if settings.only_collection else None

    @cached_property
    def visibility(self) -> Visibility:
        return Visibility(self._layer)

    @property
    def candidates(self) -> list[Object]:
        """All that may be scenery, in an order that outlasts renaming and hiding."""
        only = self._layer.id_data.wheelcaster.only_collection
        return list(only.all_objects if only else self.visibility.enabled)

    @property
    def members(self) -> list[Object]:
        """The objects that are scenery at some frame."""
        return list(filter(self.is_scenery, self.candidates))

    def is_scenery(self, obj: Object) -> bool:
        return may_have_faces(obj) and not (self.why_not(obj) or self.why_unseen(obj))

    def why_unseen(self, obj: Object) -> str:
        """What keeps an object from being scenery by the way that it shows and renders, or ""."""
        visibility = self.visibility
        if self._is_cutter(obj):
            return "a cutter that does not render"
        if self.only is not None:
            return ""
        if not visibility.is_enabled(obj):
            return "disabled in viewports"
        if obj.parent and obj.parent.instance_type in ("VERTS", "FACES"):
            return "only the pattern for its parent's instances"
        if obj in self._kept and visibility.is_hidden(obj):
            return "" if self._kept[obj] else "hidden, as it was in a file from an earlier Wheelcaster"
        if visibility.renders(obj):
            return ""
        if visibility.is_hidden(obj):
            return "hidden both in the viewport and in renders"
        return "a modifier's operand that does not render" if obj in self._operands else ""

    def why_not(self, obj: Object) -> str:
        """What keeps an object from being scenery however it shows, or "" if nothing does."""
        if reason := self._barred(obj):
            return reason
        if self.only is not None and obj not in self.only:
            return "not in the Only collection"
        return "" if obj.wheelcaster.collide else "set not to collide"

    def traits(self, owner: Object, source: Object) -> Traits | None:
        """The settings for `source` where `owner` places it, or None if it is not scenery there.

        An object that is no instance is its own owner. A setting made on the owner wins over the source's.
        """
        if self.why_not(owner):
            return None
        ours, theirs = owner.wheelcaster, source.wheelcaster
        collide, friction, solid = (
            getattr(ours if ours.is_property_set(name) else theirs, name)
            for name in ("collide", "friction", "solid")
        )
        barred = source != owner and (self._barred(source) or self._is_cutter(source))
        return Traits(friction, solid) if collide and not barred else None

    def _is_cutter(self, obj: Object) -> bool:
        unseen = not (self.visibility.renders(obj) and obj.visible_camera)
        return unseen and "BOOLEAN" in self._operands.get(obj, ())

    @cached_property
    def _operands(self) -> dict[Object, set[str]]:
        """A path or a rig's part that is wrapped onto the ground does not make an operand of it."""
        users = (obj for obj in bpy.data.objects if obj.modifiers and not is_ours(obj))
        return operands(obj for obj in users if obj.type == "MESH" or obj.modifiers[0].type == "NODES")

    def _barred(self, obj: Object) -> str:
        if obj not in self._bars:
            self._bars[obj] = self._bar_of(obj)
        return self._bars[obj]

    def _bar_of(self, obj: Object) -> str:
        if is_ours(obj) or (self._bodiless and obj.wheelcaster.rigging.rig_id in self._bodiless):
            return "part of a rig"
        holder = obj if self._targets else None
        while holder and holder not in self._targets:
            holder = holder.parent
        if holder:
            return "a rig's target, or part of one"
        if obj.rigid_body and obj.rigid_body.type == "ACTIVE":
            return "an active rigid body"
        if any(modifier.type == "FLUID" and modifier.fluid_type == "DOMAIN" for modifier in obj.modifiers):
            return "a fluid domain"
        return "in the Leave Out collection" if obj in self.left_out else ""
