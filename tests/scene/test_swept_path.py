"""The swept path has the radii of geometry, and its plan reads right in other programs."""

import re
from math import atan2, hypot, sqrt
from xml.etree import ElementTree

import bpy
import ezdxf
import numpy as np
import pytest
from ezdxf import recover
from mathutils import Euler, Matrix, Vector

from support.rigs import add_floor, add_vehicle
from support.scenes import curve_through
from support.yards import BUS_SIDE, MIRROR_TIP, block, drive, mirrored_bus, model_points, semi
from wheelcaster import scene as api

SVG = "{http://www.w3.org/2000/svg}"


def lines_of(rig, slot):
    """The points of the swept path's lines that have one material."""
    obj = rig.start.wheelcaster.delivery.made.swept_path
    bpy.context.view_layer.update()
    corners = (index for face in obj.data.polygons if face.material_index == slot for index in face.vertices)
    return np.array([obj.matrix_world @ obj.data.vertices[index].co for index in corners])


def radii_of(rig, axle, lead):
    """The body's and the tyres', when the Y of `axle` rolls round a circle of radius `lead`, to its left."""
    x, y, _ = model_points(rig).T
    body, wheels = np.hypot(lead - x, y - axle), api.spec_of(rig.start).wheels
    tyres = [
        hypot(lead - w.center[0], w.center[1] - axle) + side * w.width / 2 for w in wheels for side in (-1, 1)
    ]
    return np.array([(body.min(), body.max()), (min(tyres), max(tyres))])


def circle_radii(kind):
    """The inner and outer radii of body and tyres: as they are swept at a crawl, and from geometry."""
    add_floor()
    radius, scene = 14.0, bpy.context.scene
    rigs = [add_vehicle("truck")] if kind == "lorry" else semi()
    for rear in ([wheel for wheel in rig.wheels if wheel.location.y > 0] for rig in rigs):
        places = sorted({round(wheel.location.y, 3) for wheel in rear})
        for wheel in rear:  # Geometry knows only one rear axle, since more of them scrub.
            if round(wheel.location.y, 3) != places[-1]:
                bpy.data.batch_remove([*wheel.children, wheel])
    rigs = [type(rig).of(rig.start) for rig in rigs]
    specs = [api.spec_of(rig.start) for rig in rigs]
    front, rear = specs[0].wheels[0].center[1], specs[0].wheels[-1].center[1]
    lead = sqrt(radius**2 - (rear - front) ** 2)
    expected = [radii_of(rigs[0], rear, lead)]
    if rigs[1:]:  # The trailer starts at its steady angle, which it would take a whole lap to find.
        axle, pin, start = specs[1].wheels[-1].center[1], specs[1].hitch[1], rigs[1].start
        pivot = start.matrix_world @ Vector(specs[1].hitch)
        own = sqrt(lead**2 + (rear - pivot.y) ** 2 - (axle - pin) ** 2)
        expected.append(radii_of(rigs[1], axle, own))
        turn = Matrix.Rotation(atan2(rear - pivot.y, lead) - atan2(axle - pin, own), 4, "Z")
        start.matrix_world = (
            Matrix.Translation(pivot) @ turn @ Matrix.Translation(-pivot) @ start.matrix_world
        )
    angles = atan2(front - rear, -lead) + np.linspace(0, np.pi, 180)
    points = [(lead + radius * np.cos(a), rear + radius * np.sin(a), 0) for a in angles]
    settings = rigs[0].start.wheelcaster
    settings.path, settings.guided = curve_through(points, "POLY"), True
    settings.follow.smoothing, settings.delivery.swept_path = 0, True
    settings.target_speed = settings.start_speed = 0.9
    scene.render.fps, scene.frame_end = 4, 4 * (28 if rigs[1:] else 16)
    api.bake()
    found = []
    for slot in range(2):
        x, y, _ = (lines_of(rigs[0], slot) - (lead, rear, 0)).T
        steady = np.hypot(x, y)[np.abs(np.arctan2(y, x) + 2.3) < 0.1]
        found.append((steady.min(), steady.max()))
    return np.array(found), np.column_stack([np.min(expected, axis=0)[:, 0], np.max(expected, axis=0)[:, 1]])


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["lorry", "semi-trailer"])
def test_the_envelopes_of_a_steady_circle_have_the_radii_of_geometry(scene, kind):
    found, expected = circle_radii(kind)
    assert found == pytest.approx(expected, abs=0.01)


@pytest.fixture
def bus(scene):
    add_floor()
    rig = mirrored_bus()
    drive(rig, [(0, -3), (0, -60)], 6, 13, guided=True)
    return rig


def test_the_lines_lie_on_the_ground_and_go_with_the_bake(bus, scene):
    block("Footway", (1.4, 4), (-20, 20), (0, 0.125))
    bus.start.wheelcaster.delivery.swept_path = True
    api.bake()
    body, tyres = lines_of(bus, 0), lines_of(bus, 1)
    assert body[:, :2].min(axis=0) == pytest.approx((-MIRROR_TIP, -5.65 - 3), abs=0.01)
    assert np.abs(body[body[:, 1] > -5, 0]).max() == pytest.approx(BUS_SIDE, abs=0.01)
    assert body[body[:, 0] > 1.58, 2] == pytest.approx(0.14, abs=0.01)
    assert np.abs(tyres).max(axis=0) == pytest.approx((1.21, 2.95 + 3, 0.01), abs=0.01)
    assert not api.is_stale(bus.start)
    api.clear_bake()
    assert not [obj for obj in scene.objects if "Swept" in obj.name]


