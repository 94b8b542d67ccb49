// A proxy between the browser and a server. It delays every call of the API by a varying time, so that answers overtake
// each other, and a test adds faults to it. A pattern is matched against "METHOD /path?query".
import { once } from 'node:events';
import { createServer, request } from 'node:http';
import { pipeline } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const DELAYS_MILLIS = [5, 60, 0, 25, 90, 10, 40];

export class Network {
  calls = [];
  openWatches = 0;
  #faults = new Set();
  #target;
  #proxy = createServer((incoming, outgoing) => this.#pass(incoming, outgoing).catch(() => outgoing.destroy()));

  static async to(server) {
    const network = new Network();
    network.#target = server.url;
    await once(network.#proxy.listen(0, '127.0.0.1'), 'listening');
    network.url = `http://127.0.0.1:${network.#proxy.address().port}`;
    return network;
  }

  close() {
    this.#proxy.close().closeAllConnections();
  }

  count(pattern) {
    return this.calls.filter(call => pattern.test(call)).length;
  }

  /** Each of these lasts until its `end()`. Its `hits` are the requests that it has met. */
  holdRequests(pattern) {
    return this.#add(pattern, (send, ended) => ended.then(send));
  }

  holdAnswers(pattern) {
    return this.#add(pattern, async (send, ended) => (await Promise.all([send(), ended]))[0]);
  }

  loseAnswers(pattern) {
    return this.#add(pattern, async send => {
      await buffer(await send());
      throw new Error('lost');
    });
  }

  /** For one request, as a browser does by itself when a connection that it has used before breaks. */
  sendTwice(pattern) {
    const fault = this.#add(pattern, send => send().then(buffer).then(send).finally(fault.end));
    return fault;
  }

  refuse(pattern, status, detail) {
    return this.#add(pattern, (send, ended, outgoing) => void outgoing.writeHead(status).end(JSON.stringify({ detail })));
  }

  #add(pattern, act) {
    const fault = { pattern, act, hits: 0 };
    fault.ended = new Promise(resume => (fault.end = () => resume(this.#faults.delete(fault))));
    this.#faults.add(fault);
    return fault;
  }

  async #pass(incoming, outgoing) {
    const { method, url, headers } = incoming;
    const call = `${method} ${url}`;
    const number = this.calls.push(call);
    const body = await buffer(incoming);
    const send = async () => (await once(request(this.#target + url, { method, headers }).end(body), 'response'))[0];
    if (headers['tapekv-session']) await sleep(DELAYS_MILLIS[number % DELAYS_MILLIS.length]);

    const fault = [...this.#faults].find(({ pattern }) => pattern.test(call));
    if (fault) fault.hits++;
    const answer = await (fault ? fault.act(send, fault.ended, outgoing) : send());
    if (!answer) return;
    const isWatch = url.startsWith('/watch') && answer.statusCode === 200;
    this.openWatches += isWatch;
    pipeline(answer, outgoing.writeHead(answer.statusCode, answer.rawHeaders), () => (this.openWatches -= isWatch));
  }
}
