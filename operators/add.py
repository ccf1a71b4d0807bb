"""The Add > Wheelcaster menu's operators."""

from math import isfinite

from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, IntProperty
from bpy.types import Context, Event, Object

from ..scene import add_character, add_vehicle, models
from ..scene.api.streets import lay_roads
from ..scene.autorig.character import rig_character
from ..scene.errors import SceneError
from ..scene.models import stock
from ..scene.models.street import street
from ..scene.models.walker import walker
from ..scene.rig.assemble import STAND_IN, writable
from ..scene.rig.casters import new_caster
from ..scene.settings.vehicle import PRESET_ITEMS
from . import ClickOperator, InObjectMode, option, select_only

CASTER_LIFT = 1.5  # m
CASTER_REACH = 20  # radii


class Placed:
    """Blender's usual placement of a new object."""

    location: FloatVectorProperty(
        name="Location", description="Where to add it", subtype="TRANSLATION", options={"SKIP_SAVE"}
    )
    rotation: FloatVectorProperty(
        name="Rotation", description="How to turn it", subtype="EULER", options={"SKIP_SAVE"}
    )


class AddOperator(ClickOperator, Placed, InObjectMode):
    def add(self, context: Context) -> Object:
        raise NotImplementedError

    def run(self, context: Context) -> None:
        if not self.properties.is_property_set("location"):
            self.location = context.scene.cursor.location
        if not all(map(isfinite, (*self.location, *self.rotation))):
            raise SceneError("The location and rotation must be finite numbers.")
        writable(context.collection)
        select_only(context, self.add(context))


class WHEELCASTER_OT_add_wheel(AddOperator):
    """Add a wheel that shows where it would land. Parent it to a vehicle's body for that to roll on it"""

    bl_idname = "wheelcaster.add_wheel"
    bl_label = "Add Wheel Caster"

    radius: FloatProperty(
        name="Radius", description="Radius of the tyre", default=0.33, min=1e-5, soft_min=0.01, unit="LENGTH"
    )
    width: FloatProperty(
        name="Width", description="Width of the tyre", default=0.22, min=1e-5, soft_min=0.01, unit="LENGTH"
    )
    resolution: IntProperty(
        name="Resolution",
        description="Segments drawn round the caster",
        default=16,
        min=8,
        soft_max=64,
        max=1024,
    )

    def invoke(self, context: Context, _event: Event) -> set[str]:
        """The cursor is mostly on the ground, where a caster would start half sunk."""
        if not self.properties.is_property_set("location"):
            self.location = context.scene.cursor.location
            self.location.z += CASTER_LIFT / context.scene.unit_settings.scale_length
        return self.execute(context)

    def add(self, context: Context) -> Object:
        for name in ("radius", "width"):
            if not self.properties.is_property_set(name):
                setattr(self, name, getattr(self, name) / context.scene.unit_settings.scale_length)
        try:
            caster = new_caster(context.collection, "Wheel Caster", self.radius, self.width, self.resolution)
        except ValueError as error:
            raise SceneError(f"The wheel caster's {error}.") from error
        caster.location, caster.rotation_euler = self.location, self.rotation
        caster.wheelcaster.probe.distance = CASTER_REACH * self.radius
        return caster


class WHEELCASTER_OT_add_vehicle(AddOperator):
    """Add a vehicle that is ready to drive, on the ground below the 3D cursor"""

    bl_idname = "wheelcaster.add_vehicle"
    bl_label = "Add Vehicle"

    preset: EnumProperty(name="Preset", description="The kind of vehicle", items=PRESET_ITEMS)
    rider: option("Rider", "Seat our own figure on or in it")

    def add(self, context: Context) -> Object:
        x, y, z = self.rotation
        return add_vehicle(
            self.preset, self.location, z, rider=self.rider, tilt=(x, y), collection=context.collection
        )


class WHEELCASTER_OT_add_character(AddOperator):
    """Add a character that is ready to walk, on the ground below the 3D cursor"""

    bl_idname = "wheelcaster.add_character"
    bl_label = "Add Character"

    figure: BoolProperty(
        name="Figure", description="Give it a simple figure to stand in for a model", default=True
    )

    def add(self, context: Context) -> Object:
        x, y, z = self.rotation
        return add_character(self.location, z, figure=self.figure, tilt=(x, y), collection=context.collection)


class WHEELCASTER_OT_add_walker(AddOperator):
    """Add a person who walks, on the ground below the 3D cursor"""

    bl_idname = "wheelcaster.add_walker"
    bl_label = "Add Person"
    by_hand = {"eye_camera": False}

    figure: option(
        "Figure", "Give it our own figure. Without one it is a capsule, for a model of yours", True
    )
    eye_camera: option("Eye Camera", "Have bakes make a camera that sees what it does", True)

    def add(self, context: Context) -> Object:
        x, y, z = self.rotation
        if self.figure:
            scene, layer = context.scene, context.view_layer
            matrix = stock.standing_matrix(
                scene, context.evaluated_depsgraph_get(), self.location, self.rotation, False
            )
            armature = walker(context.collection, layer)
            armature.matrix_world = matrix
            layer.update()
            start = rig_character(scene, layer, [armature]).rig.start
            armature[STAND_IN] = start.wheelcaster.character.height
        else:
            start = add_character(self.location, z, figure=False, tilt=(x, y), collection=context.collection)
        if not self.eye_camera:
            start.wheelcaster.delivery.eye_camera = False
        return start


class AddScenery(AddOperator):
    def fit(self, context: Context, root: Object) -> Object:
        root.location, root.rotation_euler = self.location, self.rotation
        root.scale *= 1 / context.scene.unit_settings.scale_length
        return root


class WHEELCASTER_OT_add_proving_ground(AddScenery):
    """Add a course of kerbs, gaps, ramps, stairs, rough ground and a jump"""

    bl_idname = "wheelcaster.add_proving_ground"
    bl_label = "Add Proving Ground"

    def add(self, context: Context) -> Object:
        return self.fit(context, models.proving_ground(context.collection))


class WHEELCASTER_OT_add_street(AddScenery):
    """Add a town's corner: an avenue of four lanes, a side street and a zebra crossing"""

    bl_idname = "wheelcaster.add_street"
    bl_label = "Add Street"
    by_hand = {"roads": True}

    roads: option("Roads", "Give it centre lines and a crossing, ready for Add Traffic and Add Crowd")

    def add(self, context: Context) -> Object:
        root = self.fit(context, street(context.collection))
        context.view_layer.update()
        if self.roads:
            lay_roads(context.collection, root)
        return root


CLASSES = (
    WHEELCASTER_OT_add_wheel,
    WHEELCASTER_OT_add_vehicle,
    WHEELCASTER_OT_add_character,
    WHEELCASTER_OT_add_walker,
    WHEELCASTER_OT_add_proving_ground,
    WHEELCASTER_OT_add_street,
)
