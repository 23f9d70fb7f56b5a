"""Keeping each batch's results, so that a large corpus is checked again only where it changed.

An entry lists every file that its batch read or looked for, and holds a hash of what was found.
It is used only if looking again gives the same hash, so it cannot go stale. In a change, git's word
that a file is as committed stands for reading it again. Entries are data, live
in git's own folder, which no branch can write to, and carry a checksum; a bad one is a miss.
"""

import hashlib
import os
from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from pathlib import Path
from typing import Any, Literal

import msgspec
from msgspec import Struct, structs

import annogate
from annogate.atomic import write_atomically
from annogate.engine.batch import run_batch
from annogate.engine.plan import Job, Plan
from annogate.engine.results import Results
from annogate.sources import Source, Unreadable
from annogate.sources.revision import Revision

_ENTRIES_KEPT = 4_000
_CHECKSUM_BYTES = 32

_Question = Literal["read", "is_file", "is_folder", "files", "blob"]
_Look = tuple[int, _Question, str]
"""Which side, the method of its source, and the path. A `blob` is a read of a committed file."""


class _Entry(Struct):
    looks: list[_Look]
    seen: bytes
    results: Results


class Cached:
    """Runs batches of one plan, through the cache."""

    def __init__(self, plan: Plan, folder: str) -> None:
        self._plan, self._folder = plan, Path(folder)
        terms = structs.replace(plan, source=None, baseline_source=None)
        self._key = ascii((_code_identity(), os.getcwd(), terms)).encode()
        with suppress(OSError):
            self._folder.mkdir(exist_ok=True)
            self._prune()

    def __call__(self, jobs: Sequence[Job]) -> Results:
        try:
            key = hashlib.sha256(self._key + msgspec.msgpack.encode(jobs)).digest()
        except UnicodeError:  # A file name that is not text cannot be stored.
            return run_batch(self._plan, jobs)
        path = self._folder / key.hex()[:32]
        entry = _load(path, key)
        if entry and _Witness(self._plan).repeat(entry.looks) == entry.seen:
            return entry.results

        witness = _Witness(self._plan)
        source, baseline_source = (_Watched(witness, side) for side in (0, 1))
        plan = structs.replace(self._plan, source=source, baseline_source=baseline_source)
        results = run_batch(plan, jobs)
        with suppress(OSError, UnicodeError, OverflowError):
            body = msgspec.msgpack.encode(
                _Entry(witness.looks, witness.digest(), results), enc_hook=_encode_fraction
            )
            write_atomically(path, hashlib.sha256(key + body).digest() + body, durable=False)
        return results

    def _prune(self) -> None:
        entries = list(os.scandir(self._folder))
        if len(entries) > _ENTRIES_KEPT:
            for entry in sorted(entries, key=lambda e: e.stat().st_mtime)[: -_ENTRIES_KEPT // 2]:
                os.unlink(entry.path)


class _Witness:
    """Looks at files for a batch, and hashes all that it sees."""

    def __init__(self, plan: Plan) -> None:
        self.sources = plan.source, plan.baseline_source
        self.looks: list[_Look] = []
        self._hash = hashlib.sha256()
        base = plan.baseline_source
        self._revision = base if plan.mode.follows_edits and isinstance(base, Revision) else None

    def ask(self, side: int, question: _Question, path: str) -> Any:
        try:
            answer = getattr(self.sources[side], question)(path)
        except Unreadable as error:
            self.looks.append((side, question, path))
            self._hash.update(ascii(error.args).encode())
            raise
        # The file may have been saved again since git was asked, or be stored through a filter.
        blob = self._blob_id(path) if isinstance(answer, bytes) else None
        if self._revision and blob and blob == self._revision.blob_id_of(answer):
            self._note((side, "blob", path), blob)
        else:
            self._note((side, question, path), answer)
        return answer

    def _blob_id(self, path: str) -> str | None:
        return self._revision.unchanged_blob_id(path) if self._revision else None

    def _note(self, look: _Look, answer: object) -> None:
        self.looks.append(look)
        data = answer if isinstance(answer, bytes) else ascii(answer).encode()
        # The flag tells a file that holds `None` from one that is not there.
        self._hash.update(b"%d,%d:%b" % (data is answer, len(data), data))

    def repeat(self, looks: list[_Look]) -> bytes:
        for look in looks:
            if look[1] == "blob":
                self._note(look, self._blob_id(look[2]))
            else:
                with suppress(Unreadable):
                    self.ask(*look)
        return self.digest()

    def digest(self) -> bytes:
        return self._hash.digest()


class _Watched(Source):
    """One side's source, with every question passed through a witness."""

    def __init__(self, witness: _Witness, side: int) -> None:
        self._witness, self._side = witness, side
        self._source = witness.sources[side]

    def read(self, path: str) -> bytes | None:
        data: bytes | None = self._witness.ask(self._side, "read", path)
        return data

    def is_file(self, path: str) -> bool:
        return bool(self._witness.ask(self._side, "is_file", path))

    def files(self, folder: str, *, ignored: bool = False) -> list[str]:
        assert not ignored, "only a listing looks at ignored files"
        return list(self._witness.ask(self._side, "files", folder))

    def is_folder(self, path: str) -> bool:
        return bool(self._witness.ask(self._side, "is_folder", path))

    def describe(self, path: str) -> str:
        return self._source.describe(path)


def _load(path: Path, key: bytes) -> _Entry | None:
    try:
        stored = path.read_bytes()
        checksum, body = stored[:_CHECKSUM_BYTES], stored[_CHECKSUM_BYTES:]
        if hashlib.sha256(key + body).digest() != checksum:
            return None
        return msgspec.msgpack.decode(body, type=_Entry, ext_hook=_decode_fraction)
    except (OSError, ValueError):
        return None


def _code_identity() -> list[object]:
    """Installs from two commits can share a version, so the files themselves count too."""
    modules = sorted(Path(annogate.__file__).parent.rglob("*.py"))
    return [annogate.__version__, *((s.st_size, s.st_mtime_ns) for s in map(Path.stat, modules))]


def _encode_fraction(value: Any) -> msgspec.msgpack.Ext:
    return msgspec.msgpack.Ext(0, f"{value.numerator:x}/{value.denominator:x}".encode())


def _decode_fraction(code: int, data: memoryview) -> Fraction:
    numerator, denominator = bytes(data).split(b"/")
    return Fraction(int(numerator, 16), int(denominator, 16))
