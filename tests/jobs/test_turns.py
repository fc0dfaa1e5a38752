"""The order in which a worker starts jobs, and how long jobs give way to short ones."""

import threading
from types import SimpleNamespace

import pytest
from django.db import OperationalError, transaction

from annotation.accounts.models import Account
from annotation.jobs import attempts, pausing, tasks
from annotation.jobs.models import Job
from annotation.jobs.tasks import task
from annotation.jobs.turns import Turns
from annotation.projects.models import Member, Project
from annotation.projects.roles import Role
from evaluation.stats import pauses
from evaluation.stats.ratings import batches


@task("Ranking")
def rank(attempt):
    attempt.finish()


@task("Agreeing")
def agree(attempt):
    attempt.finish()


@task("Importing", exclusive=True)
def load(attempt):
    attempt.finish()


@task("Asking a server", waits=True)
def ask(attempt):
    attempt.finish()


class Worker:
    """Names each job after its project, with a number: a1, a2, b1."""

    def __init__(self):
        self.turns, self.names, self.running = Turns(), {}, {}

    def queue(self, kind, slugs, username="lea"):
        account = Account.objects.get_or_create(username=username)[0]
        for slug in slugs:
            project = Project.objects.get_or_create(slug=slug, name=slug)[0]
            member = Member.objects.get_or_create(
                project=project, account=account, name=username, role=Role.LEAD
            )[0]
            job = kind.start(member)
            self.names[job.pk] = f"{slug}{project.jobs.count()}"

    def fill(self):
        """Starts all that there is room for."""
        started = {self.names[turn.job]: turn for turn in iter(self.turns.take, None)}
        self.running |= started
        return " ".join(started)

    def end(self, name):
        turn = self.running.pop(name)
        attempts.run(turn.job)
        self.turns.give_back(turn)
        return self.fill()


@pytest.fixture
def worker(db, settings):
    settings.WORKER_THREADS = 3
    return Worker()


def test_a_long_queue_leaves_room_for_other_projects_and_other_kinds_of_job(worker):
    worker.queue(rank, "a" * 20)
    assert worker.fill() == "a1 a2 a3"
    worker.queue(agree, "aab")
    assert worker.fill() == "b1 a21"
    worker.queue(agree, "bcde")
    assert worker.fill() == "c1 d1"
    assert worker.end("a1") == "e1"


@pytest.mark.parametrize("length", [2, 10])
def test_a_job_in_a_full_worker_gets_the_next_thread_however_long_the_other_queues(worker, length):
    worker.queue(rank, "abcdefg" * length)
    assert worker.fill() == "a1 b1 c1 d1 e1 f1 g1"
    worker.queue(load, "z")
    assert [worker.end(name) for name in ("a1", "b1", "z1")] == ["z1", "a2", "b2"]


def test_imports_leave_threads_free(worker):
    worker.queue(load, "abcdefg")
    assert worker.fill() == "a1 b1 c1 d1 e1"
    worker.queue(agree, "z")
    assert worker.fill() == "z1"


def test_a_projects_members_take_turns(worker):
    worker.queue(rank, "a" * 5)
    worker.fill()
    worker.queue(rank, "a", username="moe")
    assert worker.end("a1") == "a6"


def test_jobs_in_a_lane_run_in_order_and_one_at_a_time_also_across_workers(worker):
    worker.queue(load, "aa")
    assert worker.fill() == "a1"
    first, second = Job.objects.order_by("created_at")
    elsewhere = attempts.claim(first.pk)
    assert (Turns().take(), attempts.claim(second.pk)) == (None, None)
    elsewhere.run()
    assert worker.end("a1") == "a2"


def test_jobs_that_wait_on_a_server_have_their_own_room_and_share_it(worker):
    worker.queue(ask, "a" * 10)
    assert worker.fill() == "a1 a2 a3 a4 a5 a6 a7 a8"
    worker.queue(ask, "b")
    worker.queue(rank, "aa")
    assert worker.fill() == "b1 a11 a12"


@pytest.fixture
def messages(worker, monkeypatch):
    sent = []
    monkeypatch.setattr(tasks, "turns", worker.turns)
    monkeypatch.setattr(tasks, "send_to_broker", lambda: sent.append("message"))
    return sent


def test_a_message_runs_one_job_and_calls_for_the_next(worker, messages):
    worker.queue(load, "aa")
    for done in (1, 2, 2):
        tasks.run_next_job()
        assert (Job.objects.filter(state="done").count(), len(messages)) == (done, 1)


def test_a_job_that_cannot_be_claimed_gives_its_thread_back(worker, messages, monkeypatch):
    def claim(job):
        raise OperationalError("database or disk is full")

    monkeypatch.setattr(attempts, "claim", claim)
    monkeypatch.setattr(tasks, "SECONDS_AFTER_OUTAGE", 0)
    worker.queue(rank, "a")
    tasks.run_next_job()
    assert worker.fill() == "a1"


def test_a_job_that_waits_on_a_server_leaves_the_pool_free(worker, messages, monkeypatch):
    threads, started, answered = [], threading.Event(), threading.Event()

    def run(job):
        threads.append(threading.current_thread())
        started.set()
        answered.wait()

    monkeypatch.setattr(attempts, "run", run)
    monkeypatch.setattr(tasks, "call_for_next_job", lambda: True)
    worker.queue(ask, "a")
    tasks.run_next_job()
    started.wait()
    answered.set()
    threads[0].join()
    assert worker.fill() == "a1"


@pytest.fixture
def clock(transactional_db, monkeypatch):
    """It moves only as this thread's job pauses. `new_job` begins one on another thread."""
    clock = SimpleNamespace(now=0, on_sleep=lambda: None)

    def sleep(seconds):
        clock.now += 0.25
        clock.on_sleep()

    def new_job():
        pausing._by_thread[0] = pausing.Work(clock.now, clock.now + pausing.SHORT_SECONDS)

    clock.new_job = new_job
    monkeypatch.setattr(pausing, "monotonic", lambda: clock.now)
    monkeypatch.setattr(pausing, "sleep", sleep)
    monkeypatch.setattr(pausing, "_by_thread", {})
    monkeypatch.setattr(pauses, "handlers", [pausing.give_way])
    with pausing.working(short_for=pausing.SHORT_SECONDS):
        yield clock


STEPS = {
    "query": Job.objects.exists,
    "progress": lambda: attempts.Attempt(Job()).progress(0.5),
    "batch": lambda: next(batches([1])),
}


@pytest.mark.parametrize("step", STEPS.values(), ids=STEPS)
def test_a_long_job_pauses_until_a_new_one_has_ended_or_proved_long(clock, step):
    clock.now = 10
    clock.new_job()
    step()
    assert clock.now == 12

    clock.new_job()
    clock.on_sleep = lambda: pausing._by_thread.pop(0)
    step()
    assert clock.now == 12.25


def test_neither_a_short_job_nor_one_in_a_transaction_pauses(clock):
    clock.now = 1
    clock.new_job()
    Job.objects.exists()
    assert clock.now == 1

    with transaction.atomic():
        clock.now = 10
        clock.new_job()
        Job.objects.exists()
    assert clock.now == 10


def test_a_stream_of_short_jobs_takes_half_of_a_long_ones_time_at_most(clock):
    clock.now, clock.on_sleep = 10, clock.new_job
    clock.new_job()
    pausing.give_way()
    assert clock.now == 20
