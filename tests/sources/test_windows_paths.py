"""The places where sources compare paths, under Windows' rules."""

import ntpath
import os
from contextlib import contextmanager

import pytest

from annogate.paths import covers, is_within
from annogate.settings.loading import check_overrides
from annogate.sources import Unreadable
from annogate.sources.git import Repository
from annogate.sources.worktree import WorkTree

ROOT = r"C:\Work\repo"


@contextmanager
def windows(working_directory, links=()):
    """`links` leads from a link to its target."""

    def realpath(path):
        return dict(links).get(ntpath.abspath(path), ntpath.abspath(path))

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(os, "path", ntpath)
        patch.setattr(os, "sep", "\\")
        patch.setattr(os, "getcwd", lambda: working_directory)
        patch.setattr(ntpath, "realpath", realpath)
        yield


@pytest.mark.parametrize(
    ("path", "is_inside"),
    [
        ("c/d.ann", True),
        ("c:/work/REPO/c", True),
        (ROOT, True),
        ("../other", False),
        (r"C:\Work\repository", False),
        ("D:/Work/repo/c", False),
    ],
)
def test_what_a_repository_contains(path, is_inside):
    with windows(ROOT):
        repository = Repository(ROOT)
        found = repository.contains(path), not repository.inner_path(path).startswith("../")
    assert found == (is_inside, is_inside)


@pytest.mark.parametrize(
    ("here", "outer"),
    [
        (ROOT, "c/d.ann"),
        (rf"{ROOT}\c", "d.ann"),
        (rf"{ROOT}\docs", "../c/d.ann"),
        (r"C:\Work", "repo/c/d.ann"),
        (r"D:\Elsewhere", "C:/Work/repo/c/d.ann"),
    ],
)
def test_paths_from_the_root_and_back(here, outer):
    with windows(here):
        repository = Repository(ROOT)
        found = repository.outer_path("c/d.ann"), repository.inner_path(outer)
    assert found == (outer, "c/d.ann")


@pytest.mark.parametrize("target", [r"C:\Users\me", r"D:\data", rf"{ROOT}\.GIT"])
def test_naming_a_committed_link_does_not_open_what_it_leads_to(target):
    with windows(ROOT, {rf"{ROOT}\c": target}):
        tree = WorkTree(Repository(ROOT), named=["c", "E:/gold"])
        tree.require_inside("E:/gold/d.ann")
        tree.require_inside("other/d.ann")
        with pytest.raises(Unreadable, match="outside the project"):
            tree.require_inside("c")


@pytest.mark.parametrize("path", ["D:/gold/d.ann", "../d.ann"])
def test_the_working_directory_holds_nothing_of_another_drive(path):
    with windows(ROOT):
        found = is_within(path, "."), covers(".", path), covers(".", "c/d.ann")
    assert found == (False, False, True)


def test_a_folder_is_excluded_with_either_slash():
    with windows(ROOT):
        found = check_overrides({"exclude": [r"c\raw", "c/old", "*.bak"]})
    assert found == {"exclude": ("c/raw", "c/old", "*.bak")}
