"""A real Blender with the built zip installed, in a window of its own X server, worked by real keys.

It needs Xvfb and xdotool, and no `bpy`. The Blender is WHEELCASTER_BLENDER, or else `blender` on PATH.

    with open_window(install(folder)) as window:
        window.run("bpy.ops.wheelcaster.add_vehicle()")
        window.click_button("bpy.ops.wheelcaster.drive()")
        window.screenshot("drive.png")

Run as a script, it installs into the folder that it is given.
"""

import json
import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager
from multiprocessing import Pipe
from pathlib import Path
from textwrap import dedent

CHECKOUT = Path(__file__).resolve().parents[2]
PACKAGE = "bl_ext.user_default.wheelcaster"
PATIENCE = 180  # s that anything may take. Only a failing test waits this long.
BUTTON_HEIGHT = 18  # pixels, at least


def blender_command(*arguments):
    return [os.environ.get("WHEELCASTER_BLENDER", "blender"), *map(str, arguments)]


def run_blender(resources, *arguments):
    """Runs Blender to its end with the user folder `resources`, and gives what it printed."""
    done = subprocess.run(
        blender_command(*arguments),
        env=os.environ | {"BLENDER_USER_RESOURCES": str(resources)},
        cwd=CHECKOUT,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=PATIENCE,
    )
    assert done.returncode == 0, done.stdout
    return done.stdout


def install(folder):
    """Builds, validates and installs the zip with Blender's own tool. Gives the user folder that has it."""
    resources, archive = Path(folder) / "resources", Path(folder) / "wheelcaster.zip"
    resources.mkdir(parents=True)
    for arguments in (
        ("build", "--output-filepath", archive),
        ("validate", archive),
        ("install-file", "--repo", "user_default", "--enable", archive),
    ):
        run_blender(resources, "--command", "extension", *arguments)
    return resources


