"""A bake's notes and impacts as JSON, with objects by name."""

import json
from collections.abc import Sequence
from pathlib import Path

from ..api.results import BakeImpact
from ..notes import Note


def write_report(path: Path, notes: Sequence[Note], impacts: Sequence[BakeImpact]) -> None:
    report = {
        "notes": [vars(note) | {"is_warning": note.is_warning} for note in notes],
        "impacts": [vars(impact) for impact in impacts],
    }
    path.write_text(json.dumps(report, indent=2, default=lambda obj: obj.name) + "\n", "utf-8")
