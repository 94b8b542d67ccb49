import assert from 'node:assert/strict';
import { test } from 'node:test';
import { FlowProducer, Queue, QueueEvents, Worker } from 'bullmq';

const connection = { url: process.env.REDIS_URL };
const timeout = 120_000;

/** A queue with a worker. An error of either fails the test. */
async function open(t, name, work, workerOptions = {}) {
  const queue = new Queue(name, { connection });
  const events = new QueueEvents(name, { connection, lastEventId: '0' });
  const worker = new Worker(name, work, { connection, autorun: false, ...workerOptions });
  const errors = [];
  for (const part of [queue, events, worker]) part.on('error', (error) => errors.push(error));
  t.after(async () => {
    await Promise.all([worker.close(), events.close(), queue.close()]);
    assert.deepEqual(errors, []);
  });
  await events.waitUntilReady();
  return { queue, events, worker };
}

test('jobs run side by side, and report progress and results', { timeout }, async (t) => {
  const work = async (job) => {
    await job.updateProgress(50);
    await job.log('halfway');
    return { square: job.data.n ** 2, text: job.data.text };
  };
  const { queue, events, worker } = await open(t, 'squares', work, { concurrency: 8 });
  worker.run();
  const jobs = await queue.addBulk(Array.from({ length: 200 }, (_, n) => ({ name: 'square', data: { n, text: 'é😀' } })));
  for (const [n, job] of jobs.entries()) {
    assert.deepEqual(await job.waitUntilFinished(events), { square: n * n, text: 'é😀' });
  }
  assert.deepEqual(await queue.getJobCounts('completed', 'waiting', 'failed'), { completed: 200, waiting: 0, failed: 0 });
  assert.deepEqual((await queue.getJobLogs(jobs[0].id)).logs, ['halfway']);
  assert.equal((await queue.getWorkers()).length, 1);
  await queue.obliterate();
  assert.equal(await queue.getCompletedCount(), 0);
});

test('priorities and delays decide the order', { timeout }, async (t) => {
  const order = [];
  const { queue, events, worker } = await open(t, 'ordered', async (job) => order.push(job.name));
  await queue.add('low', {}, { priority: 9 });
  await queue.add('high', {}, { priority: 1 });
  const last = await queue.add('delayed', {}, { delay: 300, priority: 10 });
  worker.run();
  await last.waitUntilFinished(events);
  assert.deepEqual(order, ['high', 'low', 'delayed']);
});

test('a job is retried, and fails once its attempts are spent', { timeout }, async (t) => {
  const { queue, events, worker } = await open(t, 'flaky', async (job) => {
    if (job.attemptsMade < 2) throw new Error('not yet');
    return job.attemptsMade;
  });
  worker.run();
  const patient = await queue.add('patient', {}, { attempts: 3, backoff: { type: 'fixed', delay: 50 } });
  assert.equal(await patient.waitUntilFinished(events), 2);
  await assert.rejects((await queue.add('hasty', {}, { attempts: 2 })).waitUntilFinished(events), /not yet/);
});

test('a parent waits for its children, under a rate limit', { timeout }, async (t) => {
  const work = async (job) => Object.values(await job.getChildrenValues()).reduce((a, b) => a + b, job.data.n);
  const { events, worker } = await open(t, 'sums', work, { limiter: { max: 2, duration: 100 } });
  worker.run();
  const flows = new FlowProducer({ connection });
  t.after(() => flows.close());
  const node = (n, children) => ({ name: 'sum', queueName: 'sums', data: { n }, children });
  const { job } = await flows.add(node(1, [node(2), node(3, [node(4)])]));
  assert.equal(await job.waitUntilFinished(events), 10);
});

test('a scheduler repeats a job', { timeout }, async (t) => {
  const { queue, worker } = await open(t, 'ticks', async () => {});
  worker.run();
  let left = 3;
  const done = new Promise((resolve) => worker.on('completed', () => --left === 0 && resolve()));
  await queue.upsertJobScheduler('tick', { every: 100 });
  await done;
  assert.ok(await queue.removeJobScheduler('tick'));
});
