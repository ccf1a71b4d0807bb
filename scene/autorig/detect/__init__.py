"""Finds the wheels, the front and the moving parts in a model's triangles. Nothing here imports `bpy`."""
