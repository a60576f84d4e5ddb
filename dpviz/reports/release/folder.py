"""Writing a package to a folder, without ever replacing a file."""

from collections.abc import Iterable, Mapping
from os.path import lexists
from pathlib import Path
from tempfile import TemporaryFile

from dpviz.errors import InputError


def check_folder(folder: Path, names: Iterable[str]) -> None:
    """Refuse a folder that could not take these files. It leaves nothing behind."""
    try:
        if taken := [name for name in names if lexists(folder / name)]:
            raise InputError(f"{folder} already holds {taken[0]}, which dpviz will not replace. Choose another folder.")
        nearest = next(place for place in (folder, *folder.absolute().parents) if _is_there(place))
        with TemporaryFile(dir=nearest, buffering=0) as trial:
            trial.write(b"trial")
    except OSError as error:
        raise _unwritable(folder, error) from None


def write_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, content in files.items():
            with (folder / name).open("xb") as file:
                file.write(content)
    except OSError as error:
        raise _unwritable(folder, error) from None


def _is_there(place: Path) -> bool:
    try:
        place.lstat()
    except FileNotFoundError:
        return False
    return True


def _unwritable(folder: Path, error: OSError) -> InputError:
    return InputError(f"Cannot write to {folder}: {error.strerror}.")
