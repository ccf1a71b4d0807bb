"""Keeps the triangles round a body, which asks about nearly the same place at every step."""
