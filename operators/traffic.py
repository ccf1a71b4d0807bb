"""Add Traffic, and what is done with it afterwards."""

from collections.abc import Iterator

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Collection, Context, Object

from ..scene import add_traffic, traffic
from ..scene.errors import SceneError
from ..scene.rig.rigs import find_start
from ..scene.rig.traffic import cars_text, group_of, is_road, is_traffic, roads_in
from ..scene.settings.traffic import FASTEST_TRAFFIC
from . import InObjectMode, SceneOperator, select_only
from .add import AddOperator


def _collections_of_vehicles(_self: object, _context: Context, _text: str) -> Iterator[str]:
    for collection in bpy.data.collections:
        vehicles = (obj for obj in collection.all_objects if obj.wheelcaster.role == "VEHICLE")
        if not collection.wheelcaster.lanes and any(vehicles):
            yield collection.name


class Filling:
    count: IntProperty(
        name="Count",
        description="The number of cars in all",
        default=20,
        soft_min=1,
        soft_max=200,
        options={"SKIP_SAVE"},
    )
    collection: StringProperty(
        name="Cars From",
        description="A collection of rigged vehicles to copy. Leave it empty for the presets",
        search=_collections_of_vehicles,
        options={"SKIP_SAVE"},
    )


class FillOperator(SceneOperator, Filling, InObjectMode):
    """It puts cars along the selected curves, or with none selected along all roads."""

    def chosen(self, context: Context) -> tuple[list[Object], int | None, Collection | None]:
        source = bpy.data.collections.get(self.collection)
        if self.collection and source is None:
            raise SceneError(f'There is no collection "{self.collection}" to take cars from.')
        selected = [obj for obj in context.selected_objects if obj.type == "CURVE" or is_road(obj)]
        if not (curves := selected or roads_in(context.scene)):
            raise SceneError("No curve is selected. Draw a curve along each lane or road, and select them.")
        return curves, self.count if self.properties.is_property_set("count") else None, source


class WHEELCASTER_OT_add_traffic(FillOperator):
    """Fill the selected roads and all that join them with cars. A curve that is no road is one lane"""

    bl_idname = "wheelcaster.add_traffic"
    bl_label = "Add Traffic"

    speed: FloatProperty(
        name="Speed (m/s)",
        description="The speed that drivers want on a free road. Each differs a little",
        default=12,
        min=0,
        soft_max=40,
        max=FASTEST_TRAFFIC,
        options={"HIDDEN"},  # The sidebar has it, in the user's unit.
    )
    seed: IntProperty(name="Seed", description="The same seed gives the same cars and drivers", min=0)
    repaint: BoolProperty(
        name="Vary Colours",
        description="Give each car a colour of its own, unless it is textured",
        default=True,
    )

    def run(self, context: Context) -> None:
        curves, count, source = self.chosen(context)
        cars = add_traffic(curves, count, self.speed, self.seed, collection=source, repaint=self.repaint)
        self.count = len(cars)
        select_only(context, cars[0])
        self.report({"INFO"}, f"Added {cars_text(len(cars))}")


class WHEELCASTER_OT_add_stop_line(AddOperator):
    """Add a line that holds the traffic, across the lane nearest to the 3D cursor. Key its Stop switch"""

    bl_idname = "wheelcaster.add_stop_line"
    bl_label = "Add Stop Line"

    def add(self, context: Context) -> Object:
        depsgraph = context.evaluated_depsgraph_get()
        line = traffic.add_stop_line(context.scene, depsgraph, context.collection, self.location)
        line.rotation_euler.rotate(self.rotation)
        return line


class CarOperator(SceneOperator):
    """It acts on the car of the traffic that the active object is any part of."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select any part of a car of the traffic, in Object Mode")
        start = find_start(context.object)
        return context.mode == "OBJECT" and start is not None and is_traffic(start)


class WHEELCASTER_OT_leave_traffic(CarOperator):
    """Take this car out of the traffic, to direct it like any other. Its lane becomes its path"""

    bl_idname = "wheelcaster.leave_traffic"
    bl_label = "Leave Traffic"

    way: EnumProperty(
        name="Way",
        description="How the car moves from now on",
        items=[
            ("DRIVEN", "Driven", "It is fully simulated, and can slide, jump and crash"),
            ("GUIDED", "Guided", "It is held exactly to its path and marks"),
        ],
    )

    def run(self, context: Context) -> None:
        start, depsgraph = find_start(context.object), context.evaluated_depsgraph_get()
        traffic.take_out_of_traffic(context.scene, depsgraph, start, self.way == "GUIDED")


class WHEELCASTER_OT_remove_traffic(CarOperator):
    """Delete all cars of this group. Lanes, stop lines and cars that have left the traffic stay"""

    bl_idname = "wheelcaster.remove_traffic"
    bl_label = "Remove Traffic"

    def run(self, context: Context) -> None:
        count, notes = traffic.remove_traffic(group_of(find_start(context.object)))
        self.report({"INFO"}, f"Removed {cars_text(count)}")
        self.warn(notes)


CLASSES = (
    WHEELCASTER_OT_add_traffic,
    WHEELCASTER_OT_add_stop_line,
    WHEELCASTER_OT_leave_traffic,
    WHEELCASTER_OT_remove_traffic,
)
