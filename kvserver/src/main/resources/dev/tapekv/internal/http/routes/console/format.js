const threeDigits = number => String(Number(number.toPrecision(3)));

export function formatCount(count) {
  if (count < 10_000) return Math.round(count).toLocaleString('en');
  return new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 }).format(count);
}

export function formatBytes(bytes) {
  const units = ['B', 'KiB', 'MiB', 'GiB', 'TiB'];
  let unit = 0;
  for (; bytes >= 1000 && unit < units.length - 1; unit++) bytes /= 1024;
  return `${threeDigits(bytes)} ${units[unit]}`;
}

export function formatSeconds(seconds) {
  if (seconds === 0) return '0';
  if (seconds < 1e-3) return `${threeDigits(seconds * 1e6)} µs`;
  return seconds < 1 ? `${threeDigits(seconds * 1e3)} ms` : `${threeDigits(seconds)} s`;
}

export const formatWhole = (count, one, many = `${one}s`) => `${count.toLocaleString('en')} ${count === 1 ? one : many}`;

const COLLECTIONS = {
  hash: ['hash', 'field'],
  list: ['list', 'element'],
  set: ['set', 'member'],
  zset: ['sorted set', 'member'],
  stream: ['stream', 'entry', 'entries'],
};

export const formatType = type => COLLECTIONS[type][0];

/** What a key holds: "12 KiB", or "hash · 3 fields". */
export const formatContents = ({ type, length, size }) =>
  (type ? `${formatType(type)} · ${formatWhole(length, ...COLLECTIONS[type].slice(1))}` : formatBytes(size));

export function formatExpiry(epochMillis) {
  if (!epochMillis) return 'never expires';
  const date = new Date(epochMillis);
  return `expires ${Number.isNaN(date.getTime()) ? 'in the far future' : date.toLocaleString()}`;
}
