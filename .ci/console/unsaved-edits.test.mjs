// No edit is lost without a question, whatever the user, the network or another client does meanwhile.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { button, dialogs, eventually, field, network, open, opened, page, row, save, screenshot, sees, server, shownValue, visit } from './fixture.mjs';

test('asks before a reload, Back, another key, a new key or a file takes the place of an edit', async () => {
  await server.run(['SET leave/a first', 'SET leave/b second']);
  await open('leave/a');
  await row('leave/b').click();
  await opened('leave/b');
  await field('Value').fill('mine');
  const url = page.url();
  dialogs.agree = false;
  const waysOut = [
    () => page.evaluate(() => void setTimeout(() => location.reload())),
    () => page.evaluate(() => history.back()),
    () => row('leave/a').click(),
    () => button('New key').click(),
    () => button('Reload').click(),
    () => page.locator('#file').setInputFiles({ name: 'a.txt', mimeType: 'text/plain', buffer: Buffer.from('a') }),
  ];
  for (const [index, leave] of waysOut.entries()) {
    await leave();
    await eventually(() => dialogs.asked.length, index + 1);
    await eventually(() => page.evaluate(() => location.href), url);
    assert.equal(await shownValue(), 'mine');
  }
  dialogs.agree = true;
  await page.goBack();
  await opened('leave/a');
  assert.equal(await server.text('leave/b'), 'second');
});

test('keeps what is typed during a slow save', async () => {
  await server.put('slow/k', 'one');
  await open('slow/k');
  const slow = network.holdAnswers(/^PUT/);
  await field('Value').fill('one two');
  await button('Save').click();
  await field('Value').press('End');
  await page.keyboard.type(' thr');
  slow.end();
  await sees('Saved, but for what was typed since.');
  await page.keyboard.type('ee');
  assert.equal(await server.text('slow/k'), 'one two');
  await save();
  assert.equal(await server.text('slow/k'), 'one two three');
});

test('puts no late answer on the key that is open by then', async () => {
  await server.run(['SET late/a first', 'SET late/b second']);
  const slowRead = network.holdAnswers(/GET \/kv\?key=late\/b/);
  await visit('#prefix=late/&key=late/b');
  await eventually(() => slowRead.hits > 0);
  await row('late/a').click();
  await opened('late/a');
  slowRead.end();

  const slowSave = network.holdRequests(/^PUT/);
  await field('Value').fill('mine');
  await button('Save').click();
  await row('late/b').click();
  await opened('late/b');
  assert.deepEqual(dialogs.asked, ['Discard the changes to late/a?']);
  await server.put('late/a', 'theirs');
  slowSave.end();
  await sees('late/a: Not saved.');
  assert.equal(await shownValue(), 'second');
  assert.doesNotMatch(await page.locator('#detail').innerText(), /saved|changed/i);
  assert.deepEqual([await server.text('late/a'), await server.text('late/b')], ['theirs', 'second']);
});

test('keeps an edit when its key expires or changes, and saves over that only when told to', async () => {
  await server.run(['SET gone/k first EX 1000']);
  await open('gone/k');
  await field('Value').fill('mine');
  await server.run(['PEXPIRE gone/k 1']);
  await sees('This key has expired or been deleted.');
  await button('Save').click();
  await button('Save anyway').click();
  await sees(/^Saved\.$/);
  assert.deepEqual([await server.text('gone/k'), await server.header('gone/k', 'Expires-At')], ['mine', null]);

  await field('Value').fill('mine again');
  await server.put('gone/k', 'theirs');
  await button('Save').click();
  await sees('Not saved.');
  await sees('This key has changed since it was opened.');
  await screenshot('conflict');
  assert.equal(await server.text('gone/k'), 'theirs');
  await button('Save anyway').click();
  await sees(/^Saved\.$/);
  assert.equal(await server.text('gone/k'), 'mine again');
});

test('sees no conflict in a new expiry, or in its own save whose answer was lost', async () => {
  await server.put('doubt/k', 'first');
  await open('doubt/k');
  await field('Value').fill('second');
  await server.run(['EXPIRE doubt/k 1000']);
  const expiresAt = await server.header('doubt/k', 'Expires-At');
  await save();
  assert.equal(await server.header('doubt/k', 'Expires-At'), expiresAt);

  const loss = network.loseAnswers(/^PUT/);
  await field('Value').fill('third');
  await button('Save').click();
  await sees('This may not have been saved.');
  loss.end();
  await save('fourth');
  assert.equal(await server.text('doubt/k'), 'fourth');

  const repeat = network.sendTwice(/^PUT/);
  await save('fifth');
  assert.equal(repeat.hits, 1);
  assert.equal(await server.text('doubt/k'), 'fifth');
});
