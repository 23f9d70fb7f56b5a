"""From the paths that users give to the files in them: each is read, or is accounted for."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice

from msgspec import Struct, structs

from annogate.corpus.unread import UnreadFile, cause_of, may_be_data, next_step, nothing_to_read
from annogate.corpus.weight import outweighing, sorted_into_folders
from annogate.errors import CannotJudge
from annogate.findings import Fault
from annogate.formats import FileGroup, Format, Likeness, faults
from annogate.formats.compression import inner_path
from annogate.formats.not_data import (
    SUFFIXES_OF_ANYTHING,
    is_named_ambiguously,
    is_named_as_other,
)
from annogate.formats.recognition import Recognition, recognise, shares_labels
from annogate.formats.registry import built_in_formats, format_named
from annogate.paths import composed, fixed_part, folder_of, is_excluded, matcher, split_suffix
from annogate.settings import Settings
from annogate.settings.loading import companion_paths
from annogate.sources import MissingContent, Source, Unreadable

_NEIGHBOURS_ASKED = 5
_ENOUGH_CONFIRMED = 20


class File(Struct, frozen=True, gc=False):
    path: str
    format: str
    name: str
    """Its path within the corpus, without the suffix. Files pair by this."""
    others: tuple[str, ...] = ()
    """The files that are read with it. The one that holds the text comes first."""
    is_optional: bool = False
    """In a base: it lay outside the corpus, and counts only if its documents have moved in."""

    @property
    def paths(self) -> tuple[str, ...]:
        return self.path, *self.others

    @property
    def text_path(self) -> str:
        return self.others[0] if self.others else self.path


class Listing(Struct):
    files: list[File] = []
    unread: list[UnreadFile] = []
    notices: list[tuple[str, Fault]] = []

    def add(self, other: "Listing") -> None:
        known = {file.path for file in self.files}
        self.files += [file for file in other.files if file.path not in known]
        self.unread += other.unread
        self.notices += other.notices

    def give_up(self, file: File, cause: str) -> None:
        self.files.remove(file)
        self.unread.append(UnreadFile(file.path, cause, may_hold_annotations=True, is_sealed=True))


class Lister:
    """Lists one side's files.

    One that is `discovering` was not told where to look, and takes only what is certainly an
    annotation file. In a change, `known` gives the other side's formats by path, and a file that is
    `unchanged` from that side is not looked at again. For system output, `expected` gives the
    gold's, by path or by name with suffix.
    """

    def __init__(
        self,
        source: Source,
        settings: Settings,
        *,
        discovering: bool = False,
        known: Mapping[str, str] | None = None,
        expected: Mapping[str, str] | None = None,
        unchanged: Callable[[str], bool] = lambda path: False,
    ) -> None:
        self._source, self._settings = source, settings
        self._discovering, self._known, self._unchanged = discovering, known or {}, unchanged
        self._expected = expected or {}
        self._formats = [format_named(settings.format)] if settings.format else built_in_formats()
        self._owners = {s: each.name for each in self._formats[::-1] for s in each.own_suffixes}
        self._companions = set(companion_paths(settings))
        self.recognise = cache(lambda path: recognise(source, path, settings))
        self._files_in = cache(source.files)
        self._neighbours = cache(self._certain_neighbours)
        self._confirmed: Counter[tuple[str, str, str | None]] = Counter()

    def listing(self, paths: Iterable[str], *, required: bool = True) -> Listing:
        """What is at the paths that exist. A named file of no format is refused if `required`."""
        whole, named = Listing(), Listing()
        for path in paths:
            try:
                if not self._source.is_folder(path) and self._source.is_file(path):
                    self._add_named(named, path, _name(path, folder_of(path)), required=required)
                else:
                    whole.add(self._below(path))
            except Unreadable as error:
                raise error.refusal(path) from None
        named.files = _once_each(named.files)
        whole.add(named)
        return whole

    def files(self, paths: Iterable[str], *, required: bool = True) -> list[File]:
        return self.listing(paths, required=required).files

    def required(self, paths: Sequence[str], what: str = "") -> Listing:
        """As `listing`, for paths that must hold something. `what` words their part in the run."""
        for path in paths:
            if not self._exists(path):
                if left_out := self._source.left_out(path):
                    home, cause = left_out[0]
                    raise CannotJudge(f"{what}{home} cannot be read: {cause}.")
                raise CannotJudge(f"{what}{path} does not exist. Correct the path.")
        listing = self.listing(paths)
        if not listing.files:
            raise nothing_to_read(paths, what, listing.unread)
        return listing

    def _exists(self, path: str) -> bool:
        source = self._source
        return source.is_file(path) or source.is_folder(path) or bool(self._matching(path))

    def could_be_data(self, path: str) -> bool:
        return not (self._is_no_data(path) or self._is_excluded(path))

    def _below(self, path: str) -> Listing:
        if not self._source.is_folder(path):
            matched = Listing()
            for each in self._matching(path):
                self._add_named(matched, each, _name(each, fixed_part(path)), required=False)
            matched.files = _once_each(matched.files)
            return matched
        found = self._in_folder(path, self._files_in(path))
        if not (found.files or self._discovering):
            # Predictions made in CI are often ignored by git, and are meant when named.
            found = self._in_folder(path, self._source.files(path, ignored=True))
        found.unread += [
            UnreadFile(each, cause, may_hold_annotations=True)
            for each, cause in self._source.left_out(path)
            if not self._is_excluded(each)
        ]
        return found

    def _matching(self, pattern: str) -> list[str]:
        root = fixed_part(pattern)
        if root == pattern or not self._source.is_folder(root):
            return []
        matches = matcher((pattern,))
        return [each for each in self._source.files(root, ignored=True) if matches(each)]

    def _add_named(self, listing: Listing, path: str, name: str, *, required: bool) -> None:
        if self._is_excluded(path):
            return
        for each in self._formats:
            if group := each.group_of(path, self._source):
                name = name if group.path == path else _renamed(name, group.path)
                listing.files.append(File(group.path, each.name, name, group.others))
                return
        is_vouched_for = required and not self._discovering
        if not is_vouched_for and self._is_no_data(path):
            return
        found = self.recognise(path)
        if format_name := self._named_format(path, name, found, is_vouched_for):
            listing.files.append(File(path, format_name, name))
        elif is_vouched_for:
            raise CannotJudge(f"{path} cannot be read: {cause_of(found)}. {next_step(found)}")
        elif not found.is_report:
            may_hold = may_be_data(path, found, not self._discovering)
            listing.unread.append(UnreadFile(path, cause_of(found), may_hold, not found.is_text))

    def _named_format(
        self, path: str, name: str, found: Recognition, is_vouched_for: bool
    ) -> str | None:
        if found.is_report or found.container:
            return None
        if self._settings.format and is_vouched_for:
            return self._settings.format
        is_enough = (
            found.likeness in (Likeness.PLAUSIBLE, Likeness.DAMAGED) and not self._discovering
        )
        return self._sure_format(path, name, found) or (found.format if is_enough else None)

    def _in_folder(self, root: str, paths: list[str]) -> Listing:
        if self._settings.exclude:
            paths = [path for path in paths if not self._is_excluded(path.rstrip("/"))]
        listing, claimed = Listing(), set[str]()
        for each, groups in self._groups(paths):
            listing.files += [
                File(g.path, each.name, _name(g.path, root), g.others) for g in groups
            ]
            claimed.update(path for group in groups for path in (group.path, *group.others))
        unclaimed = []
        for path in paths:
            if path in claimed or self._is_no_data(path):
                continue
            if format_name := self._format_in_folder(path, name := _name(path, root)):
                listing.files.append(File(path, format_name, name))
            elif not self._unchanged(path):
                unclaimed.append(path)
        if unclaimed:
            self._account_for(unclaimed, listing)
        return listing

    def _groups(self, paths: list[str]) -> Iterable[tuple[Format, Sequence[FileGroup]]]:
        found = ((each, list(each.group(paths, self._source))) for each in self._formats)
        return [(each, groups) for each, groups in found if groups]

    def _is_no_data(self, path: str) -> bool:
        if path in self._known:
            return False
        if path in self._companions or any(each.is_companion(path) for each in self._formats):
            return True
        if not is_named_as_other(inner := inner_path(path)):
            return False
        if is_named_ambiguously(inner):
            with suppress(MissingContent):  # Models are often kept in Git LFS.
                return self.recognise(path).likeness != Likeness.CERTAIN
        return True

    def _format_in_folder(self, path: str, name: str) -> str | None:
        if path.endswith("/"):
            return None
        if self._unchanged(path):
            return self._known.get(path)
        folder, suffix = folder_of(path), split_suffix(path)[1]
        owner = self._owners.get(suffix)
        # Among thousands of files with a format's own suffix, the first few speak for the rest.
        is_usual = self._confirmed[folder, suffix, owner] >= _ENOUGH_CONFIRMED
        if owner and is_usual and not self._confirmed[folder, suffix, None]:
            return owner
        found = self.recognise(path)
        if found.is_binary and owner and self._discovering and not self._has_text_like(path):
            return self._known.get(path)  # Photoshop's files have the suffix of a treebank's.
        sure = self._sure_format(path, name, found)
        self._confirmed[folder, suffix, sure] += 1
        if self._settings.format and found.format:
            # Any empty or broken file could be in that format, so then its suffix must say so.
            usual = set(self._formats[0].shared_suffixes).difference(SUFFIXES_OF_ANYTHING)
            if found.likeness != Likeness.DAMAGED or suffix in usual:
                return found.format
        return sure

    def _has_text_like(self, path: str) -> bool:
        """Whether one of the first few files with its suffix, in its folder, is text."""
        suffix = split_suffix(path)[1]
        alike = (each for each in self._files_in(folder_of(path)) if each.endswith(suffix))
        return any(self.recognise(each).is_text for each in islice(alike, _NEIGHBOURS_ASKED))

    def _sure_format(self, path: str, name: str, found: Recognition) -> str | None:
        """By the file's own content, else by the other side's, else by the files beside it."""
        if found.likeness == Likeness.CERTAIN:
            # Such a file that no group has claimed is not in that format.
            return None if format_named(str(found.format)).groups_files else found.format
        if found.is_report or found.container:
            return None
        suffix = split_suffix(path)[1]
        if gold := self._expected.get(path) or self._expected.get(name + suffix):
            return self._beside_gold(path, found, gold)
        known = self._known.get(path)
        if known and format_named(known).groups_files:
            return None
        return known or self._by_neighbours(path, found)

    def _by_neighbours(self, path: str, found: Recognition) -> str | None:
        """A broken file is like any beside it, and a doubtful table like one with its header or
        its labels."""
        is_damaged = found.likeness == Likeness.DAMAGED
        if not (is_damaged or found.format):
            return None
        for other in self._neighbours(folder_of(path), split_suffix(path)[1]):
            if is_damaged or self._is_like(path, other):
                return self._sure_format(other, "", self.recognise(other))
        return None

    def _is_like(self, path: str, other: str) -> bool:
        found, beside = self.recognise(path), self.recognise(other)
        if found.format != beside.format:
            return False
        if found.header and found.header == beside.header:
            return True
        return shares_labels(self._source, (path, other), str(found.format), self._settings)

    def _beside_gold(self, path: str, found: Recognition, gold: str) -> str | None:
        """Output in doubt is read as its gold is, unless it is more like something else."""
        if format_named(gold).groups_files:
            return found.format
        as_gold = recognise(self._source, path, structs.replace(self._settings, format=gold))
        return gold if as_gold.likeness >= found.likeness else found.format

    def _certain_neighbours(self, folder: str, suffix: str) -> list[str]:
        """Of the first few files with a suffix, those that are certainly annotation files."""
        if not suffix or not self._source.is_folder(folder):
            return []
        beside = (
            p for p in self._files_in(folder) if p.endswith(suffix) and folder_of(p) == folder
        )
        return [
            other
            for other in islice(beside, _NEIGHBOURS_ASKED)
            if not self._is_no_data(other) and self.recognise(other).likeness == Likeness.CERTAIN
        ]

    def _account_for(self, unclaimed: list[str], listing: Listing) -> None:
        for each in self._formats:
            if own := [file.path for file in listing.files if file.format == each.name]:
                listing.notices += each.strays(unclaimed, own)
        read = {(folder_of(file.path), split_suffix(file.path)[1]) for file in listing.files}
        folders = {folder for folder, _ in read}
        for path in unclaimed:
            if path.endswith("/"):
                self._account_for_link(path.rstrip("/"), listing)
            elif not (found := self.recognise(path)).is_report:
                suffix = split_suffix(path)[1]
                is_alike = (folder_of(path), suffix) in read and (
                    suffix not in SUFFIXES_OF_ANYTHING or found.likeness != Likeness.NO
                )
                inner = split_suffix(split_suffix(path)[0])[1]  # As in a.conll.gpg or a.csv.dvc
                wraps_data = inner not in SUFFIXES_OF_ANYTHING and (
                    (folder_of(path), inner) in read or inner in self._owners
                )
                is_in_corpus = not self._discovering or folder_of(path) in folders
                is_alike = is_alike and not found.is_plain
                may_hold = is_alike or wraps_data or may_be_data(path, found, is_in_corpus)
                listing.unread.append(
                    UnreadFile(path, cause_of(found), may_hold, not found.is_text)
                )
        self._account_for_bulk(listing)

    def _account_for_bulk(self, listing: Listing) -> None:
        """A stray table that is read must not hide that the corpus itself is not."""
        quiet = {each.path: each for each in listing.unread if not each.may_hold_annotations}
        texts = [path for path, each in quiet.items() if not each.is_sealed]
        read = [path for file in listing.files for path in file.paths]
        if path := sorted_into_folders(texts, read):
            cause = (
                "it is one of many texts in folders side by side. If those are classes, put the "
                "texts in a table with a column of labels"
            )
            listing.unread.remove(quiet[path])
            listing.unread.insert(0, UnreadFile(path, cause))
            listing.notices.append((path, faults.unread_file(cause)))
        if listing.files and (path := outweighing(self._source, texts, read)):
            cause = f"{quiet[path].cause}. Such files outweigh those that were read"
            listing.notices.append((path, faults.unread_file(cause)))

    def _account_for_link(self, path: str, listing: Listing) -> None:
        cause = "a link to a folder is not followed"
        listing.unread.append(UnreadFile(path, cause))
        if not self._discovering:
            hint = "If it holds annotations, add it to `paths`; if not, exclude it."
            listing.notices.append((path, faults.skipped_file(cause, hint)))

    def _is_excluded(self, path: str) -> bool:
        return is_excluded(path, self._settings.exclude)


def _once_each(files: list[File]) -> list[File]:
    """A file comes once for each of its companions that was named."""
    return list({file.path: file for file in files}.values())


def _name(path: str, root: str) -> str:
    return composed(split_suffix(inner_path(path if root == "." else path[len(root) + 1 :]))[0])


def _renamed(name: str, path: str) -> str:
    """The name, with the last part that the path has."""
    return name[: name.rfind("/") + 1] + _name(path, folder_of(path))
