import numpy as np
from pytest import approx
from scipy.spatial.transform import Rotation, Slerp

from wheelcaster.physics import vectors


def as_scipy(q):
    return Rotation.from_quat([*q[1:], q[0]])


def test_quaternions_agree_with_scipy():
    rng = np.random.default_rng(0)
    for u, v, point in rng.normal(size=(50, 3, 3)):
        a, b = vectors.from_rotation_vector(u), vectors.from_rotation_vector(v)
        first, second = Rotation.from_rotvec(u), Rotation.from_rotvec(v)
        assert vectors.rotate(vectors.multiply(a, b), point) == approx((first * second).apply(point))
        assert np.array(vectors.axes(a)).T == approx(first.as_matrix())
        assert vectors.to_rotation_vector(a) == approx(first.as_rotvec())
        between = Slerp([0, 1], Rotation.concatenate([first, second]))(0.3)
        assert as_scipy(vectors.slerp(a, b, 0.3)).as_matrix() == approx(between.as_matrix())
