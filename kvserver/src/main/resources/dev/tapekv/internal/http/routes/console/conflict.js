// Writes that go only over the value that the user saw, and tell a true conflict from a mere change of version.
import { getEntry } from './api.js';
import { sameBytes } from './bytes.js';

/** The key is not as it was shown. `current` is its entry now, or undefined if it is gone. */
export class Conflict extends Error {
  constructor(key, current) {
    super('conflict');
    Object.assign(this, { key, current });
  }
}

/** Whether a write that failed so may have been applied all the same. */
export const isInDoubt = error => error.unanswered || [500, 502, 504].includes(error.status);

const sameValue = (a, b) => Boolean(a.bytes && b.bytes) && a.mediaType === b.mediaType && sameBytes(a.bytes, b.bytes);

/** A new version is no conflict if it holds a known value: only the expiry has moved, or the user's own save got no answer. */
export async function writeOver(entry, knownValues, write) {
  try {
    return await write(entry);
  } catch (error) {
    if (![404, 409, 412].includes(error.status)) throw error;
  }
  const current = await getEntry(entry.key);
  if (current && knownValues.some(known => sameValue(known, current))) return writeOver(current, [], write);
  throw new Conflict(entry.key, current);
}
