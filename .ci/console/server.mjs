// A real server in a process of its own, and the ways to reach it without the console.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, writeFileSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { text } from 'node:stream/consumers';

export const PATIENCE_MILLIS = Number(process.env.PATIENCE_MILLIS ?? 120_000);

const { WORK } = process.env;
const JAVA_OPTS = '-Xmx256m -XX:+UseSerialGC -XX:TieredStopAtLevel=1'; // For a quick start.

export const pathOf = key => `/kv?key=${Buffer.from(key).toString('hex').replace(/../g, '%$&')}`;

// Below the range that the system hands out by itself, so that a port is still free at a restart.
let nextPort = 20_000 + (process.pid % 100) * 100;

export async function freePort() {
  const probe = createServer().listen(nextPort++, '127.0.0.1');
  try {
    await once(probe, 'listening');
  } catch {
    return freePort();
  }
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

export class Server {
  folder = mkdtempSync(`${WORK}/server-`);
  #process;

  /** `wrapper` is a command that runs the rest of its arguments. */
  static async create({ password, tls = false, wrapper = () => [] } = {}) {
    const [port, httpPort] = [await freePort(), await freePort()];
    const url = `${tls ? 'https' : 'http'}://127.0.0.1:${httpPort}`;
    return Object.assign(new Server(), { password, tls, wrapper, port, httpPort, url });
  }

  async start(options = ['--port', this.port, '--http-port', this.httpPort]) {
    const [program, ...words] = [...this.wrapper(this.folder), './tapekv', 'serve', '--data', `${this.folder}/data`, ...options];
    if (this.tls) words.push('--tls-cert', `${WORK}/cert.pem`, '--tls-key', `${WORK}/key.pem`);
    if (this.password) {
      writeFileSync(`${this.folder}/password`, this.password);
      words.push('--password-file', `${this.folder}/password`);
    }
    const child = (this.#process = spawn(program, words, { env: { ...process.env, JAVA_OPTS } }));
    let log = '';
    await new Promise((ready, failed) => {
      for (const output of [child.stdout, child.stderr]) output.on('data', piece => (log += piece).includes('is ready') && ready());
      child.on('close', () => failed(new Error(`The server did not start: ${log}`)));
    });
    return this;
  }

  async stop(signal = 'SIGKILL') {
    if (this.#process?.kill(signal)) await once(this.#process, 'exit');
  }

  fetch(path, options = {}) {
    // A kept connection would not outlive a restart.
    return fetch(this.url + path, { ...options, headers: { Authorization: `Bearer ${this.password}`, Connection: 'close', ...options.headers } });
  }

  async put(key, body, mediaType = 'text/plain') {
    const response = await this.fetch(pathOf(key), { method: 'PUT', body, headers: { 'Content-Type': mediaType } });
    assert.ok(response.ok, await response.text());
  }

  async delete(key) {
    assert.equal((await this.fetch(pathOf(key), { method: 'DELETE' })).status, 204);
  }

  /** A Buffer, or null. */
  async bytes(key) {
    const response = await this.fetch(pathOf(key));
    return response.status === 404 ? null : Buffer.from(await response.arrayBuffer());
  }

  async text(key) {
    return (await this.bytes(key))?.toString() ?? null;
  }

  async header(key, name) {
    return (await this.fetch(pathOf(key), { method: 'HEAD' })).headers.get(name);
  }

  /** Inline commands over TCP. */
  async run(commands) {
    const socket = connect({ port: this.port, host: '127.0.0.1', signal: AbortSignal.timeout(PATIENCE_MILLIS) });
    socket.write([...(this.password ? [`AUTH ${this.password}`] : []), ...commands, 'QUIT', ''].join('\r\n'));
    assert.doesNotMatch(await text(socket), /^-.*/m);
  }
}
