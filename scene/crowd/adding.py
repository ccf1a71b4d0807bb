"""Add Crowd. The people are placed before the first object is made, and a failure takes all back."""

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Action, Collection, Object, Scene, ViewLayer
from mathutils import Matrix

from ...physics.crowd import MAX_PEOPLE, NoRoomError, Person, place_people
from ..autorig.character import rig_character
from ..blender.clock import Clock
from ..blender.hierarchy import all_below, indexed
from ..blender.rollback import all_or_nothing
from ..errors import SceneError
from ..figure.clips import named_clips
from ..figure.library import ClipLibrary
from ..figure.reading import armature_of, read_rig_figure
from ..figure.skin import is_skinned_to
from ..models import walker
from ..rig import specs
from ..rig.copying import RigCopier
from ..rig.crowd import people_among, people_text
from ..rig.reading import reading_parts, reading_rigs
from ..rig.rigs import Rig, descendants, find_start, starts_in
from ..scenery import Scenery
from ..scenery.pavements import is_paved
from ..simulate.crowd import read_pavements
from ..traffic.adding import MAX_OBJECTS
from ..traffic.copies import Pattern, stripped_copy

USUAL_ROOM, USUAL_MOST = 15.0, 200  # m² for each person, and people, if no count is given
HEIGHTS = (0.9, 1.06)  # of a figure's own
LIFE_SIZE, USUAL_HEIGHT = (0.9, 2.3), 1.75  # m; a figure outside of the first is brought to the second
GIRTHS = (0.85, 1.0, 1.25)  # of our walker's builds
MOST_WALKS = 3  # of one figure's own


def add_crowd(
    scene: Scene,
    layer: ViewLayer,
    grounds: Sequence[Object],
    count: int | None,
    seed: int,
    figures: Collection | None,
) -> list[Object]:
    """Fills the grounds with copies of the `figures`, or of our walker. No `count` suits their area."""
    present = people_among(scene.objects)
    if (count or 1) > MAX_PEOPLE - len(present):
        more = f", and this one has {len(present):,} already" if present else ""
        raise SceneError(f"Cannot add {people_text(count or 1)}. A scene can have 1 to {MAX_PEOPLE:,}{more}.")
    below = (part for obj in grounds for part in obj.children_recursive)
    grounds = list(dict.fromkeys([*grounds, *filter(is_paved, below)]))
    sources = _sources(figures) if figures else []
    unit = scene.unit_settings.scale_length
    with reading_rigs(layer) as depsgraph:
        world = Scenery(scene, depsgraph, follow=False).world
        pavements = read_pavements(scene, depsgraph, world, [grounds])
        taken = [(start.matrix_world.translation * unit)[:] for start in starts_in(scene)]
    count = count or max(min(int(pavements.area / USUAL_ROOM), USUAL_MOST, MAX_PEOPLE - len(present)), 1)
    try:
        people = place_people(pavements, count, seed, taken)
    except NoRoomError as error:
        where = (
            f'"{grounds[0].name}" has' if len(grounds) == 1 else f"The {len(grounds)} selected meshes have"
        )
        raise SceneError(
            f"{where} room for {people_text(error.fits)}, not {count:,}. Ask for fewer, or add ground."
        ) from error
    parties = max((start.wheelcaster.crowd.party for start in present), default=0)
    with all_or_nothing(scene, ()):
        group = bpy.data.collections.new("Crowd")
        scene.collection.children.link(group)
        for ground in sorted(grounds, key=lambda obj: obj.name):
            group.wheelcaster.grounds.add().object = ground
        rigs = [_copied(scene, layer, each, group) for each in sources] or _walkers(scene, layer, group)
        return _populate(scene, layer, group, rigs, people, parties, seed, is_ours=not sources)


def _sources(collection: Collection) -> list[Object]:
    """The start objects of its characters, and the armatures of its skinned models that have no rig yet."""
    objects = sorted(collection.all_objects, key=lambda obj: obj.name)
    armatures = [obj for obj in objects if obj.type == "ARMATURE"]
    starts = dict.fromkeys(filter(None, map(find_start, armatures)))
    raw = [obj for obj in armatures if not find_start(obj) and any(is_skinned_to(o, obj) for o in objects)]
    if sources := [start for start in starts if start.wheelcaster.role == "CHARACTER"] + raw:
        return sources
    raise SceneError(
        f'The collection "{collection.name}" has no figure to copy. Put skinned models or characters in it.'
    )


