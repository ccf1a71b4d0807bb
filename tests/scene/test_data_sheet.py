"""A vehicle from its data sheet has the sheet's figures."""

import bpy
import numpy as np
import pytest

from support.rigs import add_floor, key
from support.yards import model_points, placed
from wheelcaster import scene as api
from wheelcaster.physics import Controls, Vehicle
from wheelcaster.scene.rig.rigs import Rig

HATCHBACK = (4.05, 1.75, 1.46, 2.55, 0.85, 0.65, 10.6)
SHEETS = [
    HATCHBACK,
    pytest.param((10.0, 2.5, 3.6, 5.8, 1.4, 2.8, 21.0), marks=pytest.mark.slow),
    pytest.param((12.0, 2.55, 3.1, 5.9, 2.7, 3.4, 17.6), marks=pytest.mark.slow),
    pytest.param((2.7, 1.66, 1.55, 1.87, 0.43, 0.4, 6.95), marks=pytest.mark.slow),
]


@pytest.mark.parametrize("sheet", SHEETS)
def test_the_model_and_its_turn_are_the_sheets(scene, sheet):
    add_floor()
    rig = Rig.of(api.add_from_data_sheet(*sheet))
    points, spec = model_points(rig, 10), api.spec_of(rig.start)
    (_, nose, _), (_, tail, top) = points.min(axis=0), points.max(axis=0)
    front, *rear = sorted({round(wheel.location.y, 4) for wheel in rig.wheels})
    width = max(np.ptp(points[:, 0]), *(2 * abs(w.center[0]) + w.width for w in spec.wheels))
    found = tail - nose, width, top, np.mean(rear) - front, front - nose, tail - np.mean(rear)
    assert found == pytest.approx(sheet[:6], abs=0.001)
    pace = 0.6 * sheet[3] ** 0.5
    car, track = Vehicle(api.world_from_scene(), spec, (0, 0, 0), speed=pace), []
    outer = spec.wheels[1]  # on the right, as it turns left
    for step in range(120 * 9):
        car.step(1 / 120, Controls(float(np.clip(0.1 + pace - car.speed, 0, 1)), steer=-1, direct_steer=True))
        track += [car.point(outer.center)[:2]] * (step > 480)
    track = np.array(track)
    x, y, c = np.linalg.lstsq(
        np.column_stack([2 * track, np.ones(len(track))]), (track**2).sum(axis=1), rcond=None
    )[0]
    assert 2 * np.sqrt(c + x * x + y * y) + outer.width == pytest.approx(sheet[6], abs=0.01)


@pytest.mark.slow
def test_the_operator_builds_in_metres_in_a_scene_of_feet(scene):
    scene.unit_settings.scale_length, scene.frame_end = 0.3048, 12
    add_floor()
    names = ("length", "width", "height", "wheelbase", "front_overhang", "rear_overhang", "turning_circle")
    bpy.ops.wheelcaster.add_from_data_sheet(**dict(zip(names, HATCHBACK, strict=True)))
    rig = Rig.of(bpy.context.object)
    key(rig.start, "throttle", {1: 0.5})
    assert api.bake().warnings == []
    assert np.ptp(placed(model_points(rig, 10), rig.body, 1)[:, 1]) * 0.3048 == pytest.approx(4.05, abs=0.01)


@pytest.mark.parametrize(
    ("index", "value", "cause"),
    [
        (0, 4.2, "add up to 4.050 m, but its length is 4.200 m"),
        (6, 5.3, "turning circle is 5.30 m.*diameter"),
        (2, 0.3, "height of 0.30 m leaves no room"),
        (1, 1750, "width must be"),
        (3, float("nan"), "wheelbase must be"),
    ],
)
def test_a_sheet_that_contradicts_itself_adds_nothing(scene, index, value, cause):
    with pytest.raises(api.SceneError, match=cause):
        api.add_from_data_sheet(*HATCHBACK[:index], value, *HATCHBACK[index + 1 :])
    assert not (bpy.data.objects or bpy.data.meshes)
