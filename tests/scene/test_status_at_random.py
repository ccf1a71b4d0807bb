"""Random edits to Blender's own properties: if a new bake differs, the old one was stale.

An edit that makes it stale is taken back. All the others are kept, and one new bake then tests them together.
"""

import os
import random
from collections import defaultdict
from functools import reduce

import bpy
import numpy as np
import pytest

from support import scenes
from support.rigs import add_character, add_floor, add_vehicle, key
from wheelcaster import scene as api
from wheelcaster.scene.blender import animation
from wheelcaster.scene.rig.rigs import Rig, starts_in
from wheelcaster.ui.baking import monitor

EDITS = 60  # for each seed
KINDS = (
    "scenes",
    "objects",
    "meshes",
    "curves",
    "shape_keys",
    "node_groups",
    "actions",
    "textures",
    "materials",
    "collections",
)


def grid(name, size, location):
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=3, y_subdivisions=3, size=size, location=location)
    obj = bpy.context.object
    obj.name = name
    obj.shape_key_add()
    obj.shape_key_add().data[5].co.z = 0.2
    obj.data.shape_keys.key_blocks[1].value = 0.5
    obj.data.attributes.new("crease_edge", "FLOAT", "EDGE")
    obj.data.materials.append(bpy.data.materials.new(name))
    obj.modifiers.new("Smooth", "SUBSURF")
    bumps = obj.modifiers.new("Bumps", "DISPLACE")
    bumps.texture, bumps.strength = bpy.data.textures.new(name, "CLOUDS"), 0.05
    bumps.texture.use_color_ramp = True
    tree, source, result = scenes.geometry_nodes(obj)
    lift, shape, xyz = (
        tree.nodes.new(kind)
        for kind in ("GeometryNodeSetPosition", "ShaderNodeFloatCurve", "ShaderNodeCombineXYZ")
    )
    shape.inputs["Value"].default_value = 0.05
    for ends in (
        (source, lift.inputs[0]),
        (lift.outputs[0], result),
        (shape.outputs[0], xyz.inputs[2]),
        (xyz.outputs[0], lift.inputs["Offset"]),
    ):
        tree.links.new(*ends)
    return obj


def build_shot(scene):
    """A car on still ground, and a walker on a lift. Keys, a strip and a driver control them."""
    scene.frame_end = 8
    grid("Ground", 30, (0, 0, -0.1))
    lift = grid("Lift", 6, (100, 0, -0.1))
    lift.parent = scenes.link("Winch")
    for frame, height in ((1, 0), (9, 0.3)):
        lift.parent.location.z = height
        lift.parent.keyframe_insert("location", index=2, frame=frame)
    lift.constraints.new("COPY_ROTATION").target = scenes.link("Tilt")
    car, walker = add_vehicle().start, add_character(location=(100, 0, 0)).start
    car.wheelcaster.path, car.wheelcaster.start_speed = (
        scenes.curve_through([(0, 0, 0), (1, -6, 0), (0, -12, 0)]),
        5,
    )
    key(car, "target_speed", {1: 5, 6: 7})
    action = car.animation_data.action
    car.animation_data.action = None
    car.animation_data.nla_tracks.new().strips.new("Speed", 1, action)
    key(walker, "move", {1: (1, 0), 8: (0, 2)})
    animation.curves(walker)[0].modifiers.new("NOISE")
    driver = walker.driver_add("wheelcaster.look", 0).driver
    driver.type, target = "SUM", driver.variables.new().targets[0]
    target.id, target.data_path = scenes.link("Dial", location=(0.3, 0, 0)), "location.x"


def crashes_blender(struct, field):
    """Python can break a mesh's topology and a socket's declaration, which the interface cannot."""
    if isinstance(struct, bpy.types.NodeSocket):
        return field.identifier != "default_value"
    return (
        isinstance(struct.id_data, bpy.types.Mesh)
        and field.type == "INT"
        and field.identifier != "material_index"
    )


def properties():
    """The way to each editable number, switch and menu, by its struct's type. Baked keys are left out."""
    found, seen = defaultdict(list), set()

    def visit(struct, way):
        if struct in seen or len(way) > 12:
            return
        seen.add(struct)
        for field in struct.bl_rna.properties:
            name = field.identifier
            if field.is_runtime or name in ("rna_type", "tool_settings", "preview", "depsgraph"):
                continue
            if crashes_blender(struct, field):
                continue
            if field.type in ("POINTER", "COLLECTION"):
                value = getattr(struct, name)
                inner = enumerate(value[:8]) if field.type == "COLLECTION" else [(None, value)]
                for index, each in inner:
                    if isinstance(each, bpy.types.bpy_struct) and not isinstance(each, bpy.types.ID):
                        visit(each, (*way, name) if index is None else (*way, name, index))
            elif not field.is_readonly and field.type != "STRING":
                found[type(struct).__name__].append((way, name))

    for kind in KINDS:
        for index, block in enumerate(getattr(bpy.data, kind)):
            if not block.get("wheelcaster_bake"):
                visit(block, (kind, index))
    return found


def struct_at(way):
    return reduce(lambda at, step: at[step] if isinstance(step, int) else getattr(at, step), way, bpy.data)


