"""The steps of CONTRIBUTING.md, followed in a copy of the project."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import annogate
from tests.support import ROOT, write

GUIDE = (ROOT / "CONTRIBUTING.md").read_text(encoding="utf-8")

FORMAT = '''
from annogate.findings import Fault, rule
from annogate.formats import Format, Likeness
from annogate.model import Document, Entity, Place


@rule("error")
def long_cue(cue):
    """A cue is longer than `longest-cue`.

    Bad:
        cue nevertheless

    Good:
        cue not
    """
    return Fault("this cue is too long", "Shorten it.", cue)


class Cues(Format):
    name = "cues"
    title = "Cues"
    own_suffixes = (".cues",)
    rule_modules = (__name__,)

    def likeness(self, head, settings):
        return Likeness.CERTAIN if head.startswith("cue ") else Likeness.NO

    def read(self, reading):
        for number, line in enumerate(reading.lines(), 1):
            _, cue, text = line.rstrip().split(" ", 2)
            if len(cue) > reading.settings.longest_cue:
                reading.report(long_cue(cue), number)
            start, place = text.index(cue), Place(reading.path, number)
            yield Document(
                path=reading.path,
                text=text,
                entities=[],
                added={"cues": [Entity(start, start + len(cue), "Negation")]},
                is_record=True,
                locate=lambda layer, index, place=place: place,
            )
'''
LAYER = """
from annogate.layers import Layer
from annogate.matching.pairs import Matching
from annogate.multisets import surplus


class Cues(Layer):
    def match(self, sides):
        gold = sides.pair.baseline.annotations(self.name)
        own = sides.pair.candidate.annotations(self.name)
        return Matching(gold, own, surplus(gold, own), surplus(own, gold))

    def errors(self, matching):
        return [("missed", each, None) for each in matching.missed()]
"""
REPORT = """
def render(outcome):
    return f"passed: {outcome.passed}"
"""
SETTING = """
    longest_cue: Annotated[int, _reading("Input", options.COUNT, "The longest cue.")] = 9
"""


def insert(path, after, line):
    text = path.read_text(encoding="utf-8")
    assert after in text
    path.write_text(text.replace(after, after + line, 1), encoding="utf-8")


def run(project, *arguments):
    environment = os.environ | {"PYTHONPATH": str(project)}
    command = [sys.executable, *arguments]
    return subprocess.run(command, cwd=project, env=environment, capture_output=True, text=True)


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    """With one more format, rule, setting, layer and report."""
    root = tmp_path_factory.mktemp("project")
    package = root / "annogate"
    shutil.copytree(Path(annogate.__file__).parent, package)
    for name in ("docs", "schemas"):
        shutil.copytree(ROOT / name, root / name)
    write(package, {"formats/cues/__init__.py": FORMAT, "layers/cues.py": LAYER})
    write(package, {"reports/brief.py": REPORT})
    insert(package / "formats/registry.py", "BUILT_IN = {\n", '    "cues": "cues:Cues",\n')
    insert(package / "layers/__init__.py", "KINDS: Final = {\n", '    "cues": "cues:Cues",\n')
    insert(package / "reports/__init__.py", "REPORTS = {\n", '"brief": Report("brief", "Short."),')
    insert(package / "formats/settings.py", '] = "conlleval"\n', SETTING)
    done = run(root, "docs/generate.py")
    assert done.returncode == 0, done.stderr
    gold = "cue not It is not so.\ncue never I never went, not once.\n"
    write(root, {"gold.cues": gold, "system.cues": gold.replace("cue never", "cue not")})
    return root


def test_the_guide_names_only_what_exists():
    paths = re.findall(r"`(?:python |bash )?((?:[\w.]+/)+[\w.]*)`", GUIDE)
    assert len(paths) > 10
    assert [each for each in paths if not (ROOT / each).exists()] == []


def test_a_new_rule_and_a_new_setting_are_in_the_manual_and_the_schema(project):
    assert "### long-cue" in (project / "docs/rules.md").read_text(encoding="utf-8")
    for path in ("docs/settings.md", "schemas/settings.schema.json"):
        assert "longest-cue" in (project / path).read_text(encoding="utf-8")


def test_a_new_format_is_found_and_linted_under_the_new_setting(project):
    assert run(project, "-m", "annogate", "lint", "gold.cues").returncode == 0
    done = run(project, "-m", "annogate", "lint", "gold.cues", "--longest-cue", "3")
    assert done.returncode == 1
    assert re.search(r"gold.cues:2\b.*long-cue", done.stdout)


@pytest.mark.parametrize(("least", "passed"), [("0.5", True), ("0.6", False)])
def test_a_new_layer_is_gated_and_a_new_report_has_its_flag(project, least, passed):
    flags = ["--layer", f"cues.min-f1={least}", "--brief", f"brief-{least}.txt"]
    done = run(project, "-m", "annogate", "score", "gold.cues", "system.cues", *flags)
    assert done.returncode == (0 if passed else 1), done.stderr
    assert (project / f"brief-{least}.txt").read_text() == f"passed: {passed}"
