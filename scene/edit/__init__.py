"""Edits to an existing rig: move, duplicate or flip it, hitch a trailer, add marks, pick a steering wheel."""
