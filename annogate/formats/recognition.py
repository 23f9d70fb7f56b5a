"""Telling a file's format by how well its start fits. A suffix only says which to try first."""

import codecs
import re
from collections.abc import Sequence
from functools import cache

from msgspec import Struct, structs

from annogate.formats import Format, Likeness, not_data
from annogate.formats.compression import inner_path, read_content
from annogate.formats.look_alikes import look_alike
from annogate.formats.reading import BYTE_ORDER_MARK
from annogate.formats.registry import built_in_formats, format_named, registered_formats
from annogate.formats.settings import ReadingSettings
from annogate.paths import split_suffix
from annogate.sources import Source, Unreadable
from annogate.splits import split_by_name

# The second look is for a JSON record that opens with a whole article's text.
_HEAD_BYTES, _LONG_HEAD_BYTES = 32 * 1024, 4 * 1024 * 1024
_HEADER = rb"((?![\[{<#])[^\t,;\n]{0,99}+[\t,;][^\r\n]{1,999}+)[\r\n]"
_UTF_16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)


class Recognition(Struct, frozen=True):
    format: str | None = None
    likeness: Likeness = Likeness.NO
    is_report: bool = False
    """annogate wrote it."""
    container: str | None = None
    """What it is, if annotations could be inside it where no reader looks."""
    is_binary: bool = False
    is_plain: bool = False
    """It has words or sentences, and nothing that could be their annotations."""
    is_long: bool = False
    """It is more than a note or a list of settings. Like `is_plain`, told only where in doubt."""
    header: bytes = b""
    """Its first line, if that could name columns."""

    @property
    def is_text(self) -> bool:
        return not (self.container or self.is_binary)


def recognise(source: Source, path: str, settings: ReadingSettings) -> Recognition:
    """The format that the file is most like, among those that the settings allow."""
    suffix = split_suffix(inner_path(path))[1]
    formats, owners, usual = _candidates(settings.format, suffix)
    try:
        head = read_content(source, path, _HEAD_BYTES) or b""
    except Unreadable:  # The reader will say why.
        return _unreadable(owners, usual)
    if not_data.is_report(head):
        return Recognition(is_report=True)
    if _is_opaque(path, head, settings):
        return _opaque(path, head, formats, owners, settings)
    if not (settings.format or settings.tag_column) and (cause := look_alike(head)):
        return Recognition(container=cause)
    if head.startswith(_UTF_16_MARKS) and not _is_wide(settings):
        return _unreadable(owners, usual)

    found = _likest(formats if settings.format else usual, head, settings)
    if found.likeness == Likeness.DAMAGED and len(head) == _HEAD_BYTES:
        found = _likest(usual, read_content(source, path, _LONG_HEAD_BYTES) or b"", settings)
    if found.likeness != Likeness.CERTAIN and not settings.format:
        found = _under_another_suffix(suffix, head, usual, settings) or found
    if found.likeness == Likeness.LIKELY:
        found = _second_look(source, path, found, head, settings)
    if found.likeness != Likeness.CERTAIN and owners:
        return Recognition(owners[0].name, Likeness.CERTAIN)
    if header := re.match(_HEADER, head.removeprefix(codecs.BOM_UTF8)):
        found = structs.replace(found, header=header[1])
    if found.likeness in (Likeness.CERTAIN, Likeness.DAMAGED):
        return found
    is_plain = not_data.is_plain_text(head.decode(settings.encoding, "replace"))
    return structs.replace(found, is_plain=is_plain, is_long=len(head) == _HEAD_BYTES)


def shares_labels(
    source: Source, paths: tuple[str, str], format_name: str, settings: ReadingSettings
) -> bool:
    """Whether the first file, which is in doubt, has the labels of the second."""
    head, beside = (_text(read_content(source, p, _HEAD_BYTES) or b"", settings) for p in paths)
    return format_named(format_name).shares_labels(head, beside, settings)


