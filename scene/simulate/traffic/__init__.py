"""Feeds `physics.traffic` from a scene's lanes and cars."""
