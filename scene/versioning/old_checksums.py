"""The checksums of format 2, which must stay exactly as that release worked them out.

Only properties that were off their defaults counted.
"""

from collections.abc import Iterable, Mapping
from typing import Any
from zlib import crc32

import bpy
import numpy as np
from bpy.types import ID, Action, Collection, Curve, FCurve, Key, Material, Mesh, NodeTree, Object, bpy_struct

from ..blender import animation, rna
from ..blender.bulk import read
from ..blender.fingerprint import VOLATILE, node_inputs
from ..blender.mesh import corner_vertices, face_slots, positions
from ..rig import ownership
from ..rig.rigs import rotation_path

_DECLARED = object()  # stands for the default that a setting is declared with
_PLACING = ("parent", "parent_type", "matrix_parent_inverse", "instance_type", "instance_collection")
_POSING = ("location", "scale", "delta_location", "delta_scale")
_LOOKS = (*VOLATILE, "show_in_editmode", "show_on_cage", "show_render", "select", "use_pin", "use_fake_user")
_OTHER_SHAPES = (bpy.types.Lattice, bpy.types.MetaBall, bpy.types.Texture, bpy.types.ParticleSettings)


class OldChecksums:
    """`defaults` replaces Blender's by name, and ours by data path. With None, one of ours does not count."""

    def __init__(self, defaults: Mapping[str, object]) -> None:
        self._defaults = defaults
        self._known: dict[ID, _Sum] = {}

    def of(self, blocks: Iterable[ID | None]) -> int:
        """Of these data-blocks and all that they depend on, in any order."""
        found = list(dict.fromkeys(filter(None, blocks)))
        seen, total = set(found), 0
        for block in found:
            own = self._own(block)
            total += self._linked(own)
            fresh = {*own.needs, *own.members} - seen
            seen |= fresh
            found += fresh
        return total

    def of_list(self, owner: ID, items: Iterable[bpy_struct]) -> int:
        """Of a list of settings, and all that they point to."""
        own = _Sum(owner, self._defaults)
        for item in items:
            own.add_ours(item)
        return self._linked(own) + self.of(own.needs)

    def _linked(self, own: "_Sum") -> int:
        """It takes in which setting points to what. It looks no further, as pointers may form a loop."""
        return crc32(repr([own.value, *(self._own(each).value for each in own.needs)]).encode())

    def _own(self, block: ID) -> "_Sum":
        if block not in self._known:
            self._known[block] = _Sum(block, self._defaults)
            self._known[block].add_block(block)
        return self._known[block]


