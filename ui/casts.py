"""The sidebar for a probe or a lone wheel caster: what it casts, and what that hits."""

from bpy.types import Context, UILayout

from ..scene.blender.units import number_text
from ..scene.scenery import hit_source
from ..scene.scenery.probes import length_text, query_of
from . import draw_fact, draw_group
from .overlay.queries import watch

TITLES = {"PROBE": "Probe", "WHEEL": "Wheel Caster"}  # by role
MAX_LISTED = 4  # hits
_SIZES = {
    "RAY": (),
    "SPHERE": ("radius",),
    "CAPSULE": ("radius", "height"),
    "CYLINDER": ("radius", "width"),
    "BOX": ("size",),
}


def draw_cast(layout: UILayout, context: Context) -> None:
    scene, settings = context.scene, context.object.wheelcaster
    if settings.role == "WHEEL":
        draw_group(layout, settings, "radius", "width", "resolution")
    else:
        draw_group(layout, settings.probe, "shape", *_SIZES[settings.probe.shape])
    draw_group(layout, settings.probe, "direction", "distance", "all_hits")
    query = query_of(context.object, scene.unit_settings.scale_length)
    hits = query.hits(watch.reading(context).world) if query else []
    for hit in hits[:MAX_LISTED]:
        column, source = layout.box().column(align=True), hit_source(hit)
        column.label(text=hit.collider.name, icon="OBJECT_DATA", translate=False)
        draw_fact(column, "Depth" if hit.depth else "Distance", length_text(scene, hit.depth or hit.distance))
        draw_fact(column, "Face", str(source.face))
        if source.material:
            draw_fact(column, "Material", source.material.name)
        draw_fact(column, "Friction", number_text(hit.friction))
    if not hits:
        layout.label(text="Nothing in reach")
    elif len(hits) > MAX_LISTED:
        layout.label(text=f"And {len(hits) - MAX_LISTED} more")
