"""Panels cannot be shown in background mode, so they draw into a layout that checks what they name."""

from types import SimpleNamespace

import bpy
import numpy as np
import pytest
from pytest import approx

from support.models import select
from support.rigs import add_character, add_floor, add_vehicle
from support.scenes import curve_through, link
from wheelcaster.scene.blender import animation
from wheelcaster.scene.blender.units import speed_text
from wheelcaster.scene.rig import specs
from wheelcaster.scene.rig.traffic import cars_among
from wheelcaster.scene.scenery.pavements import read_crossings
from wheelcaster.scene.settings.objects import CLASSES as SETTINGS_GROUPS
from wheelcaster.ui.overlay.queries import watch


class CheckingLayout:
    def __init__(self):
        self.shown = set()
        self.fields = {}
        self.labels, self.buttons = [], []
        self.enabled = True

    def __getattr__(self, _name):
        return lambda *_, **__: self

    def prop(self, data, name, text=None, **_):
        assert name in data.bl_rna.properties, f"{data.bl_rna.identifier} has no {name}"
        self.shown.add((data.bl_rna.identifier, name))
        self.fields[data.bl_rna.properties[name].name] = self.fields[text] = data, name

    def operator(self, idname, *_, **__):
        module, name = idname.split(".")
        getattr(getattr(bpy.ops, module), name).get_rna_type()
        self.shown.add(idname)
        self.buttons.append(SimpleNamespace(idname=idname))
        return self.buttons[-1]

    def label(self, text="", **_):
        self.labels.append(text)

    def panel(self, *_, **__):
        return self, self

    def template_list(self, _kind, _name, data, items, owner, index, **_):
        self.prop(data, items)
        self.prop(owner, index)

    operator_menu_enum = operator_enum = operator


class InSidebar:
    """The context, with the sizes that only a window has."""

    region = SimpleNamespace(width=280)
    preferences = SimpleNamespace(system=SimpleNamespace(ui_scale=1.0))

    def __getattr__(self, name):
        return getattr(bpy.context, name)


def draw(cls, layout):
    """Draws with a plain object that has the class's methods: Blender makes no panel without a window."""
    members = {}
    for base in reversed(cls.__mro__):
        if base.__module__.startswith("wheelcaster"):
            members |= {name: value for name, value in vars(base).items() if not name.startswith("__")}
    drawn = type("Drawn", (), members | {"layout": layout})()
    drawn.draw(InSidebar())
    if getattr(cls, "bl_region_type", "") == "UI" and not hasattr(cls, "bl_parent_id"):
        for header in ("draw_header", "draw_header_preset"):
            getattr(drawn, header, lambda _context: None)(InSidebar())


def our(kind):
    return [getattr(bpy.types, name) for name in dir(bpy.types) if name.startswith(f"WHEELCASTER_{kind}_")]


def test_every_panel_draws_for_every_kind_of_object_and_no_tuning_is_out_of_reach(scene):
    scene.frame_end, scene.unit_settings.system = 3, "NONE"  # Speeds are then shown as they are stored.
    floor, car, walker = add_floor(), add_vehicle(), add_character()
    car.wheels[0].wheelcaster.wheel.steered = "ON"
    bpy.ops.wheelcaster.bake()
    bpy.ops.wheelcaster.add_path()
    path, walker.start.wheelcaster.follow.arrive = bpy.context.object, True
    car.start.wheelcaster.path, walker.start.wheelcaster.character.use_max_drop = path, True
    car.start.wheelcaster.follow.marks.add()
    bike = add_vehicle("motorcycle", location=(5, 0, 0))
    chaser = add_vehicle(location=(10, 0, 0))
    chaser.start.wheelcaster.follow.target = floor
    layout = CheckingLayout()
    for active in (
        None,
        path,
        floor,
        car.start,
        car.body.children[0],
        car.wheels[0],
        walker.start,
        bike.start,
        chaser.start,
    ):
        bpy.context.view_layer.objects.active = active
        for panel in our("PT"):
            parent = getattr(bpy.types, getattr(panel, "bl_parent_id", ""), panel)
            polls = (each.poll(bpy.context) for each in (parent, panel) if hasattr(each, "poll"))
            if panel.bl_space_type == "VIEW_3D" and all(polls):
                draw(panel, layout)
    tuning = {
        (group.__name__, name)
        for group in SETTINGS_GROUPS
        if group.__name__.removesuffix("Settings") in ("Vehicle", "Axle", "Wheel", "Character", "Follow")
        for name in group.__annotations__.keys()
        - {"front", "rear", "stated_scale", "stated_size", "mark_index"}
    }
    assert tuning <= layout.shown


