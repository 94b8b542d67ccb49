// The console, used as a person uses it, against a real server. .ci/checks/console.sh runs this.
import assert from 'node:assert/strict';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { after, afterEach, before, beforeEach, test } from 'node:test';
import { chromium } from 'playwright-core';

const { CHROMIUM, HTTP_URL, PASSWORD, SCREENSHOTS } = process.env;
const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';

let browser;
let page;
let faults;

const api = (path, options = {}) =>
  fetch(HTTP_URL + path, { ...options, headers: { Authorization: `Bearer ${PASSWORD}`, ...options.headers } });
const pathOf = key => `/kv?key=${Buffer.from(key).toString('hex').replace(/../g, '%$&')}`;
const stored = async key => Buffer.from(await (await api(pathOf(key))).arrayBuffer());
const button = name => page.getByRole('button', { name, exact: true });
const sees = text => page.getByText(text).first().waitFor();
const listed = () => page.locator('#keys .key').allTextContents();
const screenshot = name => SCREENSHOTS && page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, fullPage: true });

async function put(key, body, mediaType = 'text/plain') {
  assert.ok((await api(pathOf(key), { method: 'PUT', body, headers: { 'Content-Type': mediaType } })).ok);
}

async function open(label) {
  await page.goto(HTTP_URL);
  await page.getByLabel('Search keys').fill(label.match(/^[\w:/]*/)[0]);
  await page.locator('#keys').getByText(label, { exact: true }).click();
  await page.getByRole('heading', { name: label, exact: true }).waitFor();
}

async function save() {
  await button('Save').click();
  await sees('Saved.');
}

before(async () => {
  browser = await chromium.launch({ executablePath: CHROMIUM, args: ['--disable-quic'] });
  const operations = Array.from({ length: 450 }, (_, n) => ({ op: 'put', key: `users/u${n}`, value: `{"id":${n}}` }));
  assert.ok((await api('/batch', { method: 'POST', body: JSON.stringify({ operations }) })).ok);
});

beforeEach(async () => {
  page = await browser.newPage({ viewport: { width: 1360, height: 860 }, httpCredentials: { username: '', password: PASSWORD } });
  faults = [];
  page.on('dialog', dialog => dialog.accept());
  page.on('pageerror', error => faults.push(error.message));
  page.on('request', request => new URL(request.url()).hostname === '127.0.0.1' || faults.push(request.url()));
});

afterEach(async () => {
  await page.close();
  assert.deepEqual(faults, []);
});

after(() => browser.close());

test('browses, pages and searches keys', async () => {
  await page.goto(HTTP_URL);
  const all = Array.from({ length: 450 }, (_, n) => `users/u${n}`).sort();
  await sees('200 of 450 keys');
  assert.deepEqual(await listed(), all.slice(0, 200));
  await page.locator('#keys').evaluate(list => (list.scrollTop = 900));
  await button('More').click();
  await sees('400 of 450 keys');
  assert.equal(await page.locator('#keys').evaluate(list => list.scrollTop), 900);
  await button('More').click();
  await sees(/^450 keys$/);
  assert.deepEqual(await listed(), all);
  assert.ok(await button('More').isHidden());
  await page.getByLabel('Search keys').fill('users/u44');
  await sees(/^11 keys$/);
  assert.equal((await listed())[0], 'users/u44');
  await page.getByLabel('How to match').selectOption('contains');
  await page.getByLabel('Search keys').fill('u449');
  await sees(/^1 key$/);
  assert.deepEqual(await listed(), ['users/u449']);
});

test('keeps the order and the count as keys are added and deleted', async () => {
  const add = async key => {
    await button('New key').click();
    await page.getByLabel('Key', { exact: true }).fill(key);
    await save();
  };
  await page.goto(HTTP_URL);
  await sees('200 of 450 keys');
  await add('users/u0!');
  await sees('201 of 451 keys');
  assert.deepEqual((await listed()).slice(0, 3), ['users/u0', 'users/u0!', 'users/u1']);
  await add('users/zoe');
  await sees('201 of 452 keys');
  await button('Delete').click();
  await sees('201 of 451 keys');
});

test('offers More again after a page has failed', async () => {
  await page.goto(HTTP_URL);
  await sees(/^200 of/);
  await page.route(/cursor=k/, route => route.fulfill({ status: 503, json: { detail: 'try again' } }), { times: 1 });
  await button('More').click();
  await sees('try again');
  await button('More').click();
  await sees(/^400 of/);
});

test('adds, edits and deletes text', async () => {
  await page.goto(HTTP_URL);
  await button('New key').click();
  await page.getByLabel('Key', { exact: true }).fill('notes/../a b+c?');
  await page.getByLabel('Value').fill('grüß dich');
  await save();
  assert.equal(String(await stored('notes/../a b+c?')), 'grüß dich');
  await page.getByLabel('Value').fill('adieu');
  await save();
  assert.equal(String(await stored('notes/../a b+c?')), 'adieu');
  await button('Delete').click();
  await sees('Choose a key');
  assert.equal((await api(pathOf('notes/../a b+c?'))).status, 404);
});

test('keeps a byte-order mark and CRLF through an edit', async () => {
  await put('crlf', '\ufeffone\r\ntwo');
  await open('crlf');
  await page.getByLabel('Value').press('Control+End');
  await page.getByLabel('Value').pressSequentially('\nthree');
  await save();
  assert.equal(String(await stored('crlf')), '\ufeffone\r\ntwo\r\nthree');
});

