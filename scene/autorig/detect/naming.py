"""Finds what a model is called, among the names that exporters and modelling tools put round it."""

import re
from collections.abc import Iterable
from pathlib import PurePath

# File endings with all that follows them, Blender's numbers, and the hashes that stores name files by.
_NOISE = re.compile(
    r"\.(fbx|obj|gltf|glb|dae|blend|stl|3ds|max|abc|usd[acz]?)\b.*|\.\d+(_\d+)?$"
    r"|\b(?=(?:[a-z]*\d){4})[a-z\d]{20,}\b|^(sm|sk|geo)_|_?\$assimp.*"
    # Converters name a mesh after its primitive, its material and a number.
    r"|^(cube|cylinder|plane|sphere|circle)[.\d]*_|(?<=[a-z])_0$",
    re.IGNORECASE,
)
_PART = re.compile(
    r"[\W_]*(body|chassis|mesh|geo|root|lod|grp|main|frame|paint|glass|[ie][nx]terior|[ck]arr?o[scz]+eri[ae])[\W_\d]*$"
    r"|[._]body_.*",
    re.IGNORECASE,
)
_EMPTY_WORDS = re.compile(
    r"sketchfab|gltf|collada|visual|osg|scene|root|node|model|object|mesh|group|empty|null|tmp|parent|default"
    r"|collection|armature|skeleton|geometry|untitled|cube|cylinder|plane|sphere|circle|box|poly|surface"
    r"|material|instance|export|created|metarig|\brig\b|cubo|cilindro|würfel|zylinder|objeto|objekt|куб"
    r"|pivot|orientation|correction|matrix|transform|ctrl\w*|control\w*|(?<![a-z])(world|global|master)(?![a-z])|[\W_\d]",
    re.IGNORECASE,
)


def title_among(names: Iterable[str]) -> str:
    """The first name that says something, cleaned up, or else an empty string."""
    for name in names:
        title = _NOISE.sub("", name)
        while (shorter := _PART.sub("", title)) != title:
            title = shorter
        if len(_EMPTY_WORDS.sub("", title)) > 1:
            return title.strip(" _.-")
    return ""


def download_title(title: str, path: str) -> str:
    """What a store calls a model, without the sales talk after a dash or in brackets, or else its file."""
    return title_among([re.sub(r"\s+[-\u2013|].*|[(\[].*?[)\]]", "", title), PurePath(path).stem])


def trailer_name(unit: int) -> str:
    return "Trailer" if unit == 1 else f"Trailer {unit}"
