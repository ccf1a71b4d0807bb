"""What rigging remembers: `object.wheelcaster.rigging`."""

from math import pi
from typing import Any

import bpy
from bpy.props import BoolProperty, CollectionProperty, FloatVectorProperty, PointerProperty, StringProperty

from .fields import number, record, switch
from .records import MutedDriver


def _matrix(name: str, description: str) -> Any:
    return FloatVectorProperty(
        name=name, description=description, size=(4, 4), subtype="MATRIX", options=set()
    )


def _object(name: str, description: str) -> Any:
    return PointerProperty(name=name, description=description, type=bpy.types.Object)


class AppliedModifier(bpy.types.PropertyGroup):
    show_render: BoolProperty(name="Render", description="The modifier was used in renders", options=set())


class MutedConstraint(bpy.types.PropertyGroup):
    """Holds only the constraint's name."""


class OriginalState(bpy.types.PropertyGroup):
    """What Rig Vehicle changed on one of the user's objects, for Remove Rig to put back."""

    moved: switch("Moved", "Rigging gave the object another parent", False)
    parent: _object("Parent", "The object's own parent")
    parent_type: StringProperty(name="Parent Type", description="How it hung from that parent")
    parent_inverse: _matrix("Parent Inverse", "Its own parent inverse matrix")

    mesh: PointerProperty(name="Mesh", description="Its mesh before it was split", type=bpy.types.Mesh)
    modifiers: CollectionProperty(
        name="Applied Modifiers",
        description="Modifiers that are off, being in its mesh",
        type=AppliedModifier,
    )
    instance_type: StringProperty(name="Instancing", description="What it instanced, if that was made real")
    collided: switch("Collided", "Rigging turned Collide off", False)

    action: PointerProperty(name="Action", description="The action that is set aside", type=bpy.types.Action)
    slot: StringProperty(name="Slot", description="The slot of that action which the object used")
    simulated: switch("Simulated", "Rigging made its rigid body follow its parent", False)
    used_nla: switch("Used NLA", "Rigging turned its NLA tracks off", False)
    drivers: CollectionProperty(name="Drivers", description="Drivers that rigging muted", type=MutedDriver)
    constraints: CollectionProperty(
        name="Constraints", description="Constraints that rigging turned off", type=MutedConstraint
    )


class RidingSettings(bpy.types.PropertyGroup):
    rider: _object("Rider", "The start object of the figure that is seated here")
    seat: _object("Seat", "The empty on the seat, under the hips")
    grip: _object("Grip", "The empty where the left hand holds the handlebar or the steering wheel")
    footrest: _object("Footrest", "The empty under the ball of the left foot")
    cranks: _object("Cranks", "The empty that carries a bicycle's cranks. It turns about its own X axis")


class RiggingSettings(bpy.types.PropertyGroup):
    is_wheel: record(
        switch("Marked as Wheel", "Rig Vehicle takes this object as a wheel, or as part of one", False)
    )
    modelled_steer: number(
        "Modelled Steering",
        "How far this wheel was already steered in the model. It is straightened when the vehicle drives",
        0,
        (-pi / 2, pi / 2),
        unit="ROTATION",
    )
    flat_tread: number(
        "Flat Tread", "The share of a two-wheeler's tyre that is flat across. A preset measures it", 0, (0, 1)
    )

    lies_flat: switch("Lies Flat", "A bake keeps this part of a vehicle on the road as the body rolls", False)

    title: record(
        StringProperty(name="Title", description="The title of the glTF file that this root came from")
    )
    preset: record(
        StringProperty(name="Preset", description="The stock preset that the vehicle was last given")
    )
    other_preset: record(
        StringProperty(name="Other Preset", description="A preset that suited the model nearly as well")
    )
    front_signs: record(
        StringProperty(name="Signs of the Front", description="What Rig Vehicle told the front by")
    )
    front_in_doubt: record(switch("Front in Doubt", "The signs of the front were few, or at odds", False))
    life_scale: record(
        number(
            "Life Scale",
            "The metres in a unit of the rig when it is life size, or 0 if unknown",
            0,
            (0, 1e30),
        )
    )
    length: record(number("Length", "The model's length from nose to tail, in the rig's units", 0, (0, 1e30)))

    original: record(
        PointerProperty(name="Original", description="The object before rigging", type=OriginalState)
    )
    piece_of: record(_object("Piece Of", "The object that rigging split this one from"))
    is_joint: record(switch("Joint", "Rigging made this empty to carry parts of the model", False))
    home: record(_matrix("Home", "Where the body stood when the model was rigged"))
    ground: record(_object("Ground", "The empty that holds the ground which came with the model"))
    given_name: record(
        StringProperty(name="Given Name", description="What Add Traffic called it. A copy has another name")
    )
    rig_id: record(
        StringProperty(
            name="Rig ID",
            description="Shared by a rig's objects, so that Remove Rig finds any that lose their parent",
            options={"HIDDEN"},
        )
    )
