import assert from 'node:assert/strict';
import { afterEach, beforeEach, test } from 'node:test';
import { createClient, WatchError } from 'redis';

const connect = () => createClient({ url: process.env.REDIS_URL }).connect();
let client;

beforeEach(async () => {
  client = await connect();
  await client.flushDb();
});
afterEach(() => client.close());

test('strings and expiry', async () => {
  assert.equal(await client.set('ключ', 'värde', { expiration: { type: 'EX', value: 3600 }, condition: 'NX' }), 'OK');
  assert.equal(await client.set('ключ', 'other', { condition: 'NX' }), null);
  assert.ok((await client.ttl('ключ')) > 3500);
  assert.deepEqual(await client.mGet(['ключ', 'absent']), ['värde', null]);
});

test('pipelining and scanning', async () => {
  const keys = Array.from({ length: 5000 }, (_, i) => `key:${i}`);
  await Promise.all(keys.map((key) => client.set(key, 'v')));
  const found = new Set();
  for await (const page of client.scanIterator({ MATCH: 'key:*' })) {
    page.forEach((key) => found.add(key));
  }
  assert.deepEqual(found, new Set(keys));
});

test('transactions', async () => {
  assert.deepEqual(await client.multi().set('n', '1').incr('n').exec(), ['OK', 2]);
  await client.watch('n');
  const other = await connect();
  await other.incr('n');
  await other.close();
  await assert.rejects(client.multi().set('n', '0').exec(), WatchError);
  assert.equal(await client.get('n'), '3');
});

test('server commands and errors', async () => {
  assert.match(await client.info('server'), /redis_version:/);
  assert.equal((await client.clientInfo()).id, await client.clientId());
  await assert.rejects(client.pfAdd('visitors', 'a'), /has no HyperLogLog/);
});
