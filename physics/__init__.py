"""Queries, vehicles, characters and path drivers. Nothing here imports `bpy`."""
