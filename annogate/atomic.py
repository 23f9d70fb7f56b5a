"""Writing a file so that a kill or a full disk leaves the old content or the new, never a part."""

import os
from contextlib import suppress
from pathlib import Path


def write_atomically(path: Path, data: bytes, *, durable: bool = True) -> None:
    """An existing file keeps its permissions and owner. A link at `path` is replaced."""
    temporary = temporary_beside(path)
    try:
        with open(temporary, "xb") as stream:
            stream.write(data)
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        with suppress(FileNotFoundError):
            _inherit(temporary, path.stat())
        os.replace(temporary, path)
    finally:
        with suppress(OSError):
            temporary.unlink()


def temporary_beside(path: Path) -> Path:
    """It is hidden, so that one left by a kill is never taken for part of a corpus."""
    return path.with_name(f".annogate-{os.urandom(6).hex()}.tmp")


def _inherit(path: Path, old: os.stat_result) -> None:
    new = path.stat()
    if (new.st_uid, new.st_gid) != (old.st_uid, old.st_gid):
        # Only root may give a file away. A member of its group can still keep that.
        with suppress(PermissionError):
            os.chown(path, -1, old.st_gid)
            os.chown(path, old.st_uid, -1)
    os.chmod(path, old.st_mode & 0o7777)
