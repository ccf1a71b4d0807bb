"""Every rig of a bake has a motion in arrays, which tells what its keys show."""

import csv

import bpy
import numpy as np
import pytest
from mathutils import Vector
from pytest import approx

from support.rigs import add_character, add_floor, add_vehicle
from support.streets import add_ring, add_traffic
from wheelcaster.scene.baking import Bake, keys
from wheelcaster.scene.export import write_telemetry
from wheelcaster.scene.rig.rigs import starts_in


@pytest.fixture(autouse=True)
def floor(scene):
    scene.frame_end = 6
    return add_floor()


def simulated(scene):
    job = Bake(scene, bpy.context.view_layer, starts_in(scene))
    list(job.simulate())
    return job


def traffic_of(preset, count):
    garage = bpy.data.collections.new("Garage")
    garage.use_fake_user = True
    start = add_vehicle(preset, location=(0, 500, 0)).start
    for obj in (start, *start.children_recursive):
        obj.users_collection[0].objects.unlink(obj)
        garage.objects.link(obj)
    return add_traffic(add_ring(20), collection=garage.name, count=count, speed=5)


def test_the_motions_of_all_rigs_are_known_before_their_keys_and_agree_with_them(scene):
    rigs = [*traffic_of("sedan", 3), add_vehicle(), add_character(location=(5, 0, 0))]
    rigs[0].start.wheelcaster.delivery.chase_camera = True
    job = simulated(scene)
    assert {motion.rig for motion in job.motions} == set(rigs) and not bpy.data.actions
    assert sum(bool(motion.background) for motion in job.motions) == 2
    job.write()
    scene.frame_set(6)
    for motion in job.motions:
        body = motion.rig.body.matrix_world
        assert body.translation[:] == approx(motion.positions[-1], abs=1e-4)
        assert np.array(body.to_3x3()) == approx(motion.axes[-1], abs=1e-5)
        hubs = motion.positions[-1] + motion.wheels.centers[-1] @ motion.axes[-1].T
        shown = [wheel.matrix_world.translation[:] for wheel in motion.rig.wheels]
        assert len(hubs) == len(shown)
        assert all(np.linalg.norm(hubs - place, axis=1).min() < 1e-4 for place in shown)
        assert motion.wheels.touching[-1].all()
        assert motion.wheels.points[-1, :, 2] == approx(np.zeros(len(hubs)), abs=2e-3)


def test_telemetry_tells_how_every_car_of_the_traffic_steers_and_rolls(scene, tmp_path):
    cars, job = traffic_of("sedan", 3), simulated(scene)
    write_telemetry(tmp_path / "all.csv", job.motions)
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text().splitlines()))
    spec = job.motions[0].actor.build.spec
    wheelbase = spec.wheels[2].center[1] - spec.wheels[0].center[1]
    for car in cars:
        own = [row for row in rows if row["rig"] == car.start.name]
        column = lambda name, own=own: np.array([float(row[name]) for row in own])  # noqa: E731
        assert column("frame") == approx(range(1, 7))
        # The front axle is on a circle of 20 m, which turns left.
        steer = (column("wheel0_steer") + column("wheel1_steer")) / 2
        assert steer == approx([np.arcsin(wheelbase / 20)] * 6, rel=0.05)
        rolled = np.ptp(column("wheel2_spin") + column("wheel3_spin")) / 2 * spec.wheels[2].radius
        assert rolled == approx(column("distance")[-1], rel=0.02) and rolled > 0.5
        assert sum(column(f"wheel{n}_load") for n in range(4)) == approx([spec.mass * 9.81] * 6, rel=0.02)


def test_the_head_lamp_of_each_motorcycle_in_traffic_turns_with_its_own_fork(scene):
    bikes = traffic_of("motorcycle", 2)
    simulated(scene).write()
    scene.frame_set(6)
    assert len({bike.start.wheelcaster.delivery.made.lights.data for bike in bikes}) == 1
    for bike in bikes:
        lamps = bike.start.wheelcaster.delivery.made.lights.evaluated_get(
            bpy.context.evaluated_depsgraph_get()
        )
        head = np.mean([face.center for face in lamps.data.polygons if face.material_index == 0], axis=0)
        assert abs(head[0]) > 1e-3
        assert (bike.fork.matrix_world.inverted() @ lamps.matrix_world @ Vector(head)).x == approx(
            0, abs=1e-4
        )


def test_no_rig_is_keyed_until_the_transforms_of_all_are_worked_out(scene, monkeypatch):
    add_vehicle(), add_vehicle(location=(10, 0, 0))
    job, transforms_of = simulated(scene), keys.transforms_of

    def failing(motion):
        if motion is job.motions[-1]:
            raise MemoryError
        return transforms_of(motion)

    monkeypatch.setattr(keys, "transforms_of", failing)
    with pytest.raises(MemoryError):
        job.write()
    assert not bpy.data.actions