def in_view(active):
    """The titles of the sidebar's main panels in order, and all that shows in those that start open."""
    layout, titles, bpy.context.view_layer.objects.active = CheckingLayout(), [], active
    bpy.context.view_layer.update()
    for panel in sorted(our("PT"), key=lambda panel: getattr(panel, "bl_order", 0)):
        is_main = panel.bl_region_type == "UI" and not hasattr(panel, "bl_parent_id")
        if is_main and (not hasattr(panel, "poll") or panel.poll(bpy.context)):
            header = CheckingLayout()
            if not panel.bl_label:
                panel.draw_header(SimpleNamespace(layout=header), bpy.context)
            titles.append(
                panel.bl_label or ("Bake" if "wheelcaster.bake" in header.shown else header.labels[0])
            )
            if "DEFAULT_CLOSED" not in getattr(panel, "bl_options", ()):
                draw(panel, layout)
    return titles, layout


def test_each_kind_of_rig_shows_the_stages_and_its_own_way_of_moving(scene):
    add_floor()
    assert in_view(None)[0][:2] == ["Bake", "Add or Rig"]
    car, walker = add_vehicle().start, add_character().start
    select(car)
    bpy.ops.wheelcaster.add_trailer()
    trailer = bpy.context.object
    select(curve_through([(9, 0, 0), (9, -50, 0)]))
    assert "wheelcaster.add_traffic" in in_view(bpy.context.object)[1].shown
    bpy.ops.wheelcaster.add_traffic(count=1)
    (traffic,) = cars_among(scene.objects)
    for start, way in (
        (car, "drive"),
        (walker, "route_to"),
        (trailer, "unhitch"),
        (traffic, "add_stop_line"),
    ):
        titles, layout = in_view(start)
        assert titles[:5] == ["Bake", "Rig", "Move", "Cameras", "Deliver"]
        assert {f"wheelcaster.{name}" for name in (way, "bake", "export_rig")} <= layout.shown


def test_the_bake_panel_follows_edits_and_its_warnings_are_buttons(scene):
    scene.frame_end = 3
    start = add_vehicle().start
    assert "Not baked" in in_view(start)[1].labels
    bpy.ops.wheelcaster.bake()
    layout = in_view(start)[1]
    assert "Up to date" in layout.labels
    warning = next(each for each in layout.buttons if each.idname == "wheelcaster.go_to_warning")
    assert warning.subject == start.name and "never stands on anything" in warning.text
    assert sum(each.idname == "wheelcaster.go_to_warning" for each in layout.buttons) == 1
    draw(bpy.types.WHEELCASTER_PT_notes, opened := CheckingLayout())
    assert len(opened.buttons) > 1 and opened.buttons[0].text == warning.text
    start.wheelcaster.vehicle.mass *= 2
    assert "Stale: settings" in in_view(start)[1].labels
    add_floor()
    assert {"Stale: scenery", f"To bake: {start.name}"} <= set(in_view(None)[1].labels)


def fields_of(active, *panels):
    """The data and the name of each field, by its label."""
    layout, bpy.context.view_layer.objects.active = CheckingLayout(), active
    bpy.context.view_layer.update()
    for panel in panels:
        draw(getattr(bpy.types, f"WHEELCASTER_PT_{panel}"), layout)
    return layout.fields


def test_a_vehicles_performance_shows_while_its_mark_is_active(scene):
    car, mark = add_vehicle(), link("Mark")
    car.start.wheelcaster.follow.marks.add().object = mark
    bpy.context.view_layer.objects.active = mark
    assert bpy.types.WHEELCASTER_PT_performance.poll(bpy.context)
    assert fields_of(mark, "performance")["Roll"] == (car.start.wheelcaster.performance, "roll")


def test_in_a_millimetre_scene_a_characters_height_is_shown_and_typed_in_millimetres(scene):
    scene.unit_settings.scale_length = 0.001
    rig = add_character()
    height = fields_of(rig.body, "character")["Height"]
    assert getattr(*height) == approx(1800)
    setattr(*height, 1700)
    assert specs.read_character(scene, rig).height == approx(1.7)


def test_a_vehicles_lengths_are_shown_at_their_true_size(scene):
    def lengths():
        car = add_vehicle()
        fields = fields_of(car.wheels[0], "wheel", "suspension", "body")
        labels = ("Radius", "Width", "Travel Up", "Travel Down", "Least Clearance", "Centre of Mass")
        return np.hstack([getattr(*fields[label]) for label in labels])

    in_metres = lengths()
    scene.unit_settings.scale_length = 0.001
    assert lengths() == approx(1000 * in_metres, rel=1e-5, abs=1e-3)


