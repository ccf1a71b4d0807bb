"""Which objects a view layer holds, shows and renders."""

from bpy.types import LayerCollection, Object, ViewLayer

from .movement import may_appear, playing_curves


class Visibility:
    """That of a view layer with its scene's background sets. Local View has no say in it."""

    def __init__(self, layer: ViewLayer) -> None:
        self.enabled: dict[Object, ViewLayer] = {}  # outside excluded and disabled collections
        self._open: set[Object] = set()  # in a collection whose eye is open
        self._rendered: set[Object] = set()  # in a collection that renders
        self._walk(layer, layer.layer_collection, True, True)
        scene = layer.id_data
        while scene := scene.background_set:
            self._walk(scene.view_layers[0], scene.view_layers[0].layer_collection, True, True)

    def is_enabled(self, obj: Object) -> bool:
        return obj in self.enabled and (not obj.hide_viewport or may_appear(obj))

    def has_eye_closed(self, obj: Object) -> bool:
        """Its own eye, which unlike a collection's takes it out of Blender's list of instances."""
        return obj.hide_get(view_layer=self.enabled[obj])

    def is_hidden(self, obj: Object) -> bool:
        return obj not in self._open or self.has_eye_closed(obj)

    def renders(self, obj: Object) -> bool:
        """At any frame. One that is not in the view layer can render only as an instance."""
        if obj in self.enabled and obj not in self._rendered:
            return False
        return not obj.hide_render or any(each.data_path == "hide_render" for each in playing_curves(obj))

    def _walk(self, layer: ViewLayer, branch: LayerCollection, is_open: bool, renders: bool) -> None:
        collection = branch.collection
        if collection.hide_viewport:
            return
        is_open, renders = is_open and not branch.hide_viewport, renders and not collection.hide_render
        objects = () if branch.exclude else collection.objects[:]
        self.enabled |= dict.fromkeys(objects, layer)
        self._open.update(objects if is_open else ())
        self._rendered.update(objects if renders else ())
        for child in branch.children:
            self._walk(layer, child, is_open, renders)
