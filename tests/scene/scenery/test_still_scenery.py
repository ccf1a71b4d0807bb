from math import nan

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.scenes import (
    DOWN,
    geometry_nodes,
    height,
    instancer,
    link,
    new_collection,
    scatter,
    square,
    strip_mesh,
    under,
)
from wheelcaster.physics.collision import World
from wheelcaster.scene.errors import SceneError
from wheelcaster.scene.scenery import hit_source, limits, surfaces, survey, world_from_scene


def names(world):
    return sorted(collider.name for collider in world.colliders)


def material(name, **settings):
    result = bpy.data.materials.new(name)
    for setting, value in settings.items():
        setattr(result.wheelcaster, setting, value)
    return result


def striped(*materials):
    obj = link("Striped", strip_mesh(len(materials)))
    for index, each in enumerate(materials):
        obj.data.materials.append(each)
        obj.data.polygons[index].material_index = index
    return obj


@pytest.mark.parametrize("scale", [(3, 3, 3), (5, 0.2, 2), (-2, 1, 3), (1e-3, 1e3, 1)])
def test_scaled_ground_under_a_scaled_parent_is_hit_where_it_is_drawn(scene, scale):
    ground = square(location=(1, 2, 3))
    ground.scale, ground.rotation_euler = scale, (0.3, 0.2, 0.1)
    ground.parent = link("Parent")
    ground.parent.scale = (2, 0.5, -1.5)
    world = world_from_scene()
    x, y, z = ground.matrix_world @ Vector((0.3, 0.001, 0))
    assert height(world, x, y) == approx(z, abs=1e-4)


def test_modifiers_and_shape_keys_are_applied(scene):
    ground = square()
    ground.shape_key_add()
    raised = ground.shape_key_add()
    raised.value = 0.5
    for point in raised.data:
        point.co.z = 2
    ground.modifiers.new("Array", "ARRAY").count = 3
    assert height(world_from_scene(), 4) == approx(1)


def test_curves_text_surfaces_and_metaballs_are_each_there_once(scene):
    bpy.ops.curve.primitive_bezier_circle_add(location=(10, 0, 0))
    bpy.context.object.data.bevel_depth = 0.25
    bpy.ops.curve.primitive_bezier_curve_add()
    bpy.ops.object.text_add(location=(20, 0, 0))
    bpy.ops.surface.primitive_nurbs_surface_sphere_add(location=(30, 0, 0))
    bpy.ops.object.metaball_add(location=(40, 0, 0))
    world = world_from_scene()
    assert names(world) == ["BézierCircle", "Mball", "SurfSphere", "Text"]
    assert height(world, 11) == approx(0.25, abs=0.01)


@pytest.mark.parametrize("modifier", [None, "SUBSURF", "SMOOTH"])
def test_an_object_in_edit_mode_is_read_as_edited(scene, modifier):
    bpy.ops.mesh.primitive_grid_add()
    if modifier:
        bpy.context.object.modifiers.new("Modifier", modifier)
    source = new_collection("Source", in_scene=False)
    source.objects.link(bpy.context.object)
    instancer("Copy", source, (10, 0, 0))
    bpy.ops.object.mode_set(mode="EDIT")
    bpy.ops.transform.translate(value=(0, 0, 2))
    world = world_from_scene()
    assert (height(world), height(world, 10)) == approx((2, 2))
    assert names(world) == ["Copy", "Grid"]
    assert bpy.context.mode == "EDIT_MESH"


def test_nested_instances_of_a_hidden_collection_name_the_outer_instancer(scene):
    inner, outer = new_collection("Inner"), new_collection("Outer", in_scene=False)
    slab = square("Slab", (0, 0, 1), inner)
    bpy.context.view_layer.layer_collection.children["Inner"].exclude = True
    instancer("Middle", inner, (0, 0, 2), into=outer)
    top = instancer("Top", outer, (10, 0, 4))
    world = world_from_scene()
    assert names(world) == ["Top"]
    assert height(world, 10) == approx(7)
    assert hit_source(under(world, 10))[:2] == (top, slab)


