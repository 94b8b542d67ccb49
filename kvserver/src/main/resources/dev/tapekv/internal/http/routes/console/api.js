// The HTTP API, as any client uses it. With a password, the browser adds what the user gave to open the page.
import { fromBase64, fromText, percentEncode, toBase64 } from './bytes.js';

const MAX_EDITABLE_BYTES = 1 << 20;
const PAGE_KEYS = 200;

// Not a relative URL: fetch refuses those on a page whose address carries a password.
const base = location.origin + location.pathname;

export const urlOf = key => `${base}kv?key=${percentEncode(key)}`;

async function send(url, options = {}) {
  const response = await fetch(url, { cache: 'no-store', ...options });
  if (!response.ok) {
    const problem = await response.json().catch(() => ({}));
    const error = new Error(problem.detail ?? `${response.status} ${response.statusText}`);
    throw Object.assign(error, { status: response.status });
  }
  return response;
}

const getPage = async (parameters, signal) => (await send(`${base}kv?${new URLSearchParams(parameters)}`, { signal })).json();

export const countKeys = async (filter, signal) => (await getPage({ ...filter, limit: 1, count: true }, signal)).count;

/** A page in key order. The first, whose cursor is empty, has the count of all that match. */
export async function listKeys(filter, cursor, signal) {
  const page = await getPage({ ...filter, cursor, limit: PAGE_KEYS, details: true, count: !cursor }, signal);
  const entries = page.entries.map(entry => ({
    key: entry.key === undefined ? fromBase64(entry.key_base64) : fromText(entry.key),
    size: entry.size,
    expiresAt: entry.expires_at,
  }));
  return { entries, cursor: page.cursor, count: page.count, damaged: page.damaged ?? 0 };
}

/** An entry, whose bytes are null if it is too large to edit. */
export async function getEntry(key) {
  const response = await send(urlOf(key));
  const header = name => response.headers.get(name);
  const size = Number(header('Content-Length'));
  const entry = {
    key,
    size,
    etag: header('ETag'),
    mediaType: header('Content-Type') === 'application/octet-stream' ? '' : header('Content-Type'),
    expiresAt: Number(header('Expires-At')) || undefined,
  };
  if (size > MAX_EDITABLE_BYTES) {
    await response.body.cancel();
    return { ...entry, bytes: null };
  }
  return { ...entry, bytes: new Uint8Array(await response.arrayBuffer()) };
}

/** Replaces the version named by etag or, without one, adds a key that must be new. */
export async function putEntry({ key, etag, mediaType, ttl, expiresAt }, body) {
  const headers = etag ? { 'If-Match': etag } : { 'If-None-Match': '*' };
  if (mediaType) headers['Content-Type'] = mediaType;
  if (expiresAt) headers['Expires-At'] = expiresAt;
  await send(urlOf(key) + (ttl ? `&ttl=${ttl}` : ''), { method: 'PUT', headers, body });
}

/** Without a ttl the key is kept for good. Returns the entry's new etag and expiry. */
export async function setExpiry({ key, etag }, ttl) {
  const operations = [{ op: 'expire', key_base64: toBase64(key), ttl, if_match: etag }];
  const headers = { 'Content-Type': 'application/json' };
  const response = await send(`${base}batch`, { method: 'POST', headers, body: JSON.stringify({ operations }) });
  const [result] = (await response.json()).results;
  return { etag: result.etag, expiresAt: result.expires_at };
}

export async function deleteEntry({ key, etag }) {
  await send(urlOf(key), { method: 'DELETE', headers: { 'If-Match': etag } });
}

/** A map from each series, such as 'connections{protocol="tcp"}', to its value. */
export async function getMetrics() {
  const text = await (await send(`${base}metrics`, { signal: AbortSignal.timeout(5000) })).text();
  return new Map(Array.from(text.matchAll(/^tapekv_(.+) (\S+)$/gm), ([, series, value]) => [series, Number(value)]));
}
