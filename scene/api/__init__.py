"""The public functions of `wheelcaster.scene`. Each checks all of its arguments before it changes anything.

They work on the current scene, and places are in its own coordinates and units, like `object.location`.
"""
