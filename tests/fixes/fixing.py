"""Fixing the working directory, with the check that every test wants: a second fix does nothing."""

from pathlib import Path

from annogate.corpus.project import Project
from annogate.fixes.run import fix_corpora
from annogate.machinery import Machinery
from tests.support import write


def fix(*paths, unsafe=False, **settings):
    runs = []
    for _ in range(2):
        with Project(paths or ["."], settings, Machinery(jobs=1)) as project:
            runs.append(fix_corpora(project, paths or ["."], preview=False, unsafe=unsafe))
    assert not runs[1].paths
    return runs[0]


def read(path):
    return Path(path).read_bytes().decode()


def fixed(path, content, **options):
    write(".", {path: content})
    fix(path, **options)
    return read(path)


def fixed_ann(text, ann, **options):
    write(".", {"d.txt": text})
    result = fixed("d.ann", ann, **options)
    assert read("d.txt") == text
    return result
