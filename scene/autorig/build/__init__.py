"""Reads the user's objects for detection, and hangs them from a new rig.

`model` reads them into arrays. Detection gives each triangle a carrier: the part of the rig that it is to
move with, such as the body or a wheel. `plan` decides what that means for each object, `pieces` splits
those that have several carriers, and `mounting` carries the plan out through `changes`, which can be undone.
"""
