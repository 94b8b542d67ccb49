// Joins the list, the open key and the URL. Every way of leaving a key passes through here, and asks about an unsaved edit.
import { NEW_KEY, readAddress, writeAddress } from './address.js';
import { sameBytes, showKey } from './bytes.js';
import { startDashboard } from './dashboard.js';
import { byId, onClick, setText, sleep } from './dom.js';
import { openAsText } from './download.js';
import { KeyList } from './key-list.js';
import { KeyPane } from './key-pane.js';
import { signOut, startSession, token } from './session.js';

const WAIT_FOR_SAVE_MILLIS = 3000;

let address = readAddress();
let pane;
let latestMove = 0;

const list = new KeyList({
  onChoose: key => isOpen(key) || go({ key }),
  onSearch(search) {
    writeAddress((address = { ...address, ...search }));
    list.search(address);
  },
});

const paneListeners = {
  onBack: () => go({ key: undefined }),
  onLateError: showLateError,
  onWrite(writer) {
    list.refresh();
    if (writer === pane && address.key === NEW_KEY) {
      writeAddress((address = { ...address, key: pane.key }));
      markOpenKey();
    }
  },
  onDelete(deleter) {
    list.refresh();
    if (deleter === pane) {
      writeAddress((address = { ...address, key: undefined }));
      showPane();
    }
  },
};

function isOpen(key) {
  return key === address.key || (key instanceof Uint8Array && address.key instanceof Uint8Array && sameBytes(key, address.key));
}

/** Gives a save a moment to end, so as not to ask about an edit that is as good as stored. Undefined if overtaken. */
async function mayLeave() {
  const move = ++latestMove;
  if (pane?.isBusy) await Promise.race([pane.settled, sleep(WAIT_FOR_SAVE_MILLIS)]);
  return move === latestMove ? !pane || pane.mayDiscard() : undefined;
}

async function go(change) {
  if (!await mayLeave()) return;
  writeAddress((address = { ...address, ...change }), { isStep: true });
  showPane();
  if (address.key === NEW_KEY) pane.focus();
}

function showPane() {
  const focused = document.activeElement;
  pane = address.key && new KeyPane(address.key === NEW_KEY ? undefined : address.key, paneListeners);
  byId('open-key').replaceChildren(...(pane ? [pane.root] : []));
  document.body.classList.toggle('key-open', Boolean(pane));
  markOpenKey();
  // What had the focus is gone, or has made way on a small screen.
  if (focused.getClientRects().length === 0) (pane ?? list.rows).focus();
}

function markOpenKey() {
  list.rows.markCurrent(pane?.key);
  document.title = pane?.key ? `${showKey(pane.key).slice(0, 100)} – TapeKV` : 'TapeKV';
}

function showLateError(message) {
  setText(byId('late-error-text'), message);
  byId('late-error').hidden = false;
}

addEventListener('popstate', async () => {
  const wanted = readAddress();
  const staysOpen = isOpen(wanted.key);
  if (staysOpen) latestMove++;
  const allowed = staysOpen || await mayLeave();
  if (allowed) {
    writeAddress((address = wanted));
    list.search(address);
    if (!staysOpen) showPane();
  } else if (allowed === false) {
    writeAddress(address, { isStep: true });
  }
});

addEventListener('beforeunload', event => (pane?.isEdited || pane?.isBusy) && event.preventDefault());

onClick(byId('new'), () => go({ key: NEW_KEY }));
onClick(byId('dismiss'), () => (byId('late-error').hidden = true));
onClick(byId('sign-out'), async () => {
  if (!await mayLeave()) return;
  pane = undefined;
  signOut();
});
for (const link of document.querySelectorAll('nav a')) {
  link.addEventListener('click', event => {
    if (token() === 'none') return;
    event.preventDefault();
    openAsText(link.getAttribute('href')).catch(error => showLateError(error.message));
  });
}

startSession({ onSignIn: () => list.refresh() });
list.search(address);
showPane();
startDashboard({ onRecovery: () => list.refresh() });
