"""Builds node trees. The differences between Blender versions in their nodes stay here."""

from collections.abc import Collection
from typing import Any

import bpy
from bpy.types import Material, Node, NodesModifier, NodeSocket, NodeTree

_COLUMN, _ROW = 220, 260  # the room that a node gets in the editor


class Nodes:
    """Adds nodes to a tree. An input is given as a socket to link, or as a value."""

    def __init__(self, tree: NodeTree) -> None:
        self.tree = tree
        self._columns: dict[Node, int] = {}

    def add(self, kind: str, inputs: dict[Any, Any] | None = None, **settings: Any) -> Any:
        """Returns the node's outputs. The node goes one column to the right of all that feed it."""
        node = self.tree.nodes.new(kind)
        for name, value in settings.items():
            setattr(node, name, value)
        feeding = [each.node for each in (inputs or {}).values() if isinstance(each, NodeSocket)]
        column = max((self._columns[each] + 1 for each in feeding), default=0)
        node.location = (column * _COLUMN, -_ROW * list(self._columns.values()).count(column))
        self._columns[node] = column
        for key, value in (inputs or {}).items():
            if isinstance(value, NodeSocket):
                self.tree.links.new(value, node.inputs[key])
            else:
                node.inputs[key].default_value = value
        return node.outputs

    def math(self, operation: str, *inputs: Any, clamp: bool = False) -> NodeSocket:
        return self.add("ShaderNodeMath", dict(enumerate(inputs)), operation=operation, use_clamp=clamp)[0]

    def vector(self, operation: str, *inputs: Any) -> NodeSocket:
        outputs = self.add("ShaderNodeVectorMath", dict(enumerate(inputs)), operation=operation)
        return next(each for each in outputs if each.enabled)

    def add_scaled(self, start: Any, direction: Any, factor: Any) -> NodeSocket:
        return self.vector("MULTIPLY_ADD", direction, factor, start)

    def ramp(self, value: Any, low: Any, high: Any, shape: str = "LINEAR") -> NodeSocket:
        """0 up to `low`, and 1 from `high` on."""
        return self.add("ShaderNodeMapRange", {0: value, 1: low, 2: high}, interpolation_type=shape)[0]

    def attribute(self, name: str, data_type: str = "FLOAT") -> NodeSocket:
        return self.add("GeometryNodeInputNamedAttribute", {"Name": name}, data_type=data_type)["Attribute"]

    def frame(self) -> NodeSocket:
        return self.add("GeometryNodeInputSceneTime")["Frame"]

    def points_to_volume(self, points: NodeSocket, radius: Any, density: Any, voxel_size: Any) -> NodeSocket:
        inputs = {"Points": points, "Radius": radius, "Density": density, "Voxel Size": voxel_size}
        if bpy.app.version >= (5, 0):
            return self.add("GeometryNodePointsToVolume", {"Resolution Mode": "Size", **inputs})[0]
        return self.add("GeometryNodePointsToVolume", inputs, resolution_mode="VOXEL_SIZE")[0]


def modifier_tree(name: str, inputs: dict[str, str] | None = None) -> tuple[Nodes, Any]:
    """A new Geometry Nodes tree and the sockets of its inputs, which are given as {name: socket type}."""
    tree = bpy.data.node_groups.new(name, "GeometryNodeTree")
    tree.interface.new_socket("Geometry", in_out="OUTPUT", socket_type="NodeSocketGeometry")
    for label, kind in {"Geometry": "Geometry", **(inputs or {})}.items():
        tree.interface.new_socket(label, socket_type=f"NodeSocket{kind}")
    nodes = Nodes(tree)
    return nodes, nodes.add("NodeGroupInput")


def empty_material(name: str) -> tuple[Material, Nodes]:
    material = bpy.data.materials.new(name)
    if material.node_tree is None:  # Before Blender 5.0 a new material has no nodes.
        material.use_nodes = True
    material.node_tree.nodes.clear()
    return material, Nodes(material.node_tree)


def get_inputs(modifier: NodesModifier, names: Collection[str]) -> dict[str, Any]:
    """The modifier's inputs of these names. Names that its tree lacks are left out."""
    items = modifier.node_group.interface.items_tree if modifier.node_group else ()
    sockets = {each.name: each.identifier for each in items if each.name in names}
    if bpy.app.version >= (5, 2):
        return {name: getattr(modifier.properties.inputs, key).value for name, key in sockets.items()}
    return {name: modifier[key] for name, key in sockets.items()}


def set_inputs(modifier: NodesModifier, values: dict[str, Any]) -> None:
    """Sets the modifier's inputs by name. Names that its tree lacks are passed over."""
    for socket in modifier.node_group.interface.items_tree if modifier.node_group else ():
        if socket.name in values:
            set_input(modifier, socket.identifier, values[socket.name])
    modifier.id_data.update_tag()


def set_input(modifier: NodesModifier, identifier: str, value: Any) -> None:
    if bpy.app.version >= (5, 2):
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value
