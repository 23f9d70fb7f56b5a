"""A compressed file is read as the file inside it."""

import io
from importlib import import_module
from typing import BinaryIO

from annogate import limits
from annogate.paths import split_suffix
from annogate.sources import Source, Unreadable

_MODULES = {".gz": "gzip", ".bz2": "bz2", ".xz": "lzma"}
_SUFFIXES = tuple(_MODULES)
_CHUNK_BYTES = 1 << 22


def is_compressed(path: str) -> bool:
    return path.lower().endswith(_SUFFIXES)


def inner_path(path: str) -> str:
    """The name that the file has once it is expanded."""
    return split_suffix(path)[0] if is_compressed(path) else path


def read_content(source: Source, path: str, most: int | None = None) -> bytes | None:
    """The file's content, or as much as `most`. None if there is no file. Raises `Unreadable`."""
    if not is_compressed(path) and most is None:
        return source.read(path)
    stream = source.open(path)
    if stream is None:
        return None
    with stream:
        if most is None or is_compressed(path):
            return _expanded(stream, path, most)
        return stream.read(most)


def open_content(source: Source, path: str) -> BinaryIO | None:
    if not is_compressed(path):
        return source.open(path)
    data = read_content(source, path)
    return None if data is None else io.BytesIO(data)


def _expanded(stream: BinaryIO, path: str, most: int | None) -> bytes:
    import lzma
    import zlib

    content = io.BytesIO()
    try:
        with import_module(_MODULES[split_suffix(path)[1]]).open(stream) as inner:
            if most is not None:
                return bytes(inner.read(most))
            while chunk := inner.read(_CHUNK_BYTES):
                if content.tell() + len(chunk) > limits.FILE_BYTES:
                    cause = f"it expands past the limit of {limits.FILE_BYTES:,} bytes"
                    raise Unreadable(cause, "Split it into smaller files.")
                content.write(chunk)
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        raise Unreadable(f"it cannot be expanded: {error}", "Compress it again.") from None
    return content.getvalue()
