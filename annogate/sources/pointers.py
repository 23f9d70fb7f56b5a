"""Files that Git LFS or git-annex keeps outside git, and the pointers that stand for them.

Their own programs would download what is missing, so their stores are read directly.
"""

import os
import re
import shlex

from annogate import limits
from annogate.sources import MissingContent, Unreadable, too_large
from annogate.sources.git import Repository

_LFS_START = b"version https://git-lfs.github.com/spec/"
# A pointer with extension lines before its id stands for a transformed file, and does not match.
_LFS_ID = re.compile(rb"[^\n]*\noid sha256:([0-9a-f]{64})\s")
# An unlocked file holds /annex/objects/KEY. A locked one is a link that ends in KEY/KEY.
_ANNEX = re.compile(rb"(?:(?:\.\./)*\.git)?/annex/objects/(?:[^/\s]+/)*([^/\s]+--[^/\s]+)\s*\Z")
_LONGEST_POINTER = 1024


def annex_key(data: bytes) -> str | None:
    found = _ANNEX.match(data) if len(data) <= _LONGEST_POINTER else None
    return os.fsdecode(found[1]) if found else None


def refuse(data: bytes, path: str) -> None:
    """Raise if a file of the work tree is a pointer."""
    if data.startswith(_LFS_START):
        raise MissingContent(
            f"{path} is a Git LFS pointer, not the file itself. Get it with: git lfs pull"
        )
    if annex_key(data):
        raise MissingContent(
            f"{path} is a git-annex pointer, not the file itself. Get it with: git annex get "
            + shlex.quote(path)
        )


def follow(repository: Repository, data: bytes, described: str, commit: str) -> bytes | None:
    """The content that a committed pointer stands for; None if `data` is no pointer."""
    if data.startswith(_LFS_START):
        kind, command = "Git LFS", f"git lfs fetch origin {commit}"
        stored = _in_lfs(repository, data)
    elif key := annex_key(data):
        kind, command = "git-annex", f"git annex get --key {shlex.quote(key)}"
        stored = _in_annex(repository, key)
    else:
        return None
    if stored is None or not os.path.isfile(stored):
        raise MissingContent(
            f"{described} is a {kind} pointer, and this clone does not have its content. Get it "
            f"with: {command}"
        )
    try:
        if (size := os.path.getsize(stored)) > limits.FILE_BYTES:
            raise too_large(size)
        with open(stored, "rb") as file:
            return file.read()
    except OSError as error:
        cause = f"its content in {kind} cannot be read: {error.strerror}"
        raise Unreadable(cause, f"Check the permissions of {stored}.") from None


def _in_lfs(repository: Repository, pointer: bytes) -> str | None:
    found = _LFS_ID.match(pointer)
    if found is None:
        return None
    name, storage = found[1].decode(), repository.look_up("config", "lfs.storage") or "lfs"
    return os.path.join(repository.common_folder, storage, "objects", name[:2], name[2:4], name)


def _in_annex(repository: Repository, key: str) -> str | None:
    import glob

    store, name = os.path.join(repository.common_folder, "annex", "objects"), glob.escape(key)
    return next(glob.iglob(os.path.join(glob.escape(store), "*", "*", name, name)), None)
