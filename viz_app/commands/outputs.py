"""The one rule for a user's files: a command never replaces one without --force."""

from pathlib import Path

from sat_model import SatError
from sat_model.storage.files import naming_errors, write_atomically


def require_place(path: Path, force: bool) -> None:
    """Call this before the work starts, so that a wrong name costs no time."""
    if path.exists() and not path.is_file():
        raise SatError(f"{path} is a folder or a device. Name a file to write.")
    if path.exists() and not force:
        raise SatError(f"{path} already exists. Choose another name, or pass --force to replace it.")
    if blocker := next((parent for parent in path.parents if parent.is_file()), None):
        raise SatError(f"{path} cannot be written, because {blocker} is not a folder.")


def write_output(path: Path, data: bytes, force: bool) -> None:
    """Without `force`, this raises FileExistsError even for a file that appeared while the command ran."""
    if force:
        write_atomically(path, data)
        return
    path.parent.mkdir(parents=True, exist_ok=True)
    file = path.open("xb")
    try:
        with naming_errors(path), file:
            file.write(data)
    except BaseException:
        path.unlink()
        raise
