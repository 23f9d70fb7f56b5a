"""`annogate init`: settings for the corpora that are here, tried before they are written."""

import os
import sys
from contextlib import chdir
from pathlib import Path

from annogate.atomic import write_atomically
from annogate.cli.init.corpora import Survey, find_corpora
from annogate.cli.init.snippets import next_steps
from annogate.cli.init.trial import try_out
from annogate.cli.init.writing import settings_file
from annogate.cli.progress import Progress
from annogate.corpus.project import Project
from annogate.corpus.unread import NothingToRead
from annogate.errors import CannotJudge
from annogate.machinery import Machinery
from annogate.paths import relative
from annogate.sources.git import Repository
from annogate.wording import counted, listed, visible


def initialise() -> None:
    start, repository = os.getcwd(), Repository.around(".")
    existing = Project([], {}, Machinery()).file.path
    # Hooks and CI run at the repository's root, so that is where the settings must be.
    with chdir(repository.root if repository else start), Progress(sys.stderr) as progress:
        machinery = Machinery(may_spawn=True, progress=progress.advance)
        with Project([], {}, machinery, writes=True) as project:
            survey = find_corpora(project, relative(start))
            if existing:
                lines = [f"{existing} has annogate's settings already, and is left as it is."]
            else:
                lines = _set_up(project, survey, start)
    print("\n".join(map(visible, lines)))
    print(next_steps(survey.proposals), end="")


def _set_up(project: Project, survey: Survey, start: str) -> list[str]:
    errors = 0
    for each in list(survey.proposals):
        try:
            errors += try_out(project, each)
        except NothingToRead:  # Its readers found that its files hold no annotations after all.
            survey.proposals.remove(each)
            survey.unread.append(each.path)
    if not survey.proposals:
        raise CannotJudge(
            "there are no annotation files here that annogate is sure of. Run it in the corpus's "
            "repository, or write annogate.toml yourself, with `paths` and `format`."
        )
    has_old_faults = bool(errors and project.repository)
    path, data = settings_file(survey.proposals, has_old_faults=has_old_faults)
    try:
        write_atomically(Path(path).resolve(), data)
    except OSError as error:
        raise CannotJudge(f"{path} cannot be written: {error.strerror}.") from None

    lines = [f"Wrote the settings to {os.path.relpath(path, start)}:"]
    for each in survey.proposals:
        formats = listed(sorted({file.format for file in each.files}))
        against = f", scored against {each.baseline}" if each.baseline else ""
        lines.append(f"  {each.path}: {counted(len(each.files), 'file')} ({formats}){against}")
        if each.obstacle:
            lines.append(f"    Its threshold is commented out: {each.obstacle}.")
    if survey.predictions:
        lines.append(
            f"Left out, as their names say that they are predictions: {listed(survey.predictions)}"
        )
    if survey.unread:
        lines.append(f"Not checked, as annogate cannot read them: {listed(survey.unread)}")
    if errors:
        lines += ["", f"Found {counted(errors, 'error')}, which `annogate lint` lists."]
    if has_old_faults:
        lines += [
            'The settings have fail-on = "new", so faults that are already on the default branch',
            "do not fail a change. Take that line out once they are mended.",
        ]
    return lines
