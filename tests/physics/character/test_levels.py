import numpy as np
import pytest
from pytest import approx

from support.random_walk import LEVELS, Level, judge
from wheelcaster.physics.character import CharacterSpec


@pytest.mark.parametrize("name", LEVELS)
def test_a_random_walk_never_sinks_crosses_or_sticks(name):
    level = Level(name)
    for spec in (CharacterSpec(), CharacterSpec(radius=0.25, height=1.5, spheres=4)):
        verdict = judge(level, spec, 600)
        assert verdict.deepest < 1e-3
        assert (verdict.crossings, verdict.stuck) == (0, 0)
        assert verdict.walked > 10


def test_the_judge_sees_sinking_and_crossing():
    level, spec = Level("ecctrl_test_map.glb"), CharacterSpec()
    track = level.spawn - np.array([(0, 0, 0.01), (0, 0, 0.5)])
    assert level.clearances(track, spec) == approx([-0.01, -0.3], abs=5e-4)
    assert level.crossings(track, spec) == 1
