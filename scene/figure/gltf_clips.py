"""Has a glTF file of clips come in as an armature.

glTF calls a node a joint only if a skin names it, and a file of clips often has no skin. Blender would
make an empty of each bone, and the first frame that played would overwrite the rest pose.
"""

from typing import Any

FEWEST_JOINTS = 10  # So many nodes of one tree turn in a person's clip: two legs, two arms and a trunk.
SHALLOWEST = 3  # A foot hangs from so many turning nodes. A flock of markers under one root is flatter.


def add_missing_skins(document: Any) -> None:
    """Gives a skin to each tree of nodes that moves as a skeleton, in a file that has nothing to show."""
    if document.meshes or document.skins or document.cameras:
        return
    from io_scene_gltf2.io.com.gltf2_io import Skin

    nodes = document.nodes or []
    targets = (channel.target for clip in document.animations or () for channel in clip.channels)
    turning = {target.node for target in targets if target.path == "rotation"}
    children = {child for node in nodes for child in node.children or ()}
    skins = []
    for root in (index for index in range(len(nodes)) if index not in children):
        above, tree = {root: 0}, [root]  # Each node of the tree has so many turning ones above it.
        for index in tree:
            fresh = [child for child in nodes[index].children or () if child not in above]
            above |= dict.fromkeys(fresh, above[index] + (index in turning))
            tree += fresh
        if len(turning.intersection(tree)) >= FEWEST_JOINTS and max(above.values()) >= SHALLOWEST:
            joints = [each for each in tree if above[each] or each in turning]
            skins.append(Skin.from_dict({"joints": joints}))
    document.skins = skins or None
