// The search and the open key, as the URL's fragment: #prefix=users/&key=users/u13. No server's log sees a fragment.
import { fromText, percentDecode, percentEncode, toText } from './bytes.js';

/** Stands for the key in the form for a new one. */
export const NEW_KEY = Symbol('new key');

export function readAddress() {
  const fields = new Map(location.hash.slice(1).split('&').map(field => {
    const [name, ...value] = field.split('=');
    return [name, percentDecode(value.join('='))];
  }));
  const match = fields.has('contains') ? 'contains' : 'prefix';
  return { match, text: toText(fields.get(match)) ?? '', key: fields.has('new') ? NEW_KEY : fields.get('key') };
}

/** A step is one that Back undoes. */
export function writeAddress({ match, text, key }, { isStep = false } = {}) {
  const fields = [];
  if (text || match !== 'prefix') fields.push(`${match}=${percentEncode(fromText(text))}`);
  if (key) fields.push(key === NEW_KEY ? 'new' : `key=${percentEncode(key)}`);
  const url = location.href.split('#')[0] + (fields.length > 0 ? `#${fields.join('&')}` : '');
  history[isStep ? 'pushState' : 'replaceState'](null, '', url);
}
