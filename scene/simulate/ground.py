"""What the ground under a wheel is made of."""

from collections.abc import Sequence

import numpy as np

from ...physics import Hit
from ...physics.arrays import Flags
from ..scenery.sources import Origin, hit_source


def has_setting(hits: Sequence[Hit | None], name: str) -> Flags:
    """For each hit, whether its object or its material has a switch on, as "wet". A rig never has."""
    known: dict[object, bool] = {}

    def is_on(hit: Hit) -> bool:
        origin = hit.collider.data
        if not isinstance(origin, Origin):
            return False
        key = (origin.owner, origin.source, 0 if origin.slots is None else origin.slots[hit.triangle])
        if key not in known:
            found = hit_source(hit)
            owners = filter(None, (found.object, found.source, found.material))
            known[key] = any(getattr(owner.wheelcaster, name) for owner in owners)
        return known[key]

    return np.array([hit is not None and is_on(hit) for hit in hits], bool)