def _copied(scene: Scene, layer: ViewLayer, source: Object, group: Collection) -> Rig:
    if source.type != "ARMATURE":
        with reading_parts(layer, [source]):
            rig = Rig.of(source)
            size = specs.metres_per_unit(scene, rig) / scene.unit_settings.scale_length
            copy = stripped_copy(rig, group, layer)
        copy.start.matrix_world = Matrix.Scale(size / copy.body.matrix_basis.median_scale, 4)
        return copy
    model = [source, *(obj for obj in bpy.data.objects if is_skinned_to(obj, source))]
    model += [part for obj in model for part in all_below(obj)]
    for obj in model:
        model += [obj.parent] if obj.parent and obj.parent not in model else []
    copies = RigCopier(list(dict.fromkeys(model))).linked(group)
    layer.update()
    return rig_character(scene, layer, copies[:1]).rig


def _walkers(scene: Scene, layer: ViewLayer, group: Collection) -> list[Rig]:
    active, armature = layer.objects.active, walker.walker(group, layer)
    armature.scale *= 1 / scene.unit_settings.scale_length
    layer.objects.active = active
    layer.update()
    return [rig_character(scene, layer, [armature]).rig]


def _walks(scene: Scene, rig: Rig, library: ClipLibrary, is_ours: bool) -> list[Action | None]:
    """The walks that its copies take turns to have. None is the built-in one."""
    body, clips, _ = read_rig_figure(rig, specs.metres_per_unit(scene, rig), library)
    own = (action for action, owners in library.owners.items() if body.armature.obj in owners)
    walks = [rig.start.wheelcaster.clips.walk]
    for action in named_clips(own, "walk") if walks[0] else ():
        clip = library.clip(body, action)
        if action not in walks and np.dot(clip.velocity, clips.walk.velocity) > clips.walk.speed**2 / 2:
            walks.append(action)
    return [*walks[:MOST_WALKS], *[None] * is_ours]


def _populate(
    scene: Scene,
    layer: ViewLayer,
    group: Collection,
    rigs: Sequence[Rig],
    people: Sequence[Person],
    parties: int,
    seed: int,
    is_ours: bool,
) -> list[Object]:
    layer.update()
    library, unit = ClipLibrary(Clock.of(scene).fps), scene.unit_settings.scale_length
    walks, patterns, sizes = [_walks(scene, rig, library, is_ours) for rig in rigs], [], []
    for rig in rigs:
        height = specs.read_character(scene, rig).height
        factor = 1.0 if LIFE_SIZE[0] <= height <= LIFE_SIZE[1] else USUAL_HEIGHT / height
        sizes.append(specs.metres_per_unit(scene, rig) * factor / unit)
        patterns.append(_pattern(rig))
    if (total := sum(len(each.objects) for each in patterns) * len(people) // len(rigs)) > MAX_OBJECTS:
        raise SceneError(
            f"{len(people):,} of these figures would be {total:,} objects, and the limit is {MAX_OBJECTS:,}. "
            "Ask for fewer, or join the parts of each."
        )
    skin = patterns[0].objects[-1].data
    builds = [walker.built(skin, girth) for girth in GIRTHS] if is_ours else []
    rng, starts = np.random.default_rng(seed), []
    for kind, person in zip(rng.permutation(len(people)) % len(rigs), people, strict=True):
        objects = patterns[kind].copy(group)
        place = Matrix.Translation(np.divide(person.position, unit)) @ Matrix.Rotation(person.heading, 4, "Z")
        scale = Matrix.Scale(sizes[kind] * rng.triangular(HEIGHTS[0], np.mean(HEIGHTS), HEIGHTS[1]), 4)
        objects[0].matrix_world = place @ scale @ patterns[kind].from_body
        settings, crowd = objects[0].wheelcaster, objects[0].wheelcaster.crowd
        settings.target_speed, crowd.stands, crowd.seed = person.speed, person.stands, person.seed % 2**31
        crowd.party = parties + 1 + person.group if person.group >= 0 else 0
        if (walk := walks[kind][rng.integers(len(walks[kind]))]) != settings.clips.walk:
            settings.clips["walk"] = walk  # Its update would look through all armatures for its source.
        if builds:
            objects[-1].data = builds[rng.integers(len(builds))]
            walker.dress(objects[-1], rng)
        starts.append(objects[0])
    bpy.data.batch_remove([obj for pattern in patterns for obj in pattern.objects])
    bpy.data.batch_remove([mesh for mesh in (skin, *builds) if is_ours and not mesh.users])
    return people_among(starts)


def _pattern(rig: Rig) -> Pattern:
    settings, armature = rig.start.wheelcaster, armature_of(rig)
    settings.crowd.enabled, settings.delivery.eye_camera, settings.time_offset = True, False, 0
    with indexed():
        for part in descendants(rig.start):
            part.select_set(False)
    if armature and (data := armature.animation_data):
        for track in list(data.nla_tracks):  # An importer leaves one for each clip, and none of them plays.
            data.nla_tracks.remove(track)
    return Pattern(rig, "Crowd")
