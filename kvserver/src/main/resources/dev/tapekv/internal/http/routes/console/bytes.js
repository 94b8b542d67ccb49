// Keys and values are Uint8Arrays. These functions turn them into text and back.

const strictUtf8 = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
const hexByte = byte => byte.toString(16).padStart(2, '0');
const toLatin1 = bytes => Array.from(bytes, byte => String.fromCharCode(byte)).join('');
const fromLatin1 = text => Uint8Array.from(text, character => character.charCodeAt(0));

export const fromText = text => new TextEncoder().encode(text);
export const fromBase64 = text => fromLatin1(atob(text));
export const toBase64 = bytes => btoa(toLatin1(bytes));
export const sameBytes = (a, b) => a === b || (a.length === b.length && a.every((byte, i) => byte === b[i]));

export const percentEncode = bytes => toLatin1(bytes).replace(/[^\w.:/-]/g, other => `%${hexByte(other.charCodeAt(0))}`);
export const percentDecode = text =>
  fromLatin1(toLatin1(fromText(text)).replace(/%([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(parseInt(hex, 16))));

/** The bytes as text, or null if they are not UTF-8. */
export function toText(bytes) {
  try {
    return strictUtf8.decode(bytes);
  } catch {
    return null;
  }
}

export const showKey = key => (key.length === 0 ? '(the empty key)' : showBytes(key));

/** Bytes on one line, with escapes for whatever would be invisible or would reorder its neighbours. */
export function showBytes(bytes) {
  const text = toText(bytes);
  if (text === null) {
    return Array.from(bytes, byte => (byte >= 32 && byte < 127 ? String.fromCharCode(byte) : `\\x${hexByte(byte)}`)).join('');
  }
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, character => {
    const point = character.codePointAt(0);
    return point < 128 ? `\\x${hexByte(point)}` : `\\u{${point.toString(16)}}`;
  });
}

export function toHex(bytes) {
  const lines = [];
  for (let start = 0; start < bytes.length; start += 16) {
    lines.push(Array.from(bytes.subarray(start, start + 16), hexByte).join(' '));
  }
  return lines.join('\n');
}

export function fromHex(text) {
  const digits = text.replace(/\s/g, '');
  if (/[^0-9a-f]/i.test(digits) || digits.length % 2 === 1) {
    throw new Error('Hex takes two digits, 0-9 or a-f, for each byte.');
  }
  return Uint8Array.from(digits.match(/../g) ?? [], pair => parseInt(pair, 16));
}
