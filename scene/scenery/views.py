"""Finds where the scenery is placed as it renders, in the scene's own evaluation wherever that will do."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import ExitStack, contextmanager

from bpy.types import ID, Depsgraph, Object, Scene

from ..blender.clock import current_frame, set_frame
from ..blender.movement import may_appear
from ..blender.scratch import ScratchScene
from .render_copies import RenderCopies, differing_data, least_triangles
from .rules import Rules
from .survey import EvaluatedScene, Placement, check_counts, check_triangles, place_directly, survey


class SceneViews:
    """What is hidden from Blender's list of instances, or differs in a render, goes to a scratch scene."""

    def __init__(self, scene: Scene, depsgraph: Depsgraph, rules: Rules, owners: Sequence[Object]) -> None:
        self._scene, self._rules, self._own = scene, rules, EvaluatedScene(depsgraph, {})
        self._order = {obj: index for index, obj in enumerate(owners)}
        self._differing: set[ID] = differing_data(scene)
        self._plain = set(filter(is_plain, owners))
        visibility = rules.visibility
        self._absent = {obj for obj in owners if not visibility.is_enabled(obj)}
        self._unlisted = {obj for obj in owners if obj in self._absent or visibility.has_eye_closed(obj)}
        if any(obj.type == "META" for obj in self._unlisted):  # One metaball holds its whole family's mesh.
            self._unlisted.update(obj for obj in owners if obj.type == "META")
        check_counts({obj: least_triangles(obj, scene) for obj in owners if obj in self._differing})

    @contextmanager
    def placements(
        self,
        owners: Collection[Object],
        changing: Collection[object],
        shaped: Collection[Object] = (),
        frame: float | None = None,
    ) -> Iterator[list[Placement]]:
        """Those of the `owners`, in an order that no eye changes. They are valid within the block.

        Only the places of the `shaped` owners are wanted, not their meshes. Given a `frame`, all that is
        `changing` is evaluated there, and the scene stays at its own.
        """
        apart = {
            obj
            for obj in owners
            if obj in self._absent
            or (obj in self._differing and obj not in shaped)
            or (obj in self._unlisted and obj not in self._plain)
            or (frame is not None and obj in changing)
        }
        rest = set(owners) - apart
        direct = rest if rest <= self._plain else rest & self._unlisted
        placed = (place_directly(self._own, self._rules, obj, obj in changing) for obj in direct)
        found = [*filter(None, placed), *survey(self._own, self._rules, rest - direct, changing)]
        with ExitStack() as stack:
            if apart:
                at = current_frame(self._scene) if frame is None else frame
                scratch = stack.enter_context(ScratchScene(self._scene, at))
                found += survey(self._fill(scratch, apart, shaped, at), self._rules, apart, changing)
            found.sort(key=lambda placement: self._order[placement.owner])
            check_triangles(found)
            yield found

    def _fill(
        self, scratch: ScratchScene, owners: set[Object], shaped: Collection[Object], frame: float
    ) -> EvaluatedScene:
        copies = RenderCopies(scratch, self._scene, self._differing)
        patterns = {
            each for obj in owners if obj.instance_type in ("VERTS", "FACES") for each in obj.children
        }
        for obj in sorted(owners | patterns, key=lambda each: each.name_full):
            scratch.add((obj not in shaped and copies.of(obj)) or obj)
        if frame != current_frame(self._scene) or self._absent.isdisjoint(owners):
            return EvaluatedScene(scratch.evaluate(frame), scratch.originals)
        set_frame(scratch.scene, frame)
        layer = scratch.scene.view_layers[0]
        layer.update()  # This also applies any keys on the settings of objects that the scene leaves out.
        return EvaluatedScene(layer.depsgraph, scratch.originals)


def is_plain(obj: Object) -> bool:
    """Whether an object is one mesh, always shown, that can be read apart from the rest of the scene."""
    return (
        obj.type == "MESH"
        and obj.instance_type == "NONE"
        and not (obj.parent and obj.parent.instance_type in {"VERTS", "FACES"})
        and not any(modifier.type in {"NODES", "PARTICLE_SYSTEM"} for modifier in obj.modifiers)
        and not (obj.animation_data and may_appear(obj))
    )
