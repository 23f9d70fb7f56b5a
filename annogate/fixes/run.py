"""`lint --fix`: lint finds the files, and each is then fixed in memory, read back and saved."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from msgspec import Struct, structs

from annogate.corpus.listing import File
from annogate.corpus.project import Project
from annogate.corpus.selection import Corpus, select_corpora
from annogate.engine.runs import Runner
from annogate.fixes.file import UNSAFE_RULES, FileFixer
from annogate.fixes.history import History
from annogate.fixes.saving import Bounds, NotSaved, is_read_only, save
from annogate.fixes.spans import SPAN_RULES
from annogate.formats.editing import editor_of
from annogate.formats.registry import format_named
from annogate.sources.git import git_program

OUTSIDE = "a link leads out of the project"
READ_ONLY = "read-only"
IN_DOUBT = "unsafe fixes need a file that is read whole and in only one way"


class Fixes(Struct):
    done: Counter[str]
    """How many fixes there are of each kind, such as "span moved"."""
    paths: set[str] = set()
    previews: dict[str, tuple[str, str]] = {}
    """By path, in a preview: the file's text before and after."""
    left: dict[str, list[str]] = {}
    """The files that were left alone, by cause."""
    failures: list[str] = []

    def leave(self, cause: str, paths: list[str]) -> None:
        self.left.setdefault(cause, []).extend(paths)


def fix_corpora(project: Project, named: Sequence[str], *, preview: bool, unsafe: bool) -> Fixes:
    fixes = Fixes(Counter())
    for corpus in select_corpora(project, named, linting=True):
        bounds = Bounds(project, named, corpus.settings.baseline)
        for fixer in _fixed_files(project, corpus, bounds, fixes, unsafe):
            rewritten = fixer.rewritten
            if any(bounds.is_baseline(path) or path in fixes.previews for path in rewritten):
                continue
            if outside := [path for path in rewritten if not bounds.is_inside(path)]:
                fixes.leave(OUTSIDE, outside)
                continue
            if read_only := list(filter(is_read_only, rewritten)):
                fixes.leave(READ_ONLY, read_only)
                continue
            try:
                if preview:
                    fixes.previews |= fixer.previews()
                else:
                    save(project.source, rewritten, fixer.original.seen)
            except NotSaved as failure:
                fixes.failures.append(str(failure))
            else:
                fixes.done += fixer.done
                fixes.paths.update(rewritten)
    return fixes


def _fixed_files(
    project: Project, corpus: Corpus, bounds: Bounds, fixes: Fixes, unsafe: bool
) -> Iterator[FileFixer]:
    faulty = _fixable_files(project, corpus, unsafe)
    history = None
    if project.repository and git_program():
        paths = [path for file in faulty for path in file.paths]
        history = History(project, corpus.settings.base_ref, paths)
    for file, broken in faulty.items():
        if bounds.is_baseline(file.path):
            continue
        fixer = FileFixer(project.source, corpus.settings, file)
        fixer.fix(broken, history)
        if unsafe and not fixer.is_in_doubt():
            fixer.fix_unsafely(broken)
        elif unsafe and broken & UNSAFE_RULES:
            fixes.leave(IN_DOUBT, [file.path])
        if fixer.rewritten:
            yield fixer


def _fixable_files(project: Project, corpus: Corpus, unsafe: bool) -> dict[File, set[str]]:
    """The corpus's own files, each with the rules that it breaks and that have a fix."""
    alone = structs.replace(corpus, settings=structs.replace(corpus.settings, baseline=None))
    run = Runner(project, alone, scores=False).alone()
    broken: defaultdict[str, set[str]] = defaultdict(set)
    for finding in run.results.findings:
        broken[finding.path].add(finding.rule)
    wanted = SPAN_RULES | UNSAFE_RULES if unsafe else SPAN_RULES
    files = {}
    for file in run.own:
        rules = {rule for path in file.paths for rule in broken.get(path, ())}
        editor = editor_of(format_named(file.format)) if rules else None
        if editor and (fixable := rules & {*wanted, *editor.repairs}):
            files[file] = fixable
    return files
