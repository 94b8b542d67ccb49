// What the console shows: collections, images, markup, charts, and all of it on a phone.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { PHONE, button, eventually, field, open, opened, page, row, save, screenshot, sees, server, shownValue, visit } from './fixture.mjs';
import { pathOf } from './server.mjs';

const MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script>';
const ADA = '{"id":13,"name":"Ada","lastLogin":1798185600000,"friends":["u7","u21","u440"]}';

const cells = () => page.locator('#elements tr').evaluateAll(rows => rows.map(({ cells: all }) => Array.from(all, cell => cell.textContent)));

test('shows each type of collection, a page at a time, and follows it', async () => {
  await server.run([
    `HSET c/hash name Ada page '${MARKUP}'`, 'SADD c/set "\\xff"', 'ZADD c/zset 2 b -inf a', 'XADD c/stream 5-1 level warn text full',
    ...Array.from({ length: 150 }, (_, n) => `RPUSH c/list e${n}`),
  ]);
  await open('c/hash');
  await sees('hash · 2 fields · never expires');
  const tables = {
    'c/hash': [['Field', 'Value'], ['name', 'Ada'], ['page', MARKUP]],
    'c/set': [['Member'], ['\\xff']],
    'c/zset': [['Score', 'Member'], ['-inf', 'a'], ['2', 'b']],
    'c/stream': [['ID', 'Fields'], ['5-1', 'level warntext full']],
  };
  for (const [key, table] of Object.entries(tables)) {
    await row(key).click();
    await eventually(cells, table);
  }
  await screenshot('stream');
  await row('c/list').click();
  await sees('1–100 of 150');
  await button('Next').click();
  await sees('101–150 of 150');
  await server.run(['RPUSH c/list last']);
  await sees('101–151 of 151');
  assert.deepEqual((await cells()).at(-1), ['150', 'last']);
  await button('Previous').click();
  await sees('1–100 of 151');
  await button('Delete').click();
  await sees(/^4 keys$/);
});

test('previews images, shows markup as text, and runs no stored script', async () => {
  await server.put('show/logo', '<svg xmlns="http://www.w3.org/2000/svg" width="240" height="160"><script>top.document.title=1</script>'
    + '<circle cx="120" cy="80" r="60" fill="teal"/></svg>', 'image/svg+xml');
  await server.put(`show/${MARKUP}`, `</textarea>${MARKUP}`, 'text/html');
  await server.put('show/broken', 'no picture', 'image/png');
  await open('show/logo');
  await sees('240 × 160');
  await screenshot('image');
  await button('Text').click();
  assert.match(await shownValue(), /^<svg/);
  assert.equal(await page.title(), 'show/logo – TapeKV');

  await server.put('show/untyped', await page.screenshot({ clip: { x: 0, y: 0, width: 30, height: 20 } }), 'application/octet-stream');
  await row('show/untyped').click();
  await sees('30 × 20');
  await row('show/broken').click();
  await sees('cannot show these bytes as an image');

  await row(`show/${MARKUP}`).click();
  await opened(`show/${MARKUP}`);
  assert.equal(await shownValue(), `</textarea>${MARKUP}`);
  assert.equal(await page.locator('main img, main script').count(), 0);
  await visit(pathOf(`show/${MARKUP}`).slice(1));
  assert.equal(await page.locator('script').count(), 1);
  assert.equal(await page.title(), '');
});

test('charts throughput and latency', async () => {
  await server.run(Array.from({ length: 450 }, (_, n) => `SET users/u${n} '{"id":${n}}'${n % 7 ? '' : ' EX 3600'}`));
  await server.put('users/u101', ADA, 'application/json');
  await open('users/u101');
  const tcpPixels = () => page.locator('#throughput canvas').evaluate(canvas => {
    const { data } = canvas.getContext('2d').getImageData(0, 0, canvas.width, canvas.height / 2);
    return data.filter((red, i) => i % 4 === 0 && red > data[i + 2] + 100).length;
  });
  const end = Date.now() + (process.env.SCREENSHOTS ? Number(process.env.CHART_MILLIS ?? 0) : 0);
  await eventually(async () => {
    await server.run(Array(1000).fill('GET users/u7'));
    return Date.now() > end && await tcpPixels() > 10 && /TCP p99 [\d.]+ [µm]?s/.test(await page.locator('#latency').innerText());
  });
  assert.match(await page.locator('#tiles').innerText(), /Keys\s+[\d.,]+K?\s+Live data\s+[\d.]+ \w+/);
  await screenshot('light');
  await page.emulateMedia({ colorScheme: 'dark' });
  await page.waitForResponse(/metrics/);
  await screenshot('dark');
});

test('works on a phone', async () => {
  const longKey = `phone/${'long'.repeat(40)}`;
  const fits = async name => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), PHONE.viewport.width);
    await screenshot(name, { fullPage: true });
  };
  await server.run([`SET phone/ada '${ADA}' EX 3600`, `HSET ${longKey} field ${'wide'.repeat(100)}`]);
  await visit('#prefix=phone/', { device: PHONE });
  await sees(/^2 keys$/);
  await fits('phone-list');
  await row('phone/ada').tap();
  await opened('phone/ada');
  const { y, height } = await button('Save').boundingBox();
  assert.ok(y + height <= PHONE.viewport.height, 'Save needs no scrolling');
  await save((await shownValue()).replace('Ada', 'Eve'));
  assert.equal(await server.text('phone/ada'), ADA.replace('Ada', 'Eve'));
  await fits('phone-editor');
  assert.ok(await field('Search keys').isHidden());

  await page.emulateMedia({ colorScheme: 'dark' });
  await button('‹ Keys').tap();
  await row(longKey).tap();
  await opened(longKey);
  await fits('phone-hash');
});
