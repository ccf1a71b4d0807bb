"""Compares what detection finds in a generated vehicle with how that vehicle was built."""

import numpy as np
from pytest import approx

from wheelcaster.scene.autorig.detect import carriers
from wheelcaster.scene.autorig.detect.detection import detect

_FIXED = {
    "body": carriers.BODY,
    "ground": carriers.GROUND,
    "shadow": carriers.SHADOW,
    "helper": carriers.HELPER,
    "column": carriers.STEERING_WHEEL,
    "fork": carriers.FORK,
}
_MOVING = {
    "spin": carriers.spinning,
    "steer": carriers.steering,
    "trailer": carriers.body_of,
    "legs": carriers.legs_of,
}


def expected_carriers(model):
    each = [_FIXED[kind] if kind in _FIXED else _MOVING[kind](wheel) for kind, wheel, _ in model.parts]
    return np.repeat(each, [len(mesh[1]) for _, _, mesh in model.parts])


def check_wheels(found, model, within=1e-3):
    assert len(found.layout.wheels) == len(model.wheels)
    for wheel, truth in zip(found.layout.wheels, model.wheels, strict=True):
        assert wheel.center == approx(truth.center, abs=within * truth.radius)
        assert wheel.radius == approx(truth.radius, rel=within)
        assert wheel.axis == approx(truth.axis, abs=within)
        assert wheel.width == approx(truth.width, rel=0.02)


def check(model, within=1e-3):
    found = detect(*model.mesh(), forward=model.forward)
    check_wheels(found, model, within)
    check_carriers(found, model)
    return found


def check_carriers(found, model):
    part = np.repeat(np.arange(len(model.parts)), [len(mesh[1]) for _, _, mesh in model.parts])
    wrong = found.carriers != expected_carriers(model)
    assert not set(zip(part[wrong].tolist(), found.carriers[wrong].tolist(), strict=True))
