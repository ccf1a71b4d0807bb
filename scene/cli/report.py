"""A bake's notes, impacts and clearances as JSON, with objects by name."""

import json
from collections.abc import Mapping, Sequence
from pathlib import Path

from ..api.results import BakeImpact
from ..baking.extras.fit.clearances import Clearances
from ..notes import Note


def write_report(
    path: Path, notes: Sequence[Note], impacts: Sequence[BakeImpact], clearances: Mapping[str, Clearances]
) -> None:
    report = {
        "notes": [vars(note) | {"is_warning": note.is_warning} for note in notes],
        "impacts": [vars(impact) for impact in impacts],
        "clearances": {name: each.as_data() for name, each in clearances.items()},
    }
    path.write_text(json.dumps(report, indent=2, default=lambda obj: obj.name) + "\n", "utf-8")
