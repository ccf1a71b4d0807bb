"""Bake and Clear Bake."""

from typing import Any

from bpy.props import IntProperty
from bpy.types import Context, Object

from ..scene import baking, clear_bake
from ..scene.blender.background import Work
from ..scene.blender.hierarchy import indexed
from ..scene.errors import SceneError
from ..scene.paths.owners import active_rig
from ..scene.rig.crowd import crowd_of, people_among, people_text
from ..scene.rig.rigs import find_role, find_start, roots_in
from ..scene.rig.traffic import cars_among, cars_text, group_of, is_background
from . import SceneOperator, option
from .jobs import JobOperator


def _selected_only() -> Any:
    return option(
        "Selected Only", "Only the rigs that the selected objects belong to, not all of the scene's"
    )


def _starts(context: Context, selected_only: bool) -> list[Object]:
    starts = roots_in(context.scene)
    if not selected_only:
        return starts
    chosen = {
        find_start(obj) or find_role(obj, "BODY") for obj in context.selected_objects or [context.object]
    }
    if chosen.isdisjoint(starts):
        chosen = {active_rig(context)} if context.object in context.selected_objects else chosen
    if chosen.isdisjoint(starts):
        raise SceneError("No vehicle or character is selected. Select any part of one.")
    with indexed():
        groups = {group_of(car) for car in cars_among(filter(None, chosen))}
        groups.update(map(crowd_of, people_among(filter(None, chosen))))
    chosen.update(each for group in groups for each in filter(is_background, group.objects))
    return [start for start in starts if start in chosen]


class WHEELCASTER_OT_bake(JobOperator):
    """Simulate vehicles and characters over the frame range, and write their motion as keyframes"""

    bl_idname = "wheelcaster.bake"
    bl_label = "Bake"
    doing = "Baking"

    selected_only: _selected_only()
    keys_per_frame: IntProperty(
        name="Keys per Frame",
        description="More keys follow sharp bumps between frames. The scene remembers it",
        default=1,
        min=1,
        max=10,
        options={"SKIP_SAVE"},
    )

    def work(self, context: Context) -> Work:
        starts = _starts(context, self.selected_only)
        if not self.properties.is_property_set("keys_per_frame"):
            self.keys_per_frame = context.scene.wheelcaster.keys_per_frame
        job = baking.Bake(context.scene, context.view_layer, starts, self.keys_per_frame)
        yield from job.simulate()
        job.write()
        baked = [motion.rig.start for motion in job.motions]
        names = [start.name for start in baked if not is_background(start)]
        if cars := cars_among(baked):
            names.append(f"{cars_text(len(cars))} of traffic")
        if people := people_among(baked):
            names.append(people_text(len(people)))
        if names:
            self.report({"INFO"}, f"Baked {', '.join(names)}")
        self.warn(job.notes)


class WHEELCASTER_OT_clear_bake(SceneOperator):
    """Remove the baked keyframes and put the rigs back at their start. Takes and your own keys stay"""

    bl_idname = "wheelcaster.clear_bake"
    bl_label = "Clear Bake"

    selected_only: _selected_only()

    def run(self, context: Context) -> None:
        self.warn(clear_bake(_starts(context, True) if self.selected_only else None))


CLASSES = (WHEELCASTER_OT_bake, WHEELCASTER_OT_clear_bake)
