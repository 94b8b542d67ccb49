// One request to the server. Its errors read as sentences, and have the status if there was an answer.
import { NOT_ANSWERING, base, signedIn, token } from './session.js';

/** A request that needs a sign-in waits for it, and is then sent again. The timeout counts for each attempt. */
export async function send(path, { headers, signal, timeoutMillis, ...options } = {}) {
  for (;;) {
    const sent = token();
    const response = await fetch(base + path, {
      ...options,
      cache: 'no-store',
      headers: { ...headers, 'TapeKV-Session': sent },
      signal: timeoutMillis ? AbortSignal.timeout(timeoutMillis) : signal,
    }).catch(noAnswer);
    if (response.ok) return response;
    const { detail = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
    if (response.status !== 401) {
      throw Object.assign(new Error(`${detail[0].toUpperCase()}${detail.slice(1)}.`), { status: response.status });
    }
    if (token() === sent) await signedIn();
  }
}

export const fetchJson = async (path, options) => (await send(path, options)).json().catch(noAnswer);

export function noAnswer() {
  throw Object.assign(new Error(NOT_ANSWERING), { unanswered: true });
}
