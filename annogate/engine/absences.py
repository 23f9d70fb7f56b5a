"""Reporting the documents that one side lacks, and those that a change has emptied."""

from collections import Counter
from collections.abc import Iterable, Sequence

from annogate.engine.plan import Job, Plan
from annogate.findings import Log
from annogate.formats.reading import Reading
from annogate.matching import faults
from annogate.matching.documents import DocumentPair
from annogate.model import Document, Place
from annogate.paths import child, split_suffix


class Absences:
    """For one job. What a fault kept from being read has been reported once, and is not reported
    again as missing, or its partner as extra."""

    def __init__(self, plan: Plan, job: Job, log: Log) -> None:
        self._plan, self._job, self._log = plan, job, log
        self.has_more = False
        """The candidate has annotations beyond those of the pairs that `report` is given."""

    def report(
        self, pairs: Sequence[DocumentPair], bases: Sequence[Reading], owns: Sequence[Reading]
    ) -> None:
        job, mode, log = self._job, self._plan.mode, self._log
        if len(pairs) == 1 and pairs[0][0] and pairs[0][1] and pairs[0][1].entities:
            return  # The commonest job of all, in which nothing can be absent.
        old_size = sum(old.size for old, _ in pairs if old)
        news = [new for _, new in pairs if new]
        base_lost, own_lost = lost_parts(bases), lost_parts(owns)
        is_explained = bool(own_lost - base_lost if mode.follows_edits else own_lost)
        is_emptied = old_size and not (self.has_more or any(new.size for new in news))
        if job.same_file and mode.follows_edits and is_emptied:
            if not is_explained:
                log.add(faults.emptied_document(old_size), Place(job.candidate[0].path))
        elif job.same_file and not news:
            if not is_explained and pairs:
                fault = faults.missing_document(job.baseline[0].path, old_size)
                log.add(fault, Place(job.candidate[0].path))
        else:
            for old, new in pairs:
                if old and new:
                    if mode.follows_edits and _is_emptied(old, new) and not is_explained:
                        log.add(faults.emptied_document(old.size), new.place, new.name)
                elif old and not (is_explained and job.same_file):
                    log.add(faults.missing_document(old.title, old.size), self._home(old), old.name)
                elif new and mode.scores_additions and not (base_lost and job.same_file):
                    self._report_extra(new)

    def _report_extra(self, new: Document) -> None:
        if self._plan.mode.scores_omissions:
            self._log.add(faults.extra_document(new.size), new.place, new.name)
        else:
            self._log.add(faults.missing_document(new.title, new.size), new.place, new.name)

    def _home(self, missing: Document) -> Place:
        """Where the document would be, were it not missing."""
        plan, job = self._plan, self._job
        if job.same_file:
            return Place(job.candidate[0].path)
        if not plan.homes:
            return Place(missing.path)
        home = plan.homes[job.submission]
        if not plan.source.is_folder(home):
            return Place(home)
        file = next(each for each in job.baseline if each.path == missing.path)
        return Place(child(home, file.name + split_suffix(file.path)[1]))


def lost_parts(readings: Iterable[Reading]) -> Counter[int]:
    """The checksums of what faults kept from being read."""
    return Counter(part for each in readings for part in each.summary.lost)


def _is_emptied(old: Document, new: Document) -> bool:
    """To take a record's one annotation away, or those of one sentence, is an ordinary edit."""
    is_slight = old.is_record and (old.segmented or old.size == 1)
    return bool(old.size) and not new.size and not is_slight