def another_value(rng, field, value):
    if field.type == "ENUM":
        choice = rng.choice(field.enum_items.keys() or [value])
        return value ^ {choice} if isinstance(value, set) else choice
    if isinstance(value, list):
        index = rng.randrange(len(value))
        return [another_value(rng, field, each) if at == index else each for at, each in enumerate(value)]
    if field.type == "BOOLEAN":
        return not value
    return value + rng.choice((-1, 1)) * (1 if field.type == "INT" else rng.uniform(0.1, 0.6))


def assign(way, name, value):
    struct = struct_at(way)
    setattr(struct, name, value)
    struct.id_data.update_tag()  # as the interface does
    bpy.context.view_layer.update()


def is_due():
    """As the sidebar has it, which reads the scenery again only when it must."""
    bpy.context.view_layer.update()
    return any(monitor.status(bpy.context.view_layer)[:2])


def motion():
    rigs = map(Rig.of, starts_in(bpy.context.scene))
    curves = (curve for rig in rigs for part in rig.moving for curve in animation.curves(part))
    return [point.co.y for curve in curves for point in curve.keyframe_points]


@pytest.mark.slow
def test_edits_deep_in_blender_s_data_make_it_stale_until_they_are_taken_back(scene):
    build_shot(scene)
    objects, backdrop = bpy.data.objects, bpy.data.scenes.new("Backdrop")
    scenes.square("Kerb", collection=backdrop.collection)
    objects["Tilt"].rotation_euler, scene.render.simplify_subdivision_render = (0.01, 0.02, 0.03), 0
    api.bake()
    strip = objects["Sedan"].animation_data.nla_tracks[0].strips[0]
    edits = [
        (animation.curves(objects["Character"])[0].keyframe_points[0], "easing", "EASE_OUT"),
        (strip, "use_reverse", True),
        (strip, "blend_in", 2),
        (strip, "extrapolation", "NOTHING"),
        (objects["Tilt"], "rotation_mode", "ZYX"),
        (scene.render, "use_simplify", True),
        (scene, "background_set", backdrop),
    ]
    for obj in (objects["Ground"], objects["Lift"]):
        tree = obj.modifiers["Nodes"].node_group
        edits += [
            (tree.nodes["Float Curve"].mapping.curves[0].points[0].location, "y", 0.5),
            (tree.links[-1], "is_muted", True),
            (obj.modifiers["Bumps"].texture.color_ramp.elements[0], "position", 0.4),
            (obj.modifiers["Smooth"], "render_levels", 1),
            (obj, "show_only_shape_key", True),
        ]
    for holder, name, value in edits:
        before = getattr(holder, name)
        for now, expected in ((value, True), (before, False)):
            setattr(holder, name, now)
            for tree in bpy.data.node_groups:  # The editors do this, and Python does not.
                tree.nodes["Float Curve"].mapping.update()
                tree.update_tag()
            assert is_due() == expected, (holder, name)
    for mesh in (objects["Ground"].data, objects["Lift"].data):
        for crease in (1, 0):
            mesh.attributes["crease_edge"].data.foreach_set("value", [crease] * len(mesh.edges))
            mesh.update()
            assert is_due() == crease
    strip.use_animated_influence = True
    assert is_due()


@pytest.mark.slow
def test_traffic_is_stale_once_a_stop_line_is_resized_or_a_car_is_deleted(scene):
    scene.frame_end = 2
    add_floor()
    first, last = api.add_traffic([scenes.curve_through([(-900, 0, 0), (900, 0, 0)])], count=2)
    line = scenes.link("Line")
    line.wheelcaster.role = "STOP_LINE"
    api.bake()
    for size, expected in ((9, True), (1, False)):
        line.empty_display_size = size
        assert api.is_stale(first) == expected
    bpy.data.batch_remove([last, *last.children_recursive])
    assert api.is_stale(first)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(int(os.environ.get("WHEELCASTER_SEEDS", "3"))))
def test_a_bake_that_is_up_to_date_is_what_a_new_bake_gives(scene, tmp_path, seed):
    rng, path = random.Random(seed), str(tmp_path / "shot.blend")
    build_shot(scene)
    api.bake()
    bpy.ops.wm.save_as_mainfile(filepath=path)
    baked, choices, kept, refused = motion(), properties(), [], 0
    for _ in range(EDITS):
        way, name = rng.choice(choices[rng.choice(sorted(choices))])
        try:
            struct = struct_at(way)
            before = getattr(struct, name)
            if not isinstance(before, int | float | str | set):
                before = np.array(before).tolist()
            value = another_value(rng, struct.bl_rna.properties[name], before)
            assign(way, name, value)
        except (AttributeError, IndexError, TypeError, ValueError, RuntimeError):
            continue  # Blender refuses it, or an earlier edit has taken the property away.
        if not is_due():
            kept.append((way, name, value))
            continue
        refused += 1
        assign(way, name, before)
        if is_due():  # It has changed something else too.
            bpy.ops.wm.open_mainfile(filepath=path)
            for edit in kept:
                assign(*edit)
    assert refused and kept and not any(map(api.is_stale, starts_in(bpy.context.scene)))
    api.bake()
    assert motion() == pytest.approx(baked, abs=1e-5), kept