def test_the_add_menu_names_real_operators(scene):
    layout = CheckingLayout()
    draw(bpy.types.WHEELCASTER_MT_add, layout)
    assert {"wheelcaster.add_wheel", "wheelcaster.add_vehicle", "wheelcaster.add_probe"} <= layout.shown


@pytest.mark.parametrize("group", SETTINGS_GROUPS)
def test_every_setting_has_a_tooltip(addon, group):
    assert not [name for name in group.__annotations__ if not group.bl_rna.properties[name].description]


def test_no_panel_shows_a_scaled_rigs_length_as_it_is_stored(scene):
    scene.unit_settings.scale_length = 0.001
    rigs = [add_character(), add_vehicle("motorcycle"), add_vehicle()]
    bpy.ops.wheelcaster.add_trailer()
    layout = CheckingLayout()
    for active in (bpy.context.object, rigs[-1].wheels[0], *(rig.start for rig in rigs)):
        bpy.context.view_layer.objects.active = active
        bpy.context.view_layer.update()
        for panel in our("PT"):
            if panel.bl_region_type == "UI" and (not hasattr(panel, "poll") or panel.poll(bpy.context)):
                draw(panel, layout)
    stored = {
        (group.__name__, field.identifier)
        for group in SETTINGS_GROUPS
        for field in group.bl_rna.properties
        if field.unit == "LENGTH"
    }
    assert len(stored) > 10 and not stored & layout.shown


def test_a_road_and_each_piece_of_its_furniture_show_their_settings(scene):
    add_floor()
    roads = [curve_through([(-50, 0, 0), (50, 0, 0)]), curve_through([(0, -50, 0), (0, 50, 0)])]
    assert "wheelcaster.make_roads" in in_view(roads[0])[1].shown
    select(*roads)
    bpy.ops.wheelcaster.make_roads()
    assert {("RoadSettings", "priority"), ("SceneSettings", "driving_side")} <= in_view(roads[0])[1].shown
    bpy.ops.wheelcaster.add_signals()
    signals = bpy.context.object
    assert in_view(signals.children[0])[1].fields["Green (s)"][0].id_data == signals
    bpy.ops.wheelcaster.add_bus_stop(location=(30, 0, 0))
    assert ("BusStopSettings", "dwell") in in_view(bpy.context.object)[1].shown


def test_the_bake_panel_says_that_it_is_checking_until_it_knows(scene, monkeypatch):
    scene.frame_end = 3
    start = add_vehicle().start
    bpy.ops.wheelcaster.bake()
    start.wheelcaster.vehicle.mass *= 2
    with monkeypatch.context() as in_window:  # There a timer does the work, after the panel is drawn.
        in_window.setattr(
            "wheelcaster.scene.status.monitor.bpy", SimpleNamespace(app=SimpleNamespace(background=False))
        )
        labels = in_view(start)[1].labels
    assert "Checking…" in labels and "Up to date" not in labels
    start.wheelcaster.vehicle.mass *= 2
    assert "Stale: settings" in in_view(start)[1].labels


@pytest.mark.parametrize(
    ("system", "unit", "metres"), [("METRIC", "km/h", 1000), ("IMPERIAL", "mph", 1609.344)]
)
def test_speeds_are_read_and_typed_in_the_scenes_units_and_stored_in_metres_a_second(
    scene, system, unit, metres
):
    scene.unit_settings.system = system
    start, mark = add_vehicle().start, link("Mark")
    settings, road = start.wheelcaster, curve_through([(9, 0, 0), (9, -50, 0)])
    settings.follow.marks.add().object, road.wheelcaster.road.enabled = mark, True
    for active, panel, label, owner, name in (
        (mark, "move", f"Speed ({unit})", settings, "target_speed"),
        (mark, "marks", "Speed", settings.follow.marks[0], "speed"),
        (start, "drivetrain", f"Top Speed ({unit})", settings.vehicle, "top_speed"),
        (road, "move", f"Limit ({unit})", road.wheelcaster.road, "speed"),
    ):
        field = fields_of(active, panel)[label]
        setattr(*field, 60)
        assert (getattr(owner, name), getattr(*field)) == approx((metres / 60, 60))
    assert speed_text(metres / 60) == f"60 {unit}"


def test_the_speeds_diamond_keys_the_stored_value_and_takes_the_key_away(scene):
    start = add_vehicle().start

    def click_diamond():
        button = next(each for each in in_view(start)[1].buttons if each.idname == "wheelcaster.key_speed")
        bpy.ops.wheelcaster.key_speed(remove=button.remove)

    setattr(*fields_of(start, "move")["Speed (km/h)"], 72)
    click_diamond()
    assert [key.co[:] for key in animation.curves(start)[0].keyframe_points] == [(1, 20)]
    click_diamond()
    assert not animation.curves(start)


