// The ways to edit a value. show() gives null for bytes that the view could not give back; parse() throws.
import { fromHex, fromText, toHex, toText } from './bytes.js';

const MAX_INDENT = 40;

/** A text area turns every line end into LF, so CRLF is put back on saving, and a mixture is left to the hex view. */
const text = {
  show(bytes) {
    const shown = toText(bytes);
    if (shown === null || /[\0-\x08\x0b\x0c\x0e-\x1a]/.test(shown)) return null;
    return shown.includes('\r') && /\r(?!\n)|(?<!\r)\n/.test(shown) ? null : shown;
  },
  parse: (shown, earlier) => fromText(earlier.includes(13) ? shown.replaceAll('\n', '\r\n') : shown),
};

const json = {
  show(bytes) {
    if (bytes.length === 0) return '';
    const shown = toText(bytes);
    try {
      JSON.parse(shown ?? '');
    } catch {
      return null;
    }
    return indent(shown);
  },
  parse(shown) {
    try {
      JSON.parse(shown);
    } catch (error) {
      throw new Error(`This is not JSON: ${error.message}`);
    }
    return fromText(shown);
  },
};

export const views = { text, json, hex: { show: toHex, parse: fromHex } };

export function bestView(bytes) {
  if (/^\s*[[{]/.test(toText(bytes) ?? '') && json.show(bytes) !== null) return 'json';
  return text.show(bytes) === null ? 'hex' : 'text';
}

/** Works on the tokens, since parsing and printing would round large numbers and reorder fields. */
function indent(source) {
  let depth = 0;
  const newLine = () => `\n${'  '.repeat(Math.min(depth, MAX_INDENT))}`;
  return source.replace(/"[^"\\]*(?:\\.[^"\\]*)*"|\{\s*}|\[\s*]|[{}[\],:]|\s+/g, token => {
    switch (token) {
      case '{': case '[': depth++; return token + newLine();
      case '}': case ']': depth--; return newLine() + token;
      case ',': return token + newLine();
      case ':': return ': ';
      default: return token.startsWith('"') ? token : token.replace(/\s/g, '');
    }
  });
}
