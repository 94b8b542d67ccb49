// Editing a string: what is stored is what the user changed, and nothing else.
import assert from 'node:assert/strict';
import { readFile, truncate, writeFile } from 'node:fs/promises';
import { test } from 'node:test';
import { button, dialogs, eventually, field, network, open, opened, page, row, save, sees, server, shownValue, visit } from './fixture.mjs';

const upload = file => page.locator('#file').setInputFiles(file);

test('adds, edits and deletes text, and adds no key over another', async () => {
  const key = 'notes/../a b+c?';
  await server.put('notes/taken', 'theirs');
  await visit('#prefix=notes/');
  await button('New key').click();
  await field('Key').fill('notes/taken');
  await field('Value').fill('grüß dich');
  await button('Save').click();
  await sees('That key exists already.');
  assert.equal(await server.text('notes/taken'), 'theirs');
  await field('Key').fill(key);
  await save();
  assert.equal(await server.text(key), 'grüß dich');
  await save('adieu');
  assert.equal(await server.text(key), 'adieu');
  await button('Delete').click();
  await sees('Choose a key');
  assert.equal(await server.text(key), null);
  assert.deepEqual(dialogs.asked, [`Delete ${key}?`]);
});

test('keeps a byte-order mark and CRLF, and edits binary keys and values in hex', async () => {
  const binaryKey = Buffer.from('bytes/\xff\0', 'latin1');
  await server.put('bytes/crlf', '\ufeffone\r\ntwo');
  await server.put(binaryKey, Buffer.from([0, 1, 0xfe]), 'application/octet-stream');
  await open('bytes/crlf');
  await field('Value').press('Control+End');
  await field('Value').pressSequentially('\n3');
  await save();
  assert.equal(await server.text('bytes/crlf'), '\ufeffone\r\ntwo\r\n3');

  await row('bytes/\\xff\\x00').click();
  await opened('bytes/\\xff\\x00');
  assert.equal(await shownValue(), '00 01 fe');
  await save('de ad\nBEEF');
  assert.equal((await server.bytes(binaryKey)).toString('hex'), 'deadbeef');
});

test('stores one changed digit of JSON as only that change, and refuses broken JSON', async () => {
  const json = '{"id":12345678901234567890,"name":"Ada {,} \\"L\\"","age":36,"friends":["u7"],"tags":{}}';
  await server.put('json/compact', json, 'application/json');
  await open('json/compact');
  const shown = await shownValue();
  assert.match(shown, /^{\n {2}"id": 12345678901234567890,\n {2}"name": "Ada {,} \\"L\\"",/);
  await save(shown.replace('36', '37'));
  assert.equal(await server.text('json/compact'), json.replace('36', '37'));
  await save(shown.replace('"u7"', '"u7",\n "u8"'));
  assert.equal(await server.text('json/compact'), json.replace('"u7"', '"u7","u8"'));
  assert.equal(await server.header('json/compact', 'Content-Type'), 'application/json');
  await field('Value').fill('{"id":');
  await button('Save').click();
  await sees('This is not JSON');
  assert.equal(network.count(/^PUT/), 2);

  const layouts = ['{"a": 1, "b": [7, 2.50]}', ' { "a" :1 ,"b":[ 7 ] }\n', '{\r\n\t"a": 7\r\n}\r\n', '{\r\n"a":\n7}', '[[],{},"\\u0041",7e0]'];
  const edited = await page.evaluate(async sources => {
    const { views: { json: view } } = await import('/console/views.js');
    return sources.map(source => {
      const bytes = new TextEncoder().encode(source);
      return new TextDecoder().decode(view.parse(view.show(bytes).replaceAll('\r', '').replace('7', '8'), bytes));
    });
  }, layouts);
  assert.deepEqual(edited, layouts.map(source => source.replace('7', '8')));
});

test('takes a double click, or a click during a slow answer, for one action', async () => {
  const expiresAt = () => server.header('twice/k', 'Expires-At');
  await server.put('twice/k', 'x');
  await open('twice/k');
  await field('Expires in').fill('2');
  await field('Unit of time').selectOption('hours');
  await button('Set expiry').click();
  await sees('Expiry set.');
  await button('Remove expiry').hover(); // The second click of a slow double click lands here.
  await page.mouse.down({ clickCount: 2 });
  await page.mouse.up({ clickCount: 2 });
  await field('Expires in').fill('3');
  await button('Set expiry').dblclick();
  await eventually(() => field('Expires in').inputValue(), '');
  const set = await expiresAt();
  assert.equal(Math.round((set - Date.now()) / 3_600_000), 3);
  assert.equal(network.count(/^POST/), 2);

  const slow = network.holdAnswers(/^PUT/);
  await field('Value').fill('y');
  await button('Save').dblclick();
  await button('Save').press('Enter');
  slow.end();
  await sees(/^Saved\.$/);
  assert.equal(network.count(/^PUT/), 1);
  assert.equal(await expiresAt(), set);
  await field('Expires in').fill('5');
  await save('z');
  assert.equal(Math.round((await expiresAt() - Date.now()) / 3_600_000), 5);
  await button('Remove expiry').click();
  await sees('Expiry removed.');
  assert.equal(await expiresAt(), null);
});

test('stores an upload only on Save, and a refused one leaves no trace', async () => {
  await server.put('upload/k', 'old');
  await open('upload/k');
  const file = { name: 'new.csv', mimeType: 'text/csv', buffer: Buffer.from('a,b') };
  await upload(file);
  await sees('new.csv, 3 B, is not stored until you save.');
  assert.equal(network.count(/^PUT/), 0);

  const refusal = network.refuse(/^PUT/, 413, 'too large for this server');
  await button('Save').click();
  await sees('Too large for this server. Not saved.');
  refusal.end();
  await button('Remove file').click();
  const huge = `${process.env.WORK}/huge.mp3`;
  await writeFile(huge, '');
  await truncate(huge, (64 << 20) + 1);
  await upload(huge);
  await sees('a value is at most 64 MiB');
  await save('typed');
  assert.equal(await server.header('upload/k', 'Content-Type'), 'text/plain');

  await upload(file);
  await sees('new.csv');
  await save();
  assert.equal(await shownValue(), 'a,b');
  assert.deepEqual([await server.text('upload/k'), await server.header('upload/k', 'Content-Type')], ['a,b', 'text/csv']);
});

test('uploads a value too large to edit, and downloads it under the name of its key', async () => {
  const buffer = Buffer.alloc(3 << 20, 'tape');
  await visit('#prefix=songs/&new');
  await field('Key').fill('songs/grüße.au');
  await upload({ name: 'big.bin', mimeType: 'audio/basic', buffer });
  await sees('big.bin');
  await save();
  await sees('3 MiB · never expires');
  await sees('Too large to edit here.');
  const [download] = await Promise.all([page.waitForEvent('download'), button('Download').click()]);
  assert.equal(download.suggestedFilename(), 'songs_grüße.au');
  assert.ok(buffer.equals(await readFile(await download.path())));
});
