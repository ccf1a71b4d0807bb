"""Finds the triangles near a place or a path, without solving any."""
