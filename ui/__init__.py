"""Menus, panels, gizmos, the overlay and the preferences."""
