// Servers of other kinds, and servers in trouble.
import assert from 'node:assert/strict';
import { once } from 'node:events';
import { open as openFile, readFile, readdir } from 'node:fs/promises';
import { createServer } from 'node:http';
import { test } from 'node:test';
import { button, dialogs, eventually, field, listed, open, opened, ownServer, page, row, save, screenshot, sees, seesNo, server, shownValue, signIn, visit } from './fixture.mjs';
import { freePort, pathOf } from './server.mjs';

test('signs in and out over TLS, and keeps an edit through a change of password', async () => {
  const secure = await (await ownServer({ password: 'first', tls: true })).start();
  await secure.put('k', 'classified');
  await visit('#key=k', secure);
  await signIn('wrong');
  await sees('That is not the password.');
  await screenshot('sign-in');
  await page.keyboard.press('Escape');
  await page.keyboard.press('Escape');
  await signIn('first');
  await opened('k');
  await page.reload();
  await opened('k');
  assert.doesNotMatch(await page.evaluate(() => JSON.stringify({ ...localStorage })), /first/);
  const [metrics] = await Promise.all([page.waitForEvent('popup'), page.getByRole('link', { name: 'Metrics' }).click()]);
  await metrics.getByText('tapekv_keys 1').waitFor();
  await metrics.close();

  await field('Value').fill('edited');
  await secure.stop();
  secure.password = 'second';
  await secure.start();
  await sees('the password has changed');
  await signIn('second');
  await save();
  assert.equal(await secure.text('k'), 'edited');
  await secure.put('l', 'v');
  await eventually(listed, ['k', 'l']);

  await field('Value').fill('unsaved');
  await button('Sign out').click();
  await field('Password').waitFor();
  assert.deepEqual(dialogs.asked, ['Discard the changes to k?']);
  await visit('#key=k', secure);
  await page.reload();
  await field('Password').waitFor();
  assert.deepEqual(await listed(), []);
});

test('gives a foreign page nothing', async t => {
  await server.put('secret.js', 'window.leaked = true', 'text/javascript');
  const foreign = createServer((_, response) => response.setHeader('Content-Type', 'text/html').end('<p>foreign'));
  await once(foreign.listen(0, '127.0.0.1'), 'listening');
  t.after(() => foreign.close().closeAllConnections());
  await visit('', { url: `http://127.0.0.1:${foreign.address().port}` });
  await page.evaluate(url => fetch(`${url}/batch`, {
    method: 'POST', mode: 'no-cors', credentials: 'include', body: '{"operations":[{"op":"delete","key":"secret.js"}]}',
  }).catch(() => {}), server.url);
  await assert.rejects(page.addScriptTag({ url: `${server.url}/kv/secret.js` }));
  assert.equal(await server.text('secret.js'), 'window.leaked = true');
});

test('says when the server is down, recovers, and warns of a damaged record', async () => {
  const own = await (await ownServer()).start();
  await own.run(['SET a1 v', 'SET a2 v', 'SET b sound', 'SET c decays']);
  await visit('#prefix=a', own);
  await eventually(listed, ['a1', 'a2']);
  await sees('Live data');
  await own.stop();
  await visit('#prefix=b&key=b', own);
  await sees('The server is not answering. Trying again');
  await sees(/^Not answering$/);
  await eventually(listed, []);
  assert.doesNotMatch(await page.locator('#tiles').innerText(), /\d/);
  await screenshot('down');

  await own.start();
  await eventually(listed, ['b']);
  await opened('b');
  assert.equal(await shownValue(), 'sound');
  await sees(/^Live$/);
  await seesNo('not answering');

  await overwrite(`${own.folder}/data`, 'decays');
  await visit('#prefix=c&key=c', own);
  await sees('1 damaged record is not shown.');
  await sees('0 readable keys');
  await sees('The record of this key is damaged');
  await screenshot('damaged');
  await button('Delete').click();
  await sees(/^0 keys$/);
  await seesNo('is not shown');
});

test('says that the disk is full, keeps the edit, and saves it once there is room', async () => {
  // In a mount namespace of its own, so that the disk goes with the process.
  const wrapper = folder => ['unshare', '--mount', 'sh', '-c', 'mount -t tmpfs -o size=48m tmpfs "$0" && exec "$@"', folder];
  const small = await (await ownServer({ wrapper })).start();
  await small.put('note', 'short');
  await open('note', small);
  const filler = Buffer.alloc(200_000);
  for (let n = 0; (await small.fetch(pathOf(`filler/${n}`), { method: 'PUT', body: filler })).status !== 507; n++) assert.ok(n < 300);
  const long = `${'long '.repeat(20)}\n`.repeat(3000);
  await page.locator('#file').setInputFiles({ name: 'long.txt', mimeType: 'text/plain', buffer: Buffer.from(long) });
  await sees('long.txt');
  await button('Save').click();
  await sees(/full.* Not saved\./);
  await sees('The disk is full. Writes are refused');
  await screenshot('full');
  assert.equal(await small.text('note'), 'short');

  assert.ok((await small.fetch('/kv?prefix=filler/', { method: 'DELETE' })).ok);
  await eventually(async () => (await small.fetch(pathOf('room'), { method: 'PUT', body: long })).ok);
  await save();
  assert.equal(await small.text('note'), long);
  await seesNo('The disk is full');
});

test('works through a follower, outlives the leader, and says when the majority is gone', async () => {
  const members = [];
  const addresses = [];
  for (const id of 'abc') {
    const member = Object.assign(await ownServer({ password: 'secret' }), { id });
    members.push(member);
    addresses.push(`${id}=127.0.0.1:${member.port}:${member.httpPort}:${await freePort()}`);
  }
  const start = member => member.start(['--node', member.id, '--cluster', addresses.join()]);
  const health = async member => (await member.fetch('/health')).json();
  // An election may come at any time on a loaded machine, and a write then has to be sent again.
  const write = (member, commands) => eventually(() => member.run(commands).then(() => true));
  const saveInTheEnd = async value => {
    await field('Value').fill(value);
    await eventually(async () => {
      await button('Save').click();
      await sees(/^Saved\.$|(Not|been) saved\./);
      return page.locator('#message').innerText();
    }, 'Saved.');
  };
  await Promise.all(members.map(start));
  await write(members[0], ['SET k first', 'HSET h field value']);
  const { leader: leaderId } = await health(members[0]);
  const leader = members.find(member => member.id === leaderId) ?? members[0];
  const [follower, third] = members.filter(member => member !== leader);

  await visit('#key=h', follower);
  await signIn('secret');
  await sees('hash · 1 field · never');
  await sees(/^(follower|leader)$/);
  await write(third, ['SET live v']);
  await eventually(listed, ['h', 'k', 'live']);
  await row('k').click();
  await opened('k');
  await leader.stop();
  await saveInTheEnd('second');
  await eventually(() => third.text('k'), 'second');

  await field('Value').fill('third');
  await third.stop();
  await sees(/^Not serving$/);
  await screenshot('no-majority');
  await start(third);
  await sees(/^Live$/);
  await saveInTheEnd(await shownValue());
  await eventually(() => third.text('k'), 'third');
});

async function overwrite(folder, text) {
  for (const name of (await readdir(folder)).filter(file => file.endsWith('.tape'))) {
    const offset = (await readFile(`${folder}/${name}`)).indexOf(text);
    if (offset >= 0) {
      const segment = await openFile(`${folder}/${name}`, 'r+');
      await segment.write('?', offset);
      await segment.close();
    }
  }
}
