"""Make Roads, and the street's furniture."""

from collections.abc import Iterator

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, Object

from ..scene import add_bus_stop, add_signals, make_roads, park_cars
from ..scene.errors import SceneError
from ..scene.notes import Note
from ..scene.rig.rigs import find_start
from ..scene.rig.traffic import cars_among, cars_text, may_be_road
from ..scene.settings.roads import road_fields
from ..scene.traffic.streets import pick_vehicles
from . import InObjectMode, SceneOperator
from .add import AddOperator
from .traffic import FillOperator


class WHEELCASTER_OT_make_roads(SceneOperator, InObjectMode):
    """Make the selected curves, or meshes of edges, the centre lines of roads that join where they meet"""

    bl_idname = "wheelcaster.make_roads"
    bl_label = "Make Roads"
    __annotations__ = road_fields()
    __annotations__["speed"].keywords["options"] = {"HIDDEN"}  # The sidebar has it, in the user's unit.

    def run(self, context: Context) -> None:
        curves, notes = list(filter(may_be_road, context.selected_objects)), list[Note]()
        if not curves:
            raise SceneError(
                "No curve or mesh of edges is selected. Draw a line along the middle of each road."
            )
        make_roads(curves, **{name: getattr(self, name) for name in road_fields()}, notes=notes)
        if context.object not in curves:
            context.view_layer.objects.active = curves[0]
        self.warn(notes)


def _meshes(_self: object, context: Context, _text: str) -> Iterator[str]:
    meshes = (obj for obj in context.scene.objects if obj.type == "MESH" and len(obj.material_slots) > 1)
    return (obj.name for obj in meshes if obj.wheelcaster.role == "NONE" and not find_start(obj))


class WHEELCASTER_OT_add_signals(AddOperator):
    """Add traffic lights to the junction nearest to the 3D cursor"""

    bl_idname = "wheelcaster.add_signals"
    bl_label = "Add Signals"

    model: StringProperty(
        name="Model",
        description="A traffic light to copy, with red, amber and green in the names of its lamps' materials",
        search=_meshes,
        options={"SKIP_SAVE"},
    )

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "model")

    def add(self, context: Context) -> Object:
        model = context.scene.objects.get(self.model)
        if self.model and model is None:
            raise SceneError(f'There is no object "{self.model}" to copy.')
        return add_signals(self.location, model=model, collection=context.collection)


def _selected_cars(context: Context) -> list[Object]:
    return cars_among({start for obj in context.selected_objects if (start := find_start(obj))})


class WHEELCASTER_OT_add_bus_stop(AddOperator):
    """Add a stop on the lane nearest to the 3D cursor, for the selected cars or else for buses"""

    bl_idname = "wheelcaster.add_bus_stop"
    bl_label = "Add Bus Stop"

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "location")

    def add(self, context: Context) -> Object:
        return add_bus_stop(self.location, _selected_cars(context), collection=context.collection)


class WHEELCASTER_OT_pick_callers(SceneOperator):
    """Have the selected cars of the traffic call at this stop. With none selected, every bus does"""

    bl_idname = "wheelcaster.pick_callers"
    bl_label = "Use Selected"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return context.object is not None and context.object.wheelcaster.role == "BUS_STOP"

    def run(self, context: Context) -> None:
        pick_vehicles(context.object, _selected_cars(context))


class WHEELCASTER_OT_park_cars(FillOperator):
    """Stand still cars along the kerbs of the selected roads, or along the selected curves"""

    bl_idname = "wheelcaster.park_cars"
    bl_label = "Park Cars"

    seed: IntProperty(name="Seed", description="The same seed gives the same cars in the same bays", min=0)

    def run(self, context: Context) -> None:
        curves, count, source = self.chosen(context)
        cars = park_cars(curves, count, self.seed, collection=source)
        self.count = len(cars)
        self.report({"INFO"}, f"Parked {cars_text(len(cars))}")


CLASSES = (
    WHEELCASTER_OT_make_roads,
    WHEELCASTER_OT_add_signals,
    WHEELCASTER_OT_add_bus_stop,
    WHEELCASTER_OT_pick_callers,
    WHEELCASTER_OT_park_cars,
)
