// Keeps a view fresh. The change feed serves only as a signal to read again, and is dropped at its first event, so a busy
// store costs the page and the server no more than a quiet one.
import { fromText, percentEncode } from './bytes.js';
import { sleep } from './dom.js';
import { send } from './request.js';

const MIN_REST_MILLIS = 500;
const RETRY_MILLIS = 1000;
const CONNECT_MILLIS = 3000;
const POLL_MILLIS = 3000;
const MAX_QUIET_MILLIS = 15_000; // A connection can die without a word.

/** Calls refresh now, and after changes under the prefix, until aborted. It must return whether it succeeded. */
export async function keepFresh(prefix, refresh, signal) {
  let restMillis;
  const read = async () => {
    const start = performance.now();
    const succeeded = !signal.aborted && await refresh();
    restMillis = succeeded ? Math.max(MIN_REST_MILLIS, 3 * (performance.now() - start)) : RETRY_MILLIS;
    return succeeded;
  };
  await read();
  for (await sleep(restMillis); !signal.aborted; await sleep(restMillis)) {
    if (document.hidden) continue; // A browser allows all tabs together only six connections to a server.
    const round = new AbortController();
    const end = () => round.abort();
    const ended = new Promise(resume => round.signal.addEventListener('abort', resume));
    signal.addEventListener('abort', end, { signal: round.signal });
    document.addEventListener('visibilitychange', end, { signal: round.signal });
    // Subscribing before reading leaves no gap.
    const subscribed = await Promise.race([subscribe(prefix, round.signal, end), sleep(CONNECT_MILLIS)]);
    if (await read()) await Promise.race([ended, sleep(subscribed ? Math.max(MAX_QUIET_MILLIS, 10 * restMillis) : POLL_MILLIS)]);
    end();
  }
}

/** Returns whether the feed is open. It then calls onChange at the first event, or when the connection ends. */
async function subscribe(prefix, signal, onChange) {
  const response = await send(`watch?prefix=${percentEncode(fromText(prefix))}&values=false`, { signal }).catch(() => null);
  if (response) firstEvent(response.body).then(onChange, onChange);
  return response !== null;
}

async function firstEvent(body) {
  const reader = body.pipeThrough(new TextDecoderStream()).getReader();
  for (let text = ''; !text.includes('event:');) {
    const { value, done } = await reader.read();
    if (done) return;
    text = text.slice(-'event:'.length) + value;
  }
}