def test_a_collection_linked_from_another_file_is_hit_and_can_be_left_out(scene, tmp_path):
    path = str(tmp_path / "library.blend")
    original = new_collection("Kit", in_scene=False)
    square("Slab", (0, 0, 1), original)
    bpy.data.libraries.write(path, {original})
    bpy.data.batch_remove([*original.objects, original])
    with bpy.data.libraries.load(path, link=True) as (_, wanted):
        wanted.collections = ["Kit"]
    instancer("Placed", wanted.collections[0])
    assert hit_source(under(world_from_scene())).source.library
    scene.wheelcaster.exclude_collection = wanted.collections[0]
    assert not world_from_scene().colliders


@pytest.mark.parametrize("as_instance", [False, True])
def test_node_instances_share_one_mesh_and_name_their_instancer(scene, as_instance):
    rock = square("Rock")
    rock.hide_set(True)
    rock.hide_render = True
    scatter("Field", rock, [(3 * i, 0, i / 100) for i in range(2000)], as_instance)
    world = world_from_scene()
    assert names(world) == ["Field"] * 2000
    assert len({collider.mesh for collider in world.colliders}) == 1
    assert height(world, 3 * 1234) == approx(12.34)


def test_particle_instances_are_hit_without_their_hidden_emitter(scene):
    field, rock = square("Field"), square("Rock", (50, 0, 0))
    settings = field.modifiers.new("Particles", "PARTICLE_SYSTEM").particle_system.settings
    settings.type, settings.count, settings.render_type, settings.instance_object = "HAIR", 7, "OBJECT", rock
    field.show_instancer_for_render = False
    assert names(world_from_scene()) == ["Field"] * 7 + ["Rock"]


def test_a_material_that_nodes_assign_gives_its_friction(scene):
    tree, given, result = geometry_nodes(square())
    node = tree.nodes.new("GeometryNodeSetMaterial")
    node.inputs["Material"].default_value = ice = material("Ice", friction=0.1)
    tree.links.new(given, node.inputs["Geometry"])
    tree.links.new(node.outputs[0], result)
    hit = under(world_from_scene())
    assert (hit.friction, hit_source(hit).material) == (approx(0.1), ice)


def test_the_world_is_in_metres_with_the_scenes_gravity(scene):
    scene.unit_settings.scale_length, scene.gravity = 0.01, (0, 0, -1.62)
    square(location=(500, 0, 200)).scale *= 100
    world = world_from_scene()
    assert (height(world, 5.99), height(world, 6.01)) == (approx(2), None)
    assert world.gravity == approx((0, 0, -1.62))
    scene.use_gravity = False
    assert world_from_scene().gravity == (0, 0, 0)


def test_a_scene_that_is_not_the_current_one_can_be_read(scene):
    other = bpy.data.scenes.new("Other")
    square("There", (0, 0, 3), other.collection)
    square("Here")
    assert height(world_from_scene(other)) == approx(3)


def test_rigs_casters_active_rigid_bodies_and_disabled_things_are_never_hit(scene):
    body, caster, shell, trim = link("Body"), square("Caster"), square("Shell"), square("Trim")
    body.wheelcaster.role, caster.wheelcaster.role = "BODY", "WHEEL"
    shell.parent, trim.parent = body, shell
    square("Ghost").wheelcaster.collide = False
    square("Disabled").hide_viewport = True
    for kind in ("ACTIVE", "PASSIVE"):
        bpy.context.view_layer.objects.active = square(kind)
        bpy.ops.rigidbody.object_add(type=kind)
    parked = new_collection("Parked", in_scene=False)
    parked.objects.link(trim)
    instancer("Parked", parked)
    assert names(world_from_scene()) == ["PASSIVE"]


