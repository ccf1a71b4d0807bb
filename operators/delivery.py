"""Export Rig and Export Telemetry."""

from os.path import isdir
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy.types import Context, Object
from bpy_extras.io_utils import ExportHelper

from ..scene import baking, export, export_rig
from ..scene.blender.files import staged
from ..scene.errors import SceneError
from ..scene.export.formats import SUFFIXES
from ..scene.paths.owners import active_rig
from ..scene.rig.rigs import starts_in
from ..scene.rig.towing import combination
from . import SceneOperator


class _RigExport(SceneOperator, ExportHelper):
    bl_options = {"REGISTER"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        cls.poll_message_set("Leave Edit or Pose Mode first")
        return context.mode == "OBJECT"

    @staticmethod
    def start(context: Context) -> Object:
        """The active object's rig, or else the scene's only one."""
        starts = export.leaders(starts_in(context.scene))
        start = active_rig(context) or (starts[0] if len(starts) == 1 else None)
        if start is None:
            raise SceneError("No vehicle or character is active. Click any part of one.")
        return start

    def path(self, suffixes: tuple[str, ...]) -> Path:
        """The chosen file, with the usual suffix added unless it has one of these."""
        if not self.filepath:
            raise SceneError("No file was named. Give a file path.")
        path = Path(bpy.path.abspath(self.filepath))
        return path if isdir(path) or path.suffix.lower() in suffixes else Path(f"{path}{self.filename_ext}")


class WHEELCASTER_OT_export_rig(_RigExport):
    """Write the active rig's model and baked motion as one clip, for a game engine or another package"""

    bl_idname = "wheelcaster.export_rig"
    bl_label = "Export Rig"

    filter_glob: StringProperty(
        description="The files to list",
        default=";".join(f"*{suffix}" for suffix in SUFFIXES),
        options={"HIDDEN"},
    )
    file_format: EnumProperty(
        name="Format",
        description="The kind of file to write",
        items=[
            ("GLB", "glTF Binary (.glb)", "One file, with its textures inside"),
            ("GLTF", "glTF Separate (.gltf)", "A text file, with data and textures beside it"),
            ("FBX", "FBX (.fbx)", "One file, with its textures inside"),
            ("USDC", "USD Binary (.usdc)", "One file, with a folder of textures beside it"),
            ("USDA", "USD Text (.usda)", "A text file, with a folder of textures beside it"),
            ("USD", "USD (.usd)", "The same as USD Binary, under the general ending"),
            ("ABC", "Alembic (.abc)", "A cache of moving meshes, with no skeleton and no textures"),
        ],
    )
    skeleton: BoolProperty(
        name="Skeleton",
        description="Write one skinned mesh with a bone for each moving part, instead of a tree of objects",
    )
    meshes: BoolProperty(
        name="Meshes",
        description="Write the model too. Turn it off for a further clip of a model that is exported already",
        default=True,
    )
    unreal: BoolProperty(
        name="For Unreal",
        description="Write an FBX skeleton that faces +X, in centimetres, as Unreal's vehicles need it",
    )

    @property
    def filename_ext(self) -> str:
        return ".fbx" if self.unreal else f".{self.file_format.lower()}"

    def check(self, _context: Context) -> bool:
        """The file browser calls this to keep the name's suffix in step with the format."""
        before = self.properties.filepath
        path = Path(before)
        if bpy.path.basename(before):
            stem = path.with_suffix("") if path.suffix.lower() in SUFFIXES else path
            self.properties.filepath = f"{stem}{self.filename_ext}"
        return self.properties.filepath != before

    def run(self, context: Context) -> None:
        # Unless a format was chosen, an unknown ending is left on for the export to refuse.
        is_chosen = self.properties.is_property_set("file_format", ghost=False)
        ending = Path(self.filepath).suffix.lower()
        start, path = self.start(context), self.path((ending,) if ending and not is_chosen else SUFFIXES)
        exported = export_rig(start, path, self.skeleton, meshes=self.meshes, unreal=self.unreal)
        self.report(
            {"INFO"}, f"Exported {start.name} to {path.name}, at {exported.keys_per_second:g} keys a second"
        )
        self.warn(exported.notes)


class WHEELCASTER_OT_export_telemetry(_RigExport):
    """Simulate the active rig and write its speed, revs, and each wheel's slip and load to a CSV file"""

    bl_idname = "wheelcaster.export_telemetry"
    bl_label = "Export Telemetry"

    filename_ext = ".csv"
    filter_glob: StringProperty(description="The files to list", default="*.csv", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        start, path = self.start(context), self.path((".csv",))
        job = baking.Bake(context.scene, context.view_layer, [start])
        if job.notes:
            raise SceneError(
                f'"{start.name}" has Lock Bake on, so a new simulation may not match it. Turn that off.'
            )
        with staged(path) as target:
            for _ in job.simulate():
                pass
            starts = combination(start)
            own = [each for each in job.motions if each.rig.start in starts]
            export.write_telemetry(target, own)
        self.report({"INFO"}, f"Wrote the telemetry of {start.name} to {path.name}")
        self.warn(job.notes)


CLASSES = (WHEELCASTER_OT_export_rig, WHEELCASTER_OT_export_telemetry)
