"""Changes to a rig that exists: place, copy, flip, couple and mark."""
