"""Writes files whole or not at all."""

from collections.abc import Iterator
from contextlib import contextmanager
from os.path import exists, isdir, isfile, realpath
from pathlib import Path
from secrets import token_hex
from shutil import rmtree

from ..errors import SceneError


def scratch_name() -> str:
    return f".wheelcaster-{token_hex(4)}"


@contextmanager
def staged(path: Path) -> Iterator[Path]:
    """Gives a path to write instead. If the block succeeds, that file and any beside it move into place.

    Where `path` is a symbolic link, that place is the link's target.
    """
    if isdir(path):  # Unlike `Path.is_dir`, it raises nothing for a name that is too long.
        raise SceneError(f'Cannot write "{path}": it is a folder. Give a file name.')
    if exists(path) and not isfile(path):
        raise SceneError(f'Cannot write "{path}": it is a device or a pipe. Give a file name.')
    given, path = path, Path(realpath(path))
    # On Windows, files made in a `TemporaryDirectory` would stay readable to their owner alone.
    folder = path.with_name(scratch_name())
    try:
        folder.mkdir()
        try:
            (folder / path.name).touch()  # An exporter would fail on a bad name later, and with a traceback.
            (folder / path.name).unlink()
            yield folder / path.name
            # The file itself moves last, so that it never lacks its textures.
            for written in sorted(folder.rglob("*"), key=lambda each: (each == folder / path.name, each)):
                target = path.parent / written.relative_to(folder)
                if written.is_dir():
                    target.mkdir(exist_ok=True)
                else:
                    written.replace(target)
        finally:
            rmtree(folder)
    except OSError as error:
        raise SceneError(f'Cannot write "{given}": {error.strerror}.') from error


def check_writable(path: Path) -> None:
    """Fails now, and not after a long simulation, if a file cannot be written there."""
    with staged(path):
        pass