def test_materials_give_friction_and_holes_within_one_mesh(scene):
    water, ice = material("Water", collide=False), material("Ice", friction=0.1)
    road = striped(water, ice, None)
    road.wheelcaster.friction = 0.5
    world = world_from_scene()
    assert under(world, 0) is None
    assert (under(world, 2).friction, under(world, 4).friction) == approx((0.05, 0.5))
    assert hit_source(under(world, 2)) == (road, road, 1, ice)
    assert hit_source(under(world, 4)) == (road, road, 2, None)


def test_a_material_on_the_object_wins_over_that_of_its_shared_mesh(scene):
    first = striped(material("Grass", friction=0.5))
    second = link("Second", first.data, (10, 0, 0))
    second.material_slots[0].link = "OBJECT"
    second.material_slots[0].material = material("Ice", friction=0.1)
    world = world_from_scene()
    assert (under(world).friction, under(world, 10).friction) == approx((0.5, 0.1))
    assert under(world).collider.mesh is under(world, 10).collider.mesh


def test_settings_made_on_an_instancer_win_over_its_sources(scene):
    kit = new_collection("Kit", in_scene=False)
    slab = square("Slab", collection=kit)
    slab.wheelcaster.friction, slab.wheelcaster.solid = 0.3, True
    instancer("Plain", kit)
    rough = instancer("Rough", kit, (10, 0, 0))
    rough.wheelcaster.friction = 1.0
    instancer("Ghost", kit, (20, 0, 0)).wheelcaster.collide = False
    world = world_from_scene()
    assert names(world) == ["Plain", "Rough"]
    assert (under(world).friction, under(world, 10).friction) == approx((0.3, 1.0))
    assert under(world, 10).collider.solid
    slab.wheelcaster.collide, rough.wheelcaster.collide = False, True
    assert names(world_from_scene()) == ["Rough"]


def test_the_left_out_collection_includes_those_inside_it(scene):
    outer, inner = new_collection("Outer"), new_collection("Inner", in_scene=False)
    outer.children.link(inner)
    square("Leaf", collection=inner)
    square("Ground")
    scene.wheelcaster.exclude_collection = outer
    assert names(world_from_scene()) == ["Ground"]


HIDINGS = {
    "shown": lambda obj, layer: None,
    "object's eye": lambda obj, layer: obj.hide_set(True),
    "object disabled": lambda obj, layer: setattr(obj, "hide_viewport", True),
    "collection's eye": lambda obj, layer: setattr(layer, "hide_viewport", True),
    "collection disabled": lambda obj, layer: setattr(layer.collection, "hide_viewport", True),
    "collection excluded": lambda obj, layer: setattr(layer, "exclude", True),
    "not in the scene": lambda obj, layer: bpy.context.scene.collection.children.unlink(layer.collection),
}


@pytest.mark.parametrize("hiding", HIDINGS)
def test_stand_ins_alone_collide_however_they_are_hidden(scene, hiding):
    square("Detailed", (0, 0, 5))
    scene.wheelcaster.only_collection = stand_ins = new_collection("Stand-ins")
    simple = square("Simple", (0, 0, 1), stand_ins)
    simple.modifiers.new("Array", "ARRAY")
    simple.parent = link("Parent", location=(0, 0, 1))
    HIDINGS[hiding](simple, bpy.context.view_layer.layer_collection.children["Stand-ins"])

    def state():
        bpy.context.view_layer.update()
        return (
            list(bpy.data.objects),
            list(bpy.data.scenes),
            simple.visible_get(),
            simple.users,
            simple.data.users,
        )

    before = state()
    world = world_from_scene()
    assert names(world) == ["Simple"]
    assert height(world, 2) == approx(2)
    assert hit_source(under(world)).object == simple
    assert state() == before


def test_a_mesh_is_kept_between_readings_until_it_changes(scene):
    ground = square()
    first = under(world_from_scene()).collider.mesh
    ground.location.z = 1
    assert under(world_from_scene()).collider.mesh is first
    for vertex in ground.data.vertices:
        vertex.co.z = 2
    assert height(world_from_scene()) == approx(3)
    bpy.data.objects.remove(ground)
    assert under(world_from_scene()) is None


