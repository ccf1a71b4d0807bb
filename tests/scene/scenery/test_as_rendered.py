"""The scenery is what a render engine is given, whatever the viewport shows."""

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.scenes import geometry_nodes, height, instancer, key, link, new_collection, scatter, square
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.scenery import Scenery, world_from_scene


def names():
    return [collider.name for collider in world_from_scene().colliders]


def branch(collection):
    return bpy.context.view_layer.layer_collection.children[collection.name]


def rendered_points(scene):
    """The vertices that Blender hands to a render engine, in the world."""
    found = []

    class Witness(bpy.types.RenderEngine):
        bl_idname = bl_label = "WITNESS"

        def render(self, depsgraph):
            for each in depsgraph.object_instances:
                if each.object.type == "MESH" and each.show_self and each.object.data.polygons:
                    found.extend(each.matrix_world @ vertex.co for vertex in each.object.data.vertices)

    bpy.utils.register_class(Witness)
    engine, scene.render.engine = scene.render.engine, "WITNESS"
    scene.camera = link("Camera", bpy.data.cameras.new("Camera"))
    scene.render.resolution_x = scene.render.resolution_y = 4
    bpy.ops.render.render()
    scene.render.engine = engine
    bpy.utils.unregister_class(Witness)
    return np.array(found)


def hills(collection=None, levels=(1, 3)):
    ground = square("Hills", collection=collection)
    subdivision = ground.modifiers.new("Subdivision", "SUBSURF")
    subdivision.levels, subdivision.render_levels = levels
    ground.modifiers.new("Displace", "DISPLACE").texture = bpy.data.textures.new("Clouds", "CLOUDS")
    return ground


def simplified(scene):
    hills(levels=(3, 3))
    render = scene.render
    render.use_simplify, render.simplify_subdivision, render.simplify_subdivision_render = True, 0, 2


def switched(_scene):
    ground = hills(levels=(2, 2))
    ground.modifiers["Displace"].show_viewport = False
    ground.modifiers.new("Array", "ARRAY").show_render = False


def keyed_switch(scene):
    ground = hills(levels=(2, 2))
    key(ground, 'modifiers["Displace"].show_viewport', 0, {1: 0})
    scene.frame_set(2)


def wrapped(_scene):
    ground, road = hills(), square("Road", (0.1, 0, 1))
    road.modifiers.new("Wrap", "SHRINKWRAP").target = ground
    kerb = square("Kerb", (0, 3, 0))
    kerb.parent = road
    kerb.matrix_parent_inverse[0][3] = 5


def instanced(_scene):
    kit, inner = new_collection("Kit", in_scene=False), new_collection("Inner", in_scene=False)
    kit.children.link(inner)
    kit.instance_offset = (1, 2, 3)
    scatter("Field", hills(inner), [(5, 0, 0), (9, 0, 0)])
    instancer("Placed", kit, (0, 7, 0))


def asking_nodes(_scene):
    tree, given, result = geometry_nodes(square())
    asks, divide = tree.nodes.new("GeometryNodeIsViewport"), tree.nodes.new("GeometryNodeSubdivideMesh")
    tree.links.new(asks.outputs[0], divide.inputs["Level"])
    tree.links.new(given, divide.inputs[0])
    tree.links.new(divide.outputs[0], result)


def curved(_scene):
    bpy.ops.curve.primitive_bezier_circle_add()
    bpy.context.object.data.extrude, bpy.context.object.data.render_resolution_u = 0.2, 20
    for x in (5, 6):
        bpy.ops.object.metaball_add(location=(x, 0, 0), radius=1)


def thinned(_scene):
    field, rock = square("Field"), square("Rock", (50, 0, 0))
    settings = field.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.render_type, settings.instance_object = "HAIR", 9, "OBJECT", rock
    settings.display_percentage, field.show_instancer_for_render = 30, False


def patterned(_scene):
    square("Tile", (0, 0, 1)).parent = floor = hills()
    floor.instance_type = "VERTS"


def edited(_scene):
    bpy.context.view_layer.objects.active = ground = hills()
    ground.select_set(True)
    bpy.ops.object.mode_set(mode="EDIT")


SETS = [lambda _scene: hills(), simplified, switched, keyed_switch, wrapped, instanced, asking_nodes]


@pytest.mark.parametrize("build", [*SETS, curved, thinned, patterned, edited])
def test_the_scenery_has_the_vertices_of_a_render_and_the_file_is_left_alone(scene, build):
    build(scene)

    def state():
        kinds = ("objects", "scenes", "collections", "node_groups", "curves", "actions", "particles")
        blocks = [(block.name, block.users) for kind in kinds for block in getattr(bpy.data, kind)]
        shown = bpy.context.evaluated_depsgraph_get().object_instances
        return blocks, [len(each.object.data.vertices) for each in shown if each.object.type == "MESH"]

    before, colliders = state(), world_from_scene().colliders
    assert state() == before
    if bpy.context.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    ours = np.concatenate([c.mesh.vertices @ c.matrix[:3, :3].T + c.matrix[:3, 3] for c in colliders])
    assert np.sort(ours, axis=0) == approx(np.sort(rendered_points(scene), axis=0), abs=1e-4)


