// BullMQ is connected to a follower of a cluster, whose leader is killed while jobs are being added and worked on.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { Queue, Worker } from 'bullmq';

const connection = { url: process.env.REDIS_URL };
const JOBS = 200;

/** As an application would, when it is told that a write was not applied, or may not have been. */
async function retrying(call) {
  for (;;) {
    try {
      return await call();
    } catch (error) {
      if (!/^(TRYAGAIN|UNKNOWN) /.test(error.message)) throw error;
    }
  }
}

test('every job completes, although the leader dies', { timeout: 180_000 }, async (t) => {
  const queue = new Queue('orders', { connection });
  let runs = 0;
  const work = async (job) => {
    if (++runs === JOBS / 4) process.kill(Number(process.env.LEADER_PID), 'SIGKILL');
    await sleep(20);
    return job.data.n * 2;
  };
  // A job whose handing out went unanswered is found again when its lock expires, by default after half a minute.
  const recovery = { lockDuration: 5000, stalledInterval: 2000, maxStalledCount: 10, runRetryDelay: 1000 };
  const worker = new Worker('orders', work, { connection, concurrency: 4, ...recovery });
  const errors = [];
  worker.on('error', (error) => errors.push(error.message));
  t.after(() => Promise.all([worker.close(true), queue.close()]));

  for (let n = 0; n < JOBS; n++) {
    await retrying(() => queue.add('order', { n }, { jobId: `order-${n}` }));
    await sleep(5);
  }
  while ((await retrying(() => queue.getCompletedCount())) < JOBS) await sleep(100, null, { signal: t.signal });

  const results = (await queue.getCompleted()).map((job) => job.returnvalue).sort((a, b) => a - b);
  assert.deepEqual(results, Array.from({ length: JOBS }, (_, n) => n * 2));
  t.diagnostic(`${JOBS} jobs took ${runs} runs; the worker met ${errors.length} errors ${[...new Set(errors)]}`);
});
