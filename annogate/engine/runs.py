"""One pass over one corpus: list its files, lay out the jobs, and run them."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence

from msgspec import Struct, structs

from annogate.changes.moves import Moves, follow_sentences
from annogate.corpus.listing import File, Lister, Listing
from annogate.corpus.past import formats_at_base, past_listing, past_settings
from annogate.corpus.project import Project
from annogate.corpus.selection import Corpus
from annogate.corpus.unread import UnreadFile, nothing_to_read
from annogate.engine.change_jobs import change_jobs, pooled
from annogate.engine.main_column import MAIN_COLUMN, common_main_column, require_column
from annogate.engine.plan import Job, Plan, jobs_alone, pair_files
from annogate.engine.results import Results
from annogate.engine.workers import run_jobs
from annogate.errors import CannotJudge
from annogate.findings import Log, one_for_each_cause
from annogate.formats.faults import refused_file, unread_file
from annogate.formats.read import read_file
from annogate.formats.reading import Reading, Side
from annogate.matching.partial_credit import frequency_key
from annogate.mode import ALONE, CHANGE, OUTPUT, Mode
from annogate.model import Document, Place
from annogate.outcome import Observer, Read, Unread
from annogate.paths import covers, split_suffix
from annogate.settings import OPTIONS, Settings
from annogate.settings.options import READING_KEYS
from annogate.sources import MissingContent, Source
from annogate.sources.revision import Revision


class Run(Struct, kw_only=True):
    mode: Mode
    own: list[File]
    """The candidate's files."""
    gold: list[File] = []
    """The baseline's files, where they are reported on too."""
    results: Results
    unread_files: list[UnreadFile] = []
    observers: tuple[Observer, ...] = ()
    past: Listing | None = None
    """In a change: the corpus at the base."""
    moves: Moves | None = None
    pools: dict[str, str] = {}
    """In a change: the same name for each of the files among which sentences have moved."""

    @property
    def files(self) -> list[str]:
        unread = {each.path for each in self.results.unread}
        return [file.path for file in (*self.own, *self.gold) if file.path not in unread]

    @property
    def read(self) -> list[Read]:
        return list(self.results.read.values())

    @property
    def main_column(self) -> str | None:
        """The one that was chosen for the whole corpus, if its files disagreed."""
        return next((each.choices.get(MAIN_COLUMN) for each in self.read), None)

    @property
    def unread(self) -> list[Unread]:
        return [Unread(each.path, each.cause) for each in self.unread_files]