@cache
def _candidates(named: str | None, suffix: str) -> tuple[list[Format], list[Format], list[Format]]:
    """All that are allowed, those that own the suffix, and those for which it is usual."""
    formats = [format_named(named)] if named else built_in_formats()
    owners = [each for each in formats if suffix in each.own_suffixes]
    return formats, owners, owners + [each for each in formats if suffix in each.shared_suffixes]


def _second_look(
    source: Source, path: str, found: Recognition, head: bytes, settings: ReadingSettings
) -> Recognition:
    """A table that is sorted by class shows only one at first."""
    if len(head) == _HEAD_BYTES:
        longer = read_content(source, path, _LONG_HEAD_BYTES) or b""
        found = _likest([format_named(str(found.format))], longer, settings)
    if found.likeness != Likeness.LIKELY:
        return found
    is_meant = not_data.is_named_as_corpus(path) or split_by_name(path.rpartition("/")[2])
    return Recognition(found.format, Likeness.CERTAIN if is_meant else Likeness.PLAUSIBLE)


def _under_another_suffix(
    suffix: str, head: bytes, tried: Sequence[Format], settings: ReadingSettings
) -> Recognition | None:
    built_in = _likest([each for each in built_in_formats() if each not in tried], head, settings)
    if built_in.likeness == Likeness.CERTAIN and format_named(str(built_in.format)).confirms(head):
        return built_in
    if (found := _likest(registered_formats(), head, settings)).likeness == Likeness.CERTAIN:
        return found
    if owner := next((each for each in registered_formats() if suffix in each.own_suffixes), None):
        return Recognition(owner.name, Likeness.CERTAIN)
    return built_in if built_in.likeness == Likeness.LIKELY else None


def _unreadable(owners: Sequence[Format], usual: Sequence[Format]) -> Recognition:
    if owners:
        return Recognition(owners[0].name, Likeness.CERTAIN)
    # Of those that share a suffix, the most general comes last.
    return Recognition(usual[-1].name, Likeness.DAMAGED) if usual else Recognition()


def _is_wide(settings: ReadingSettings) -> bool:
    return b"\0" in "a".encode(settings.encoding)


def _is_opaque(path: str, head: bytes, settings: ReadingSettings) -> bool:
    has_wide_letters = _is_wide(settings) or head.startswith((*_UTF_16_MARKS, b"<\0", b"\0<"))
    # One stray NUL in a text is a fault of that text.
    is_binary = b"\0" in head and not has_wide_letters and _is_mostly_not_text(head)
    return is_binary or not_data.container(inner_path(path), head) is not None


def _is_mostly_not_text(head: bytes) -> bool:
    text = head.decode("utf-8", "replace")
    odd = sum(c == "\ufffd" or (c < " " and not c.isspace()) for c in text[:1000])
    return odd > 1 and 10 * odd > len(text[:1000])


def _opaque(
    path: str,
    head: bytes,
    formats: Sequence[Format],
    owners: Sequence[Format],
    settings: ReadingSettings,
) -> Recognition:
    binary = [each for each in (*formats, *registered_formats()) if each.is_binary]
    for each in binary:
        if each in owners or each.likeness(head.decode("latin-1"), settings) == Likeness.CERTAIN:
            return Recognition(each.name, Likeness.CERTAIN)
    container = not_data.container(inner_path(path), head)
    if owners and not container:
        return Recognition(owners[0].name, Likeness.CERTAIN, is_binary=True)
    return Recognition(container=container, is_binary=container is None)


def _text(head: bytes, settings: ReadingSettings) -> str:
    return head.decode(settings.encoding, "replace").removeprefix(BYTE_ORDER_MARK)


def _likest(formats: Sequence[Format], head: bytes, settings: ReadingSettings) -> Recognition:
    text = _text(head, settings)
    best = Recognition()
    for each in formats:
        likeness = each.likeness(head.decode("latin-1") if each.is_binary else text, settings)
        if likeness > best.likeness:
            best = Recognition(each.name, likeness)
            if likeness == Likeness.CERTAIN:
                break
    return best
