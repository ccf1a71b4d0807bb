"""The command line: `wheelcaster ...` on the `bpy` wheel, and `blender --command wheelcaster ...`."""

import sys
from argparse import ArgumentParser, Namespace
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from signal import SIGINT
from typing import NoReturn

import bpy

from ..scene.blender.interrupts import interruptible
from ..scene.cli import demo, headless
from ..scene.errors import SceneError

SIGNALLED = 128  # A shell's exit status for a signal is this and its number.
_commands: list[object] = []


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"{self.prog}: error: {message}. See --help.\n")


def _parser() -> ArgumentParser:
    parser = _Parser(prog="wheelcaster", description="Simulate vehicles and characters, to keyframes.")
    commands = parser.add_subparsers(required=True, dest="command")

    shot = _Parser(add_help=False)
    add = shot.add_argument
    add("source", type=Path, metavar="IN.blend", help="the file to read")
    add("--scene", metavar="NAME", help="the scene to read (default: the one that the file opens on)")
    add("--run-scripts", action="store_true", help="trust the file: run its scripts and Python drivers")

    summary = "bake the vehicles and characters of a .blend file"
    bake = commands.add_parser("bake", help=summary, description=summary, parents=[shot])
    add = bake.add_argument
    add("-o", "--output", type=Path, metavar="OUT.blend", help="where to save the result; a check needs none")
    add("--telemetry", type=Path, metavar="FILE.csv", help="also write the measurements at each key")
    add("--report", type=Path, metavar="FILE.json", help="also write the notes and impacts")
    add("--strict", action="store_true", help="exit with 1 if there is any warning; files are still written")
    add("--rig", action="append", default=[], metavar="NAME", help="bake only this rig; can be repeated")
    add(
        "--keys-per-frame", type=int, choices=range(1, 11), metavar="N", help="1 to 10 (default: the scene's)"
    )
    bake.set_defaults(run=_bake)

    summary = "write a baked rig to a glTF, FBX, USD or Alembic file"
    export = commands.add_parser("export", help=summary, description=summary, parents=[shot])
    add = export.add_argument
    add("-o", "--output", type=Path, required=True, metavar="FILE", help="its ending names the format")
    add("--rig", metavar="NAME", help="the rig to export, if the scene has several")
    add("--skeleton", action="store_true", help="write one skinned mesh instead of a tree of objects")
    add("--no-meshes", dest="meshes", action="store_false", help="write the clip alone")
    add("--unreal", action="store_true", help="write an FBX skeleton as Unreal's vehicles need it")
    export.set_defaults(run=_export)

    summary = "bake a short street scene, to wheelcaster-demo.blend and .png in this folder"
    commands.add_parser("demo", help=summary, description=summary).set_defaults(run=_demo)
    return parser


def _parse(argv: Sequence[str]) -> Namespace:
    parser = _parser()
    given = parser.parse_args(argv)
    if given.command == "bake" and not (given.output or given.telemetry or given.report or given.strict):
        parser.error("one of these is required: -o/--output, --telemetry, --report, --strict")
    return given


def _say(line: str) -> None:
    """A line that cannot be shown must not cost the bake. On Windows a pipe takes one code page only."""
    encoding = sys.stdout.encoding or "utf-8"
    with suppress(BrokenPipeError):
        print(line.encode(encoding, "backslashreplace").decode(encoding), flush=True)


def _bake(arguments: Namespace) -> None:
    scene = headless.open_scene(arguments.source, arguments.scene, arguments.run_scripts)
    starts = headless.chosen_starts(scene, arguments.rig)
    headless.bake_to(
        scene,
        starts,
        arguments.output,
        arguments.telemetry,
        arguments.keys_per_frame,
        _say,
        arguments.report,
        arguments.strict,
    )


def _export(arguments: Namespace) -> None:
    scene = headless.open_scene(arguments.source, arguments.scene, arguments.run_scripts)
    starts = headless.chosen_starts(scene, [arguments.rig] if arguments.rig else [])
    headless.export_to(
        scene, starts, arguments.output, arguments.skeleton, arguments.meshes, arguments.unreal, _say
    )


def _demo(_arguments: Namespace) -> None:
    demo.write_demo(Path.cwd(), _say)


def run(argv: Sequence[str]) -> int:
    try:
        arguments = _parse(argv)
        with interruptible():
            arguments.run(arguments)
    except SystemExit as stop:  # from argparse; Blender wants a status instead
        return int(stop.code or 0)
    except SceneError as error:
        print("wheelcaster: error:", *str(error).splitlines(), file=sys.stderr)
        return 1
    except KeyboardInterrupt as stop:
        print("wheelcaster: interrupted", file=sys.stderr)
        return SIGNALLED + (stop.args[0] if stop.args else SIGINT)
    return 0


def register() -> None:
    _commands.append(bpy.utils.register_cli_command("wheelcaster", run))


def unregister() -> None:
    bpy.utils.unregister_cli_command(_commands.pop())
