import { listKeys } from './api.js';
import { showKey, toBase64 } from './bytes.js';
import { byId, element } from './dom.js';
import { formatBytes } from './format.js';

const ENOUGH_KEYS = 100;
const TYPING_PAUSE_MILLIS = 200;
const MAX_SHOWN_CHARACTERS = 200;
const order = new Intl.Collator(undefined, { numeric: true });

/** The searchable list. The server's scan is unordered and may repeat a key, so this sorts what it has so far. */
export class KeyList {
  #rows = new Map();
  #cursor = '';
  #currentId;
  #searching = new AbortController();
  #onChoose;

  constructor({ onChoose, onNew }) {
    this.#onChoose = onChoose;
    let typing;
    byId('search').addEventListener('input', () => {
      clearTimeout(typing);
      typing = setTimeout(() => this.search(), TYPING_PAUSE_MILLIS);
    });
    byId('search').addEventListener('submit', event => {
      event.preventDefault();
      this.search();
    });
    byId('more').addEventListener('click', () => this.#loadMore());
    byId('new').addEventListener('click', onNew);
  }

  search() {
    this.#searching.abort();
    this.#searching = new AbortController();
    this.#rows.clear();
    this.#cursor = '';
    this.#loadMore();
  }

  update(entry) {
    this.#add(entry);
    this.#render();
  }

  remove(key) {
    this.#rows.delete(toBase64(key));
    this.#render();
  }

  markCurrent(key) {
    this.#currentId = key && toBase64(key);
    this.#rows.forEach((row, id) => row.button.setAttribute('aria-current', id === this.#currentId));
  }

  async #loadMore() {
    const { signal } = this.#searching;
    const filter = { [byId('search-kind').value]: byId('search-text').value };
    const wanted = this.#rows.size + ENOUGH_KEYS;
    byId('more').hidden = true;
    try {
      do {
        byId('keys-note').textContent = 'Searching…';
        const page = await listKeys(filter, this.#cursor, signal);
        page.entries.forEach(entry => this.#add(entry));
        this.#cursor = page.cursor;
        this.#render();
      } while (this.#cursor && this.#rows.size < wanted);
      byId('more').hidden = !this.#cursor;
    } catch (error) {
      if (!signal.aborted) byId('keys-note').textContent = error.message;
    }
  }

  #add({ key, size, expiresAt }) {
    const id = toBase64(key);
    const label = showKey(key).slice(0, MAX_SHOWN_CHARACTERS);
    const note = (expiresAt ? 'expires · ' : '') + formatBytes(size);
    const button = element('button', '', element('span', 'key', label), element('span', 'note', note));
    button.title = label;
    button.setAttribute('aria-current', id === this.#currentId);
    button.addEventListener('click', () => this.#onChoose(key));
    this.#rows.set(id, { label, button, item: element('li', '', button) });
  }

  #render() {
    const rows = [...this.#rows.values()].sort((a, b) => order.compare(a.label, b.label));
    byId('keys').replaceChildren(...rows.map(row => row.item));
    const count = `${rows.length.toLocaleString('en')} ${rows.length === 1 ? 'key' : 'keys'}`;
    byId('keys-note').textContent = this.#cursor ? `${count} so far` : count;
  }
}
