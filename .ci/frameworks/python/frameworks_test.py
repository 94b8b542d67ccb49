"""Celery and RQ with workers in processes of their own, and redis-py's lock and subscriptions."""

import subprocess
import sys
import time
import unittest
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import celery
import redis
import rq
import rq.command

import jobs

PATIENCE_SECONDS = 120


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not condition():
        if time.monotonic() > deadline:
            raise TimeoutError("waited in vain")
        time.sleep(0.05)


def start_worker(test_class, *arguments):
    worker = subprocess.Popen([sys.executable, "-m", *arguments], stdout=subprocess.DEVNULL)
    test_class.addClassCleanup(worker.wait)
    test_class.addClassCleanup(worker.terminate)
    return worker


class CeleryTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        start_worker(cls, "celery", "--app=jobs", "worker", "--concurrency=2", "--task-events")

    def test_chord_of_many_tasks(self):
        squares = celery.chord(jobs.multiply.s(n, n) for n in range(50))(jobs.total.s())
        self.assertEqual(squares.get(PATIENCE_SECONDS), sum(n * n for n in range(50)))

    def test_chain_after_a_countdown(self):
        chain = jobs.multiply.s(2, 3).set(countdown=0.2) | jobs.multiply.s(7)
        self.assertEqual(chain().get(PATIENCE_SECONDS), 42)

    def test_retries_and_failures(self):
        self.assertEqual(jobs.succeed_at_third_try.delay().get(PATIENCE_SECONDS), 2)
        with self.assertRaisesRegex(ValueError, "refused"):
            jobs.refuse.delay().get(PATIENCE_SECONDS)

    def test_remote_control(self):
        wait_until(lambda: jobs.app.control.ping(limit=1))


class RqTest(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        cls.client = redis.Redis.from_url(jobs.URL)
        cls.queue = rq.Queue(connection=cls.client)
        cls.worker = start_worker(cls, "rq.cli", "worker", "--with-scheduler", "--name=one", f"--url={jobs.URL}")

    def result_of(self, job):
        wait_until(lambda: job.get_status() == "finished")
        return job.return_value(refresh=True)

    def test_jobs_and_their_dependencies(self):
        first = [self.queue.enqueue(jobs.add, n, 1) for n in range(10)]
        self.assertEqual(self.result_of(self.queue.enqueue(jobs.add, 40, 2, depends_on=first)), 42)
        self.assertEqual([self.result_of(job) for job in first], list(range(1, 11)))

    def test_retry_and_failure(self):
        job = self.queue.enqueue(jobs.divide, 1, 0, retry=rq.Retry(max=1))
        wait_until(lambda: job in self.queue.failed_job_registry)
        self.assertIn("ZeroDivisionError", job.latest_result().exc_string)

    def test_scheduled_job(self):
        self.assertEqual(self.result_of(self.queue.enqueue_in(timedelta(seconds=1), jobs.add, 1, 2)), 3)

    def test_worker_obeys_a_published_shutdown(self):
        self.result_of(self.queue.enqueue(jobs.add, 0, 0))
        rq.command.send_shutdown_command(self.client, "one")
        self.assertEqual(self.worker.wait(PATIENCE_SECONDS), 0)
        self.assertEqual(rq.Worker.count(self.client), 0)


class RedisPyTest(unittest.TestCase):
    def setUp(self):
        self.client = self.enterContext(redis.Redis.from_url(jobs.URL))

    def test_lock_excludes(self):
        def count_up(_):
            with self.client.lock("guard", timeout=PATIENCE_SECONDS, sleep=0.002):
                self.client.set("guarded", int(self.client.get("guarded") or 0) + 1)

        with ThreadPoolExecutor(4) as threads:
            list(threads.map(count_up, range(200)))
        self.assertEqual(self.client.get("guarded"), b"200")

    def test_lock_is_extended_and_released_only_by_its_owner(self):
        lock = self.client.lock("lease", timeout=100)
        lock.acquire()
        lock.extend(1000)
        self.assertGreater(self.client.ttl("lease"), 900)
        self.client.set("lease", "somebody else")
        self.assertRaises(redis.exceptions.LockNotOwnedError, lock.release)

    def test_subscriptions_in_both_protocols(self):
        for protocol in 2, 3:
            with redis.Redis.from_url(jobs.URL, protocol=protocol) as client, client.pubsub() as subscriber:
                subscriber.psubscribe("news.*")
                self.assertEqual(subscriber.get_message(timeout=PATIENCE_SECONDS)["type"], "psubscribe")
                client.publish("news.today", b"\0\xff")
                self.assertEqual(subscriber.get_message(timeout=PATIENCE_SECONDS)["data"], b"\0\xff")


if __name__ == "__main__":
    unittest.main()
