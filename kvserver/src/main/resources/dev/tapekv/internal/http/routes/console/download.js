// A plain link would not carry the session, so these fetch first, and hand the browser a blob that is never markup.
import { pathOf } from './api.js';
import { showBytes } from './bytes.js';
import { element } from './dom.js';
import { noAnswer, send } from './request.js';

const MAX_NAME_CHARACTERS = 100;
const BLOB_LIFETIME_MILLIS = 60_000;

async function follow(path, type, attributes) {
  const body = await (await send(path)).blob().catch(noAnswer);
  const href = URL.createObjectURL(new Blob([body], { type }));
  Object.assign(element('a', ''), { href, ...attributes }).click();
  setTimeout(() => URL.revokeObjectURL(href), BLOB_LIFETIME_MILLIS);
}

/** Of a long key the end is kept, where an extension would be. */
const fileNameOf = key => Array.from(showBytes(key).replace(/[\\/:*?"<>|]/g, '_')).slice(-MAX_NAME_CHARACTERS).join('') || 'value';

export const download = key => follow(pathOf(key), 'application/octet-stream', { download: fileNameOf(key) });

export const openAsText = path => follow(path, 'text/plain; charset=utf-8', { target: '_blank' });
