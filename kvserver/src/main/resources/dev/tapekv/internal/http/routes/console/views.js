// The ways to edit a value. show() gives null for bytes that the view could not give back; parse() throws.
import { fromHex, fromText, toHex, toText } from './bytes.js';
import { indent, unindent } from './json.js';

/** A text area turns every line end into LF, so CRLF is put back on saving, and a mixture is left to the hex view. */
const text = {
  show(bytes) {
    const shown = toText(bytes);
    if (shown === null || /[\0-\x08\x0b\x0c\x0e-\x1a]/.test(shown)) return null;
    return shown.includes('\r') && /\r(?!\n)|(?<!\r)\n/.test(shown) ? null : shown;
  },
  parse: (shown, earlier) => fromText(earlier.includes(13) ? shown.replaceAll('\n', '\r\n') : shown),
};

/** JSON that has lines of its own is edited as it is. Any other is indented only for show. */
const keepsLayout = bytes => bytes.length === 0 || Boolean(text.show(bytes)?.trim().includes('\n'));

const json = {
  show(bytes) {
    if (bytes.length === 0) return '';
    const source = toText(bytes) ?? '';
    try {
      JSON.parse(source);
    } catch {
      return null;
    }
    return keepsLayout(bytes) ? source : indent(source);
  },
  parse(shown, earlier) {
    try {
      JSON.parse(shown);
    } catch (error) {
      throw new Error(`This is not JSON: ${error.message}`);
    }
    return keepsLayout(earlier) ? text.parse(shown, earlier) : fromText(unindent(shown, toText(earlier)));
  },
};

export const views = { text, json, hex: { show: toHex, parse: fromHex } };

export function bestView(bytes) {
  if (/^\s*[[{]/.test(toText(bytes) ?? '') && json.show(bytes) !== null) return 'json';
  return text.show(bytes) === null ? 'hex' : 'text';
}
