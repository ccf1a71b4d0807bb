"""Measures finished poses: how near a body comes to things, and the ground that it sweeps."""
