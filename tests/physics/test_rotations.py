"""Rotations in arrays agree with scipy's."""

import numpy as np
from pytest import approx
from scipy.spatial.transform import Rotation

from wheelcaster.physics import rotations

ANGLES = np.random.default_rng(0).uniform(-4, 4, (50, 3))
TURNS = Rotation.from_euler("yxz", ANGLES[:, (1, 0, 2)])


def test_angles_turn_by_roll_then_pitch_then_yaw():
    assert rotations.to_matrices(rotations.euler_quaternions(ANGLES)) == approx(TURNS.as_matrix(), abs=1e-9)
    assert rotations.euler_axes(ANGLES) == approx(TURNS.inv().as_matrix())


def test_a_relative_rotation_undoes_its_parent():
    quaternions = rotations.to_quaternions(TURNS.as_matrix())
    own = rotations.relative_to(quaternions, quaternions[0])
    assert rotations.to_matrices(own) == approx((TURNS[0].inv() * TURNS).as_matrix(), abs=1e-9)
