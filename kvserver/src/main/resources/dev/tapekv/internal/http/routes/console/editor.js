import { deleteEntry, getEntry, putEntry, setExpiry, urlOf } from './api.js';
import { fromText, showKey } from './bytes.js';
import { byId } from './dom.js';
import { formatBytes } from './format.js';
import { bestView, views } from './views.js';

/**
 * Shows one entry, and writes it back only over the version that it showed. A value that was merely looked at, in
 * whichever view, keeps its exact bytes.
 */
export class Editor {
  #entry; // Without an etag while the key is new.
  #bytes; // The value as of the last change of view.
  #view;
  #shown; // What the text area held then.
  #latestLoad = 0;
  #listeners;

  constructor(listeners) {
    this.#listeners = listeners;
    const on = (id, type, action) => byId(id).addEventListener(type, event => this.#attempt(() => action(event)));
    on('editor', 'submit', event => {
      event.preventDefault();
      return this.#save(this.#editedBytes());
    });
    on('views', 'click', event => event.target.value && this.#switchTo(event.target.value, this.#editedBytes()));
    on('upload', 'click', () => byId('file').click());
    on('file', 'change', event => this.#upload(event.target));
    on('ttl', 'input', () => this.#labelExpiryButton());
    on('expire', 'click', () => this.#expire());
    on('reload', 'click', () => this.open(this.#entry.key));
    on('delete', 'click', () => this.#delete());
  }

  async open(key) {
    if (!this.#mayLeave()) return;
    try {
      await this.#load(key);
    } catch (error) {
      this.#close(error.message);
      if (error.status === 404) this.#listeners.onDelete(key);
    }
  }

  openNew() {
    if (!this.#mayLeave()) return;
    this.#latestLoad++;
    this.#show({ bytes: new Uint8Array(), mediaType: '' });
    byId('key-input').focus();
  }

  async #load(key, preferredView) {
    const load = ++this.#latestLoad;
    const entry = await getEntry(key);
    this.#listeners.onChange(entry);
    if (load === this.#latestLoad) this.#show(entry, preferredView);
  }

  #show(entry, preferredView) {
    this.#entry = entry;
    const stored = Boolean(entry.etag);
    byId('editor').reset();
    byId('editor').hidden = false;
    byId('nothing-open').hidden = byId('open-error').hidden = true;
    byId('key-input').hidden = stored;
    for (const id of ['key-title', 'download', 'expire', 'reload', 'delete']) byId(id).hidden = !stored;
    byId('media-type').value = entry.mediaType;
    this.#showFacts();
    this.#say('');

    const editable = entry.bytes !== null;
    for (const control of [byId('value'), byId('save'), ...byId('views').children]) control.disabled = !editable;
    byId('value').placeholder = editable ? '' : 'Too large to edit here. Download it, or upload a replacement.';
    const bytes = entry.bytes ?? new Uint8Array();
    this.#switchTo(preferredView && views[preferredView].show(bytes) !== null ? preferredView : bestView(bytes), bytes);
    this.#listeners.onShow(entry.key);
  }

  #showFacts() {
    const { key, etag, size, expiresAt } = this.#entry;
    const expiry = expiresAt ? `expires ${describeTime(expiresAt)}` : 'never expires';
    byId('facts').textContent = etag ? `${formatBytes(size)} · ${expiry}` : '';
    byId('ttl').placeholder = expiresAt ? 'as set' : 'never';
    byId('key-title').textContent = etag ? showKey(key) : '';
    if (etag) byId('download').href = urlOf(key);
    this.#labelExpiryButton();
  }

  #labelExpiryButton() {
    const removes = byId('ttl').value === '' && this.#entry.expiresAt;
    byId('expire').textContent = removes ? 'Remove expiry' : 'Set expiry';
    byId('expire').disabled = byId('ttl').value === '' && !removes;
  }

  #switchTo(view, bytes) {
    const shown = views[view].show(bytes);
    if (shown === null) throw new Error(`These bytes cannot be edited as ${view === 'json' ? 'JSON' : view}.`);
    this.#view = view;
    this.#bytes = bytes;
    byId('value').value = shown;
    this.#shown = byId('value').value;
    for (const button of byId('views').children) button.setAttribute('aria-pressed', button.value === view);
  }

  #editedBytes() {
    const text = byId('value').value;
    return text === this.#shown ? this.#bytes : views[this.#view].parse(text, this.#bytes);
  }

  #mayLeave() {
    const edited = this.#entry?.bytes && (byId('value').value !== this.#shown || this.#bytes !== this.#entry.bytes);
    return !edited || confirm('Discard the changes to this value?');
  }

  #ttl() {
    return byId('ttl').value === '' ? undefined : byId('ttl').valueAsNumber * Number(byId('ttl-unit').value);
  }

  async #save(body) {
    const key = this.#entry.key ?? fromText(byId('key-input').value);
    if (!this.#entry.key && key.length === 0) throw new Error('Give the key a name.');
    await putEntry({ ...this.#entry, key, mediaType: byId('media-type').value.trim(), ttl: this.#ttl() }, body);
    await this.#load(key, body instanceof File ? undefined : this.#view);
    this.#say('Saved.', 'good');
  }

  async #upload(input) {
    const [file] = input.files;
    input.value = '';
    if (!file) return;
    byId('media-type').value = file.type;
    byId('key-input').value ||= file.name;
    await this.#save(file);
  }

  /** Leaves any edits to the value where they are. */
  async #expire() {
    if (!byId('ttl').reportValidity()) return;
    const entry = this.#entry;
    Object.assign(entry, await setExpiry(entry, this.#ttl()));
    this.#listeners.onChange(entry);
    byId('ttl').value = '';
    this.#showFacts();
    this.#say(entry.expiresAt ? 'Expiry set.' : 'Expiry removed.', 'good');
  }

  async #delete() {
    const entry = this.#entry;
    if (!confirm(`Delete ${showKey(entry.key).slice(0, 200)}?`)) return;
    await deleteEntry(entry);
    this.#close();
    this.#listeners.onDelete(entry.key);
  }

  #close(reason = '') {
    this.#entry = undefined;
    byId('editor').hidden = true;
    byId('nothing-open').hidden = false;
    byId('open-error').hidden = !reason;
    byId('open-error').textContent = reason;
    this.#listeners.onShow(undefined);
  }

  async #attempt(action) {
    this.#say('');
    try {
      await action();
    } catch (error) {
      const conflict = this.#entry?.etag ? 'This key has changed since it was opened. Reload it.' : 'That key exists already.';
      this.#say(error.status === 412 ? conflict : error.message, 'error');
    }
  }

  #say(message, tone = '') {
    byId('message').textContent = message;
    byId('message').className = `note grow ${tone}`;
  }
}

function describeTime(epochMillis) {
  const date = new Date(epochMillis);
  return Number.isNaN(date.getTime()) ? 'in the far future' : date.toLocaleString();
}
