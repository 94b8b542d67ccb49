// Signing in and out. The browser keeps a token that all of its tabs share, and never the password.
import { fromText, toBase64 } from './bytes.js';
import { byId } from './dom.js';

const STORAGE_KEY = 'tapekv-session';
const SIGN_IN_TIMEOUT_MILLIS = 15_000;

// Not a relative URL: fetch refuses those on a page whose address carries a password.
export const base = location.origin + location.pathname;
export const NOT_ANSWERING = 'The server is not answering.';

const storage = storageOrStandIn();
const waiting = [];

export const token = () => storage.getItem(STORAGE_KEY) ?? 'none';

/** Covers the page with the form until a token has been got. Whatever is being edited stays as it is. */
export function signedIn() {
  if (!byId('sign-in').open) {
    byId('sign-in-note').textContent = token() === 'none' ? '' : 'The session has ended, or the password has changed.';
    byId('sign-in').showModal();
  }
  return new Promise(resume => waiting.push(resume));
}

/** Starts the page afresh, so that none of the data stays on it. */
export function signOut() {
  storage.removeItem(STORAGE_KEY);
  location.replace(base);
}

export function startSession({ onSignIn }) {
  const resume = () => {
    waiting.splice(0).forEach(request => request());
    byId('sign-in').close();
    byId('password').value = '';
    byId('sign-out').hidden = token() === 'none';
    onSignIn();
  };
  byId('sign-out').hidden = token() === 'none';
  byId('sign-in').addEventListener('cancel', event => event.preventDefault());
  byId('sign-in').addEventListener('close', () => waiting.length > 0 && byId('sign-in').showModal());
  addEventListener('storage', event => event.key === STORAGE_KEY && event.newValue && resume());
  byId('sign-in').addEventListener('submit', async event => {
    event.preventDefault();
    byId('sign-in-note').textContent = '';
    const refusal = await signIn(byId('password').value).catch(() => NOT_ANSWERING);
    if (refusal) {
      byId('sign-in-note').textContent = refusal;
      byId('password').select();
    } else {
      resume();
    }
  });
}

/** Returns why not, if it fails. */
async function signIn(password) {
  const headers = { 'TapeKV-Session': 'none', Authorization: `Basic ${toBase64(fromText(`:${password}`))}` };
  const response = await fetch(`${base}session`, { method: 'POST', headers, signal: AbortSignal.timeout(SIGN_IN_TIMEOUT_MILLIS) });
  const answer = await response.json();
  if (response.ok) storage.setItem(STORAGE_KEY, answer.token);
  else if (response.status === 409) storage.removeItem(STORAGE_KEY); // The server no longer has a password.
  else return response.status === 401 ? 'That is not the password.' : answer.detail;
  return undefined;
}

/** Where site data is blocked, a session lasts as long as the page. */
function storageOrStandIn() {
  try {
    return localStorage;
  } catch {
    const items = new Map();
    return { getItem: name => items.get(name), setItem: (name, value) => items.set(name, value), removeItem: name => items.delete(name) };
  }
}
