"""Lists all that programs can be written against. Run as a script, it prints what the manual promises."""

import inspect
import json
import re
from enum import Enum
from pathlib import Path

import bpy

import wheelcaster
import wheelcaster.physics
import wheelcaster.physics.path
import wheelcaster.physics.traffic
import wheelcaster.scene

MODULES = (wheelcaster, wheelcaster.physics, wheelcaster.scene)
# Programs only read these, so how they are built is not public.
MADE_FOR_YOU = (
    "BakeImpact",
    "BakeResult",
    "Collider",
    "Follower",
    "Gauge",
    "Ground",
    "Hit",
    "Hits",
    "Impact",
    "Note",
)
CHECKOUT = Path(__file__).resolve().parents[2]
FOR_CONTRIBUTORS = ("architecture", "benchmarks", "validation")


def interface():
    """Each name with a list, which a later release may only add to at the end."""
    found = dict(item for module in MODULES for item in _names(module))
    for name in dir(bpy.ops.wheelcaster):
        found |= {f"ops.{name}": []} | dict(
            _properties(getattr(bpy.ops.wheelcaster, name).get_rna_type(), f"ops.{name}")
        )
    for kind in (bpy.types.Object, bpy.types.Scene, bpy.types.Material):
        found |= dict(_properties(kind.bl_rna.properties["wheelcaster"].fixed_type, kind.__name__))
    # 0.2.0 showed these names in packages of their own.
    for module in (wheelcaster.physics.path, wheelcaster.physics.traffic):
        found |= {
            f"{module.__name__}.{name}": [] for name in module.__all__ if name in wheelcaster.physics.__all__
        }
    return found


def promised():
    """Every operator and setting, and each Python name that a section of the manual shows with its class."""
    pages = (page for page in CHECKOUT.glob("docs/*.md") if page.stem not in FOR_CONTRIBUTORS)
    sections = [_code_words(text) for page in pages for text in page.read_text("utf-8").split("\n## ")]

    def is_shown(name):
        *_, owner, last = name.split(".")
        # The manual also calls an instance after its class, as in `world.raycast`.
        return any(
            last in words and (owner.islower() or {owner, owner.lower()} & words) for words in sections
        )

    return {
        name: value
        for name, value in interface().items()
        if not name.startswith("wheelcaster.") or is_shown(name)
    }


def _code_words(text):
    code = "\n".join(span for _, span in re.findall(r"(```|`)(.*?)\1", text, re.S))
    return set(re.findall(r"\w+", re.sub("  # .*", "", code)))


def _names(module):
    for name in module.__all__:
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        yield path, [] if name in MADE_FOR_YOU else _parameters(value)
        for base in value.__mro__ if inspect.isclass(value) else ():
            members = {*vars(base), *inspect.get_annotations(base)}
            for member in members if base.__module__.startswith("wheelcaster") else ():
                if not member.startswith("_"):
                    yield f"{path}.{member}", _parameters(getattr(value, member, None))


def _parameters(value):
    is_ours = callable(value) and not (inspect.isclass(value) and issubclass(value, BaseException | Enum))
    return list(inspect.signature(value).parameters) if is_ours else []


def _properties(struct, path):
    for field in struct.properties:
        name = f"{path}.{field.identifier}"
        if not field.is_runtime or field.identifier == "filter_glob":
            continue
        if field.type in ("POINTER", "COLLECTION"):
            yield name, [field.type]
            if field.fixed_type.base.identifier == "PropertyGroup":
                yield from _properties(field.fixed_type, name)
            continue
        yield (
            name,
            [field.type, list(field.default_array) if getattr(field, "is_array", False) else field.default],
        )
        for item in getattr(field, "enum_items", ()):
            yield f"{name}.{item.identifier}", [item.value]


if __name__ == "__main__":
    wheelcaster.register()
    print(
        "{",
        ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(promised().items())),
        "}",
        sep="\n",
    )
    wheelcaster.unregister()