@pytest.mark.parametrize("deforms", [False, True])
def test_moving_ground_keeps_its_render_levels(scene, deforms):
    ground = hills()
    if not deforms:
        ground.modifiers.remove(ground.modifiers["Displace"])
    key(ground, "location", 2, {1: 0, 11: 1})
    scenery = Scenery(scene, bpy.context.evaluated_depsgraph_get())
    low = height(scenery.world, 0.3, 0.2)
    scenery.advance(6.5)
    assert height(scenery.world, 0.3, 0.2) == approx(low + 0.55)
    assert [len(each.mesh.triangles) for each in scenery.world.colliders] == [2 * 4**3]


def test_render_levels_past_the_limit_are_refused_before_they_are_worked_out(scene):
    hills().modifiers["Subdivision"].render_levels = 11
    scene.objects["Hills"].modifiers.new("More", "SUBSURF").render_levels = 5
    with pytest.raises(SceneError, match=r'8,589,934,592 triangles.*"Hills"'):
        world_from_scene()


@pytest.mark.parametrize("eye", ["object", "collection"])
def test_the_eye_changes_nothing_of_what_renders(scene, eye):
    town, kit = new_collection("Town"), new_collection("Kit", in_scene=False)
    square("Tile", collection=kit)
    hidden = [square("House", (3, 0, 1), town), instancer("Placed", kit, (6, 0, 2), town), hills(town)]
    key(hidden[0], "location", 2, {1: 1, 3: 2})
    square("Ground", (9, 0, 0), new_collection("Land"))

    def read():
        scenery = Scenery(scene, bpy.context.evaluated_depsgraph_get(), frame=1)
        scenery.advance(2.5)
        return [
            (c.name, c.mesh.vertices.tolist(), c.mesh.triangles.tolist(), c.matrix.tolist())
            for c in scenery.world.colliders
        ]

    before = read()
    branch(town).hide_viewport = eye == "collection"
    for obj in hidden:
        obj.hide_set(eye == "object")
    assert len(before) == 4
    assert read() == before


def test_what_is_hidden_twice_or_disabled_or_excluded_does_not_collide(scene):
    square("Invisible Wall").hide_render = True
    gone = square("Gone")
    gone.hide_render = True
    gone.hide_set(True)
    square("Disabled").hide_viewport = True
    off, excluded = new_collection("Off"), new_collection("Excluded")
    square(collection=off), square(collection=excluded)
    off.hide_render = branch(off).hide_viewport = branch(excluded).exclude = True
    scene.background_set = bpy.data.scenes.new("Set")
    square("Backdrop", collection=scene.background_set.collection)
    assert names() == ["Invisible Wall", "Backdrop"]


@pytest.mark.parametrize("way", ["object", "collection", "nodes", "instanced"])
def test_a_cutter_that_does_not_render_leaves_its_doorway_open(scene, way):
    house, cutters = new_collection("House", in_scene=way != "instanced"), new_collection("Cutters", False)
    house.children.link(cutters)
    bpy.ops.mesh.primitive_cube_add()
    cube = bpy.context.object.data
    bpy.data.objects.remove(bpy.context.object)
    wall, cutter = link("Wall", cube, collection=house), link("Cutter", cube.copy(), collection=cutters)
    cutter.scale = (0.5, 0.5, 2)
    (cutters if way == "collection" else cutter).hide_render = True
    if way == "nodes":
        tree, given, result = geometry_nodes(wall)
        info, cut = tree.nodes.new("GeometryNodeObjectInfo"), tree.nodes.new("GeometryNodeMeshBoolean")
        info.inputs["Object"].default_value, info.transform_space = cutter, "RELATIVE"
        for ends in (
            (given, cut.inputs[0]),
            (info.outputs["Geometry"], cut.inputs[1]),
            (cut.outputs[0], result),
        ):
            tree.links.new(*ends)
    else:
        cut = wall.modifiers.new("Doorway", "BOOLEAN")
        cut.object, cut.collection = cutter, cutters
        cut.operand_type = "COLLECTION" if way == "collection" else "OBJECT"
    instancer("Placed", house if way == "instanced" else None)
    world = world_from_scene()
    assert (height(world, 0.1), height(world, 0.8)) == (None, approx(1))


@pytest.mark.parametrize("kind", ["CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION"])
def test_what_follows_a_body_by_a_constraint_is_no_scenery(scene, kind):
    body, rack, endless = link("Body"), square("Rack"), square("Endless")
    body.wheelcaster.role = "BODY"
    rack.constraints.new(kind).target = body
    square("Luggage").parent = rack
    follows = endless.constraints.new("COPY_LOCATION")
    follows.target, follows.use_z = body, False
    assert names() == ["Endless"]


def test_only_what_may_be_under_a_point_is_read_for_it(scene):
    square("Aside", (5, 0, 0)), square("Under", (0.5, 0, -9))
    square("Reaching", (-4, 0, 0)).modifiers.new("Array", "ARRAY").count = 3
    world = Scenery(scene, bpy.context.evaluated_depsgraph_get(), follow=False, over=Vector()).world
    assert [collider.name for collider in world.colliders] == ["Under", "Reaching"]
