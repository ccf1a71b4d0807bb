"""Curves as paths: reading them, making one, and telling the user how a rig followed it."""