class _Sum:
    """That of one data-block, without those that it points to."""

    def __init__(self, block: ID, defaults: Mapping[str, object]) -> None:
        self.value, self._defaults = 0, defaults
        self.needs: list[ID] = []
        self.members: list[ID] = []  # They count too, and their order does not.
        is_baked = isinstance(block, Object) and block.wheelcaster.rest.held
        self._animation = None if is_baked else getattr(block, "animation_data", None)
        self._curves: list[FCurve] = []
        if self._animation:
            strips = animation.strips_of(block)
            self._curves = [*animation.curves(block), *self._animation.drivers]
            self._curves += [curve for strip in strips for curve in animation.all_curves(strip.action)]
        self._curves = [each for each in self._curves if not (each.mute or (each.group and each.group.mute))]
        self._animated = {(curve.data_path, curve.array_index) for curve in self._curves}

    def add(self, *values: Any) -> None:
        for value in values:
            if isinstance(value, ID):
                self.needs.append(value)
            elif isinstance(value, np.ndarray):
                self.value = crc32(value.data, self.value)
            else:
                self.value = crc32(repr(value).encode(), self.value)

    def add_block(self, block: Any) -> None:
        if isinstance(block, Object):
            self._add_object(block)
        elif isinstance(block, Mesh):
            self._add_mesh(block)
        elif isinstance(block, Curve):
            self._add_splines(block)
        elif isinstance(block, Material):
            self.add_ours(block.wheelcaster)
            return
        elif isinstance(block, Collection):
            self.add_settings(block, ["instance_offset"])
            self.members += block.all_objects
        elif isinstance(block, Action):
            self._curves = animation.all_curves(block)
        elif isinstance(block, Key):
            for shape in block.key_blocks:
                self.add_settings(shape, ["value", "mute"])
                self.add(read(shape.data, "co", np.float32, 3))
        elif isinstance(block, NodeTree):
            self._add_nodes(block)
        elif isinstance(block, _OTHER_SHAPES):
            for struct in (block, *getattr(block, "points", ()), *getattr(block, "elements", ())):
                self.add_settings(struct)
        else:
            return
        self.add(getattr(block, "shape_keys", None))
        self._add_animation(block)

    def add_settings(self, struct: Any, names: Iterable[str] | None = None) -> None:
        """The named settings of one of Blender's structs, or else all."""
        fields = struct.bl_rna.properties
        for name in rna.editable(struct, _LOOKS) if names is None else names:
            field, value = fields[name], getattr(struct, name)
            if isinstance(value, ID):
                self.add(name, value)
            elif field.type != "POINTER" and (
                changed := self._changed(struct, field, value, self._defaults.get(name, _DECLARED))
            ):
                self.add(name, "", changed)

    def add_ours(self, root: Any) -> None:
        for group, name, value in rna.walk(root, ~rna.SettingKind.RECORD, only_set=True):
            if isinstance(value, ID):
                self.add(name, value)
            elif isinstance(value, bpy_struct):  # an item of a list
                self.add(name)
            elif value is not None:
                path = group.path_from_id()
                default = self._defaults.get(f"{path}.{name}", _DECLARED)
                field = group.bl_rna.properties[name]
                if default is not None and (changed := self._changed(group, field, value, default)):
                    self.add(name, path, changed)

    def _changed(
        self, struct: Any, field: Any, value: Any, default: Any = _DECLARED
    ) -> list[tuple[int, object]]:
        """The components that are neither at their default nor animated. Those count by their curves."""
        if getattr(field, "is_array", False):
            values = np.ravel(value).tolist() if field.array_dimensions[1] else value[:]
            pairs = list(zip(values, field.default_array[:], strict=False))
        elif isinstance(value, set):
            pairs = [(sorted(value), sorted(field.default_flag))]
        else:
            pairs = [(value, field.default if default is _DECLARED else default)]
        changed = [(index, each) for index, (each, default) in enumerate(pairs) if each != default]
        if changed and self._animated and not isinstance(struct, bpy.types.FModifier | bpy.types.NlaStrip):
            path = struct.path_from_id(field.identifier)
            return [each for each in changed if (path, each[0]) not in self._animated]
        return changed

    def _add_object(self, obj: Object) -> None:
        rest, turn = obj.wheelcaster.rest, rotation_path(obj)
        if rest.held:  # A bake sets its transform, and the offsets on that are no part of the simulation.
            self.add(rest.location[:], rest.rotation[:], obj.scale[:])
        else:
            offset = "delta_rotation_euler" if turn == "rotation_euler" else "delta_rotation_quaternion"
            self.add_settings(obj, [*_POSING, turn, offset])
            for bone in obj.pose.bones if obj.pose else ():
                self.add_settings(bone, ["location", rotation_path(bone), "scale"])
        self.add_settings(obj, _PLACING)
        self.add_ours(obj.wheelcaster)
        self.add(obj.data, *(slot.material for slot in obj.material_slots))
        for name, value in sorted(obj.items(), key=lambda item: item[0]):  # Drivers may read them.
            if isinstance(value, int | float) and not name.startswith("wheelcaster"):
                self.add((f'["{name}"]', 0) in self._animated or value)
        stack = [*obj.modifiers, *obj.constraints]
        ours = ownership.parts(obj) if stack else ()
        for each in (each for each in stack if each not in ours):
            self.add(each.type)
            self.add_settings(each)
            if each.type == "NODES":
                self._add_node_inputs(each)
        self.add(*(system.settings for system in obj.particle_systems))

    def _add_node_inputs(self, modifier: Any) -> None:
        prefix = modifier.path_from_id()
        keyed = [path for path, _ in self._animated if path.startswith(prefix)]
        for socket, value in node_inputs(modifier):
            if not any(f'"{socket}"' in path or f".{socket}." in path for path in keyed):
                self.add(value[:] if hasattr(value, "__len__") and not isinstance(value, ID) else value)

    def _add_mesh(self, mesh: Mesh) -> None:
        self.add(positions(mesh), corner_vertices(mesh))
        slots = face_slots(mesh)
        if slots.any():
            self.add(slots)

    def _add_splines(self, curve: Curve) -> None:
        self.add_settings(curve)
        for spline in curve.splines:
            self.add_settings(spline)
            for point in spline.bezier_points:
                self.add_settings(point, ["co", "handle_left", "handle_right", "tilt", "radius"])
            if self._animated:
                for point in spline.points:
                    self.add_settings(point, ["co", "tilt", "radius"])
            else:  # A drawn path may have thousands.
                self.add(read(spline.points, "co", np.float32, 4))
                self.add(read(spline.points, "tilt", np.float32), read(spline.points, "radius", np.float32))

    def _add_nodes(self, tree: NodeTree) -> None:
        common = bpy.types.Node.bl_rna.properties
        for node in sorted(tree.nodes, key=lambda node: node.name):  # Selecting one changes their order.
            self.add_settings(node, ["mute", *(name for name in rna.editable(node) if name not in common)])
            for socket in node.inputs or node.outputs:
                if hasattr(socket, "default_value"):
                    self.add_settings(socket, ["default_value"])
        ends = ((link.from_node.name, link.to_node.name, link.to_socket.identifier) for link in tree.links)
        self.add(sorted(ends))

    def _add_animation(self, block: ID) -> None:
        for curve in self._curves:
            keys = curve.keyframe_points
            self.add(curve.data_path, curve.array_index, curve.extrapolation)
            self.add(*(read(keys, name, np.float32, 2) for name in ("co", "handle_left", "handle_right")))
            self.add(read(keys, "interpolation", np.int32))
            for modifier in curve.modifiers:
                self.add_settings(modifier)
            if driver := curve.driver:
                self.add(driver.type, driver.expression)
                for target in (target for variable in driver.variables for target in variable.targets):
                    self.add(target.id, target.data_path, target.transform_type)
        for track in self._animation.nla_tracks if self._animation else ():
            for strip in () if track.mute else track.strips:
                self.add_settings(strip, ["frame_start", "frame_end", "repeat", "blend_type", "mute"])
