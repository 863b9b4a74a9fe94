"""The work that a run folder lacks: fuse method by method, then score pair by pair."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path

from fusionmetrics._support.hashes import content_digest
from fusionmetrics._support.progress import progress
from fusionmetrics._support.threads import thread_count
from fusionmetrics._support.written_files import WrittenFiles
from fusionmetrics.benchmark import probe, reuse
from fusionmetrics.benchmark.plan import Plan
from fusionmetrics.benchmark.rows import KeptRow, MethodRow
from fusionmetrics.benchmark.storage.publishing import Publisher
from fusionmetrics.benchmark.storage.store import Generation, Store
from fusionmetrics.benchmark.workers.cluster import on_cluster
from fusionmetrics.benchmark.workers.dispatch import Executor, on_this_machine
from fusionmetrics.benchmark.workers.messages import Failed, Fused, Job, Outcome, Step, Task
from fusionmetrics.benchmark.workers.packing import packed
from fusionmetrics.benchmark.workers.pool import Pool
from fusionmetrics.errors import InputError
from fusionmetrics.images.writing import encode_image
from fusionmetrics.methods import Choice

_log = logging.getLogger("fusionmetrics")


@dataclass(frozen=True)
class Workers:
    """Where the work is done, as `run` describes it."""

    jobs: int | None = None
    timeout: float | None = None
    scheduler: str | None = None

    def start(self, job: Job, pool: Pool | None = None) -> AbstractContextManager[Executor]:
        if not self.scheduler:
            return on_this_machine(pool or Pool(job), self.jobs or thread_count())
        if pool:
            pool.close()
        return on_cluster(job, self.scheduler, self.jobs)


class Pipeline:
    """Each image and score is stored as it arrives. A failure is never stored."""

    def __init__(self, plan: Plan, files: WrittenFiles, workers: Workers) -> None:
        self.plan, self.files, self.store = plan, files, Store(files)
        self._workers = workers
        self._profile = packed(plan.profile, "One of your metrics").content
        #: By label and pair, the hash of each image that is in its place and up to date.
        self.images: dict[str, dict[str, str]] = {label: {} for label in plan.rows}
        self.failures: dict[tuple[str, str], Failed] = {}
        self.generations: dict[str, Generation] = {}
        for row in plan.rows.values():
            if isinstance(row, KeptRow):
                self._keep(row)
        paths = (plan.path(label, pair) for label in plan.rows for pair in plan.pairs_of(label))
        self.publisher = Publisher(files, dict.fromkeys(paths))

    def run(self) -> None:
        rows = self.plan.rows.values()
        isolated = [row for row in rows if isinstance(row, MethodRow) and row.is_isolated]
        # A worker that is running already may hold a GPU, so its method goes first.
        for row in sorted(isolated, key=lambda row: row.pool is None):
            self._fuse_alone(row)
        for other in rows:
            if not isinstance(other, KeptRow) and other not in isolated:
                self._gather_stored(other.label)
        self._score()

    def _keep(self, row: KeptRow) -> None:
        if (images := row.run.image_digests(row.label)) is None:
            raise InputError(
                f"--add cannot keep the row {row.label}: its images in {self.files.folder} are "
                "missing or have changed. Name its method again, or run into another folder and "
                "give both to `fusionmetrics report`."
            )
        self.images[row.label] = images

    def _fuse_alone(self, row: MethodRow) -> None:
        if not row.is_users and not self._gather_stored(row.label):
            return
        with self._workers.start(row.isolated_job(self._workers.timeout), row.pool) as executor:
            if row.uncopied:
                self._check_import(row.label, row.uncopied, executor)
            if row.is_users:
                self._choose_generation(row, executor)
            lacking = self._gather_stored(row.label)
            first = next(iter(self.plan.pairs))
            tasks = (self._task(pair, [Step(row.label, counted=pair == first)]) for pair in lacking)
            self._receive(executor.outcomes(tasks), f"Fusing with {row.label}", len(lacking))
            if row.is_users and self.images[row.label]:
                self._probe(row, executor)

    def _check_import(self, label: str, choice: Choice, executor: Executor) -> None:
        """A module that a worker imports afresh lacks what the caller has loaded into it."""
        pair = self.plan.dataset.pairs[0]
        here = encode_image(choice.fuse(*(source.read() for source in pair.sources)), ".png")
        there, *_ = executor.outcomes([self._task(pair.id, [Step(label, timed=False)])])
        if not (isinstance(there, Fused) and reuse.look_alike(here, there.png)):
            raise InputError(
                f"The module of {label} cannot be copied to the worker processes, and gives "
                "another image when it is imported afresh. Put all that sets it up into a file, "
                "and name it as file.py:function."
            )

    def _probe(self, row: MethodRow, executor: Executor) -> None:
        generation = self.generations[row.label]
        if generation.probe is None:
            outcomes = list(executor.outcomes([Task("", (), [Step(row.label, timed=False)])]))
            sample = probe.sample_of(it.png) if isinstance(it := outcomes[0], Fused) else ""
            self.generations[row.label] = generation = generation._replace(probe=sample)
            self.store.save_generation(row.key, generation)

    def _choose_generation(self, row: MethodRow, executor: Executor) -> None:
        """Go on with the stored results of a user's method only if they are seen to hold."""

        def fuse_again(pairs: list[str]) -> Iterator[Outcome]:
            return executor.outcomes(self._task(p, [Step(row.label, timed=False)]) for p in pairs)

        if not self.files.force and (generation := self.store.generation(row.key)):
            self.generations[row.label] = generation
            paths = {pair: self.files.find(self._key(row.label, pair)) for pair in self.plan.pairs}
            stored = {pair: self.files.folder / path for pair, path in paths.items() if path}
            if reuse.are_unchanged(generation.imported) and reuse.gives_the_same(
                stored, fuse_again
            ):
                return
            if stored:
                _log.warning(f"{row.label} has changed, so all its pairs are fused again.")
        self.generations[row.label] = self.store.new_generation(row.key)

    def _gather_stored(self, label: str) -> list[str]:
        """Put a row's stored images in their places. Returns the pairs that have none."""
        lacking = []
        for pair in self.plan.pairs_of(label):
            path, key = self.plan.path(label, pair), self._key(label, pair)
            if not self.files.is_current(path, key):
                self.publisher.set_aside(path)
                if not (elsewhere := self.files.find(key)):
                    lacking.append(pair)
                    continue
                self.files.write(path, (self.files.folder / elsewhere).read_bytes(), key)
            self.images[label][pair] = self.files.digest(path) or ""
        return lacking

    def _score(self) -> None:
        """One task for each pair. Our methods that need no GPU fuse here, on sources read once."""
        plan = self.plan
        steps = {pair: found for pair in plan.pairs if (found := list(self._steps(pair)))}
        if not steps:
            return
        # In opposite orders, two workers compile different kernels, and find the rest in the cache.
        for pair in list(steps)[1::2]:
            steps[pair] = [step._replace(metrics=step.metrics[::-1]) for step in steps[pair][::-1]]
        rows = [row for row in plan.rows.values() if isinstance(row, MethodRow)]
        shared = [row for row in rows if not row.is_isolated]
        methods = {row.label: row.packed for row in shared}
        digests = {row.label: row.description.digest for row in shared}
        job = Job(methods, self._profile, plan.jpeg, self._workers.timeout, digests)
        with self._workers.start(job) as executor:
            # Where there are too few pairs to keep every core busy, a pair's steps are shared out.
            shares = max(1, executor.workers() // len(steps))
            tasks = (
                self._task(pair, [self._with_image(pair, step) for step in own[first::shares]])
                for pair, own in steps.items()
                for first in range(min(shares, len(own)))
            )
            total = sum(map(len, steps.values()))
            self._receive(executor.outcomes(tasks), f"Scoring {plan.name}", total)

    def _steps(self, pair: str) -> Iterator[Step]:
        plan, keys = self.plan, self.plan.score_keys(pair)
        for label, method in plan.methods.items():
            if pair in plan.absent[label] or (label, pair) in self.failures:
                continue
            image = self.images[label].get(pair)
            known = self.store.scores(plan.pairs[pair].digest, image) if image else {}
            # What a user's metric depends on cannot be seen, so its values are never used again.
            metrics = tuple(
                each.key
                for each in plan.profile.conventions
                if keys[each.key] not in known or not each.metric.built_in
            )
            if metrics:
                result = plan.results.get(label, {}).get(pair)
                yield Step(label, metrics, result, send=not image, control=method.control)

    def _with_image(self, pair: str, step: Step) -> Step:
        if step.send or step.result:
            return step
        return step._replace(png=self._file(step.label, pair).read_bytes())

    def _receive(self, outcomes: Iterable[Outcome], what: str, total: int) -> None:
        if total:
            _log.warning(f"{what}: {total} result{'s' * (total > 1)} to compute.")
        with progress(what, total) as advance:
            for outcome in outcomes:
                label, pair = outcome.label, outcome.pair
                if isinstance(outcome, Fused):
                    self._store_image(outcome)
                    continue
                if isinstance(outcome, Failed):
                    self.failures[label, pair] = outcome
                elif outcome.values:
                    keys = self.plan.score_keys(pair)
                    values = {keys[metric]: value for metric, value in outcome.values.items()}
                    sources = self.plan.pairs[pair].digest
                    self.store.add_scores(sources, self.images[label][pair], values)
                advance()

    def _store_image(self, fused: Fused) -> None:
        label, pair, row = fused.label, fused.pair, self.plan.rows[fused.label]
        generation = self.generations.get(label)
        if generation and isinstance(row, MethodRow):
            for file, now in fused.imported.items() - generation.imported.items():
                if generation.imported.setdefault(file, now) != now:
                    raise InputError(f"{file} has changed since the run began. Run again.")
                self.store.save_generation(row.key, generation)
        key = self._key(label, pair)
        self.store.add_making(key, fused.making)
        self.files.write(self.plan.path(label, pair), fused.png, key)
        self.images[label][pair] = content_digest(fused.png)

    def _key(self, label: str, pair: str) -> str:
        """Stands for all that decides an image."""
        row = self.plan.rows[label]
        maker = row.key if isinstance(row, MethodRow) else self.plan.results[label][pair].digest
        generation = self.generations[label].id if label in self.generations else ""
        return self.plan.pairs[pair].digest + maker + generation

    def _task(self, pair: str, steps: list[Step]) -> Task:
        return Task(pair, self.plan.sources[pair], steps, self.plan.truths.get(pair))

    def _file(self, label: str, pair: str) -> Path:
        return self.files.folder / self.plan.path(label, pair)
