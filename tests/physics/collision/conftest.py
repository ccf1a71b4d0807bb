import pytest

from wheelcaster.physics.collision.batch import batch


@pytest.fixture
def always_in_batches(monkeypatch):
    """A few casts are otherwise done one by one, and would not test the arrays."""
    monkeypatch.setattr(batch, "FEWEST", 0)