class Window:
    def __init__(self, pipe, display, log):
        self._pipe, self._display, self._log = pipe, display, log
        self._read = 0
        self._rows = {}  # where each button was last found, since the search is slow

    def run(self, source, in_viewport=True):
        """Runs Python in Blender, and gives the value of its last line. Names last from call to call.

        Code that loads a file must not run `in_viewport`, since loading frees the viewport.
        """
        try:
            self._pipe.send_bytes(json.dumps([dedent(source), in_viewport]).encode())
            assert self._pipe.poll(PATIENCE), f"Blender does not answer:\n{self.output()}"
            reply = json.loads(self._pipe.recv_bytes())
        except (EOFError, OSError) as error:
            raise AssertionError(f"Blender has quit:\n{self.output()}") from error
        assert "error" not in reply, reply["error"]
        return reply["value"]

    def wait_for(self, condition):
        """Gives the value of a Python expression once it is true."""
        deadline = time.monotonic() + PATIENCE
        while not (value := self.run(condition)):
            assert time.monotonic() < deadline, f"Still false: {condition}\n{self.output()}"
        return value

    def settle(self):
        """Returns once Blender has handled the input sent so far, and drawn the result."""
        for _ in range(3):
            self.run("None")

    def output(self):
        """What Blender has printed since this was last asked. Errors in handlers appear only there."""
        text = self._log.read_text(errors="replace")
        fresh, self._read = text[self._read :], len(text)
        return fresh

    def xdotool(self, *arguments):
        return self._on_display("xdotool", *arguments)

    @contextmanager
    def keyboard_layout(self, name):
        self._on_display("setxkbmap", name)
        try:
            yield
        finally:
            self._on_display("setxkbmap", "us")

    @contextmanager
    def second_window(self):
        """Another window of the same Blender, which the code that it runs knows as `second`."""
        self.run("bpy.ops.wm.window_new(); second = bpy.context.window_manager.windows[1]")
        self.settle()
        try:
            yield
        finally:
            source = """
                for other in bpy.context.window_manager.windows[1:]:
                    with bpy.context.temp_override(window=other):
                        bpy.ops.wm.window_close()
            """
            self.run(source, in_viewport=False)

    def tap(self, *keys):
        self.xdotool("key", *keys)

    @contextmanager
    def holding(self, *keys):
        self.xdotool("keydown", *keys)
        try:
            yield
        finally:
            self.xdotool("keyup", *keys)

    def point_at(self, x, y):
        """Moves the pointer to Blender's window coordinates, which start at the bottom left."""
        self.xdotool("mousemove", round(x), self.run("bpy.context.window.height") - 1 - round(y))
        self.settle()

    def region(self, region_type="WINDOW"):
        """The x, y, width and height of a region of the viewport."""
        return self.run(f"r = view3d({region_type!r})['region']; r.x, r.y, r.width, r.height")

    def point_at_viewport(self):
        x, y, width, height = self.region()
        self.point_at(x + width / 2, y + height / 2)

    def point_at_place(self, place):
        """Moves the pointer to where a point of the scene shows in the viewport."""
        x, y, _, _ = self.region()
        across, up = self.run(f"""
            from bpy_extras.view3d_utils import location_3d_to_region_2d
            location_3d_to_region_2d(bpy.context.region, bpy.context.region_data, {place})[:]
        """)
        self.point_at(x + across, y + up)

    def click_at(self, *places):
        for place in places:
            self.point_at_place(place)
            self.xdotool("click", 1)
            self.settle()

    def show_sidebar(self):
        self.run("bpy.context.space_data.show_region_ui = True")
        self.wait_for("view3d('UI')['region'].active_panel_category not in ('', 'UNSUPPORTED')")
        self.run("r = view3d('UI')['region']; r.active_panel_category = 'Wheelcaster'; r.tag_redraw()")
        self.settle()

    def click_button(self, command, across=0.2):
        """Clicks the button that calls `command`, such as "bpy.ops.wheelcaster.bake()".

        It is looked for that share of the way `across` the sidebar.
        """
        self.show_sidebar()
        x, y, width, height = self.region("UI")
        rows = range(y + height - BUTTON_HEIGHT, y, -BUTTON_HEIGHT)
        for row in sorted(rows, key=lambda row: row != self._rows.get(command)):
            self.point_at(x + width * across, row)
            if self.run("command_under_pointer()").startswith(command):
                self._rows[command] = row
                self.xdotool("click", 1)
                return
        raise AssertionError(f"The sidebar has no button for {command}")

    def screenshot(self, path):
        """Needs ImageMagick. Blender's own screenshots are black under software GL."""
        self.settle()
        self._on_display("import", "-window", "root", path)

    def _on_display(self, *command):
        environment = os.environ | {"DISPLAY": self._display}
        return subprocess.check_output(list(map(str, command)), env=environment, text=True, timeout=PATIENCE)


@contextmanager
def _running(command, **options):
    with subprocess.Popen(command, **options) as process:
        try:
            yield
        finally:
            process.terminate()


@contextmanager
def _x_server(width, height):
    """Gives the name of a new display."""
    read_end, write_end = os.pipe()
    command = ["Xvfb", "-displayfd", str(write_end), "-screen", "0", f"{width}x{height}x24", "-noreset"]
    with _running(command, pass_fds=[write_end], stderr=subprocess.DEVNULL), open(read_end) as numbers:
        os.close(write_end)
        yield f":{int(numbers.readline())}"


@contextmanager
def open_window(resources, width=960, height=600):
    """Opens Blender on its default scene. In the code that it runs, `wheelcaster` is the installed add-on."""
    log = resources.parent / "window.log"
    ours, theirs = Pipe()
    with ExitStack() as stack:
        display = stack.enter_context(_x_server(width, height))
        agent = Path(__file__).with_name("window_agent.py")
        environment = os.environ | {"DISPLAY": display, "BLENDER_USER_RESOURCES": str(resources)}
        environment.pop("WAYLAND_DISPLAY", None)
        blender = _running(
            blender_command(
                "--window-geometry", 0, 0, width, height, "--python", agent, "--", theirs.fileno()
            ),
            env=environment,
            cwd=CHECKOUT,
            pass_fds=[theirs.fileno()],
            stdout=stack.enter_context(log.open("w")),
            stderr=subprocess.STDOUT,
        )
        stack.enter_context(blender)
        theirs.close()
        window = Window(stack.enter_context(ours), display, log)
        window.run(
            f"import sys; sys.stdout.reconfigure(line_buffering=True); import {PACKAGE} as wheelcaster"
        )
        window.point_at_viewport()
        yield window


if __name__ == "__main__":
    print(install(sys.argv[1]))