NAME = '<b>&"Wäll"^J%%d\\P壁'


def test_the_svg_is_to_scale_and_names_stay_text(bus, tmp_path):
    block(NAME + "\n", (BUS_SIDE + 0.06, 3), (-6, 2), (0, 1.2))
    api.bake()
    bpy.ops.wheelcaster.export_plan(filepath=str(tmp_path / "plan"))
    root = ElementTree.parse(tmp_path / "plan.svg").getroot()
    texts = [each.text for each in root.iter(f"{SVG}text")]
    assert (root.get("width"), root.get("viewBox")) == ("420mm", "0 0 420 297")
    assert {"Scale 1:100 at A3", "5 m", "Length 12.00 m, width 3.20 m, height 3.10 m"} <= set(texts)
    assert any(re.match(rf'Side: 0.06\d m to "{re.escape(NAME)} "', text) for text in texts)
    for layer, size in (("BODY-ENVELOPE", (32, 150)), ("SCENERY-CUT", (16.7, 80))):
        path = root.find(f"{SVG}g[@id='{layer}']/{SVG}path").get("d")
        assert np.ptp(np.array(re.findall(r"([\d.]+),([\d.]+)", path), float), axis=0) == pytest.approx(
            size, abs=0.1
        )


def test_the_dxf_is_in_the_worlds_metres_and_names_stay_text(bus, tmp_path):
    block(NAME, (BUS_SIDE + 0.06, 3), (-6, 2), (0, 1.2))
    block("Canopy", (-4, 4), (-2, 0), (4, 4.3))
    block("Footway", (-5, -3), (-6, 6), (0, 0.125))
    api.bake()
    api.export_plan(tmp_path / "plan.DXF")
    document, auditor = recover.readfile(tmp_path / "plan.DXF")
    assert not (auditor.has_errors or auditor.has_fixes)
    space = ezdxf.readfile(tmp_path / "plan.DXF").modelspace()
    for layer, box in {
        "BODY-ENVELOPE": (-MIRROR_TIP, -8.65, MIRROR_TIP, 6.35),
        "SCENERY-CUT": (BUS_SIDE + 0.06, -6, 3, 2),
        "SCENERY-OVERHEAD": (-4, -2, 4, 0),
        "SCENERY-LOW": (-5, -6, -3, 6),
    }.items():
        points = [
            tuple(point)[:2] for line in space.query(f'POLYLINE[layer=="{layer}"]') for point in line.points()
        ]
        assert (*np.min(points, axis=0), *np.max(points, axis=0)) == pytest.approx(box, abs=0.01)
    assert any(f'"{NAME}"' in each.plain_text() for each in document.modelspace().query("TEXT"))


@pytest.mark.parametrize("tilt", [(0.0, 0.15), (0.06, -0.1)])
def test_on_a_hillside_walls_have_no_gaps_and_kerbs_are_kerbs(scene, tmp_path, tilt):
    hill, turn = bpy.data.objects.new("Hill", None), Euler((*tilt, 0)).to_matrix()
    scene.collection.objects.link(hill)
    block("Yard", (-30, 30), (-30, 30), (-1, 0), hill)
    block("Wall", (-10, -9.8), (-7, 5), (0, 1.5), hill)
    block("Footway", (8, 10), (-7, 5), (0, 0.125), hill)
    hill.rotation_euler = *tilt, 0
    drive(add_vehicle("bus"), [(0, -3), (0, -60)], 6, 13, guided=True)
    api.bake()
    api.export_plan(tmp_path / "plan.dxf")
    space = ezdxf.readfile(tmp_path / "plan.dxf").modelspace()
    for layer, length, x in (("SCENERY-CUT", 24.4, -9.9), ("SCENERY-LOW", 28, 9)):
        lines = np.array([list(each.points()) for each in space.query(f'POLYLINE[layer=="{layer}"]')])
        assert len(lines) and lines[..., 0] == pytest.approx(x * turn[0][0], abs=1.2)
        assert np.linalg.norm(lines[:, 1] - lines[:, 0], axis=1).sum() >= 0.98 * length


def test_a_plan_that_cannot_be_drawn_leaves_the_old_file(bus, tmp_path):
    (old := tmp_path / "plan.svg").write_text("old", "utf-8")
    with pytest.raises(api.SceneError, match="no baked vehicle"):
        api.export_plan(old)
    with pytest.raises(api.SceneError, match='"Bus" is not baked'):
        api.export_plan(old, [bus.start])
    api.bake()
    with pytest.raises(api.SceneError, match=r"a plan is a \.svg or a \.dxf"):
        api.export_plan(tmp_path / "plan.pdf")
    assert [each.read_text("utf-8") for each in tmp_path.iterdir()] == ["old"]
    block("Wall", (5, 6), (0, 1), (0, 1))
    assert "stale" in api.export_plan(old)[0].text and "stale" in old.read_text("utf-8")
