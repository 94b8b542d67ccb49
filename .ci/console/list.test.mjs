// The list of keys: searching, paging, following changes, the URL and the keyboard.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { button, eventually, field, listed, network, open, opened, page, row, save, sees, seesNo, server, shownValue, visit } from './fixture.mjs';

const numbered = (prefix, count) => Array.from({ length: count }, (_, n) => prefix + n);
const fill = keys => server.run(keys.map(key => `SET ${key} v`));
const focused = () => page.evaluate(() => document.activeElement.title || document.activeElement.id);

test('finds a key among 120,000, first, with the rest in order and a true count', async () => {
  const keys = [...numbered('user:', 120_000), 'a/user:42'].sort();
  await fill(keys);
  await visit('#prefix=user:');
  await sees('200 of 120,000 keys');
  await field('Search keys').fill('user:42');
  await sees('200 of 1,111 keys');
  const matches = keys.filter(key => key.startsWith('user:42'));
  assert.deepEqual(await listed(), matches.slice(0, 200));

  await page.locator('#keys').evaluate(list => (list.scrollTop = 900));
  await button('More').dblclick();
  await sees('400 of 1,111 keys');
  assert.deepEqual(await listed(), matches.slice(0, 400));
  assert.equal(await page.locator('#keys').evaluate(list => list.scrollTop), 900);

  await field('How to match').selectOption('contains');
  await sees('200 of 1,112 keys');
  assert.deepEqual(await listed(), ['user:42', 'a/user:42', ...matches.slice(1, 199)]);
});

test('shows the latest search, whichever answer comes last, and tries a failed one again', async () => {
  await fill(['race/slow', 'race/quick', ...numbered('race/more', 201)]);
  const slow = network.holdAnswers(/kv\?prefix=race%2Fs/);
  await visit('#prefix=race/s');
  await eventually(() => slow.hits > 0);
  await field('Search keys').fill('race/q');
  await sees(/^1 key$/);
  slow.end();
  await server.put('race/quicker', 'v');
  await eventually(listed, ['race/quick', 'race/quicker']);

  const busy = network.refuse(/GET \/kv/, 503, 'the server is busy');
  await field('Search keys').fill('race/m');
  await sees('The server is busy. Trying again');
  await eventually(listed, []);
  busy.end();
  await sees('200 of 201 keys');
  await seesNo('Trying again');

  const busyAgain = network.refuse(/GET \/kv/, 503, 'the server is busy');
  await button('More').click();
  await sees('Trying again');
  busyAgain.end();
  await sees(/^201 keys$/);
  assert.ok(await button('More').isHidden());
});

test('follows changes through the watch, and keeps the focus where it is', async () => {
  await fill(['live/b', 'live/c', 'live/d']);
  await visit('#prefix=live/');
  await row('live/b').click();
  await opened('live/b');
  await page.keyboard.press('ArrowDown');
  assert.equal(await focused(), 'live/c');

  await eventually(() => network.openWatches, 1);
  await server.run(['SET live/a v', 'DEL live/d', 'SET live/b changed', 'HSET live/e f v']);
  await eventually(listed, ['live/a', 'live/b', 'live/c', 'live/e']);
  await eventually(shownValue, 'changed');
  assert.equal(await focused(), 'live/c');
  await server.run(['PEXPIRE live/c 1']);
  await eventually(listed, ['live/a', 'live/b', 'live/e']);
  assert.equal(await focused(), 'live/e');

  // Without its long timers, only the watch can tell the page of a change.
  await page.evaluate(() => {
    const setTimer = setTimeout;
    window.setTimeout = (action, millis) => millis < 10_000 && setTimer(action, millis);
  });
  await field('Search keys').fill('live/z');
  await eventually(() => network.count(/GET \/kv\?prefix=live%2Fz/) >= 2 && network.openWatches === 1);
  await server.put('live/z', 'v');
  await eventually(listed, ['live/z']);
  assert.equal(await focused(), 'search-text');
});

test('follows changes without the watch, if something in between refuses that', async () => {
  const refusal = network.refuse(/watch/, 502, 'no streams here');
  await visit('#prefix=polled/');
  await eventually(() => refusal.hits > 0 && network.count(/GET \/kv/) >= 2);
  await server.put('polled/a', 'v');
  await eventually(listed, ['polled/a']);
});

test('keeps the search and the open key in the URL', async () => {
  const key = 'url/a&b=c #%é';
  await server.put(key, 'first');
  await server.put('url/other', 'second');
  await visit();
  await field('Search keys').fill('url/');
  await row(key).click();
  await opened(key);
  await row('url/other').click();
  await opened('url/other');
  assert.equal(new URL(page.url()).hash, '#prefix=url/&key=url/other');

  await page.goBack();
  await opened(key);
  await page.reload();
  await opened(key);
  assert.equal(await shownValue(), 'first');
  assert.equal(await field('Search keys').inputValue(), 'url/');
  await eventually(listed, [key, 'url/other']);
  const busy = network.refuse(/GET \/kv\?prefix=url\/none/, 503, 'the server is busy');
  await visit('#key=url/none');
  await sees('The server is busy.');
  busy.end();
  await sees('There is no such key.');
  await seesNo('The server is busy.');
});

test('leaves the focus somewhere useful after each action', async () => {
  await server.run(['SET focus/a v EX 1000', 'SET focus/b v']);
  await open('focus/a');
  await field('Value').fill('w');
  await button('Save').press('Enter');
  await sees('Saved.');
  assert.equal(await focused(), 'save');
  await button('Remove expiry').press('Enter');
  await sees('Expiry removed.');
  assert.equal(await focused(), 'set-expiry');
  await button('Delete').press('Enter');
  await eventually(focused, 'focus/b');

  await button('New key').press('Enter');
  await eventually(focused, 'key-input');
  await page.keyboard.type('focus/c');
  await save('v');
  await eventually(listed, ['focus/b', 'focus/c']);
  assert.equal(new URL(page.url()).hash, '#prefix=focus/&key=focus/c');
});
