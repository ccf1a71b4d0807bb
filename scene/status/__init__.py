"""What the last bakes left to say: their warnings, and whether they still match the scene."""

from .record import Status, StoredNote, out_of_time, record_bake, status_of

__all__ = ["Status", "StoredNote", "out_of_time", "record_bake", "status_of"]
