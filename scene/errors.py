"""The error that users are meant to read."""


class SceneError(Exception):
    """Something in the scene stops the work. The message names the object, the cause and the way out."""
