"""The work of one run over one corpus, cut into jobs that need nothing from each other."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct

from annogate.corpus.listing import File
from annogate.matching.criteria import Criteria
from annogate.mode import Mode
from annogate.outcome import Observer
from annogate.paths import split_suffix
from annogate.settings import Settings
from annogate.sources import Source


class Job(Struct, frozen=True, gc=False):
    """Files whose documents pair among themselves: mostly one from each side."""

    baseline: tuple[File, ...]
    candidate: tuple[File, ...]
    same_file: bool = True
    """There is one file on each side, and the two are versions of each other."""
    submission: int = 0
    """Which of several candidates it belongs to."""
    is_unchanged: bool = False
    """In a change: the baseline is the candidate, byte for byte, and need not be read."""
    is_pooled: bool = False
    """In a change: sentences or documents have moved among these files."""
    holds_both: bool = False
    """The candidate's one file holds the gold beside the predictions."""

    @property
    def name(self) -> str:
        return (self.baseline or self.candidate)[0].name


class Plan(Struct, frozen=True, kw_only=True):
    settings: Settings
    mode: Mode
    source: Source
    baseline_source: Source
    baseline_settings: Settings | None = None
    """Where the baseline is read in another way than the candidate."""
    homes: Sequence[str] = ()
    """For each candidate of system output, the file or folder where a missing document belongs."""
    scores: bool = True
    is_partial: bool = False
    """Only some of the candidate's files were asked for, so the baseline is not reported on."""
    observers: tuple[Observer, ...] = ()
    frequencies: Mapping[str, int] | None = None
    criteria: type[Criteria] = Criteria
    warnings_shown: int | None = None
    """As in `Machinery`."""


def jobs_alone(files: Iterable[File]) -> list[Job]:
    """One job for each file, with nothing to compare it with."""
    return [Job((), (file,), same_file=False) for file in files]


def pair_files(
    baseline: Sequence[File], candidate: Sequence[File], submission: int = 0
) -> list[Job]:
    """Pair files by name, then by name and suffix. The rest form one job, to pair by content."""
    jobs: list[Job] = []
    for with_suffix in (False, True):
        waiting: defaultdict[str, tuple[list[File], list[File]]] = defaultdict(lambda: ([], []))
        for side, files in enumerate((baseline, candidate)):
            for file in files:
                key = file.name + split_suffix(file.path)[1] if with_suffix else file.name
                waiting[key][side].append(file)
        baseline, candidate = [], []
        for olds, news in waiting.values():
            if len(olds) == 1 == len(news):
                jobs.append(Job((olds[0],), (news[0],), True, submission))
            else:
                baseline += olds
                candidate += news
    if baseline and candidate:
        return [*jobs, Job(tuple(baseline), tuple(candidate), False, submission)]
    jobs += [Job((file,), (), False, submission) for file in baseline]
    return jobs + [Job((), (file,), False, submission) for file in candidate]