def test_an_undone_edit_is_not_seen_and_old_hits_still_lead_back(scene):
    square()
    bpy.ops.ed.undo_push()
    for vertex in scene.objects[0].data.vertices:
        vertex.co.z = 2
    scene.objects[0].name = "Renamed"
    bpy.ops.ed.undo_push()
    hit = under(world_from_scene())
    bpy.ops.ed.undo()
    assert (hit.point[2], height(world_from_scene())) == approx((2, 0))
    assert hit_source(hit).object == bpy.data.objects["Square"]


def test_meshes_that_are_out_of_use_are_let_go(scene, monkeypatch):
    monkeypatch.setattr(surfaces, "SPARE_TRIANGLES", 3 * surfaces.SURFACE_OVERHEAD)
    ground = square()

    def read_with_corner_at(z):
        ground.data.vertices[0].co.z = z
        return world_from_scene().colliders[0].mesh

    meshes = [read_with_corner_at(z) for z in range(5)]
    assert read_with_corner_at(3) is meshes[3]
    assert read_with_corner_at(0) is not meshes[0]


def test_broken_scenery_is_left_out_by_name(scene):
    square("Sound")
    square("Torn").data.vertices[0].co.x = nan
    square("Flat").scale.y = 0
    with pytest.warns(UserWarning) as caught:
        assert names(world_from_scene()) == ["Sound"]
    flat, torn = sorted(str(warning.message) for warning in caught)
    assert '"Flat" has zero scale' in flat
    assert '"Torn" has vertices that are NaN' in torn


def test_too_many_triangles_are_refused_before_any_are_read(scene, monkeypatch):
    monkeypatch.setattr(survey, "MAX_TRIANGLES", 21)
    monkeypatch.setattr(surfaces, "positions", None)
    square()
    link("Huge", strip_mesh(10))
    with pytest.raises(SceneError, match=r'22 triangles.*"Huge"'):
        world_from_scene()


def test_too_many_instances_are_refused_by_name(scene, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLLIDERS", 4000)
    scatter("Field", square(), np.zeros((5000, 3)))
    with pytest.raises(SceneError, match=r'limit of 4,000 objects and instances. "Field"'):
        world_from_scene()


def test_a_scene_at_the_limit_of_instances_is_read(scene, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLLIDERS", 4000)
    scatter("Field", square(), np.zeros((3998, 3)))
    assert len(world_from_scene().colliders) == 3999
    square()
    with pytest.raises(SceneError, match="limit of 4,000"):
        world_from_scene()


def test_a_billion_nested_instances_are_refused_without_being_listed(scene):
    level = new_collection("Leaf", in_scene=False)
    square(collection=level)
    for _ in range(6):
        inner, level = level, new_collection("Level", in_scene=False)
        for _ in range(32):
            instancer("Branch", inner, into=level)
    instancer("Forest", level)
    with pytest.raises(SceneError, match='"Forest" has the most'):
        world_from_scene()


def test_instances_of_instances_are_not_overcounted(scene, monkeypatch):
    monkeypatch.setattr(limits, "MAX_COLLIDERS", 1000)
    kit = new_collection("Kit", in_scene=False)
    clump = scatter("Clump", square(collection=kit), np.zeros((30, 3)))
    scatter("Field", clump, np.zeros((30, 3)), as_instance=False)
    assert len(world_from_scene().colliders) == 30 + 30 * 30


def test_a_hit_on_a_world_made_by_hand_has_no_source():
    world = World()
    world.add_mesh([(0, 0, 0), (1, 0, 0), (0, 1, 0)], [(0, 1, 2)])
    with pytest.raises(ValueError, match="not read from a Blender scene"):
        hit_source(world.raycast((0.2, 0.2, 1), DOWN))
