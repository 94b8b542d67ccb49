"""The work that Celery's and RQ's workers do."""

import os

from celery import Celery

URL = os.environ["REDIS_URL"]
app = Celery("jobs", broker=f"{URL}/1", backend=f"{URL}/2")


def add(left, right):
    return left + right


def divide(left, right):
    return left / right


@app.task
def multiply(left, right):
    return left * right


@app.task
def total(numbers):
    return sum(numbers)


@app.task(bind=True, acks_late=True)
def succeed_at_third_try(task):
    if task.request.retries < 2:
        raise task.retry(countdown=0.1)
    return task.request.retries


@app.task
def refuse():
    raise ValueError("refused")
