import { deleteEntry, describeKey, getEntry, isString } from './api.js';
import { showKey } from './bytes.js';
import { CollectionTable } from './collection-table.js';
import { Conflict, writeOver } from './conflict.js';
import { byId, onClick, partsOf, setHidden, setText, sleep } from './dom.js';
import { download } from './download.js';
import { Editor } from './editor.js';
import { formatContents, formatExpiry, formatType } from './format.js';

const CHECK_MILLIS = 1500;
const MAX_NAMED_CHARACTERS = 200;

/** One open key. Each gets elements of its own, so that an answer that comes late cannot land on another key. */
export class KeyPane {
  root = byId('key-pane').content.firstElementChild.cloneNode(true);
  key; // Undefined while it is new.
  entry; // As last read or written.
  settled = Promise.resolve();
  isBusy = false;
  isOutdated = false;
  #ui = partsOf(this.root);
  #editor;
  #table;
  #listeners;
  #actions = 0;
  #hasLoaded;
  #wayOn;

  constructor(key, listeners) {
    this.key = key;
    this.#hasLoaded = !key;
    this.#listeners = listeners;
    const ui = this.#ui;
    this.#editor = new Editor(ui, this);
    this.#table = new CollectionTable(ui, error => this.#report(error));
    onClick(ui.back, listeners.onBack);
    onClick(ui.download, () => this.attempt(() => download(this.key)));
    onClick(ui.reload, () => this.run(() => this.mayDiscard() ? this.#load() : '', { locks: true }));
    onClick(ui.delete, () => this.run(() => confirm(`Delete ${this.#name()}?`) ? this.#delete(this.entry) : '', { locks: true }));
    onClick(ui.wayOn, () => this.run(this.#wayOn.action, this.#wayOn));
    this.#editor.load();
    this.#showFrame();
    if (key) this.attempt(() => this.#load(), 'Opening…');
    this.#keepChecking();
  }

  get isEdited() {
    return !this.#ui.string.hidden && this.#editor.isEdited;
  }

  mayDiscard() {
    return !this.isEdited || confirm(`Discard the changes to ${this.#name()}?`);
  }

  focus() {
    (this.key ? this.#ui.keyTitle : this.#ui.keyInput).focus();
  }

  /** Runs an action unless one is under way. One that `locks` would lose what is typed meanwhile, so nothing can be. */
  run(action, { says, locks = false } = {}) {
    if (this.isBusy) return;
    this.#actions++;
    this.#setBusy(true, locks);
    this.settled = this.attempt(action, says).then(() => this.#setBusy(false, false));
  }

  /** Shows the text that the action returns, or why it failed. */
  async attempt(action, says = '') {
    if (says) this.#say(says);
    try {
      this.#say(await action() ?? '', 'good');
    } catch (error) {
      this.#report(error);
    }
  }

  noteTyping(field) {
    if (!this.isBusy) this.#say('');
    if (field === this.#ui.keyInput) this.#notify('');
  }

  noteWritten(entry) {
    this.key = entry.key;
    this.#adopt(entry);
    this.#listeners.onWrite(this);
  }

  /** `isWanted` is asked when the answer has come, since the user may have gone on by then. */
  async #load(isWanted = () => true) {
    const actions = this.#actions;
    const entry = await this.#read();
    if (actions !== this.#actions || !isWanted()) return;
    this.#hasLoaded = true;
    this.#say('');
    if (!entry) {
      this.#notifyOf(undefined);
      return;
    }
    if (isString(entry)) this.#editor.load(entry);
    this.#adopt(entry);
  }

  /** A key that the server cannot read, such as a damaged one, gets an entry with that `failure`, and can be deleted. */
  async #read() {
    try {
      const entry = await getEntry(this.key);
      if (entry?.type) await this.#table.load(entry);
      return entry;
    } catch (error) {
      if (error.status !== 500) throw error;
      return { key: this.key, etag: (await describeKey(this.key))?.etag, failure: error.message };
    }
  }

  async #delete(entry) {
    try {
      await writeOver(entry, [entry], deleteEntry);
    } catch (error) {
      if (error.current) error.wayOn = { label: 'Delete anyway', locks: true, action: () => this.#delete(error.current) };
      if (error.current || !(error instanceof Conflict)) throw error;
    }
    this.#listeners.onDelete(this);
  }

  /** Follows what others write, unless the user is at work here: then it only says so. */
  async #keepChecking() {
    const isAtRest = () => !this.isEdited && !this.root.querySelector(':is(input, textarea):focus');
    for (await sleep(CHECK_MILLIS); this.root.isConnected; await sleep(CHECK_MILLIS)) {
      if (!this.key || this.isBusy || document.hidden) continue;
      const actions = this.#actions;
      try {
        const current = await describeKey(this.key);
        if (actions !== this.#actions || (this.#hasLoaded && current?.etag === this.entry?.etag)) continue;
        if (!this.#hasLoaded || (current && isAtRest())) await this.#load(isAtRest);
        else if (!this.#wayOn) this.#notifyOf(current);
      } catch {
        // The list says when the server does not answer.
      }
    }
  }

  #adopt(entry) {
    this.entry = entry;
    this.isOutdated = false;
    this.#notify(entry.failure ?? '');
    this.#showFrame();
  }

  #showFrame() {
    const { key, entry } = this;
    const ui = this.#ui;
    setText(ui.keyTitle, key ? showKey(key) : '');
    setText(ui.facts, entry && !entry.failure ? `${formatContents(entry)} · ${formatExpiry(entry.expiresAt)}` : '');
    ui.keyTitle.hidden = ui.reload.hidden = !key;
    setHidden(ui.keyInput, Boolean(key), ui.keyTitle);
    ui.string.hidden = ui.save.hidden = Boolean(key) && !isString(entry);
    ui.collection.hidden = !entry?.type;
    ui.delete.hidden = !entry;
    this.#editor.showControlsFor(entry);
  }

  #report(error) {
    const message = error instanceof Conflict ? error.outcome : [error.message, error.outcome].join(' ');
    if (!this.root.isConnected) {
      if (this.isBusy) this.#listeners.onLateError(`${this.#name()}: ${message ?? 'It had changed, and was left as it is.'}`);
      return;
    }
    this.#say(message?.trim() ?? '', 'error');
    if (error instanceof Conflict) this.#notifyOf(error.current, error.wayOn);
  }

  #notifyOf(current, wayOn) {
    this.isOutdated = true;
    if (!current) this.#notify(this.entry ? 'This key has expired or been deleted.' : 'There is no such key.', wayOn);
    else if (current.type) this.#notify(`This key holds a ${formatType(current.type)}.`, wayOn);
    else this.#notify(this.key ? 'This key has changed since it was opened.' : 'That key exists already.', wayOn);
  }

  #notify(text, wayOn) {
    const ui = this.#ui;
    this.#wayOn = wayOn;
    setText(ui.noticeText, text);
    setHidden(ui.wayOn, !wayOn, ui.save);
    ui.wayOn.textContent = wayOn?.label ?? '';
    ui.notice.hidden = !text;
  }

  #setBusy(isBusy, locks) {
    const ui = this.#ui;
    this.isBusy = ui.keyInput.readOnly = isBusy;
    ui.value.readOnly = ui.mediaType.readOnly = ui.ttl.readOnly = locks;
    this.root.classList.toggle('busy', isBusy);
  }

  #say(message, tone = '') {
    setText(this.#ui.message, message);
    this.#ui.message.className = `note ${tone}`;
  }

  #name() {
    return (this.key ? showKey(this.key) : this.#ui.keyInput.value || 'the new key').slice(0, MAX_NAMED_CHARACTERS);
  }
}