test('indents JSON without changing it, and refuses to save broken JSON', async () => {
  const json = '{"id":12345678901234567890,"name":"Ada {,} \\"L\\"","friends":["u7","u21"],"tags":{}}';
  await put('users/u13', json, 'application/json');
  await open('users/u13');
  assert.match(await page.getByLabel('Value').inputValue(), /^{\n  "id": 12345678901234567890,\n  "name": "Ada {,} \\"L\\"",/);
  await save();
  assert.equal(String(await stored('users/u13')), json);
  await page.getByLabel('Value').fill('{"id":');
  await button('Save').click();
  await sees('This is not JSON');
  await page.getByLabel('Value').fill('{"id": 13}');
  await save();
  assert.equal(String(await stored('users/u13')), '{"id": 13}');
  assert.equal((await api('/kv/users/u13')).headers.get('Content-Type'), 'application/json');
});

test('edits binary keys and values in hex', async () => {
  const key = Buffer.from([0x62, 0xff, 0x00]);
  await put(key, Buffer.from([0, 1, 0xfe]), 'application/octet-stream');
  await open('b\\xff\\x00');
  assert.equal(await page.getByLabel('Value').inputValue(), '00 01 fe');
  await page.getByLabel('Value').fill('de ad\nBEEF');
  await save();
  assert.equal((await stored(key)).toString('hex'), 'deadbeef');
});

test('uploads and downloads a value too large to edit', async () => {
  const buffer = Buffer.alloc(3 << 20, 'tape');
  await page.goto(HTTP_URL);
  await button('New key').click();
  await page.locator('#file').setInputFiles({ name: 'big.bin', mimeType: 'audio/basic', buffer });
  await sees('3 MiB · never expires');
  assert.ok(await button('Save').isDisabled());
  const [download] = await Promise.all([page.waitForEvent('download'), page.getByText('Download').click()]);
  assert.ok(buffer.equals(await readFile(await download.path())));
});

test('sets an expiry, keeps it through a save, and removes it', async () => {
  const expiresAt = async () => (await api('/kv/session')).headers.get('Expires-At');
  await put('session', 'x');
  await open('session');
  await page.getByLabel('Expires in').fill('2');
  await page.getByLabel('Unit of time').selectOption('hours');
  await button('Set expiry').click();
  await sees('Expiry set.');
  const set = await expiresAt();
  assert.equal(Math.round((set - Date.now()) / 3_600_000), 2);
  await page.getByLabel('Value').fill('y');
  await save();
  assert.equal(await expiresAt(), set);
  await button('Remove expiry').click();
  await sees('Expiry removed.');
  assert.equal(await expiresAt(), null);
});

test('does not overwrite a change made meanwhile', async () => {
  await put('shared', 'first');
  await open('shared');
  await put('shared', 'theirs');
  await page.getByLabel('Value').fill('mine');
  await button('Save').click();
  await sees('has changed since it was opened');
  assert.equal(String(await stored('shared')), 'theirs');
});

test('shows markup as text, and runs no stored script', async () => {
  await put(`x${MARKUP}`, `</textarea>${MARKUP}`, 'text/html');
  await open(`x${MARKUP}`);
  assert.equal(await page.getByLabel('Value').inputValue(), `</textarea>${MARKUP}`);
  assert.equal(await page.locator('main img, main script').count(), 0);
  await screenshot('markup');
  await page.goto(HTTP_URL + pathOf(`x${MARKUP}`));
  assert.equal(await page.locator('script').count(), 1);
  assert.equal(await page.title(), '');
});

test('gives a foreign page nothing, though the browser knows the password', async t => {
  await put('secret.js', 'window.leaked = true', 'text/javascript');
  await page.goto(HTTP_URL);
  const foreign = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<p>foreign'));
  await new Promise(listening => foreign.listen(0, '127.0.0.1', listening));
  t.after(() => foreign.close());
  await page.goto(`http://127.0.0.1:${foreign.address().port}`);
  await page.evaluate(url => fetch(`${url}/batch`, {
    method: 'POST', mode: 'no-cors', credentials: 'include', body: '{"operations":[{"op":"delete","key":"secret.js"}]}',
  }).catch(() => {}), HTTP_URL);
  await assert.rejects(page.addScriptTag({ url: `${HTTP_URL}/kv/secret.js` }));
  assert.equal((await api('/kv/secret.js')).status, 200);
});

test('charts live throughput and latency', async () => {
  await put('users/u13', '{"id":13,"name":"Ada","lastLogin":1798185600000,"friends":["u7","u21","u440"]}', 'application/json');
  await open('users/u13');
  const busy = page.locator('#throughput .legend').getByText(/HTTP [\d,]{2,}/);
  for (const end = Date.now() + (SCREENSHOTS ? 30_000 : 3000); Date.now() < end || !(await busy.count());) {
    await Promise.all(Array.from({ length: 20 }, (_, n) => stored(`users/u${n}`)));
  }
  await page.locator('#latency .legend').getByText(/HTTP p99 [\d.]+ [µm]?s/).waitFor();
  assert.match(await page.locator('#tiles').innerText(), /Keys\s+4\d\d\s+Live data\s+[\d.]+ \w+/);
  const bluePixels = await page.locator('#throughput canvas').evaluate(canvas => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height);
    return data.filter((red, i) => i % 4 === 0 && data[i + 2] > red + 100).length;
  });
  assert.ok(bluePixels > 20, 'the HTTP line is drawn');

  await screenshot('light');
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.waitForResponse(/metrics/);
  await screenshot('dark');
  await page.setViewportSize({ width: 420, height: 860 });
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 420);
  await screenshot('narrow');
});
