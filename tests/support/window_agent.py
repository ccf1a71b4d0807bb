"""Runs inside a Blender window, and answers the Python that `window.py` sends down a pipe."""

import ast
import json
import sys
import traceback
from multiprocessing.connection import Connection

import bpy

pipe = Connection(int(sys.argv[-1]))


def view3d(region_type="WINDOW"):
    """The first window's 3D viewport, as arguments for `temp_override`."""
    window = bpy.context.window_manager.windows[0]
    area = next(area for area in window.screen.areas if area.type == "VIEW_3D")
    region = next(region for region in area.regions if region.type == region_type)
    return {"window": window, "area": area, "region": region}


def command_under_pointer():
    """The Python call that the sidebar button under the pointer would make."""
    with bpy.context.temp_override(**view3d("UI")):
        if not bpy.ops.ui.copy_python_command_button.poll():
            return ""
        bpy.ops.ui.copy_python_command_button()
    return bpy.context.window_manager.clipboard


names = {"bpy": bpy, "view3d": view3d, "command_under_pointer": command_under_pointer}


def evaluate(source):
    """Runs statements, and gives the value of the last if it is an expression."""
    module = ast.parse(source)
    last = module.body.pop().value if isinstance(module.body[-1], ast.Expr) else ast.Constant(None)
    exec(compile(module, "<test>", "exec"), names)
    return eval(compile(ast.fix_missing_locations(ast.Expression(last)), "<test>", "eval"), names)


def answer():
    """One request in each turn of Blender's event loop, so that events and redraws come between any two."""
    if pipe.poll():
        source, in_viewport = json.loads(pipe.recv_bytes())
        try:
            if in_viewport:
                with bpy.context.temp_override(**view3d()):
                    value = evaluate(source)
            else:
                value = evaluate(source)
            reply = json.dumps({"value": value}, default=list)
        except Exception:
            reply = json.dumps({"error": traceback.format_exc()})
        pipe.send_bytes(reply.encode())
    return 0.02


bpy.context.preferences.view.show_splash = False
bpy.context.preferences.view.show_tooltips = False
bpy.context.preferences.view.smooth_view = 0
bpy.context.preferences.system.viewport_aa = "OFF"
bpy.context.preferences.use_preferences_save = False
bpy.app.timers.register(answer, persistent=True)
