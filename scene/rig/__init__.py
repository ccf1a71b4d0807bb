"""A rig: a start object that holds the settings, a body under it that moves, and casters under that.

Finding one:    `rigs` first; `towing`, `traffic` and `linking` for trailers, background cars and linked rigs
Making one:     `assemble`, with `casters` and `fork`; `copying`
Reading one:    within `reading`, `specs` and `body_shape` for its build, `inputs` and `takes` for controls
Moving one:     `poses` gives its objects' transforms, and `visibility` hides a car that is off its lane
Losing nothing: `ownership` says what is ours to change, and `rest_state` puts back what a bake took over
"""
