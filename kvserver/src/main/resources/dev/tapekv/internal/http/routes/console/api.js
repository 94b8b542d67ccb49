// The HTTP API, as any client uses it. An entry is a key with its etag and expiry, and then a string's size and media
// type, or a collection's type and length.
import { fromBase64, fromText, percentEncode, sameBytes, toBase64 } from './bytes.js';
import { mayBeImage } from './image.js';
import { fetchJson, noAnswer, send } from './request.js';

export const MAX_EDITABLE_BYTES = 1 << 20;
export const MAX_PREVIEW_BYTES = 8 << 20;
export const MAX_VALUE_BYTES = 64 << 20;

const UNTYPED = 'application/octet-stream';
const timeoutMillis = 30_000;
const SLOWEST_BYTES_PER_MILLI = 20;

export const isString = entry => entry?.size !== undefined;
export const pathOf = key => `kv?key=${percentEncode(key)}`;
const timeoutFor = bytes => timeoutMillis + Math.ceil(bytes / SLOWEST_BYTES_PER_MILLI);

/** A field that JSON carries as text or as base64. */
export const bytesIn = (json, name) => (name in json ? fromText(json[name]) : fromBase64(json[`${name}_base64`]));

const entryOf = (key, { etag, expires_at: expiresAt, size, content_type: mediaType = '', type, length }) =>
  ({ key, etag, expiresAt, size, mediaType, type, length });

const versionOf = ({ headers }) => ({ etag: headers.get('ETag'), expiresAt: Number(headers.get('Expires-At')) || undefined });

/** A page in key order. The first, whose cursor is empty, has the count of all that match. */
export async function listKeys({ match, text }, cursor, limit, signal) {
  const page = await fetchJson(`kv?${new URLSearchParams({ [match]: text, cursor, limit, details: true, count: !cursor })}`, { signal });
  return { damaged: 0, ...page, entries: page.entries.map(entry => entryOf(bytesIn(entry, 'key'), entry)) };
}

/** The entry without its value, or undefined. */
export async function describeKey(key) {
  const { entries: [first] } = await fetchJson(`kv?prefix=${percentEncode(key)}&limit=1&details=true`, { timeoutMillis });
  return first && sameBytes(bytesIn(first, 'key'), key) ? entryOf(key, first) : undefined;
}

/** The entry, with its bytes unless it is a collection or too large to show. Undefined if there is none. */
export async function getEntry(key) {
  const known = await describeKey(key);
  if (known?.type || known?.size > (mayBeImage(known?.mediaType) ? MAX_PREVIEW_BYTES : MAX_EDITABLE_BYTES)) return known;
  try { // Also for a key that was not listed: it may be damaged.
    const response = await send(pathOf(key), { timeoutMillis: timeoutFor(known?.size ?? 0) });
    const bytes = new Uint8Array(await response.arrayBuffer().catch(noAnswer));
    const served = response.headers.get('Content-Type');
    const mediaType = served === UNTYPED && known?.mediaType !== UNTYPED ? '' : served;
    return { key, ...versionOf(response), size: bytes.length, mediaType, bytes };
  } catch (error) {
    if (error.status === 404) return undefined;
    throw error;
  }
}

/** Replaces the version that the entry names or, if it names none, adds a key that must be new. */
export async function putEntry({ key, etag, expiresAt }, { bytes, mediaType }, ttl) {
  const headers = etag ? { 'If-Match': etag } : { 'If-None-Match': '*' };
  if (mediaType) headers['Content-Type'] = mediaType;
  if (expiresAt) headers['Expires-At'] = expiresAt;
  const options = { method: 'PUT', headers, body: bytes, timeoutMillis: timeoutFor(bytes.length) };
  const response = await send(pathOf(key) + (ttl ? `&ttl=${ttl}` : ''), options);
  return { key, ...versionOf(response), size: bytes.length, mediaType, bytes };
}

/** Without a ttl the key is kept for good. */
export async function setExpiry(entry, ttl) {
  const body = JSON.stringify({ operations: [{ op: 'expire', key_base64: toBase64(entry.key), ttl, if_match: entry.etag }] });
  const { results: [result] } = await fetchJson('batch', { method: 'POST', body, timeoutMillis });
  return { ...entry, etag: result.etag, expiresAt: result.expires_at };
}

/** Only a string was shown whole, so anything else goes whatever its version. */
export async function deleteEntry(entry) {
  await send(pathOf(entry.key), { method: 'DELETE', headers: isString(entry) ? { 'If-Match': entry.etag } : {}, timeoutMillis });
}

export const getElements = (key, cursor) => fetchJson(`elements?key=${percentEncode(key)}&cursor=${cursor}`, { timeoutMillis });

/** A map from each series, such as 'connections{protocol="tcp"}', to its value. */
export async function getMetrics() {
  const text = await (await send('metrics', { timeoutMillis: 5000 })).text();
  return new Map(Array.from(text.matchAll(/^tapekv_(.+) (\S+)$/gm), ([, series, value]) => [series, Number(value)]));
}
