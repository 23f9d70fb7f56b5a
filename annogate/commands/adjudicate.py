"""`agree --merge`: write what a majority annotated, and list the disputes."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct

from annogate.commands.output import require_vacant, save_file, save_folder
from annogate.commands.score import ad_hoc_settings
from annogate.corpus.listing import File, Lister
from annogate.corpus.project import Project
from annogate.errors import CannotJudge
from annogate.fixes.overlay import Overlay
from annogate.formats.registry import format_named
from annogate.merging.majority import Majority
from annogate.outcome import Dispute
from annogate.paths import folder_of, is_within
from annogate.sources import Source


class Adjudication(Struct):
    kept: int
    """How many annotations were written."""
    disputes: list[Dispute]
    """Those that were left out come first."""
    errors: int
    """How many the written files have."""


def adjudicate(project: Project, annotators: Sequence[str], out: str) -> Adjudication:
    require_vacant(out)
    source, settings = project.source, ad_hoc_settings(project)
    are_files = all(map(source.is_file, annotators))
    by_name: defaultdict[str, dict[str, File]] = defaultdict(dict)
    for annotator in annotators:
        for file in Lister(source, settings).required([annotator]).files:
            by_name["" if are_files else file.name].setdefault(annotator, file)
    written: dict[str, bytes] = {}
    kept, errors, disputes = 0, 0, list[Dispute]()
    for files in by_name.values():
        first, host = next(iter(files.items()))
        sources = {name: _at_the_paths_of(host, file, source) for name, file in files.items()}
        majority = Majority(host, settings, sources)
        kept += len(majority.kept)
        disputes += majority.disputes({name: file.path for name, file in files.items()})
        root = folder_of(first) if source.is_file(first) else first
        written |= {_inner(path, root, host): data for path, data in majority.contents().items()}
        errors += majority.errors
    if source.is_folder(annotators[0]):
        hosts = (next(iter(files.values())) for files in by_name.values())
        written |= _companions(annotators[0], hosts, source)
    if are_files and len(written) == 1:
        save_file(out, *written.values())
    else:
        save_folder(out, written)
    return Adjudication(kept, sorted(disputes, key=lambda each: each.is_kept), errors)


def _at_the_paths_of(host: File, file: File, source: Source) -> Source:
    """A source with the file in the host's place. If it has no text, it has the host's."""
    editors = {format_named(each.format).editor or each.format for each in (file, host)}
    if len(editors) > 1:
        raise CannotJudge(
            f"{host.path} and {file.path} are in different formats. Convert one with `annogate "
            "convert`."
        )
    pairs = zip(host.paths, map(source.read, file.paths), strict=False)
    kept = host.others[:1]
    return Overlay(
        source,
        {
            p: data or b""
            for p, data in pairs
            if data is not None or (source.is_file(p) and p not in kept)
        },
    )


def _companions(root: str, files: Iterable[File], source: Source) -> dict[str, bytes]:
    """The files in an annotator's folder that declare the types."""
    formats = [format_named(name) for name in {each.format for each in files}]
    paths = (p for p in source.files(root) if any(each.is_companion(p) for each in formats))
    return {posixpath.relpath(path, root): source.read(path) or b"" for path in paths}


def _inner(path: str, root: str, file: File) -> str:
    """A text that lies in another folder is written beside its annotations."""
    if not is_within(path, root):
        path = posixpath.join(folder_of(file.path), posixpath.basename(path))
    return posixpath.relpath(path, root)
