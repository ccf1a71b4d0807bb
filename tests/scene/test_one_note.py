"""One event is one note, with its cause."""

from support.rigs import add_character, add_floor, add_vehicle
from wheelcaster import scene as api


def test_a_walker_that_starts_under_the_ground_is_told_so_and_not_to_move_its_path(scene):
    scene.frame_end = 30
    add_floor()
    start = add_character().start
    api.add_path(start, [(0, 0, 0), (0, -3, 0)])
    start.location.z = -1.5
    (note,) = api.bake().warnings
    assert "never stands on anything" in note.text and "Place" in note.text


def test_a_rig_whose_parts_all_play_in_strips_gets_one_note(scene):
    scene.frame_end = 3
    add_floor()
    car = add_vehicle()
    api.bake()
    actions = [obj.animation_data.action for obj in car.moving]
    for obj, action in zip(car.moving, actions, strict=True):
        obj.animation_data.nla_tracks.new().strips.new("Drive", 1, action)
        obj.animation_data.action = None
    (note,) = api.bake().notes
    assert note.kind == "KEPT" and f"{len(actions) - 1} more" in note.text
    assert all(action.use_fake_user for action in actions)
