"""Lists all that programs can be written against. Run as a script, it prints that as JSON."""

import inspect
import json

import bpy

import wheelcaster
import wheelcaster.physics
import wheelcaster.scene

# A `World` makes these, so how they are built is not public.
MADE_FOR_YOU = ("Collider", "TriangleMesh.tree")


def interface():
    """Each name with a list, which a later release may only add to at the end."""
    found = dict(
        item for module in (wheelcaster, wheelcaster.physics, wheelcaster.scene) for item in _names(module)
    )
    for name in dir(bpy.ops.wheelcaster):
        found |= {f"ops.{name}": []} | dict(
            _properties(getattr(bpy.ops.wheelcaster, name).get_rna_type(), f"ops.{name}")
        )
    for kind in (bpy.types.Object, bpy.types.Scene, bpy.types.Material):
        found |= dict(_properties(kind.bl_rna.properties["wheelcaster"].fixed_type, kind.__name__))
    return {name: value for name, value in found.items() if not name.endswith(MADE_FOR_YOU)}


def _names(module):
    for name in module.__all__:
        value, path = getattr(module, name), f"{module.__name__}.{name}"
        yield path, _parameters(value)
        classes = value.__mro__ if inspect.isclass(value) else ()
        for member in {
            m for each in classes if each.__module__.startswith("wheelcaster") for m in vars(each)
        }:
            if not member.startswith("_"):
                yield f"{path}.{member}", _parameters(getattr(value, member))


def _parameters(value):
    is_ours = callable(value) and not (inspect.isclass(value) and issubclass(value, BaseException))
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
        ",\n".join(f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted(interface().items())),
        "}",
        sep="\n",
    )
    wheelcaster.unregister()