def test_ticking_lights_brings_the_channels_that_they_need(scene):
    start = add_vehicle().start
    lights = fields_of(start, "delivery")["Lights"]
    assert not getattr(*lights)
    setattr(*lights, True)
    assert getattr(*lights) and start.wheelcaster.delivery.channels


def test_a_path_and_a_mark_leave_the_sidebars_buttons_as_they_were(scene):
    def buttons():
        titles, layout = in_view(bpy.context.object)
        assert {"wm.call_menu", ("FollowSettings", "guided")} <= layout.shown
        return titles[:5], [each.idname for each in layout.buttons]

    add_floor()
    select(start := add_vehicle().start)
    before = buttons()
    for click in (bpy.ops.wheelcaster.add_path, bpy.ops.wheelcaster.add_mark):
        click()
        assert buttons() == before
        assert bpy.context.object.wheelcaster.tuning == start.wheelcaster.vehicle  # Saved presets set this.
    assert all(
        getattr(bpy.ops.wheelcaster, name).poll() for name in ("place_rig", "flip_front", "add_camera")
    )


def test_marks_are_named_by_rig_and_order_unless_the_user_has_named_them(scene):
    add_floor()
    select(start := add_vehicle().start)
    bpy.ops.wheelcaster.add_path()
    for frame in (30, 60, 45):
        scene.frame_set(frame)
        bpy.ops.wheelcaster.add_mark(pin=frame == 60)
    marks = start.wheelcaster.follow.marks
    assert [(mark.object.name, mark.use_frame) for mark in marks] == [
        (f"Sedan Mark {n}", n == 3) for n in (1, 2, 3)
    ]
    marks[0].object.name = "Apex"
    bpy.ops.wheelcaster.remove_mark()
    assert [mark.object.name for mark in marks] == ["Apex", "Sedan Mark 2"]
    assert sum(" Mark " in obj.name for obj in bpy.data.objects) == 1


def test_a_lone_caster_has_one_panel_with_its_cast_and_what_that_hits(scene):
    floor = add_floor()
    bpy.ops.wheelcaster.add_wheel(radius=0.5, location=(0, 0, 2.5))
    caster = bpy.context.object
    assert not bpy.types.WHEELCASTER_PT_wheel.poll(bpy.context)
    watch.read(bpy.context.view_layer)
    titles, layout = in_view(caster)
    assert titles[1] == "Wheel Caster" and {floor.name, "2 m"} <= set(layout.labels)
    setattr(*layout.fields["Direction"], (0, 3, -4))
    assert "2.5 m" in in_view(caster)[1].labels
    setattr(*layout.fields["Distance"], 2.4)
    assert "Nothing in reach" in in_view(caster)[1].labels


@pytest.mark.parametrize("adder", ["add_character", "add_walker"])
def test_our_own_figure_grows_and_shrinks_with_its_height(scene, adder):
    getattr(bpy.ops.wheelcaster, adder)()
    build = bpy.context.object.wheelcaster.character
    (skin,) = (obj for obj in scene.objects if obj.type == "MESH")
    share = skin.dimensions.z / build.height
    for height in (1.0, 2.1):
        build.height = height
        bpy.context.view_layer.update()
        assert skin.dimensions.z == approx(share * build.height, rel=1e-4)


@pytest.mark.slow
def test_a_street_with_roads_takes_traffic_with_no_lane_drawn(scene):
    bpy.ops.wheelcaster.add_street(roads=True, location=(500, 0, 3), rotation=(0, 0, np.pi / 2))
    bpy.ops.wheelcaster.add_traffic(count=4)
    for car in cars_among(scene.objects):
        x, y, z = car.matrix_world.translation
        assert (abs(x - 500) < 7 or abs(y) < 5.5) and z == approx(3, abs=0.05)
    bpy.ops.wheelcaster.add_crossing(location=(500, 60, 3))
    found = sorted(
        (left[1], *sorted((left[0], right[0])), width) for left, right, width in read_crossings(scene)
    )
    assert np.array(found) == approx(np.array([(38.25, 493, 507, 3.5), (60, 493, 507, 3)]), abs=0.3)


def test_each_material_of_the_scenery_shows_with_no_list_that_would_render_previews(scene):
    floor = add_floor()
    for name in ("Tar", "Flags"):
        floor.data.materials.append(bpy.data.materials.new(name))
    bpy.context.view_layer.objects.active = floor
    draw(bpy.types.WHEELCASTER_PT_scenery_material, layout := CheckingLayout())
    assert layout.labels == ["Tar", "Flags"] and layout.fields["Pavement"][0].id_data.name == "Flags"
    assert ("Object", "material_slots") not in layout.shown
