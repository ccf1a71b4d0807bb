import numpy as np
from pytest import approx
from scipy.optimize import linprog, nnls

from wheelcaster.physics.character.planes import solve


def test_finds_the_nearest_allowed_move_or_that_there_is_none():
    rng = np.random.default_rng(5)
    outcomes = set()
    for _ in range(200):
        normals = rng.normal(size=(rng.integers(1, 8), 3))
        normals /= np.linalg.norm(normals, axis=1, keepdims=True)
        offsets, wish = rng.uniform(-1, 0.7, len(normals)), rng.normal(size=3)
        move = solve(tuple(wish), [(tuple(n), d) for n, d in zip(normals, offsets, strict=True)])
        outcomes.add(move is None)
        assert (move is not None) == linprog((0, 0, 0), -normals, -offsets, bounds=(None, None)).success
        if move is not None:
            # It is the nearest if the planes that it touches account for the whole change, by pushing only.
            slack = normals @ move - offsets
            assert slack.min() > -1e-8
            touched = np.vstack([normals[slack < 1e-8], (0, 0, 0)])
            assert nnls(touched.T, move - wish)[1] == approx(0, abs=1e-7)
    assert outcomes == {True, False}


def test_opposed_planes_leave_the_move_between_them():
    assert solve((1, 2, 3), [((1, 0, 0), 0), ((-1, 0, 0), 0)]) == (0, 2, 3)
    assert solve((1, 2, 3), [((1, 0, 0), 0.1), ((-1, 0, 0), 0)]) is None
