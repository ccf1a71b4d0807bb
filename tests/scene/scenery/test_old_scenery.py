"""An old file's scenery stays as it was, though the eye counts no more."""

import bpy
import pytest

from support import scenes
from support.assets import CHECKOUT
from support.linking import reopen
from wheelcaster.scene import versioning, world_from_scene


@pytest.mark.slow
def test_an_old_file_keeps_the_scenery_that_its_eyes_gave_it(scene, tmp_path):
    def collides():
        return {each.name for each in world_from_scene().colliders} & {"House", "Rock", "Field", "Proxy"}

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(versioning, "migrate", lambda: None)
        bpy.ops.wm.open_mainfile(filepath=str(CHECKOUT / "tests/fixtures/format_2.blend"))
        scenes.square("House").hide_set(True)
        scenes.scatter("Field", rock := scenes.square("Rock"), [(90, 0, 0)])
        rock.hide_set(True)
        scenes.square("Proxy", collection=scenes.new_collection("Proxies")).hide_render = True
        bpy.context.view_layer.layer_collection.children["Proxies"].hide_viewport = True
        bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "old.blend"))
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "old.blend"))
    assert collides() == {"Field", "Proxy"}
    reopen(tmp_path / "new.blend")
    assert collides() == {"Field", "Proxy"}
    bpy.data.objects["House"].wheelcaster.collide = True
    assert collides() == {"Field", "Proxy", "House"}
