"""The cameras that film rigs. They are keyed from a rig's keys, in a bake and after a change of framing."""
