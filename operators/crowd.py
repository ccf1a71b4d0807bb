"""Add Crowd, its crossings and doors, and what is done with its people afterwards."""

from collections.abc import Iterator

import bpy
from bpy.props import FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Object

from ..scene import add_crossing, add_crowd, add_door, traffic
from ..scene.crowd.editing import make_hero
from ..scene.errors import SceneError
from ..scene.rig.crowd import crowd_of, is_in_crowd, people_among, people_text
from ..scene.rig.rigs import find_start
from ..scene.scenery.pavements import is_paved
from ..scene.scenery.rules import is_ours, may_have_faces
from . import InObjectMode, SceneOperator, select_only
from .add import AddOperator


def _collections_of_figures(_self: object, _context: Context, _text: str) -> Iterator[str]:
    for collection in bpy.data.collections:
        if not collection.wheelcaster.grounds and any(o.type == "ARMATURE" for o in collection.all_objects):
            yield collection.name


class WHEELCASTER_OT_add_crowd(SceneOperator, InObjectMode):
    """Fill the selected meshes with people, or their pavements if they have any"""

    bl_idname = "wheelcaster.add_crowd"
    bl_label = "Add Crowd"

    count: IntProperty(
        name="Count",
        description="The number of people",
        default=50,
        soft_min=1,
        soft_max=500,
        options={"SKIP_SAVE"},
    )
    seed: IntProperty(name="Seed", description="The same seed gives the same crowd", min=0)
    collection: StringProperty(
        name="Figures From",
        description="A collection of characters or skinned models to copy. Leave it empty for our walker",
        search=_collections_of_figures,
        options={"SKIP_SAVE"},
    )

    def run(self, context: Context) -> None:
        source, selected = bpy.data.collections.get(self.collection), context.selected_objects
        if self.collection and source is None:
            raise SceneError(f'There is no collection "{self.collection}" to take figures from.')
        grounds = [obj for obj in selected if may_have_faces(obj) and not is_ours(obj)]
        grounds = grounds or list(filter(is_paved, context.scene.objects))
        if not grounds:
            raise SceneError("No ground is selected. Select the meshes that people are to walk on.")
        count = self.count if self.properties.is_property_set("count") else None
        people = add_crowd(grounds, count, self.seed, source)
        self.count = len(people)
        select_only(context, people[0])
        self.report({"INFO"}, f"Added {people_text(len(people))}")


class WHEELCASTER_OT_add_crossing(AddOperator):
    """Add a pedestrian crossing over the road nearest to the 3D cursor. Beside signals it goes by those"""

    bl_idname = "wheelcaster.add_crossing"
    bl_label = "Add Crossing"

    width: FloatProperty(name="Width (m)", description="Its length along the road", default=3, min=1, max=20)

    def draw(self, _context: Context) -> None:
        for name in ("location", "width"):
            self.layout.prop(self, name)

    def add(self, context: Context) -> Object:
        return add_crossing(self.location, self.width, collection=context.collection)


class WHEELCASTER_OT_add_door(AddOperator):
    """Mark a place below the 3D cursor where the people of a crowd come and go"""

    bl_idname = "wheelcaster.add_door"
    bl_label = "Add Door"

    def draw(self, _context: Context) -> None:
        self.layout.prop(self, "location")

    def add(self, context: Context) -> Object:
        return add_door(self.location, collection=context.collection)


class PersonOperator(SceneOperator):
    """It acts on the person of a crowd that the active object is any part of."""

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Select any part of a person of a crowd, in Object Mode")
        start = find_start(context.object)
        return context.mode == "OBJECT" and start is not None and is_in_crowd(start)


class WHEELCASTER_OT_leave_crowd(PersonOperator):
    """Take this person out of the crowd, to direct them like any character, with planted feet"""

    bl_idname = "wheelcaster.leave_crowd"
    bl_label = "Make Hero"

    def run(self, context: Context) -> None:
        self.warn(make_hero(find_start(context.object)))


class WHEELCASTER_OT_remove_crowd(PersonOperator):
    """Delete all people of this crowd. Heroes, crossings and doors stay"""

    bl_idname = "wheelcaster.remove_crowd"
    bl_label = "Remove Crowd"

    def run(self, context: Context) -> None:
        group = crowd_of(find_start(context.object))
        count, notes = traffic.remove_group(group, people_among(group.objects))
        self.report({"INFO"}, f"Removed {people_text(count)}")
        self.warn(notes)


CLASSES = (
    WHEELCASTER_OT_add_crowd,
    WHEELCASTER_OT_add_crossing,
    WHEELCASTER_OT_add_door,
    WHEELCASTER_OT_leave_crowd,
    WHEELCASTER_OT_remove_crowd,
)