class Runner(Struct, frozen=True):
    project: Project
    corpus: Corpus
    scores: bool = True
    """False for a run that only lints."""
    observers: tuple[Observer, ...] = ()

    def alone(self, source: Source | None = None) -> Run:
        source = source or self.project.source
        own = self._own_listing(source)
        if own.unread and self.project.in_hook and (known := self._committed_formats()):
            own = self._own_listing(source, known)
        return self._finish(self._plan(ALONE, source, source), jobs_alone(own.files), own)

    def one_file(self) -> Run:
        """Files that hold the gold beside the predictions."""
        source = self.project.source
        own = self._own_listing(source)
        jobs = [Job((), (file,), same_file=False, holds_both=True) for file in own.files]
        settings = self.corpus.settings
        plan = self._plan(OUTPUT, source, source, structs.replace(settings, **settings.gold))
        return self._finish(plan, jobs, own)

    def change(self, revision: Revision) -> Run:
        project, corpus = self.project, self.corpus
        before = past_settings(project, corpus, revision)
        # A file that the change has ruined is still what it was, and so is a fault and no absence.
        own = self._own_listing(project.source, formats_at_base(corpus, before, revision))
        past = past_listing(project, corpus, before, revision, own.files)
        plan = self._plan(CHANGE, project.source, revision, before)

        def lay_out(*, any_may_differ: bool) -> list[Job]:
            return change_jobs(
                past.files, own.files, project.source, revision, any_may_differ=any_may_differ
            )

        jobs = lay_out(any_may_differ=before != corpus.settings)
        results = self._results(plan, jobs)
        if any(job.is_unchanged for job in jobs) and results.consulted & revision.changed:
            jobs = lay_out(any_may_differ=True)
            results = self._results(plan, jobs)
        moves = follow_sentences(results.edits)
        if joined := pooled(jobs, moves.moved):
            # The first run's edits stay, since a pool no longer knows each file's partner.
            jobs = joined
            results = structs.replace(self._results(plan, jobs), edits=results.edits)

        # A text whose annotations the change took away is reported as a missing document.
        if self.scores:
            were = {path for file in past.files for path in file.paths}
            own.notices = [(path, fault) for path, fault in own.notices if path not in were]
        run = self._run(plan, results, own)
        _settle_past(past, results)
        run.past, run.moves, run.pools = past, moves, _pool_names(jobs)
        return run

    def against(
        self,
        submissions: Sequence[Sequence[str]],
        mode: Mode = OUTPUT,
        source: Source | None = None,
        gold_source: Source | None = None,
    ) -> Run:
        """Score each submission, which is a list of paths, against the `baseline` setting."""
        settings, only = self.corpus.settings, self.corpus.only
        source, gold_source = source or self.project.source, gold_source or self.project.source
        assert settings.baseline
        gold_settings = structs.replace(settings, **settings.gold)
        gold = Lister(gold_source, gold_settings).required([settings.baseline], "the baseline ")
        is_one_file = len(gold.files) == 1 and gold_source.is_file(settings.baseline)
        known = {file.name + split_suffix(file.path)[1]: file.format for file in gold.files}

        jobs, everyone = [], Listing()
        for number, paths in enumerate(submissions):
            if len(gold.files) == 1 == len(paths):
                known[paths[0]] = gold.files[0].format
            lister = Lister(source, settings, discovering=self.corpus.is_discovered, expected=known)
            own = _submission(lister, paths, is_only=len(submissions) == 1)
            wanted = gold.files
            if only:
                own.files = [
                    f for f in own.files if any(covers(p, q) for p in only for q in f.paths)
                ]
                names = {file.name for file in own.files}
                wanted = wanted if len(wanted) == 1 else [f for f in wanted if f.name in names]
            if mode.is_model and own.files:  # A model leaves its input, such as texts, beside them.
                own.notices = []
            everyone.add(own)
            if len(own.files) == 1 == len(wanted) and (is_one_file or source.is_file(paths[0])):
                jobs.append(Job((wanted[0],), (own.files[0],), True, number))
            elif own.files:
                jobs += pair_files(wanted, own.files, number)
        plan = structs.replace(
            self._plan(mode, source, gold_source, gold_settings),
            homes=[paths[0] for paths in submissions],
            is_partial=bool(only),
        )
        return self._finish(plan, jobs, everyone, None if only else gold)

    def documents(self, paths: Sequence[str], what: str, source: Source) -> Iterator[Document]:
        """Read other files under the corpus's settings. Their faults are not reported."""
        settings = self.corpus.settings
        files = Lister(source, settings).required(paths, what).files
        yield from quietly_read(files, source, settings)

    def _committed_formats(self) -> dict[str, str]:
        """A hook passes over files of no known format, but not one that the commit has ruined."""
        repository = self.project.repository
        has_commit = repository and repository.commit("HEAD")
        revision = self.project.revision("HEAD") if has_commit else None
        return formats_at_base(self.corpus, self.corpus.settings, revision) if revision else {}

    def _own_listing(self, source: Source, known: Mapping[str, str] | None = None) -> Listing:
        corpus, in_hook = self.corpus, self.project.in_hook
        paths = corpus.only or corpus.settings.paths
        # A hook is handed files of every kind; what the settings name is no guess, though.
        is_handed = in_hook and not set(corpus.only) <= set(corpus.settings.paths)
        discovering = corpus.is_discovered or is_handed
        lister = Lister(source, corpus.settings, discovering=discovering, known=known)
        if in_hook and not self.scores and (corpus.is_discovered or corpus.only):
            return lister.listing(paths)
        return lister.required(paths)

    def _plan(
        self,
        mode: Mode,
        source: Source,
        baseline_source: Source,
        baseline_settings: Settings | None = None,
    ) -> Plan:
        settings, machinery = self.corpus.settings, self.project.machinery
        if source is self.project.source:
            _require_companions(settings, source)
        return Plan(
            settings=settings,
            mode=mode,
            source=source,
            baseline_source=baseline_source,
            baseline_settings=baseline_settings,
            scores=self.scores and mode.scores,
            observers=self.observers,
            frequencies=self._frequencies(),
            # Old faults are not shown, and which are old is known only later.
            warnings_shown=None if settings.fail_on == "new" else machinery.warnings_shown,
        )

    def _frequencies(self) -> Mapping[str, int] | None:
        settings = self.corpus.settings
        if not (settings.train and self.scores):
            return None
        frequencies = Counter(
            frequency_key(entity, document.text or "")
            for document in self.documents(
                [settings.train], "the training corpus ", self.project.source
            )
            for entity in document.entities
            if not settings.labels or settings.lists(entity.label, settings.labels)
        )
        if not frequencies:
            raise CannotJudge(f"the training corpus {settings.train} has no entities. Lint it.")
        return frequencies

    def _results(self, plan: Plan, jobs: list[Job]) -> Results:
        """Run the jobs; and once more, if the files disagree on which column is the main one."""
        results = run_jobs(plan, jobs, self.project.machinery, self.project.cache_folder)
        reads = results.read.values()
        if plan.settings.main_column:
            if not self.corpus.only:
                require_column(reads, plan.settings.main_column)
        elif len(reads) > 1:
            sides = (job.baseline if plan.mode.lints_baseline else job.candidate for job in jobs)
            if column := common_main_column(reads, {file.path for side in sides for file in side}):
                results = self._results(_with_main_column(plan, column), jobs)
                for read in results.read.values():
                    read.choices = read.choices | {MAIN_COLUMN: column}
        return results

    def _finish(
        self, plan: Plan, jobs: list[Job], own: Listing, gold: Listing | None = None
    ) -> Run:
        return self._run(plan, self._results(plan, jobs), own, gold)

    def _run(self, plan: Plan, results: Results, own: Listing, gold: Listing | None = None) -> Run:
        gold = gold or Listing()
        run = Run(
            mode=plan.mode,
            own=own.files,
            gold=gold.files,
            results=results,
            observers=self.observers,
        )
        unread = [e for e in (*own.unread, *gold.unread) if e.path not in results.consulted]
        run.unread_files = list(dict.fromkeys([*unread, *results.unread]))
        self._refuse_if_unread(run)
        log = Log(plan.settings.rules)
        for path, fault in (*own.notices, *gold.notices):
            if path not in results.consulted:
                log.add(fault, Place(path))
        suspects = [each for each in run.unread_files if each.may_hold_annotations]
        for path, fault in one_for_each_cause([(e.path, unread_file(e.cause)) for e in suspects]):
            log.add(fault, Place(path))
        results.findings += log.findings
        return run

    def _refuse_if_unread(self, run: Run) -> None:
        """A reader may find, where the listing could not, that a file is not in its format."""
        unread, settings = run.results.unread, self.corpus.settings
        if not unread or (self.project.in_hook and not self.scores):
            return
        paths = self.corpus.only or settings.paths
        for each in unread:
            if each.path in (*paths, settings.baseline):
                raise CannotJudge(f"{each.path} cannot be read: {each.cause}. Name another file.")
        for side in (run.own, run.gold):
            if side and {file.path for file in side}.isdisjoint(run.files):
                raise nothing_to_read(paths, "", unread)


