"""Blender data to physics and back."""
