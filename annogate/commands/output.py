"""Saving the new corpus that `convert` or `agree --merge` has made."""

import os
import shutil
from collections.abc import Mapping
from pathlib import Path

from annogate.atomic import temporary_beside, write_atomically
from annogate.errors import CannotJudge


def require_vacant(path: str) -> None:
    is_empty_folder = os.path.isdir(path) and not os.path.islink(path) and not os.listdir(path)
    if not path or (os.path.lexists(path) and not is_empty_folder):
        raise CannotJudge(f"{path} exists, and is not overwritten. Delete it, or name a new path.")


def save_file(path: str, data: bytes) -> None:
    try:
        Path(path).parent.mkdir(parents=True, exist_ok=True)
        write_atomically(Path(path), data)
    except OSError as error:
        raise _not_written(path, error) from None


def save_folder(path: str, files: Mapping[str, bytes]) -> None:
    """It is filled under a hidden name, so it appears whole or not at all."""
    folder = Path(os.path.abspath(path))
    temporary = temporary_beside(folder)
    try:
        temporary.mkdir(parents=True)
        for name, data in files.items():
            (temporary / name).parent.mkdir(parents=True, exist_ok=True)
            (temporary / name).write_bytes(data)
        if folder.exists():
            folder.rmdir()
        temporary.rename(folder)
    except OSError as error:
        raise _not_written(path, error) from None
    finally:
        shutil.rmtree(temporary, ignore_errors=True)


def _not_written(path: str, error: OSError) -> CannotJudge:
    return CannotJudge(f"{path} cannot be written: {error.strerror}. Name another place.")