def quietly_read(files: Iterable[File], source: Source, settings: Settings) -> Iterator[Document]:
    """The files' documents. Their faults are not reported."""
    side = Side(source, settings)
    for file in files:
        yield from read_file(Reading(side, file.path), file.format)


def _require_companions(settings: Settings, source: Source) -> None:
    for key in READING_KEYS:
        path = OPTIONS[key].kind.holds_paths and settings.value(key)
        if path and not (source.is_file(path) or source.is_folder(path)):
            raise CannotJudge(f"{key} is {path}, which is not a file in the project. Correct it.")


def _settle_past(past: Listing, results: Results) -> None:
    """Keep the optional files that turned out to be the corpus's past, and give up on those that
    could not be read."""
    taken = {edit.file.path for edit in results.edits if edit.is_old}
    past.files = [file for file in past.files if not file.is_optional or file.path in taken]
    for file in list(past.files):
        if cause := results.unread_bases.get(file.path):
            past.give_up(file, cause)


def _pool_names(jobs: Iterable[Job]) -> dict[str, str]:
    return {
        path: job.name
        for job in jobs
        if job.is_pooled
        for file in (*job.baseline, *job.candidate)
        for path in file.paths
    }


def _with_main_column(plan: Plan, column: str) -> Plan:
    own, base = (
        structs.replace(each, main_column=column)
        for each in (plan.settings, plan.baseline_settings or plan.settings)
    )
    return structs.replace(plan, settings=own, baseline_settings=base)


def _submission(lister: Lister, paths: Sequence[str], *, is_only: bool) -> Listing:
    """Of several submissions, one that cannot be read is a finding and stops nothing."""
    try:
        return lister.required(paths)
    except CannotJudge as refusal:
        if is_only or isinstance(refusal, MissingContent):
            raise
        return Listing(notices=[(paths[0], refused_file(refusal))])
