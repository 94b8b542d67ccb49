// One browser and one server for all tests. Each test gets a new page, and a network of its own.
import assert from 'node:assert/strict';
import { after, afterEach, before, beforeEach } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { chromium } from 'playwright-core';
import { Network } from './network.mjs';
import { PATIENCE_MILLIS, Server } from './server.mjs';

const { CHROMIUM, SCREENSHOTS } = process.env;

const DESKTOP = { viewport: { width: 1360, height: 860 } };
export const PHONE = { viewport: { width: 375, height: 700 }, deviceScaleFactor: 2, isMobile: true, hasTouch: true };

export let server;
export let network;
export let page;
/** The questions that the page has asked, and whether the user agrees to the next. */
export let dialogs;

let browser;
let faults;
const ownServers = [];

before(async () => {
  const args = ['--disable-quic', '--disable-gpu', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'];
  server = await Server.create();
  [browser] = await Promise.all([chromium.launch({ executablePath: CHROMIUM, args }), server.start()]);
});

beforeEach(async () => {
  faults = [];
  dialogs = { asked: [], agree: true };
  network = await Network.to(server);
});

afterEach(async () => {
  await page?.context().close();
  page = undefined;
  network.close();
  await Promise.all(ownServers.splice(0).map(own => own.stop()));
  assert.deepEqual(faults, []);
});

after(() => Promise.all([browser?.close(), server.stop()]));

/** A server for this test alone, yet to be started. */
export async function ownServer(options) {
  ownServers.push(await Server.create(options));
  return ownServers.at(-1);
}

export async function visit(fragment = '', { url = network.url, device = DESKTOP } = {}) {
  page ??= await newPage(device);
  await page.goto(`${url}/${fragment}`);
}

async function newPage(device) {
  const context = await browser.newContext({ ...device, ignoreHTTPSErrors: true });
  context.setDefaultTimeout(PATIENCE_MILLIS);
  context.on('weberror', fault => faults.push(fault.error().message));
  context.on('console', message => {
    const isOfConsole = !page?.url().includes('/kv?'); // A stored page is meant to run into its policy.
    if (isOfConsole && /Content Security Policy|Trusted/.test(message.text())) faults.push(message.text());
  });
  context.on('dialog', dialog => {
    dialogs.asked.push(dialog.message() || dialog.type());
    return dialogs.agree ? dialog.accept() : dialog.dismiss();
  });
  return context.newPage();
}

export const button = name => page.getByRole('button', { name, exact: true });
export const field = label => page.getByLabel(label, { exact: true });
export const row = key => page.locator('#keys').getByText(key, { exact: true });
export const sees = text => page.getByText(text).filter({ visible: true }).first().waitFor();
export const seesNo = text => page.getByText(text).filter({ visible: true }).first().waitFor({ state: 'hidden' });
export const listed = () => page.locator('#keys .key').allTextContents();
export const shownValue = () => field('Value').inputValue();
export const screenshot = (name, options) => SCREENSHOTS && page.screenshot({ path: `${SCREENSHOTS}/${name}.png`, ...options });

export async function eventually(read, expected = true) {
  for (const end = Date.now() + PATIENCE_MILLIS; ; await sleep(50)) {
    try {
      return assert.deepEqual(await read(), expected);
    } catch (error) {
      if (Date.now() > end) throw error;
    }
  }
}

/** Waits until the key's value has come. */
export async function opened(key) {
  await page.getByRole('heading', { name: key, exact: true }).waitFor();
  await page.locator('#facts').waitFor();
}

/** Opens a key, with its neighbours up to the last slash in the list. */
export async function open(key, options) {
  await visit(`#prefix=${key.replace(/[^/]*$/, '')}&key=${key}`, options);
  await opened(key);
}

export async function save(value) {
  if (value !== undefined) await field('Value').fill(value);
  await button('Save').click();
  await sees(/^Saved\.$/);
}

export async function signIn(password) {
  await field('Password').fill(password);
  await field('Password').press('Enter');
}
